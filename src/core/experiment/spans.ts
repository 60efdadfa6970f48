/**
 * The values of a span, as even steps or as samples. The window reads its experiment at each edit, and a span may have
 * a million values, so the loops are plain and recent results are cached. Callers must not modify the arrays.
 */
import { Memo } from '../memo';
import { streamOf, threefry } from '../random';

export interface SweepSpan {
  from: number;
  to: number;
  log: boolean;
}

const DIGITS = 13;
const EXACT_POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const recent = new Memo<Float64Array>(6);

const placesFor = (size: number): number => Math.min(DIGITS - 1 - Math.floor(Math.log10(Math.abs(size) || 1)), 300);

/**
 * Rounds as `toPrecision(DIGITS)` does, but faster. It falls back to that call where the scaled value is near a tie.
 */
function significant(value: number): number {
  const power = EXACT_POWERS[placesFor(value)] as number | undefined;
  const scaled = Math.abs(value) * (power ?? NaN);
  const whole = Math.round(scaled);
  const sure = Math.abs(scaled - whole) < 0.49 && whole > EXACT_POWERS[DIGITS - 1] && whole < EXACT_POWERS[DIGITS];
  return sure && power ? (Math.sign(value) * whole) / power : Number(value.toPrecision(DIGITS));
}

/** Turns shares of a span into its values, in place. The values are rounded, so that 0.1 + 0.2 reads 0.3. */
function sharesToValues({ from, to, log }: SweepSpan, values: Float64Array): Float64Array {
  const places = placesFor(Math.max(Math.abs(from), Math.abs(to)));
  // Division by an exact power of ten rounds just as parsing the decimal would.
  const scale = 10 ** places;
  const exact = EXACT_POWERS[places] as number | undefined;
  for (let i = 0; i < values.length; i++) {
    if (log) {
      values[i] = significant(from * (to / from) ** values[i]);
    } else {
      const whole = Math.round((from + (to - from) * values[i]) * scale) + 0;
      values[i] = exact ? whole / exact : Number(`${whole}e${-places}`);
    }
  }
  return values;
}

export function evenSteps(span: SweepSpan, count: number): Float64Array {
  return recent.get(JSON.stringify([span, count]), () => {
    const values = new Float64Array(count);
    for (let i = 1; i < count; i++) values[i] = i / (count - 1);
    sharesToValues(span, values);
    values[count - 1] = span.to;
    values[0] = span.from;
    return values;
  });
}

/**
 * Stratified sampling: one share from each of `count` equal parts of 0 to 1, in a Fisher-Yates shuffle that the seed
 * and the path decide.
 */
function stratifiedShares(count: number, seed: number, path: string): Float64Array {
  const stream = streamOf(`sweep.samples.${path}`);
  const shares = new Float64Array(count);
  for (let i = 0; i < count; i++) {
    const words = threefry(seed, stream, i, 0);
    const other = Math.floor((words[0] / 2 ** 32) * (i + 1));
    shares[i] = shares[other];
    shares[other] = (i + ((words[1] >>> 16) + 0.5) / 2 ** 16) / count;
  }
  return shares;
}

/** Gives one path's column of a Latin hypercube. */
export function samplesOf(span: SweepSpan, count: number, seed: number, path: string, integer = false): Float64Array {
  return recent.get(JSON.stringify([span, count, seed, path, integer]), () => {
    const shares = stratifiedShares(count, seed, path);
    if (!integer) return sharesToValues(span, shares);
    // The span is widened by a half at each end, so that its ends are as likely as the other whole numbers.
    const least = Math.min(span.from, span.to);
    const most = Math.max(span.from, span.to);
    const values = sharesToValues({ from: least - 0.5, to: most + 0.5, log: span.log }, shares);
    for (let i = 0; i < count; i++) values[i] = Math.min(Math.max(Math.round(values[i]), least), most);
    return values;
  });
}
