/** The measures of a probe, which are updated as its samples come in. */
import type { Scope } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { dominantFrequency, powerSpectrum, spectrumSize } from '../../spectrum';
import type { Grid } from '../grid/grid';
import { profileOf } from '../grid/profile';
import { isZero } from '../grid/spatial-profile';
import { scopesByChange, type WaveSettings } from '../schema/experiment';
import { signalOf } from '../sources/signals';
import { DECAY_BINS, decayMeasures } from './decay';

/** Measures skip steps only as far as leaves them this many samples in all, and this many in the shortest period. */
const PLENTY = { inAll: 2 ** 15, inPeriod: 8 };
/** A spectrum needs only this many samples in the shortest period. */
const SPECTRUM_IN_PERIOD = 4;

/** The steps between the samples that measures see. It divides `sampleEvery`, so that rows are among those samples. */
export function measureStride({ dt, sampleEvery }: Timing, [from, to]: [number, number], highest: number): number {
  let stride = Math.max(
    Math.floor(Math.min(sampleEvery, (to - from) / PLENTY.inAll, 1 / (PLENTY.inPeriod * highest * dt))),
    1,
  );
  while (sampleEvery % stride !== 0) stride--;
  return stride;
}

/**
 * The spectrum's stride among the measured samples. It leaves a few samples in the shortest period of the point's
 * sources. With an initial pressure the spectrum takes every sample.
 */
export function spectrumStride(scope: Scope<WaveSettings>, point: number, grid: Grid, interval: number): number {
  const { sources, initial } = scope.settings;
  if (sources.size === 0 || !isZero(profileOf(scope, point, grid, initial.pressure))) return 1;
  const signals = scopesByChange(scope).flatMap((then) =>
    [...sources.values()].map(({ signal }) => signalOf(then, point, signal)),
  );
  const highest = signals.reduce((most, signal) => Math.max(most, signal.highest), 0);
  return highest > 0 ? Math.max(Math.floor(1 / (SPECTRUM_IN_PERIOD * highest * interval)), 1) : 1;
}

/** A longer trace is analysed in blocks of this many samples, whose spectra are added. */
export const spectrumSamples = (probes: number, steps: number, every: number): number =>
  Math.min(Math.ceil(steps / every) + 1, Math.floor(2 ** 24 / Math.max(probes, 16)));

/**
 * The places of what the measures need of a probe at one time: its greatest magnitude, which is NaN if any value is,
 * the sum of its squares, and the value at its middle.
 */
export const DIGEST = { level: 0, squares: 1, middle: 2, length: 3 } as const;

interface Rise {
  from: number;
  to: number;
  low: number;
  high: number;
}

/** All that a probe's measures have gathered so far. Checkpoints store these keys. */
export interface MeasureState {
  peak: number;
  squares: number;
  count: number;
  crest: number;
  last: { time: number; level: number; before: number };
  rises: Rise[];
  samples: Float32Array;
  power: Float64Array | undefined;
  energies?: Float64Array;
}

export class ProbeMeasures {
  private peak = 0;
  private squares = 0;
  private count = 0;
  /** The top of the parabola through the highest sample and its neighbours, where steps lie between samples. */
  private crest = 0;
  private last = { time: NaN, level: 0, before: NaN };
  /** The samples that set a new peak, and may yet turn out to be the arrival. */
  private rises: Rise[] = [];
  private readonly block: Float32Array;
  private filled = 0;
  private power: Float64Array | undefined;
  private readonly energies: Float64Array | undefined;
  private readonly binSamples: number;

  constructor(
    private readonly positions: number,
    blockLength: number,
    private readonly arrivalLevel: number,
    private readonly stride: number,
    private readonly spectrumEvery: number,
    /** The samples of the window, if the decay is measured. */
    decaySamples?: number,
  ) {
    this.binSamples = Math.ceil((decaySamples ?? 0) / DECAY_BINS);
    this.energies = decaySamples ? new Float64Array(Math.ceil(decaySamples / this.binSamples)) : undefined;
    this.block = new Float32Array(blockLength);
  }

  /** Adds the digest of one time. A line probe is measured as a whole, but its frequency is that at its middle. */
  add(time: number, digests: Float64Array, at: number): void {
    const level = digests[at + DIGEST.level];
    const inSpectrum = (this.count / this.positions) % this.spectrumEvery === 0;
    this.squares += digests[at + DIGEST.squares];
    if (this.energies)
      this.energies[Math.floor(this.count / this.positions / this.binSamples)] += digests[at + DIGEST.squares];
    this.count += this.positions;
    const { last } = this;
    if (this.stride > 1 && last.level === this.peak && level < last.level && last.before > 0)
      this.crest = Math.max(
        this.crest,
        last.level + (level - last.before) ** 2 / (8 * (2 * last.level - level - last.before)),
      );
    if (level > this.peak) {
      this.peak = level;
      this.rises.push({ from: last.time, to: time, low: last.level, high: level });
      if (this.rises.length % 256 === 0) this.rises = this.reaching();
    }
    last.time = time;
    last.before = last.level;
    last.level = level;
    if (inSpectrum) {
      if (this.filled === this.block.length) this.analyse();
      this.block[this.filled++] = digests[at + DIGEST.middle];
    }
  }

  /** Gives the values of `probeMeasures`. All but the peak and the RMS are NaN for silence. */
  finish(sampleInterval: number): number[] {
    const decayAfter = (arrival: number): number[] =>
      this.energies ? decayMeasures(this.energies, sampleInterval * this.binSamples, arrival) : [];
    if (this.count === 0) return [NaN, NaN, NaN, NaN, ...decayAfter(NaN)];
    const start = this.last.time - (this.count / this.positions - 1) * sampleInterval;
    const rise = this.reaching().at(0);
    const share = rise && (this.arrivalLevel * this.peak - rise.low) / (rise.high - rise.low);
    const arrival = rise && (Number.isNaN(rise.from) ? rise.to : rise.from + Number(share) * (rise.to - rise.from));
    return [
      Math.max(this.peak, this.crest),
      Math.sqrt(this.squares / this.count),
      arrival ?? NaN,
      dominantFrequency(this.analyse()) / (sampleInterval * this.spectrumEvery),
      ...decayAfter(Math.max((arrival ?? NaN) - start, 0)),
    ];
  }

  save(): MeasureState {
    const { peak, crest, squares, count, last, rises, power, energies } = this;
    return { peak, crest, squares, count, last, rises, power, energies, samples: this.block.subarray(0, this.filled) };
  }

  restore({ samples, ...gathered }: MeasureState): void {
    Object.assign(this, gathered);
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
