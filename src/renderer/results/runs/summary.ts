import type { Experiment } from '../../../core/experiment/experiment';
import type { Thresholds } from '../../../core/study/threshold';
import { thresholdMeasure } from '../labels';
import type { Failure, PointResults } from '../../../core/messages';

/** What `Summary.status` holds for a point. */
export const STATUS = { waiting: 0, ok: 1, diverged: 2, failed: 3 } as const;

/** A run's summary.csv. Its arrays are filled in place, so a view redraws when the summary object is a new one. */
export interface Summary {
  /** The names of the model's columns: `cells.rate_Hz`. With a search, one for its thresholds comes first. */
  measures: string[];
  /** Measure m of point p is at `p * measures.length + m`. It is NaN until it comes, and where there is none. */
  values: Float64Array;
  /** For each point, one of `STATUS`. */
  status: Uint8Array;
  /** How many points are no longer waiting. */
  done: number;
  /** The failed points, in the order in which they came. */
  failures: Failure[];
  /** Present once a search has finished. */
  thresholds?: Thresholds;
}

export function emptySummary({ model, settings, points, study }: Experiment): Summary {
  const measures = [...(study ? [thresholdMeasure(study.sought[0].unit)] : []), ...model.measures(settings)];
  const values = new Float64Array(points * measures.length).fill(NaN);
  return { measures, values, status: new Uint8Array(points), done: 0, failures: [] };
}

export function fillInThresholds(summary: Summary, thresholds: Thresholds): void {
  summary.thresholds = thresholds;
  thresholds.reached.forEach((value, point) => (summary.values[point * summary.measures.length] = value));
}

/** Adds results to a summary. A point may come twice, live and from the file, and counts once. */
export function fillIn(summary: Summary, { points, measures, failures }: PointResults): void {
  const { values, status } = summary;
  const width = summary.measures.length;
  const given = measures.length / points.length;
  for (const failure of failures) {
    if (status[failure.point] !== STATUS.waiting) continue;
    status[failure.point] = STATUS[failure.status];
    summary.failures.push(failure);
    summary.done++;
  }
  for (let i = 0; i < points.length; i++) {
    const point = points[i];
    if (status[point] !== STATUS.waiting) continue;
    for (let k = 0; k < given; k++) values[(point + 1) * width - given + k] = measures[i * given + k];
    status[point] = STATUS.ok;
    summary.done++;
  }
}
