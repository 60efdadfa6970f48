/** The settings in which two experiments differ, by what they mean and not by how they are written. */
import type { Axis } from '../../../core/experiment/axes';
import type { Experiment } from '../../../core/experiment/experiment';
import { formatNumber, plural, prettyUnit } from '../../../core/format';
import { isObject, joinPath, type Json } from '../../../core/schema/fields';
import { childOf } from '../../../core/schema/tree';
import { describeValue } from '../labels';

export interface Difference {
  path: string;
  values: [own: string, other: string];
}

const ABSENT = '–';
const isEqual = (a: ArrayLike<number>, b: ArrayLike<number>): boolean => {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return i === a.length && i === b.length;
};
const withItsUnit = (text: string, unit = ''): string => `${text} ${prettyUnit(unit)}`.trim();

function describeAxis({ values, unit }: Axis): string {
  const [least, most] = [Math.min, Math.max].map((pick) =>
    formatNumber(
      values.reduce((a, b) => pick(a, b)),
      6,
    ),
  );
  return values.length === 1
    ? withItsUnit(least, unit)
    : `${withItsUnit(`${least} to ${most}`, unit)}, ${plural(values.length, 'value')}`;
}

function describe({ axes, quantities }: Experiment, path: string, value: Json | undefined): string {
  const axis = axes.find((each) => each.path === path);
  if (axis) return describeAxis(axis);
  if (value === undefined) return ABSENT;
  if (typeof value === 'number') return describeValue(value, quantities.get(path)?.unit ?? '', 12);
  if (typeof value === 'string')
    return quantities.has(path) ? value.replace(/(?<=^[\d.e+-]+ )\S+$/, prettyUnit) : value;
  if (path === 'changes' && Array.isArray(value)) return plural(value.length, 'change');
  if (Array.isArray(value) && value.every((part) => typeof part !== 'object')) return value.join(', ');
  const kind = childOf(value, 'kind') ?? childOf(value, 'shape');
  return typeof kind === 'string' ? kind : isObject(value) ? 'given' : JSON.stringify(value);
}

/** In the model's own unit, if it is a plain amount. */
function amountAt({ quantities }: Experiment, path: string): string | undefined {
  const quantity = quantities.get(path);
  if (quantity?.source.kind !== 'formula' || quantity.source.formula.kind !== 'number') return undefined;
  return `${quantity.source.formula.value.toPrecision(13)} ${quantity.unit}`;
}

/** Whether what stands at a path is the same, where that does not show in how it is written. */
function meansTheSame(both: Experiment[], path: string): boolean | undefined {
  const [axis, otherAxis] = both.map(({ axes }) => axes.find((each) => each.path === path));
  if (axis ?? otherAxis) return !!axis && axis.unit === otherAxis?.unit && isEqual(axis.values, otherAxis.values);
  const [file, otherFile] = both.map(({ files, inputs }) => files.has(path) && inputs.read(files.get(path) ?? ''));
  if (file && otherFile) return isEqual(file, otherFile);
  const [amount, otherAmount] = both.map((experiment) => amountAt(experiment, path));
  return amount && otherAmount ? amount === otherAmount : undefined;
}

export function differencesOf(own: Experiment, other: Experiment): Difference[] {
  const both = [own, other];
  const found = new Map<string, Difference>();
  const visit = (path: string, a: Json | undefined, b: Json | undefined): void => {
    const same = meansTheSame(both, path);
    if (same === true || (same === undefined && JSON.stringify(a) === JSON.stringify(b) && typeof a !== 'object'))
      return;
    const nested = typeof a === 'object' && typeof b === 'object' && a && b;
    if (same === undefined && nested && path !== 'changes') {
      for (const key of new Set([...Object.keys(a), ...Object.keys(b)]))
        if (path || key !== 'sweep') visit(joinPath(path, key), childOf(a, key), childOf(b, key));
    } else if (same === false || JSON.stringify(a) !== JSON.stringify(b)) {
      const first = describe(own, path, a);
      const second = describe(other, path, b);
      const how = own.files.has(path) ? 'other contents' : 'but others';
      found.set(path, { path, values: [first, first === second ? `${second}, ${how}` : second] });
    }
  };
  visit('', own.filled, other.filled);
  // A swept key may stand nowhere else.
  for (const { path } of [...own.axes, ...other.axes]) if (!found.has(path)) visit(path, undefined, undefined);
  return [...found.values()];
}
