/** The summary of a probe, kept up as its samples come in. */
import { samplesIn, type Timing } from '../experiment/timing';
import { dominantFrequency, powerSpectrum, spectrumSize } from '../spectrum';

/** A longer trace is analysed in blocks of this many samples, whose spectra are added. */
export const spectrumSamples = (probes: number, timing: Timing): number =>
  Math.min(samplesIn(timing, 0, timing.steps).count, Math.floor(2 ** 24 / Math.max(probes, 16)));

interface Rise {
  from: number;
  to: number;
  low: number;
  high: number;
}

/** All that a probe's measures have gathered so far. */
export interface Gathered {
  peak: number;
  squares: number;
  count: number;
  last: { time: number; level: number };
  rises: Rise[];
  samples: Float32Array;
  power: Float64Array | undefined;
}

export class ProbeMeasures {
  private peak = 0;
  private squares = 0;
  private count = 0;
  private last = { time: NaN, level: 0 };
  /** The samples that set a new peak, and may yet turn out to be the arrival. */
  private rises: Rise[] = [];
  private readonly block: Float32Array;
  private filled = 0;
  private power: Float64Array | undefined;

  constructor(
    blockLength: number,
    private readonly arrivalLevel: number,
  ) {
    this.block = new Float32Array(blockLength);
  }

  /** Takes a moment's values, from `from` up to `to`. A line counts as a whole, and gives the frequency at its middle. */
  add(time: number, values: ArrayLike<number>, from: number, to: number): void {
    let level = 0;
    for (let i = from; i < to; i++) {
      level = Math.max(level, Math.abs(values[i]));
      this.squares += values[i] * values[i];
    }
    this.count += to - from;
    const { last } = this;
    if (level > this.peak) {
      this.peak = level;
      this.rises.push({ from: last.time, to: time, low: last.level, high: level });
      if (this.rises.length % 256 === 0) this.rises = this.reaching();
    }
    last.time = time;
    last.level = level;
    if (this.filled === this.block.length) this.analyse();
    this.block[this.filled++] = values[(from + to) >> 1];
  }

  /** Peak, RMS, arrival time and dominant frequency. The last two are NaN for silence. */
  finish(sampleInterval: number): number[] {
    if (this.count === 0) return [NaN, NaN, NaN, NaN];
    const rise = this.reaching().at(0);
    const share = rise && (this.arrivalLevel * this.peak - rise.low) / (rise.high - rise.low);
    const arrival = rise && (Number.isNaN(rise.from) ? rise.to : rise.from + Number(share) * (rise.to - rise.from));
    return [
      this.peak,
      Math.sqrt(this.squares / this.count),
      arrival ?? NaN,
      dominantFrequency(this.analyse()) / sampleInterval,
    ];
  }

  save(): Gathered {
    const { peak, squares, count, last, rises, power } = this;
    return { peak, squares, count, last, rises, power, samples: this.block.subarray(0, this.filled) };
  }

  restore({ peak, squares, count, last, rises, power, samples }: Gathered): void {
    [this.peak, this.squares, this.count, this.last, this.rises, this.power] = [
      peak,
      squares,
      count,
      last,
      rises,
      power,
    ];
    this.block.set(samples);
    this.filled = samples.length;
  }

  private reaching(): Rise[] {
    return this.rises.filter(({ high }) => high >= this.arrivalLevel * this.peak);
  }

  private analyse(): Float64Array {
    const power = powerSpectrum(this.block.subarray(0, this.filled), spectrumSize(this.block.length));
    this.power?.forEach((earlier, k) => (power[k] += earlier));
    this.filled = 0;
    return (this.power = power);
  }
}
