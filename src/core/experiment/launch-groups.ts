/** Sorts the points of a sweep into launch groups, and checks them. */
import { formatCount } from '../format';
import { weightedWork, type ResourceEstimate } from './model';
import { refuse, type Problem } from '../problem';
import { dimensionsOf, type Axis } from './axes';
import { endsWhenSteady } from './common-keys';
import type { Experiment } from './experiment';
import { dependenciesOf, Scope } from './scope';
import { envelopeOf } from './trials';

/** Sweep points of one size and length, which can share a launch. */
export interface LaunchGroup {
  points: Uint32Array;
  resources: ResourceEstimate;
}

/** The points to run. A shard or a resumed job has only some of its experiment's points. */
export interface Workload {
  experiment: Experiment;
  launchGroups: LaunchGroup[];
}

export const pointCount = ({ launchGroups }: Workload): number =>
  launchGroups.reduce((sum, { points }) => sum + points.length, 0);

export const largestLaunchGroup = ({ launchGroups }: Workload): LaunchGroup =>
  launchGroups.reduce((most, group) => (group.resources.memoryBytes > most.resources.memoryBytes ? group : most));

/** The same work without the points that `keeps` refuses. */
export function keepingPoints<Work extends Workload>(work: Work, keeps: (point: number) => boolean): Work {
  const launchGroups = work.launchGroups.map((group) => ({ ...group, points: group.points.filter(keeps) }));
  return { ...work, launchGroups: launchGroups.filter(({ points }) => points.length > 0) };
}

/** Gives one warning for each key, from the launch group with the largest expected error. */
export const resourceWarnings = (groups: LaunchGroup[]): Problem[] => [
  ...new Map(
    groups
      .map(({ resources }) => resources)
      .sort((a, b) => (a.expectedError ?? 0) - (b.expectedError ?? 0))
      .flatMap(({ warnings }) => warnings.map((warning) => [warning.path, warning] as const)),
  ).values(),
];

/**
 * The most set-ups in one experiment. Each launch group is checked and set up on its own, and again after each change.
 */
export const MAX_SETUPS = 20_000;

/** Numbers the launch groups along one dimension. Samples and listed points share a group where their values agree. */
function groupsAlong(axes: Axis[]): { stride: number; groupOfValue: Uint32Array; count: number } {
  const [{ stride, values, scattered }] = axes;
  const known = new Map<string | number, number>();
  const groupOfValue = new Uint32Array(values.length).map((_, row) => {
    const key = scattered ? axes.map((axis) => axis.values[row]).join() : row;
    if (!known.has(key)) known.set(key, known.size);
    return known.get(key) ?? 0;
  });
  return { stride, groupOfValue, count: known.size };
}

/** The paths on which the size or length of a run depends. The time to a steady state depends on them all. */
function structuralPaths({ quantities, settings }: Experiment): Set<string> {
  if (endsWhenSteady(settings)) return new Set(quantities.keys());
  const paths = new Set<string>();
  for (const quantity of quantities.values())
    if (quantity.field.structural) dependenciesOf(quantities, quantity, paths);
  return paths;
}

/** Whether the study's trials differ in size or length, so that each has resources of its own. */
export function seeksStructure(experiment: Experiment): boolean {
  const structural = structuralPaths(experiment);
  return experiment.study?.sought.some(({ path }) => structural.has(path)) ?? false;
}

function groupPoints(experiment: Experiment): Uint32Array[] {
  const { axes, points, changes } = experiment;
  const structural = structuralPaths(experiment);
  const dimensions = dimensionsOf(axes.filter(({ path }) => structural.has(path))).map(groupsAlong);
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
        groups[point] * along.count + along.groupOfValue[Math.floor(point / along.stride) % along.groupOfValue.length];
    starts[groups[point] + 1]++;
  }
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group];
  const next = starts.slice();
  for (let point = 0; point < points; point++) ordered[next[groups[point]]++] = point;
  return Array.from({ length: count }, (_, group) => ordered.subarray(starts[group], starts[group + 1]));
}

/** Checks points of one size and length, before and after every change, and gives their resources. */
export function checkedResources(experiment: Experiment, points: Uint32Array): ResourceEstimate {
  const check = (scope: Scope): ResourceEstimate => {
    for (const quantity of experiment.quantities.values()) scope.perPoint(quantity);
    return experiment.model.resources(scope);
  };
  const resources = check(new Scope(experiment, points));
  for (const { step } of experiment.changes) check(new Scope(experiment, points, step));
  return resources;
}

/**
 * Resources that serve all of a study's trials at these points, so that every round has one grid and one time step.
 * Where trials differ in size or length, they are those of the costlier end of the span, and serve only for estimates.
 */
function resourcesAcrossSpan(experiment: Experiment, points: Uint32Array): ResourceEstimate {
  const envelope = envelopeOf(experiment);
  const count = envelope.points / experiment.points;
  if (!seeksStructure(experiment)) {
    const repeated = new Uint32Array(points.length * count);
    for (let i = 0; i < repeated.length; i++) repeated[i] = points[Math.floor(i / count)] * count + (i % count);
    return checkedResources(envelope, repeated);
  }
  const [first, last] = [0, count - 1].map((end) =>
    checkedResources(
      envelope,
      points.map((point) => point * count + end),
    ),
  );
  return weightedWork(first) > weightedWork(last) ? first : last;
}

/** Groups the points by size and length, and checks every one of them. */
export function launchGroupsOf(experiment: Experiment): LaunchGroup[] {
  const resourcesOf = experiment.study ? resourcesAcrossSpan : checkedResources;
  return groupPoints(experiment).map((points) => ({ points, resources: resourcesOf(experiment, points) }));
}
