/** The values of a quantity that may vary in space, a line of grid points at a time. */
import { present } from '../assert';
import { readInput } from '../experiment/inputs';
import type { Scope } from '../experiment/scope';
import { readArray, type DataArray } from '../files/array';
import { FileError } from '../files/error';
import { LIMITS } from '../files/limits';
import { OPERATIONS } from '../formula/evaluate';
import { namesIn, type Formula } from '../formula/tree';
import { InputError, refuse } from '../problem';
import { product } from '../product';
import { AXES, type Quantity } from '../schema/fields';
import { checkRange } from '../schema/quantity';
import { describePlace, describeShape, pointsOf, type Grid, type Line } from './grid';

/** One value for the whole line, or one for each point, which holds until the next call. */
type Along = (line: Line) => number | Float64Array;

export interface Profile {
  quantity: Quantity;
  along: Along;
  /** The least and the greatest value, where they are known without a search. */
  bounds?: [number, number];
  /** The axes along which it varies. */
  axes: number[];
}

export const isZero = ({ bounds }: Profile): boolean => bounds?.every((bound) => bound === 0) ?? false;

/** Gives arrays of any length from one buffer. */
export function scratch(): (length: number) => Float64Array {
  let buffer = new Float64Array(0);
  return (length) => {
    if (buffer.length < length) buffer = new Float64Array(length);
    return buffer.length === length ? buffer : buffer.subarray(0, length);
  };
}

type Bulk = (a: Float64Array, b: Float64Array, into: Float64Array) => void;

/** The commonest operations have loops of their own, which run several times faster than a call for each point. */
const BULK: Record<string, Bulk | undefined> = {
  add(a, b, into) {
    for (let i = 0; i < into.length; i++) into[i] = a[i] + b[i];
  },
  sub(a, b, into) {
    for (let i = 0; i < into.length; i++) into[i] = a[i] - b[i];
  },
  mul(a, b, into) {
    for (let i = 0; i < into.length; i++) into[i] = a[i] * b[i];
  },
  div(a, b, into) {
    for (let i = 0; i < into.length; i++) into[i] = a[i] / b[i];
  },
  pow(a, b, into) {
    for (let i = 0; i < into.length; i++) into[i] = b[i] === 2 ? a[i] * a[i] : a[i] ** b[i];
  },
};

/** Gives the last values again for a line with the same list of points, if no coordinate in the formula has moved. */
function unlessRepeated(formula: Formula, along: Along): Along {
  const axes = namesIn(formula).flatMap((name) => (AXES.includes(name) ? [AXES.indexOf(name)] : []));
  let last: (Line & { values: number | Float64Array }) | undefined;
  return (line) => {
    const { at, axis, points } = line;
    const known = last;
    if (known?.points === points && known.axis === axis && axes.every((i) => i === axis || known.at[i] === at[i]))
      return known.values;
    return (last = { at: [...at], axis, points, values: along(line) }).values;
  };
}

function formulaAlong(formula: Formula, spacing: number, parameter: (name: string) => number): Along {
  if (formula.kind === 'number') return () => formula.value;
  const room = scratch();
  if (formula.kind === 'name') {
    const own = AXES.indexOf(formula.name);
    const value = own < 0 ? parameter(formula.name) : NaN;
    // 3 / 10 is the 0.3 that a formula means, and 3 × 0.1 is not.
    const perMetre = Math.round(1 / spacing);
    const [times, over] = 1 / perMetre === spacing ? [1, perMetre] : [spacing, 1];
    return unlessRepeated(formula, ({ at, axis, points }) => {
      if (own !== axis) return own < 0 ? value : (at[own] * times) / over;
      const into = room(points.length);
      for (let i = 0; i < into.length; i++) into[i] = (points[i] * times) / over;
      return into;
    });
  }
  const operation = present(OPERATIONS.get(formula.name), `function ${formula.name}`);
  const bulk: Bulk =
    BULK[formula.name] ??
    ((a, b, into) => {
      for (let i = 0; i < into.length; i++) into[i] = operation(a[i], b[i]);
    });
  const [first, second = (): number => 0] = formula.args.map((arg) => formulaAlong(arg, spacing, parameter));
  return unlessRepeated(formula, (line) => {
    const [a, b] = [first(line), second(line)];
    if (typeof a === 'number' && typeof b === 'number') return operation(a, b);
    const into = room(line.points.length);
    bulk(typeof a === 'number' ? into.fill(a) : a, typeof b === 'number' ? into.fill(b) : b, into);
    return into;
  });
}

/** Reads an array along lines. `index` says which of its entries along an axis a grid point has. */
export function arrayAlong(
  { shape, values }: DataArray,
  scale: number,
  index: (point: number, axis: number) => number = (point) => point,
): Along {
  const steps = shape.map((_, axis) => product(shape.slice(axis + 1)));
  const room = scratch();
  return ({ at, axis, points }) => {
    const start = steps.reduce((sum, step, i) => (i === axis ? sum : sum + step * index(at[i], i)), 0);
    const [into, step] = [room(points.length), steps.at(axis) ?? 0];
    for (let i = 0; i < into.length; i++) into[i] = scale * values[start + (step && step * index(points[i], axis))];
    return into;
  };
}

/** Reads an array that spans the grid, linearly between its values. */
function spanningAlong({ shape, values }: DataArray, scale: number, points: number[]): Along {
  const steps = shape.map((_, axis) => product(shape.slice(axis + 1)));
  const room = scratch();
  const place = points.map(() => 0);
  const valueFrom = (axis: number, start: number): number => {
    if (axis === shape.length) return values[start];
    const index = (place[axis] * (shape[axis] - 1)) / (points[axis] - 1);
    const whole = Math.min(Math.floor(index), shape[axis] - 1);
    const low = valueFrom(axis + 1, start + whole * steps[axis]);
    if (index === whole || whole === shape[axis] - 1) return low;
    return low + (index - whole) * (valueFrom(axis + 1, start + (whole + 1) * steps[axis]) - low);
  };
  return (line) => {
    line.at.forEach((x, axis) => (place[axis] = x));
    return room(line.points.length).map((_, i) => {
      place[line.axis] = line.points[i];
      return scale * valueFrom(0, 0);
    });
  };
}

/** Elements have nodes between the points, so they also take a finer array with the grid's proportions. */
function isFiner(shape: number[], points: number[]): boolean {
  const longest = points.indexOf(Math.max(...points));
  const ratio = (shape[longest] - 1) / (points[longest] - 1);
  const fits = (count: number, axis: number): boolean => Math.abs((count - 1) / ratio - (points[axis] - 1)) < 1;
  return shape.length === points.length && ratio >= 1.5 && shape.every(fits);
}

function fitted(array: DataArray, grid: Grid): DataArray {
  const points = pointsOf(grid);
  const shape = array.shape.filter((count) => count > 1);
  if (shape.join() === points.join() || (grid.degree && isFiner(shape, points))) return { ...array, shape };
  const turned = shape.toReversed().join() === points.join();
  throw new FileError(
    `It has ${describeShape(array.shape)} values, and the grid ${describeShape(points)} points. ` +
      (turned
        ? 'Transpose it: files are indexed [x][y][z]. For a raw or text file, set "fastest" to "x" and leave out "shape".'
        : 'Give one value for each point. An axis has size / spacing + 1 of them.'),
  );
}

/** Refuses a value of a profile that is out of its key's range, saying where it is. */
function checkValue({ field, unit, path }: Quantity, value: number, place: () => string): void {
  if (value >= field.min && value <= field.max) return;
  try {
    checkRange(field, value, unit, path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    refuse(path, `${place()}: ${error.problems[0].message}`);
  }
}

/** A line's values, one for each point. Those at the `wanted` points, or else all, are checked. */
export function checkedAlong(
  profile: Profile,
  grid: Grid,
  line: Line,
  room: Float64Array,
  wanted?: number[],
): Float64Array {
  const given = profile.along(line);
  const values = typeof given === 'number' ? room.fill(given) : given;
  if (profile.bounds) return values;
  const { min, max } = profile.quantity.field;
  const count = wanted ? wanted.length : values.length;
  for (let k = 0; k < count; k++) {
    const i = wanted ? wanted[k] : k;
    if (!(values[i] >= min && values[i] <= max)) refuseAt(profile.quantity, values[i], grid, line, i);
  }
  return values;
}

const refuseAt = (quantity: Quantity, value: number, grid: Grid, line: Line, index: number): void =>
  checkValue(quantity, value, () => `At ${describePlace(grid, line, index)}`);

export function profileOf(scope: Scope, point: number, grid: Grid, quantity: Quantity): Profile {
  const source = scope.sourceOf(quantity);
  const at = scope.at(point);
  const value = at(quantity);
  const all = grid.axes.map((_, axis) => axis);
  if (source.kind === 'spatial') {
    const along = formulaAlong(source.formula, grid.spacing, (name) => at(scope.parameter(name)));
    return { quantity, along, axes: all.filter((axis) => namesIn(source.formula).includes(AXES[axis])) };
  }
  if (source.kind !== 'file') return { quantity, along: () => value, bounds: [value, value], axes: [] };

  const { file, layout, scale } = source;
  const points = pointsOf(grid);
  const array = readInput(
    scope.experiment.inputs,
    file,
    `${quantity.path}.file`,
    JSON.stringify([layout, points, Boolean(grid.degree)]),
    (bytes) => fitted(readArray(file, bytes, layout, points), grid),
    LIMITS.array,
  );
  const bounds: [number, number] = [array.least * scale, array.most * scale];
  for (const bound of bounds) checkValue(quantity, bound, () => `In ${file}`);
  const along = grid.degree ? spanningAlong(array, scale, points) : arrayAlong(array, scale);
  return { quantity, along, bounds, axes: all };
}
