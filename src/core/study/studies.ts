/** Picks the study that an experiment asks for, and turns its trials into points to solve. */
import { present } from '../assert';
import { axisValue } from '../experiment/axes';
import type { Experiment } from '../experiment/experiment';
import type { Trials } from '../experiment/study-plan';
import { checkedResources, pointCount, seeksStructure } from '../experiment/launch-groups';
import type { LaunchGroup, Workload } from '../experiment/launch-groups';
import { withUnit } from '../experiment/model';
import { SCAN_VALUES } from '../experiment/threshold';
import { withTrials } from '../experiment/trials';
import type { Conclusion, Study, StudyTable } from './study';
import { ThresholdSearch } from './threshold';

/** So many points fill any device by themselves. */
const FILLING_POINTS = 2 ** 20;

/** The study of a workload's points. */
export const studyOf = (studied: Workload): Study =>
  new ThresholdSearch(studied.experiment, present(studied.experiment.study, 'a study'), pointsOfWorkload(studied));

/** In ascending order. */
function pointsOfWorkload({ launchGroups }: Workload): Uint32Array {
  const all = new Uint32Array(launchGroups.reduce((sum, { points }) => sum + points.length, 0));
  let offset = 0;
  for (const { points } of launchGroups) {
    all.set(points, offset);
    offset += points.length;
  }
  return all.sort();
}

function grouped<Key>(points: Iterable<number>, keyOf: (point: number) => Key): Map<Key, number[]> {
  const groups = new Map<Key, number[]>();
  for (const point of points) {
    const key = keyOf(point);
    const group = groups.get(key);
    if (group) group.push(point);
    else groups.set(key, [point]);
  }
  return groups;
}

/** Where trials differ in size or length, each is set up alone, so that the others of its round cannot change it. */
function withOwnResources(experiment: Experiment, groups: LaunchGroup[]): LaunchGroup[] {
  if (!seeksStructure(experiment)) return groups;
  const { values } = present(experiment.trials, 'trials');
  return groups.flatMap(({ points }) => {
    const alone = new Map(Array.from(points, (point) => [point, checkedResources(experiment, Uint32Array.of(point))]));
    const alike = grouped(points, (point) => JSON.stringify([values.map((each) => each[point]), alone.get(point)]));
    return [...alike.values()].map((same) => ({
      points: Uint32Array.from(same),
      resources: present(alone.get(same[0]), 'resources'),
    }));
  });
}

/** Gives the means to solve trials at a sweep's points. */
export function trialWorkloads(sweep: Workload): (trials: Required<Trials>) => Workload {
  const groupOf = new Uint32Array(sweep.experiment.points);
  sweep.launchGroups.forEach(({ points }, group) => points.forEach((point) => (groupOf[point] = group)));
  return ({ points, values }) => {
    const groups = [...grouped(points.keys(), (trial) => groupOf[points[trial]])].map(([group, trials]) => ({
      points: new Uint32Array(trials),
      resources: sweep.launchGroups[group].resources,
    }));
    const experiment = withTrials(sweep.experiment, { points, values });
    // What is recorded may decide the grid, which must be that of the point's last run.
    const recording = { ...experiment, settings: sweep.experiment.settings };
    return { experiment, launchGroups: withOwnResources(recording, groups) };
  };
}

/** A study's points, each at the values that it has concluded on. */
export function concludedWorkload(studied: Workload, { values }: Conclusion): Workload {
  const { experiment, launchGroups } = studied;
  const points = pointsOfWorkload(studied);
  const byPoint = values.map((own) => {
    // The points of other shards are never solved, but need a valid value.
    const all = new Float64Array(experiment.points).fill(own[0]);
    points.forEach((point, i) => (all[point] = own[i]));
    return all;
  });
  const concluded = withTrials(experiment, { values: byPoint });
  return { experiment: concluded, launchGroups: withOwnResources(concluded, launchGroups) };
}

export function studyTable(studied: Workload, { columns }: Conclusion): StudyTable {
  const point = new Float64Array(pointsOfWorkload(studied));
  const swept = studied.experiment.axes.map(
    (axis) => [withUnit(axis.path, axis.unit), point.map((each) => axisValue(axis, each))] as const,
  );
  const { file } = present(studied.experiment.study, 'a study');
  return { file, columns: { point, ...Object.fromEntries(swept), ...columns } };
}

/** A workload as large as a scan at every point, and as long as the whole study. It serves to choose devices. */
export function forecastWorkload(workload: Workload): Workload {
  const { experiment, launchGroups } = workload;
  if (!experiment.study || experiment.trials) return workload;
  const width = pointCount(workload) > FILLING_POINTS ? 1 : SCAN_VALUES;
  const rounds = (1 + experiment.study.trialsPerPoint) / width;
  return {
    experiment,
    launchGroups: launchGroups.map(({ points, resources }) => ({
      points: new Uint32Array(points.length * width).fill(points[0]),
      resources: { ...resources, steps: Math.ceil(resources.steps * rounds) },
    })),
  };
}
