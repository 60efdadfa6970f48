/** The measures of room acoustics (ISO 3382-1), from the decay of a probe's energy. */
import { range } from '../../range';

export const DECAY_MEASURES = ['edt_s', 't20_s', 't30_s', 'c50_dB', 'c80_dB'];

/** The energy is summed in at most this many equal spans of the window. */
export const DECAY_BINS = 4096;
/** The levels in dB between which the early decay time, T20 and T30 are fitted. */
const RANGES = [
  [0, -10],
  [-5, -25],
  [-5, -35],
];
/** Clarity compares the energy within so many seconds of the arrival with the rest. */
const EARLY = [0.05, 0.08];
/** The run's end bends the curve, so the fitted line must fall this many dB further before then. */
const HEADROOM = 10;

/** Gives the time in bins of a fall by 60 dB, from the least-squares line through a part of the decay curve. */
function decayTime(levels: number[], first: number, [upper, lower]: number[]): number {
  const bins = range(levels.length - first, first).filter((bin) => levels[bin] <= upper && levels[bin] >= lower);
  const mean = (value: (bin: number) => number): number => bins.reduce((sum, bin) => sum + value(bin), 0) / bins.length;
  const middle = mean((bin) => bin);
  const slope = mean((bin) => (bin - middle) * levels[bin]) / mean((bin) => (bin - middle) ** 2);
  const atEnd = mean((bin) => levels[bin]) + slope * (levels.length - 1 - middle);
  return atEnd <= lower - HEADROOM ? -60 / slope : NaN;
}

/** Each bin of `energies` lasts `interval`, and `arrival` counts from the start of the first. */
export function decayMeasures(energies: Float64Array, interval: number, arrival: number): number[] {
  if (Number.isNaN(arrival)) return DECAY_MEASURES.map(() => NaN);
  // Schroeder's backward integral is the energy that is still to come.
  const remaining = new Float64Array(energies.length + 1);
  for (let bin = energies.length - 1; bin >= 0; bin--) remaining[bin] = remaining[bin + 1] + energies[bin];
  const levels = Array.from(remaining, (energy) => 10 * Math.log10(energy / remaining[0]));
  const times = RANGES.map((span) => interval * decayTime(levels, Math.floor(arrival / interval), span));
  const clarities = EARLY.map((time) => {
    const place = (arrival + time) / interval;
    const late = remaining[Math.floor(place)] - (place % 1) * energies[Math.floor(place)];
    // The late energy is known only once most of it has come.
    const isWhole = remaining[Math.floor((place + 3 * energies.length) / 4)] < 0.03 * late;
    return isWhole ? 10 * Math.log10(remaining[0] / late - 1) : NaN;
  });
  return [...times, ...clarities].map((value) => Number(value.toPrecision(5)));
}
