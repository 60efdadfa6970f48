import { formatCount } from '../format';
import type { Outline } from '../model';
import { refuse, type Problem } from '../problem';
import { dimensionsOf, type Axis, type Experiment } from './experiment';
import { dependenciesOf, Scope } from './scope';

/** Sweep points of one size and length, which can be lanes of one launch. */
export interface Shape {
  points: Uint32Array;
  outline: Outline;
}

/** Points to be run. Those of a shard, or of a resumed job, are only some of their experiment's. */
export interface Workload {
  experiment: Experiment;
  shapes: Shape[];
}

export const pointCount = ({ shapes }: Workload): number => shapes.reduce((sum, { points }) => sum + points.length, 0);

export const largestShape = ({ shapes }: Workload): Shape =>
  shapes.reduce((most, shape) => (shape.outline.memoryBytes > most.outline.memoryBytes ? shape : most));

/** One warning for each key that any shape warns of. */
export const shapeWarnings = (shapes: Shape[]): Problem[] => [
  ...new Map(
    shapes
      .map(({ outline }) => outline)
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
  for (const quantity of quantities.values()) if (quantity.field.shapes) dependenciesOf(quantities, quantity, shaping);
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
export function shapesOf(experiment: Experiment): Shape[] {
  const check = (scope: Scope): Outline => {
    for (const quantity of experiment.quantities.values()) scope.perPoint(quantity);
    return experiment.model.outline(scope);
  };
  return groupPoints(experiment).map((points) => {
    const outline = check(new Scope(experiment, points));
    for (const { step } of experiment.changes) check(new Scope(experiment, points, step));
    return { points, outline };
  });
}
