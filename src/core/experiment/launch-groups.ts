import { formatCount } from '../format';
import type { ResourceEstimate } from './model';
import { refuse, type Problem } from '../problem';
import { dimensionsOf, type Axis, type Experiment } from './experiment';
import { dependenciesOf, Scope } from './scope';

/** Sweep points of one size and length, which can be lanes of one launch. */
export interface LaunchGroup {
  points: Uint32Array;
  resources: ResourceEstimate;
}

/** Points to be run. Those of a shard, or of a resumed job, are only some of their experiment's. */
export interface Workload {
  experiment: Experiment;
  launchGroups: LaunchGroup[];
}

export const pointCount = ({ launchGroups }: Workload): number =>
  launchGroups.reduce((sum, { points }) => sum + points.length, 0);

export const largestLaunchGroup = ({ launchGroups }: Workload): LaunchGroup =>
  launchGroups.reduce((most, shape) => (shape.resources.memoryBytes > most.resources.memoryBytes ? shape : most));

/** One warning for each key that any shape warns of. */
export const resourceWarnings = (shapes: LaunchGroup[]): Problem[] => [
  ...new Map(
    shapes
      .map(({ resources }) => resources)
      .sort((a, b) => (a.expectedError ?? 0) - (b.expectedError ?? 0))
      .flatMap(({ warnings }) => warnings.map((warning) => [warning.path, warning] as const)),
  ).values(),
];

/** Each shape is checked and set up on its own, and again after each change. */
export const MAX_SETUPS = 20_000;

/** Numbers the shapes along one dimension. Samples and rows of a file share a shape where their values agree. */
function shapesAlong(axes: Axis[]): { stride: number; shapes: Uint32Array; count: number } {
  const [{ stride, values, scattered }] = axes;
  const known = new Map<string | number, number>();
  const shapes = new Uint32Array(values.length).map((_, row) => {
    const key = scattered ? axes.map((axis) => axis.values[row]).join() : row;
    if (!known.has(key)) known.set(key, known.size);
    return known.get(key) ?? 0;
  });
  return { stride, shapes, count: known.size };
}

function groupPoints({ quantities, axes, points, changes }: Experiment): Uint32Array[] {
  const shaping = new Set<string>();
  for (const quantity of quantities.values())
    if (quantity.field.structural) dependenciesOf(quantities, quantity, shaping);
  const dimensions = dimensionsOf(axes.filter(({ path }) => shaping.has(path))).map(shapesAlong);
  const count = dimensions.reduce((product, along) => product * along.count, 1);
  if (count * (changes.length + 1) > MAX_SETUPS) {
    refuse(
      count > 1 ? 'sweep' : 'changes',
      `This needs ${formatCount(count * (changes.length + 1))} set-ups: one for each size or length of run, and again at each change. The limit is ${formatCount(MAX_SETUPS)}.`,
    );
  }
  const ordered = new Uint32Array(points);
  if (count === 1) {
    for (let point = 0; point < points; point++) ordered[point] = point;
    return [ordered];
  }
  const groups = new Uint32Array(points);
  const starts = new Uint32Array(count + 1);
  for (let point = 0; point < points; point++) {
    for (const along of dimensions)
      groups[point] =
        groups[point] * along.count + along.shapes[Math.floor(point / along.stride) % along.shapes.length];
    starts[groups[point] + 1]++;
  }
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group];
  const next = starts.slice();
  for (let point = 0; point < points; point++) ordered[next[groups[point]]++] = point;
  return Array.from({ length: count }, (_, group) => ordered.subarray(starts[group], starts[group + 1]));
}

/** Groups the points by shape. On the way it checks every point, before and after every change. */
export function launchGroupsOf(experiment: Experiment): LaunchGroup[] {
  const check = (scope: Scope): ResourceEstimate => {
    for (const quantity of experiment.quantities.values()) scope.perPoint(quantity);
    return experiment.model.resources(scope);
  };
  return groupPoints(experiment).map((points) => {
    const resources = check(new Scope(experiment, points));
    for (const { step } of experiment.changes) check(new Scope(experiment, points, step));
    return { points, resources };
  });
}
