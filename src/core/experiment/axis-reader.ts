/** Reads one axis of a sweep: a path, and its values as a list, a span or samples of a span. */
import { withUnit } from './model';
import { quote, refuse } from '../problem';
import { isObject, joinPath, type Json, type JsonObject, type NumberField } from '../schema/fields';
import { checkRange, readAmount } from '../schema/quantity';
import { expectObject, readChoice, SchemaReader, refuseUnknownKeys } from '../schema/reader';
import { valueAt } from '../schema/tree';
import type { Axis } from './axes';
import { amountInFile, numberFieldAt, readOverride, type BaseExperiment } from './overrides';
import { evenSteps, samplesOf, type SweepSpan } from './spans';

export const MAX_POINTS = 1_000_000;
/** The most paths in one set of samples, or in one table of points. */
export const MAX_AXES = 64;

/** An axis whose stride and dimension are not yet known. Its errors are reported at the key `errorPath`. */
export type UnplacedAxis = Pick<Axis, 'path' | 'unit' | 'values' | 'log'> & { errorPath: string };

export const columnName = ({ path, unit }: Pick<Axis, 'path' | 'unit'>): string => withUnit(path, unit);

export function readWhole(
  base: BaseExperiment,
  raw: Json | undefined,
  errorPath: string,
  min = 1,
  max = MAX_POINTS,
): number {
  const field: NumberField = { type: 'number', label: 'count', help: '', units: [''], min, max, integer: true };
  const { formula } = readAmount(field, raw, errorPath, base.units);
  return formula.kind === 'number' ? formula.value : refuse(errorPath, 'Give a plain whole number.');
}

/** Reads the values that a sweep gives to one path. They must be of one kind. */
export class AxisReader {
  readonly field: NumberField;
  private readonly original;
  /** The unit of the values read so far. */
  unit: string | undefined;

  constructor(
    private readonly base: BaseExperiment,
    private readonly path: string,
    private readonly errorPath: string,
  ) {
    this.field = numberFieldAt(base, path, errorPath);
    // The sweep replaces the file's own value, but a mistake there is still a mistake.
    const own = valueAt(base.filled, path);
    if (own !== undefined) new SchemaReader(base.units).read(this.field, own, path);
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

  /** Reads a list of values, or `{from, to, count}`. */
  grid(raw: Json | undefined): UnplacedAxis {
    const { errorPath } = this;
    if (isObject(raw)) {
      const span = this.span(raw, ['from', 'to', 'count']);
      return this.column(evenSteps(span, readWhole(this.base, raw.count, `${errorPath}.count`)), span.log);
    }
    if (!Array.isArray(raw) || raw.length === 0)
      refuse(errorPath, `Expected a list of values or {from, to, count}, but found ${quote(raw)}.`);
    return this.column(Float64Array.from(raw, (value, i) => this.value(value, joinPath(errorPath, i))));
  }

  /** Reads a span, and gives this path's column of a Latin hypercube. */
  sample(raw: Json | undefined, count: number, seed: number): UnplacedAxis {
    const span = this.span(expectObject(raw, this.errorPath), ['from', 'to']);
    return this.column(samplesOf(span, count, seed, this.path, this.field.integer), span.log);
  }

  column(values: Float64Array, log = false): UnplacedAxis {
    const { path, field, errorPath, unit = '' } = this;
    const { min, max, integer, among } = field;
    for (let i = 0, count = values.length; i < count; i++) {
      if (integer || among || !(values[i] >= min && values[i] <= max)) checkRange(field, values[i], unit, errorPath);
    }
    return { path, unit, values, log, errorPath };
  }

  private span(raw: JsonObject, keys: string[]): SweepSpan {
    const { errorPath } = this;
    refuseUnknownKeys(raw, [...keys, 'scale'], errorPath);
    const missing = keys.find((key) => raw[key] === undefined);
    if (missing) refuse(errorPath, `Add "${missing}": a span is {${keys.join(', ')}}.`);
    const from = this.value(raw.from, `${errorPath}.from`);
    const to = this.value(raw.to, `${errorPath}.to`);
    const log = readChoice(['linear', 'log'], raw.scale ?? 'linear', `${errorPath}.scale`) === 'log';
    if (log && !(from * to > 0))
      refuse(`${errorPath}.scale`, 'A log scale needs "from" and "to" of one sign, and neither zero.');
    return { from, to, log };
  }
}
