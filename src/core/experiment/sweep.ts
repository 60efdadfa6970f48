import { formatCount } from '../format';
import { withUnit } from '../model';
import { quote, refuse } from '../problem';
import { isObject, joinPath, type Json, type JsonObject, type NumberField } from '../schema/fields';
import { checkRange, readAmount } from '../schema/quantity';
import { each, expectObject, readChoice, Reader, refuseUnknownKeys } from '../schema/reader';
import { valueAt } from '../schema/tree';
import type { Axis } from './experiment';
import { amountInFile, numberFieldAt, overlap, readOverride, type Base } from './overrides';

const MAX_POINTS = 1_000_000;

const COUNT: NumberField = {
  type: 'number',
  label: 'count',
  help: '',
  units: [''],
  min: 1,
  max: MAX_POINTS,
  integer: true,
};

type ReadValue = (raw: Json | undefined, blame: string) => number;

function readSpan(span: JsonObject, blame: string, readValue: ReadValue, base: Base): Float64Array {
  refuseUnknownKeys(span, ['from', 'to', 'count', 'scale'], blame);
  const missing = ['from', 'to', 'count'].find((key) => span[key] === undefined);
  if (missing) refuse(blame, `Add "${missing}": a span is {from, to, count}.`);
  const [from, to] = [readValue(span.from, `${blame}.from`), readValue(span.to, `${blame}.to`)];
  const count = readAmount(COUNT, span.count, `${blame}.count`, base.units).formula;
  if (count.kind !== 'number') refuse(`${blame}.count`, 'Give a plain whole number.');
  const log = readChoice(['linear', 'log'], span.scale ?? 'linear', `${blame}.scale`) === 'log';
  if (log && !(from * to > 0))
    refuse(`${blame}.scale`, 'A log scale needs "from" and "to" of one sign, and neither zero.');

  // Rounding to 13 digits of the span makes 0.1 + 0.2 read 0.3.
  const places = Math.min(12 - Math.floor(Math.log10(Math.max(Math.abs(from), Math.abs(to)) || 1)), 300);
  return Float64Array.from({ length: count.value }, (_, i) => {
    if (i === 0 || i === count.value - 1) return i === 0 ? from : to;
    const share = i / (count.value - 1);
    if (log) return Number((from * (to / from) ** share).toPrecision(13));
    return Number(`${Math.round((from + (to - from) * share) * 10 ** places)}e${-places}`);
  });
}

function readAxis(base: Base, path: string, raw: Json | undefined, blame: string): Omit<Axis, 'stride'> {
  const field = numberFieldAt(base, path, blame);
  // The sweep replaces the file's own value, but a mistake there is still a mistake.
  const own = valueAt(base.filled, path);
  if (own !== undefined) new Reader(base.units).read(field, own, path);
  const original = amountInFile(base, path, field);
  let unit: string | undefined;
  const readValue: ReadValue = (value, at) => {
    const amount = readOverride(base, field, original, value, at);
    if (amount.formula.kind !== 'number')
      refuse(at, 'A swept value cannot use parameters. Sweep the parameter itself.');
    unit ??= amount.unit;
    if (amount.unit !== unit)
      refuse(at, `${quote(value)} is another kind of quantity than the values before it. Give each its unit.`);
    return amount.formula.value;
  };

  if (!isObject(raw) && !(Array.isArray(raw) && raw.length > 0)) {
    refuse(blame, `Expected a list of values or {from, to, count}, but found ${quote(raw)}.`);
  }
  const values = isObject(raw)
    ? readSpan(raw, blame, readValue, base)
    : Float64Array.from(raw, (value, i) => readValue(value, joinPath(blame, i)));
  for (const value of values) checkRange(field, value, unit ?? '', blame);
  return { path, unit: unit ?? '', values };
}

/** Reads the `sweep` key. The axes make a grid, the last fastest. */
export function readSweep(base: Base): { axes: Axis[]; points: number } {
  const sweep = base.filled.sweep ?? {};
  const groups = Array.isArray(sweep)
    ? sweep.map((group, i) => [`sweep.${i}`, group] as const)
    : [['sweep', sweep] as const];
  const given = groups.flatMap(([at, group]) =>
    Object.entries(expectObject(group, at)).map(([path, raw]) => ({ path, raw, blame: joinPath(at, path) })),
  );
  let points = 1;
  const columns = new Set<string>();
  const axes = each(given.entries(), ([i, { path, raw, blame }]) => {
    const rival = given.slice(0, i).find((other) => overlap(path, other.path));
    if (rival) refuse(blame, `Another axis already sets ${rival.path}. Remove one of the two.`);
    const axis = readAxis(base, path, raw, blame);
    const column = withUnit(path, axis.unit);
    if (columns.has(column))
      refuse(blame, `This would repeat the column ${column} in summary.csv. Rename one of the two.`);
    columns.add(column);
    points *= axis.values.length;
    if (points > MAX_POINTS) {
      refuse(blame, `This brings the sweep to ${formatCount(points)} points. The limit is ${formatCount(MAX_POINTS)}.`);
    }
    return axis;
  });
  let stride = points;
  return { points, axes: axes.map((axis) => ({ ...axis, stride: (stride /= axis.values.length) })) };
}
