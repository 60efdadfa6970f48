/** What an experiment file asks of a study. The studies themselves are in src/core/study. */
import type { Axis } from './axes';

/** What generic code knows of a study, which seeks the values of some paths for each point of the sweep. */
export interface StudyPlan {
  /** The table that it writes. */
  file: string;
  sought: Pick<Axis, 'path' | 'unit' | 'log'>[];
  /** About how many trials it takes for each point. */
  trialsPerPoint: number;
  /** The sweep, with each point repeated at values across the sought paths' spans. All trials lie within it. */
  envelope: { axes: Axis[]; points: number };
}

/** The `threshold` key, with its values in the units of its path and its measure. */
export interface ThresholdPlan extends StudyPlan {
  from: number;
  to: number;
  log: boolean;
  /** The path takes whole numbers only. */
  whole: boolean;
  measure: string;
  /** Left out, it is halfway between the least and the greatest measure of the first scan. */
  level?: number;
  /** Left out, the bracket ends at a share of the threshold itself. */
  within?: number;
}

/** Values of a study's sought paths, at which points are solved. */
export interface Trials {
  /** The sweep point of each trial. Left out, each sweep point is solved once, and records all that the file asks for. */
  points?: Uint32Array;
  /** For each sought path, its value in each trial. */
  values: Float64Array[];
}
