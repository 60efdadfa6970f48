/**
 * The values of a span: even steps, or samples. The window reads its experiment at each edit, and a span may have a
 * million, so these are plain loops and the latest results are kept. Nobody may change them.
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

/** As `toPrecision` rounds, which is left for the few values where a product's own rounding could decide. */
function significant(value: number): number {
  const power = EXACT_POWERS[placesFor(value)] as number | undefined;
  const scaled = Math.abs(value) * (power ?? NaN);
  const whole = Math.round(scaled);
  const sure = Math.abs(scaled - whole) < 0.49 && whole > EXACT_POWERS[DIGITS - 1] && whole < EXACT_POWERS[DIGITS];
  return sure && power ? (Math.sign(value) * whole) / power : Number(value.toPrecision(DIGITS));
}

/** Turns shares of a span into its values, in place. They are rounded, which makes 0.1 + 0.2 read 0.3. */
function placeAlong({ from, to, log }: SweepSpan, values: Float64Array): Float64Array {
  const places = placesFor(Math.max(Math.abs(from), Math.abs(to)));
  // Dividing by an exact power is as good as parsing.
  const [scale, exact] = [10 ** places, EXACT_POWERS[places] as number | undefined];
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
    placeAlong(span, values);
    values[count - 1] = span.to;
    values[0] = span.from;
    return values;
  });
}

/** One share from each of `count` equal parts of 0 to 1, in an order that the seed and the path decide. */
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

/** One path's part of a Latin hypercube. */
export function samplesOf(span: SweepSpan, count: number, seed: number, path: string, integer = false): Float64Array {
  return recent.get(JSON.stringify([span, count, seed, path, integer]), () => {
    const shares = stratifiedShares(count, seed, path);
    if (!integer) return placeAlong(span, shares);
    // Each whole number, the two ends included, has the stretch that rounds to it.
    const [least, most] = [Math.min(span.from, span.to), Math.max(span.from, span.to)];
    const values = placeAlong({ from: least - 0.5, to: most + 0.5, log: span.log }, shares);
    for (let i = 0; i < count; i++) values[i] = Math.min(Math.max(Math.round(values[i]), least), most);
    return values;
  });
}
