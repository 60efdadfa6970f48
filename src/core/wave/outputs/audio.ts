/** Resamples a probe's trace for a sound file, as its samples come in. */

export const AUDIO_RATE = 48_000;
/** No one hears more than this many Hz, and the file could not hold much more. */
export const HIGHEST_AUDIBLE = 20_000;
export const LONGEST_AUDIO = 600;

export const audioSamples = (duration: number): number => Math.floor(duration * AUDIO_RATE) + 1;

/** Checkpoints store these keys. */
export interface AudioState {
  made: Float32Array;
  /** The last four samples of the trace. */
  times: number[];
  values: number[];
}

export class AudioTrack {
  private readonly samples: Float32Array;
  private count = 0;
  private times: number[] = [];
  private values: number[] = [];

  constructor(duration: number) {
    this.samples = new Float32Array(audioSamples(duration));
  }

  add(time: number, value: number): void {
    const { times, values } = this;
    values.push(value);
    if (times.push(time) > 4) {
      times.shift();
      values.shift();
    }
    if (times.length === 4) this.fillTo(times[2]);
  }

  /** Gives the sound, scaled so that its peak is just below full scale. */
  finish(): Float32Array {
    this.fillTo(Infinity);
    const peak = this.samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    return this.samples.map((sample) => (0.99 * sample) / (peak || 1));
  }

  save(): AudioState {
    return { made: this.samples.subarray(0, this.count), times: this.times, values: this.values };
  }

  restore({ made, times, values }: AudioState): void {
    this.samples.set(made);
    Object.assign(this, { count: made.length, times, values });
  }

  /** Interpolates by Lagrange's cubic. */
  private fillTo(end: number): void {
    const { samples, times, values } = this;
    for (; this.count < samples.length && this.count / AUDIO_RATE <= end; this.count++) {
      const time = this.count / AUDIO_RATE;
      samples[this.count] = values.reduce(
        (sum, value, i) =>
          sum +
          times.reduce((term, other, k) => (k === i ? term : (term * (time - other)) / (times[i] - other)), value),
        0,
      );
    }
  }
}
