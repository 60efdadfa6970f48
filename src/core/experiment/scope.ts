/** Evaluates an experiment's quantities at its sweep points. */
import { present } from '../assert';
import { compile } from '../formula/evaluate';
import { namesIn } from '../formula/tree';
import { normal, streamOf, uniform } from '../random';
import type { Quantity, SpreadKind } from '../schema/fields';
import { checkRange } from '../schema/quantity';
import { axisValue, type Axis } from './axes';
import type { CommonSettings } from './common-keys';
import type { ExperimentData } from './data';

/**
 * One number that all points or lanes share, or an array with a number for each. A shorter array repeats, as the values
 * of one cell's compartments do in every cell.
 */
export type Values = number | Float64Array;

export type ValueAt = (quantity: Quantity) => number;

export const pick = (values: Values, i: number): number =>
  typeof values === 'number' ? values : values[i < values.length ? i : i % values.length];

/** Gives the length of the longest array, or 0 if all values are shared. */
export const longestOf = (all: Values[]): number =>
  all.reduce<number>((most, values) => (typeof values === 'number' ? most : Math.max(most, values.length)), 0);

/** Applies a function across values; the result is shared if all its inputs are. */
export function zip(
  apply: (a: number, b: number, c: number) => number,
  a: Values,
  b: Values = 0,
  c: Values = 0,
): Values {
  const length = longestOf([a, b, c]);
  if (length === 0) return apply(pick(a, 0), pick(b, 0), pick(c, 0));
  const result = new Float64Array(length);
  for (let i = 0; i < result.length; i++) result[i] = apply(pick(a, i), pick(b, i), pick(c, i));
  return result;
}

/** Collects a quantity's own path, and the paths of all the quantities that it depends on. */
export function dependenciesOf(
  quantities: ExperimentData['quantities'],
  quantity: Quantity,
  found = new Set<string>(),
): Set<string> {
  if (found.has(quantity.path)) return found;
  found.add(quantity.path);
  const { source } = quantity;
  // Any other name is a coordinate.
  const names = 'formula' in source ? namesIn(source.formula) : [];
  const parts = 'parts' in source ? source.parts : names.flatMap((name) => quantities.get(`parameters.${name}`) ?? []);
  for (const part of parts) dependenciesOf(quantities, part, found);
  return found;
}

/**
 * Gives an axis's value at each point. Runs of consecutive points are counted along, which avoids a division for each.
 */
function valuesAlong(axis: Axis, points: Uint32Array): Values {
  const { values, stride } = axis;
  const first = axisValue(axis, points[0]);
  if (values.length === 1) return first;
  let alike = 1;
  while (alike < points.length && axisValue(axis, points[alike]) === first) alike++;
  if (alike >= points.length) return first;
  const found = new Float64Array(points.length);
  for (let i = 0; i < points.length;) {
    let index = Math.floor(points[i] / stride) % values.length;
    let left = stride - (points[i] % stride);
    do {
      found[i++] = values[index];
      if (--left > 0) continue;
      left = stride;
      index = index + 1 < values.length ? index + 1 : 0;
    } while (i < points.length && points[i] === points[i - 1] + 1);
  }
  return found;
}

type Draw = (a: number, b: number, seed: number, index: number) => number;

function drawFor(kind: SpreadKind, { path, field }: Quantity, size: number): Draw {
  const stream = streamOf(path);
  if (kind === 'range') return (from, to, _, index) => from + (to - from) * (index / Math.max(size - 1, 1));
  if (kind === 'uniform') return (min, max, seed, index) => min + (max - min) * uniform(seed, stream, index, 0);
  // Rejection sampling truncates the distribution to the key's range. The mean is in range and sd is at most the
  // range's width, so each attempt succeeds at least one time in three.
  return (mean, sd, seed, index) => {
    for (let attempt = 0; ; attempt++) {
      const value = mean + sd * normal(seed, stream, index, attempt);
      if (value >= field.min && value <= field.max) return value;
    }
  };
}

/** The values of an experiment's quantities at some of its sweep points, as they stand at one step. */
export class Scope<Settings extends CommonSettings = CommonSettings> {
  readonly settings: Settings;
  private readonly changed = new Map<string, Quantity>();
  private readonly known = new Map<string, Values>();

  constructor(
    readonly experiment: ExperimentData<Settings>,
    readonly points: Uint32Array = Uint32Array.of(0),
    readonly step = -1,
  ) {
    this.settings = experiment.settings;
    for (const change of experiment.changes) {
      if (change.step <= step) change.values.forEach((value, path) => this.changed.set(path, value));
    }
  }

  /** The value of a quantity that these points share. */
  shared(quantity: Quantity): number {
    return pick(this.perPoint(quantity), 0);
  }

  /** Gives a value for each point. A spread gives its first part, and a quantity that varies in space gives NaN. */
  perPoint(quantity: Quantity): Values {
    let values = this.known.get(quantity.path);
    if (values === undefined) this.known.set(quantity.path, (values = this.evaluate(quantity)));
    return values;
  }

  /** Where a quantity's value comes from, once the changes so far are made. */
  sourceOf(quantity: Quantity): Quantity['source'] {
    return (this.changed.get(quantity.path) ?? quantity).source;
  }

  /**
   * Gives a value for each lane, drawn if the quantity is a spread: `size` lanes for the first point, then `size` for
   * the next.
   */
  perLane(quantity: Quantity, size: number): Values {
    const source = this.sourceOf(quantity);
    if (!('parts' in source)) return this.repeat(this.perPoint(quantity), size);
    const [a, b] = source.parts.map((part) => this.perPoint(part));
    const seed = this.perPoint(this.settings.seed);
    const draw = drawFor(source.kind, quantity, size);
    const lanes = new Float64Array(this.points.length * size);
    for (let i = 0, lane = 0; i < this.points.length; i++) {
      for (let index = 0; index < size; index++) lanes[lane++] = draw(pick(a, i), pick(b, i), pick(seed, i), index);
    }
    return lanes;
  }

  /** Repeats each point's value over its `size` lanes. */
  repeat(values: Values, size: number): Values {
    if (typeof values === 'number' || size === 1) return values;
    const lanes = new Float64Array(values.length * size);
    values.forEach((value, i) => lanes.fill(value, i * size, (i + 1) * size));
    return lanes;
  }

  parameter(name: string): Quantity {
    return present(this.settings.parameters.get(name), `parameter ${name}`);
  }

  /** Whether a value is the same at every point of the experiment, and at every step up to `until`. */
  isConstant(quantity: Quantity, until = Infinity): boolean {
    const { quantities, axes, changes } = this.experiment;
    return [...dependenciesOf(quantities, quantity)].every(
      (path) =>
        !axes.some((axis) => axis.path === path) &&
        !changes.some(({ step, values }) => step <= until && values.has(path)),
    );
  }

  /** Lists the quantities under these paths, and all that they depend on. */
  under(...paths: string[]): Quantity[] {
    const { quantities } = this.experiment;
    const found = new Set<string>();
    for (const quantity of quantities.values()) {
      if (paths.some((path) => `${quantity.path}.`.startsWith(`${path}.`)))
        dependenciesOf(quantities, this.changed.get(quantity.path) ?? quantity, found);
    }
    return [...found].map((path) => present(quantities.get(path), path));
  }

  /** Gives equal keys to points at which all quantities under these paths have equal values. */
  keyOf(...paths: string[]): (point: number) => string {
    const varying = this.under(...paths)
      .map((quantity) => this.perPoint(quantity))
      .filter((values) => typeof values !== 'number');
    return (point) => varying.map((values) => values[point]).join();
  }

  /** Picks one point from each set to which `keyOf` gives equal keys, as indices into `points`. */
  distinct(...paths: string[]): number[] {
    const keyOf = this.keyOf(...paths);
    if (keyOf(0) === '') return [0];
    return [...new Map(Array.from(this.points, (_, point) => [keyOf(point), point])).values()];
  }

  /** Reads quantities at one of the points. */
  at(point: number): ValueAt {
    return (quantity) => pick(this.perPoint(quantity), point);
  }

  private evaluate(quantity: Quantity): Values {
    const changed = this.changed.get(quantity.path);
    const axis = this.experiment.axes.find(({ path }) => path === quantity.path);
    if (axis && !changed) return valuesAlong(axis, this.points);
    const { source, field, unit, path } = changed ?? quantity;
    if ('parts' in source) return source.parts.map((part) => this.perPoint(part))[0];
    if (source.kind !== 'formula') return NaN;

    const inputs = new Map(namesIn(source.formula).map((name) => [name, this.perPoint(this.parameter(name))]));
    const formula = compile(source.formula, (name) => {
      const values = present(inputs.get(name), name);
      return (i) => pick(values, i);
    });
    const valueAt = (i: number): number => {
      const value = field.integer ? snap(formula(i)) : formula(i);
      checkRange(field, value, unit, path);
      return value;
    };
    const shared = [...inputs.values()].every((values) => typeof values === 'number');
    if (shared) return valueAt(0);
    const values = new Float64Array(this.points.length);
    for (let i = 0; i < values.length; i++) values[i] = valueAt(i);
    return values;
  }
}

/**
 * Rounds a ratio that is within 1e-9 of a whole number. For large ratios the tolerance grows with their rounding error.
 */
export function snap(ratio: number): number {
  const whole = Math.round(ratio);
  return Math.abs(ratio - whole) <= Math.max(1e-9, Math.abs(whole) * 1e-15) ? whole : ratio;
}
