/** Which points of two sweeps belong side by side. */
import { axisValue, dimensionsOf, type Axis } from '../../../core/experiment/axes';
import type { Experiment } from '../../../core/experiment/experiment';
import { Scope } from '../../../core/experiment/scope';

/** The value of a key at a point, whether it is swept or not. */
function valueOf(experiment: Experiment, point: number, { path, unit }: Axis): number | undefined {
  const axis = experiment.axes.find((each) => each.path === path);
  if (axis) return axis.unit === unit ? axisValue(axis, point) : undefined;
  const quantity = experiment.quantities.get(path);
  return quantity?.unit === unit ? new Scope(experiment, Uint32Array.of(point)).shared(quantity) : undefined;
}

/** Finds the point of `other` whose swept values are nearest to the values of those keys at a point of `own`. */
export function matchingPoint(own: Experiment, point: number, other: Experiment): number {
  let found = 0;
  for (const axes of dimensionsOf(other.axes)) {
    const costs = new Float64Array(axes[0].values.length);
    for (const axis of axes) {
      const wanted = valueOf(own, point, axis) ?? NaN;
      const size = axis.values.reduce((most, value) => Math.max(most, Math.abs(value - axis.values[0])), 0) || 1;
      if (!Number.isNaN(wanted)) axis.values.forEach((value, i) => (costs[i] += ((value - wanted) / size) ** 2));
    }
    found += axes[0].stride * costs.reduce((best, cost, i) => (cost < costs[best] ? i : best), 0);
  }
  return found;
}

/** The points along an axis through one point, by ascending value. If there are more than `most`, it picks evenly. */
export function pointsAlong(axis: Axis, point: number, most: number): number[] {
  const { values, stride } = axis;
  const first = point - (Math.floor(point / stride) % values.length) * stride;
  const count = Math.min(values.length, most);
  return Array.from({ length: count }, (_, i) => Math.round((i * (values.length - 1)) / Math.max(count - 1, 1)))
    .sort((a, b) => values[a] - values[b])
    .filter((index, i, all) => i === 0 || values[index] !== values[all[i - 1]])
    .map((index) => first + index * stride);
}
