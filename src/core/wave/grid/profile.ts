/** The values of a quantity that may vary in space, a line of grid nodes at a time. */
import { present } from '../../assert';
import { readInput } from '../../experiment/inputs';
import type { Scope } from '../../experiment/scope';
import { readArray, type DataArray } from '../../files/array';
import { FileError } from '../../files/error';
import { LIMITS } from '../../files/limits';
import { compile, OPERATIONS } from '../../formula/evaluate';
import { factorsOf } from '../../formula/separate';
import { namesIn, type Formula } from '../../formula/tree';
import { InputError, refuse } from '../../problem';
import { AXES, type Quantity } from '../../schema/fields';
import { checkRange } from '../../schema/quantity';
import { denseStrides } from '../math/strides';
import type { Vector } from '../math/vectors';
import { describePlace, describeShape, metresOf, nodeCountsOf, type Grid, type GridLine } from './grid';

/** Returns one value for the whole line, or an array with one for each node. The array is valid until the next call. */
type Along = (line: GridLine) => number | Float64Array;

export interface SpatialProfile {
  quantity: Omit<Quantity, 'source'>;
  along: Along;
  /** The value at any place within the grid. A file is interpolated linearly. */
  at: (place: Vector) => number;
  /** The least and the greatest value, where they are known without a search. */
  bounds?: [number, number];
  /** The axes along which it varies. */
  axes: number[];
  /** Splits a formula, if it can, into a factor that varies only along an axis and one that does not. Neither is checked. */
  factors?: (axis: number) => SpatialProfile['at'][] | undefined;
}

export const isZero = ({ bounds }: SpatialProfile): boolean => bounds?.every((bound) => bound === 0) ?? false;

/** Returns a function that gives arrays of any length from one reused buffer. */
export function scratch(): (length: number) => Float64Array {
  let buffer = new Float64Array(0);
  return (length) => {
    if (buffer.length < length) buffer = new Float64Array(length);
    return buffer.length === length ? buffer : buffer.subarray(0, length);
  };
}

type Bulk = (a: Float64Array, b: Float64Array, into: Float64Array) => void;

/** The commonest operations have loops of their own, which run several times faster than a call for each node. */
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

/** Reuses the last values for a line with the same list of nodes, if no coordinate in the formula has changed. */
function unlessRepeated(formula: Formula, along: Along): Along {
  const axes = namesIn(formula).flatMap((name) => (AXES.includes(name) ? [AXES.indexOf(name)] : []));
  let last: (GridLine & { values: number | Float64Array }) | undefined;
  return (line) => {
    const { at, axis, nodes } = line;
    const known = last;
    if (known?.nodes === nodes && known.axis === axis && axes.every((i) => i === axis || known.at[i] === at[i]))
      return known.values;
    return (last = { at: [...at], axis, nodes, values: along(line) }).values;
  };
}

function formulaAlong(formula: Formula, spacing: number, parameter: (name: string) => number): Along {
  if (formula.kind === 'number') return () => formula.value;
  const workspace = scratch();
  if (formula.kind === 'name') {
    const own = AXES.indexOf(formula.name);
    const value = own < 0 ? parameter(formula.name) : NaN;
    const metres = metresOf(spacing);
    return unlessRepeated(formula, ({ at, axis, nodes }) => {
      if (own !== axis) return own < 0 ? value : metres(at[own]);
      const into = workspace(nodes.length);
      for (let i = 0; i < into.length; i++) into[i] = metres(nodes[i]);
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
    const a = first(line);
    const b = second(line);
    if (typeof a === 'number' && typeof b === 'number') return operation(a, b);
    const into = workspace(line.nodes.length);
    bulk(typeof a === 'number' ? into.fill(a) : a, typeof b === 'number' ? into.fill(b) : b, into);
    return into;
  });
}

/** A formula's value at a place, which is given in spacings. */
export function formulaAt(
  formula: Formula,
  spacing: number,
  parameter: (name: string) => number,
): SpatialProfile['at'] {
  const metres = metresOf(spacing);
  let place: Vector = [];
  const value = compile(formula, (name) => {
    const axis = AXES.indexOf(name);
    const fixed = axis < 0 ? parameter(name) : NaN;
    return axis < 0 ? () => fixed : () => metres(place[axis]);
  });
  return (given) => {
    place = given;
    return value(0);
  };
}

/** Reads an array with a value for each grid node along lines of them. */
function arrayAlong({ shape, values }: DataArray, scale: number): Along {
  const steps = denseStrides(shape);
  const workspace = scratch();
  return ({ at, axis, nodes }) => {
    const start = steps.reduce((sum, step, i) => (i === axis ? sum : sum + step * at[i]), 0);
    const into = workspace(nodes.length);
    const step = steps[axis];
    for (let i = 0; i < into.length; i++) into[i] = scale * values[start + step * nodes[i]];
    return into;
  };
}

/** Reads an array that spans the grid, linearly between its values. */
function arrayAt({ shape, values }: DataArray, scale: number, nodes: number[]): SpatialProfile['at'] {
  const steps = denseStrides(shape);
  const valueFrom = (place: Vector, axis: number, start: number): number => {
    if (axis === shape.length) return values[start];
    const index = (Math.max(place[axis], 0) * (shape[axis] - 1)) / (nodes[axis] - 1);
    const whole = Math.min(Math.floor(index), shape[axis] - 1);
    const low = valueFrom(place, axis + 1, start + whole * steps[axis]);
    if (index === whole || whole === shape[axis] - 1) return low;
    return low + (index - whole) * (valueFrom(place, axis + 1, start + (whole + 1) * steps[axis]) - low);
  };
  return (place) => scale * valueFrom(place, 0, 0);
}

function placeByPlace(at: SpatialProfile['at']): Along {
  const workspace = scratch();
  return (line) => {
    const place = [...line.at];
    return workspace(line.nodes.length).map((_, i) => {
      place[line.axis] = line.nodes[i];
      return at(place);
    });
  };
}

/**
 * Whether an array is finer than the grid and has its proportions. Elements accept one, since they have nodes inside
 * them.
 */
function isFiner(shape: number[], nodes: number[]): boolean {
  const longest = nodes.indexOf(Math.max(...nodes));
  const ratio = (shape[longest] - 1) / (nodes[longest] - 1);
  const fits = (count: number, axis: number): boolean => Math.abs((count - 1) / ratio - (nodes[axis] - 1)) < 1;
  return shape.length === nodes.length && ratio >= 1.5 && shape.every(fits);
}

function fitted(array: DataArray, grid: Grid): DataArray {
  const nodes = nodeCountsOf(grid);
  const shape = array.shape.filter((count) => count > 1);
  if (shape.join() === nodes.join() || (grid.degree && isFiner(shape, nodes))) return { ...array, shape };
  const turned = shape.toReversed().join() === nodes.join();
  throw new FileError(
    `It has ${describeShape(array.shape)} values, and the grid ${describeShape(nodes)} points. ` +
      (turned
        ? 'Transpose it: files are indexed [x][y][z]. For a raw or text file, set "fastest" to "x" and leave out "shape".'
        : 'Give one value for each point. An axis has size / spacing + 1 of them.'),
  );
}

/** Refuses a value of a profile that is out of its key's range, saying where it is. */
function checkValue({ field, unit, path }: SpatialProfile['quantity'], value: number, place: () => string): void {
  if (value >= field.min && value <= field.max) return;
  try {
    checkRange(field, value, unit, path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    refuse(path, `${place()}: ${error.problems[0].message}`);
  }
}

/** A line's values, one for each node. Those at the `wanted` nodes, or else all, are checked. */
export function checkedAlong(
  profile: SpatialProfile,
  grid: Grid,
  line: GridLine,
  workspace: Float64Array,
  wanted?: number[],
): Float64Array {
  const given = profile.along(line);
  const values = typeof given === 'number' ? workspace.fill(given) : given;
  if (profile.bounds) return values;
  const { min, max } = profile.quantity.field;
  const count = wanted ? wanted.length : values.length;
  for (let k = 0; k < count; k++) {
    const i = wanted ? wanted[k] : k;
    if (!(values[i] >= min && values[i] <= max)) refuseAt(profile.quantity, values[i], grid, line, i);
  }
  return values;
}

const refuseAt = (
  quantity: SpatialProfile['quantity'],
  value: number,
  grid: Grid,
  line: GridLine,
  index: number,
): void => checkValue(quantity, value, () => `At ${describePlace(grid, line, index)}`);

export const constantProfile = (quantity: SpatialProfile['quantity'], value: number): SpatialProfile => ({
  quantity,
  along: () => value,
  at: () => value,
  bounds: [value, value],
  axes: [],
});

export function profileOf(scope: Scope, point: number, grid: Grid, quantity: Quantity): SpatialProfile {
  const source = scope.sourceOf(quantity);
  const at = scope.at(point);
  const all = grid.axes.map((_, axis) => axis);
  if (source.kind === 'spatial') {
    const parameter = (name: string): number => at(scope.parameter(name));
    const valueAt = formulaAt(source.formula, grid.spacing, parameter);
    const checkedAt: SpatialProfile['at'] = (place) => {
      const value = valueAt(place);
      checkValue(quantity, value, () => `At ${describePlace(grid, { at: place, axis: 0, nodes: place }, 0)}`);
      return value;
    };
    const axes = all.filter((axis) => namesIn(source.formula).includes(AXES[axis]));
    const factors: SpatialProfile['factors'] = (axis) =>
      factorsOf(source.formula, AXES[axis], AXES)?.map((factor) => formulaAt(factor, grid.spacing, parameter));
    return { quantity, along: formulaAlong(source.formula, grid.spacing, parameter), at: checkedAt, axes, factors };
  }
  if (source.kind !== 'file') return constantProfile(quantity, at(quantity));

  const { file, layout, scale } = source;
  const nodes = nodeCountsOf(grid);
  const array = readInput(
    scope.experiment.inputs,
    file,
    `${quantity.path}.file`,
    JSON.stringify([layout, nodes, Boolean(grid.degree)]),
    (bytes) => fitted(readArray(file, bytes, layout, nodes), grid),
    LIMITS.array,
  );
  const bounds: [number, number] = [array.least * scale, array.most * scale];
  for (const bound of bounds) checkValue(quantity, bound, () => `In ${file}`);
  const valueAt = arrayAt(array, scale, nodes);
  const along = grid.degree ? placeByPlace(valueAt) : arrayAlong(array, scale);
  return { quantity, along, at: valueAt, bounds, axes: all };
}
