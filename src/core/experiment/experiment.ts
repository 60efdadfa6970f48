import type { CommonSettings } from './common-keys';
import type { ExperimentData } from './data';
import type { Model } from './model';

export type Precision = 'f32' | 'f64';
export const VALUE_BYTES: Record<Precision, number> = { f32: 4, f64: 8 };

/** An experiment that has been read and checked. */
export interface Experiment<Settings extends CommonSettings = CommonSettings> extends ExperimentData<Settings> {
  model: Model<Settings>;
}
