/** The values of a quantity that may vary in space, a line of grid nodes at a time. */
import { present } from '../../assert';
import { compile, OPERATIONS } from '../../formula/evaluate';
import { factorsOf } from '../../formula/separate';
import { namesIn, type Formula } from '../../formula/tree';
import { InputError, refuse } from '../../problem';
import { AXES, type Quantity } from '../../schema/fields';
import { checkRange } from '../../schema/quantity';
import type { Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import { fileProfile } from './file-profile';
import { describePlace, metresOf, type Grid, type GridLine } from './grid';
import { scratch, type Along, type SpatialProfile } from './spatial-profile';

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

export function profileOf(scope: WaveScope, point: number, grid: Grid, quantity: Quantity): SpatialProfile {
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

  const profile = fileProfile(scope, point, grid, quantity, source);
  for (const bound of profile.bounds) checkValue(quantity, bound, () => `In ${source.file}`);
  return profile;
}
