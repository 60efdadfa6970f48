/** One axis of a sweep: a path, and its values as a list, a span or a sample of a span. */
import { withUnit } from '../model';
import { quote, refuse } from '../problem';
import { streamOf, threefry } from '../random';
import { isObject, joinPath, type Json, type JsonObject, type NumberField } from '../schema/fields';
import { checkRange, readAmount } from '../schema/quantity';
import { expectObject, readChoice, Reader, refuseUnknownKeys } from '../schema/reader';
import { valueAt } from '../schema/tree';
import type { Axis } from './experiment';
import { amountInFile, numberFieldAt, readOverride, type Base } from './overrides';

export const MAX_POINTS = 1_000_000;
/** In one set of samples, or one file of points. */
export const MAX_AXES = 64;

/** An axis before its place in the sweep is known. `blame` is the key at which its mistakes are reported. */
export type Column = Pick<Axis, 'path' | 'unit' | 'values' | 'log'> & { blame: string };

export interface Span {
  from: number;
  to: number;
  log: boolean;
}

export const columnName = ({ path, unit }: Pick<Axis, 'path' | 'unit'>): string => withUnit(path, unit);

export function readWhole(base: Base, raw: Json | undefined, blame: string, min = 1, max = MAX_POINTS): number {
  const field: NumberField = { type: 'number', label: 'count', help: '', units: [''], min, max, integer: true };
  const { formula } = readAmount(field, raw, blame, base.units);
  return formula.kind === 'number' ? formula.value : refuse(blame, 'Give a plain whole number.');
}

const EXACT_POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Rounds to 13 digits of `size`, which makes 0.1 + 0.2 read 0.3. Dividing by an exact power is as good as parsing. */
function roundedAt(size: number, value: number): number {
  const places = Math.min(12 - Math.floor(Math.log10(Math.abs(size) || 1)), 300);
  const whole = Math.round(value * 10 ** places) + 0;
  return places in EXACT_POWERS ? whole / EXACT_POWERS[places] : Number(`${whole}e${-places}`);
}

/** Gives the value at a share of a span. */
function along({ from, to, log }: Span): (share: number) => number {
  const size = Math.max(Math.abs(from), Math.abs(to));
  if (!log) return (share) => roundedAt(size, from + (to - from) * share);
  return (share) => Number((from * (to / from) ** share).toPrecision(13));
}

export function evenSteps(span: Span, count: number): Float64Array {
  const at = along(span);
  return new Float64Array(count).map((_, i) => (i === 0 ? span.from : i === count - 1 ? span.to : at(i / (count - 1))));
}

/** One share from each of `count` equal parts of 0 to 1, in an order that the seed and the path decide. */
function stratifiedShares(count: number, seed: number, path: string): Float64Array {
  const stream = streamOf(`sweep.samples.${path}`);
  const shares = new Float64Array(count);
  for (let i = 0; i < count; i++) {
    const [place, within] = threefry(seed, stream, i, 0);
    const other = Math.floor((place / 2 ** 32) * (i + 1));
    shares[i] = shares[other];
    shares[other] = (i + ((within >>> 16) + 0.5) / 2 ** 16) / count;
  }
  return shares;
}

function sampleOf(span: Span, shares: Float64Array, { integer }: NumberField): Float64Array {
  if (!integer) return shares.map(along(span));
  // Each whole number, the two ends included, has the stretch that rounds to it.
  const [least, most] = [Math.min(span.from, span.to), Math.max(span.from, span.to)];
  const at = along({ from: least - 0.5, to: most + 0.5, log: span.log });
  return shares.map((share) => Math.min(Math.max(Math.round(at(share)), least), most));
}

/** The window reads its experiment at each edit, and a million samples take a second to draw. */
const KEPT_SAMPLES = 6;
const drawn = new Map<string, Float64Array>();

/** Reads the values that a sweep gives to one path. They must be of one kind. */
export class AxisReader {
  readonly field: NumberField;
  private readonly original;
  /** That of the values read so far. */
  unit: string | undefined;

  constructor(
    private readonly base: Base,
    private readonly path: string,
    private readonly blame: string,
  ) {
    this.field = numberFieldAt(base, path, blame);
    // The sweep replaces the file's own value, but a mistake there is still a mistake.
    const own = valueAt(base.filled, path);
    if (own !== undefined) new Reader(base.units).read(this.field, own, path);
    this.original = amountInFile(base, path, this.field);
  }

  value(raw: Json | undefined, at: string): number {
    const amount = readOverride(this.base, this.field, this.original, raw, at);
    if (amount.formula.kind !== 'number')
      refuse(at, 'A swept value cannot use parameters. Sweep the parameter itself.');
    this.unit ??= amount.unit;
    if (amount.unit !== this.unit)
      refuse(at, `${quote(raw)} is another kind of quantity than the values before it. Give each its unit.`);
    return amount.formula.value;
  }

  /** A list, or `{from, to, count}`. */
  grid(raw: Json | undefined): Column {
    const { blame } = this;
    if (isObject(raw)) {
      const span = this.span(raw, ['from', 'to', 'count']);
      return this.column(evenSteps(span, readWhole(this.base, raw.count, `${blame}.count`)), span.log);
    }
    if (!Array.isArray(raw) || raw.length === 0)
      refuse(blame, `Expected a list of values or {from, to, count}, but found ${quote(raw)}.`);
    return this.column(Float64Array.from(raw, (value, i) => this.value(value, joinPath(blame, i))));
  }

  /** This path's part of a Latin hypercube. */
  sample(raw: Json | undefined, count: number, seed: number): Column {
    const span = this.span(expectObject(raw, this.blame), ['from', 'to']);
    const key = JSON.stringify([this.path, span, count, seed, this.field.integer]);
    const values = drawn.get(key) ?? sampleOf(span, stratifiedShares(count, seed, this.path), this.field);
    drawn.delete(key);
    if (drawn.set(key, values).size > KEPT_SAMPLES) drawn.delete([...drawn.keys()][0]);
    return this.column(values, span.log);
  }

  column(values: Float64Array, log = false): Column {
    const { path, field, blame, unit = '' } = this;
    for (const value of values) checkRange(field, value, unit, blame);
    return { path, unit, values, log, blame };
  }

  private span(raw: JsonObject, keys: string[]): Span {
    const { blame } = this;
    refuseUnknownKeys(raw, [...keys, 'scale'], blame);
    const missing = keys.find((key) => raw[key] === undefined);
    if (missing) refuse(blame, `Add "${missing}": a span is {${keys.join(', ')}}.`);
    const [from, to] = [this.value(raw.from, `${blame}.from`), this.value(raw.to, `${blame}.to`)];
    const log = readChoice(['linear', 'log'], raw.scale ?? 'linear', `${blame}.scale`) === 'log';
    if (log && !(from * to > 0))
      refuse(`${blame}.scale`, 'A log scale needs "from" and "to" of one sign, and neither zero.');
    return { from, to, log };
  }
}
