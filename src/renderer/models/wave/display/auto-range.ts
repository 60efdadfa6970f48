/** Chooses the range of the colour map from the field. */
import type { WaveView } from '../../../../core/wave/live';
import { clamp } from '../../../ui/numbers';
import type { Scene } from '../scene/scene';

const SAMPLES = 6000;
/** Values under this fraction of the largest count as undisturbed, and are left out. */
const STILL = 1e-3;
/** The limit falls by at most this factor from its highest, so that what a wave leaves behind stays faint. */
const RANGE = 25;

/** Samples the disturbed values, and returns a function that gives any quantile of their magnitudes. */
export function magnitudeQuantiles(arrays: Float32Array[]): (share: number) => number {
  const sizes = arrays.flatMap((values) => {
    const count = Math.min(values.length, Math.ceil(SAMPLES / arrays.length));
    // Steps of the golden ratio never fall in line with the grid's rows.
    const at = (i: number): number =>
      count < values.length ? Math.floor(((i * 0.6180339887) % 1) * values.length) : i;
    return Array.from({ length: count }, (_, i) => Math.abs(values[at(i)])).filter(Number.isFinite);
  });
  const sorted = Float32Array.from(sizes).sort();
  const largest = sorted.at(-1) ?? 0;
  const disturbed = sorted.subarray(sorted.findIndex((size) => size >= STILL * largest));
  return (share) => disturbed.at(Math.round(share * (disturbed.length - 1))) ?? 0;
}

/** The top of the colour map for one frame. The few nodes at a source lie above it. */
export function strengthOf({ field, pictures }: WaveView): number {
  const quantile = magnitudeQuantiles((pictures.length > 3 ? pictures.slice(3) : pictures).map(({ values }) => values));
  if (pictures[0].count.length === 1) return quantile(1);
  const top = quantile(field === 'pressure' ? 0.99 : 0.998);
  // Where most of the picture is far weaker, as behind a wall, the strongest part is clipped so that the rest shows.
  return field === 'pressure' && pictures.length <= 3 ? clamp(3 * quantile(0.7), top / 2, top) : top;
}

/** Holds the strongest value of the recent past, so that the scale does not beat with the waves. */
export class AutoRange {
  private recent: { time: number; value: number }[] = [];
  private highest = 0;
  private subject = '';

  /** Takes a frame's strength and returns the limit. It starts again when time goes back or `subject` changes. */
  follow({ crossingTime, closed, dimensions, signals }: Scene, subject: string, time: number, value: number): number {
    if (subject !== this.subject || time < (this.recent.at(-1)?.time ?? 0)) {
      this.recent = [];
      this.highest = 0;
    }
    this.subject = subject;
    const periods = signals.map(({ frequency }) => 1 / frequency);
    const hold = Math.max(crossingTime * (dimensions === 1 ? 3 : closed ? 1 : 0.12), ...periods);
    this.recent = [...this.recent.filter((past) => past.time > time - hold && past.value > value), { time, value }];
    this.highest = Math.max(this.highest, value);
    return Math.max(this.recent[0].value, this.highest / RANGE);
  }
}
