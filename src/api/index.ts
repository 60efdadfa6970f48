/** What the package exports. The plain functions share one session, so devices stay warm from one call to the next. */
import { version as packageVersion } from '../../package.json';
import { Session } from './session';

export type { CsvStyle, DeviceChoice, DeviceInfo, Failure, JobProgress } from '../core/messages';
export type { AnyView, WatchKeys } from '../core/models';
export type { Problem } from '../core/problem';
export type { Movement } from '../core/study/accuracy/movement';
export type { AccuracyVerdict } from '../core/study/accuracy/verdict';
export type { ListedDevice } from './devices';
export { DeviceError, DiskFullError, InputError, RunError } from './errors';
export type { RunEstimate } from './estimate';
export type { Live } from './live';
export { check, type CheckedExperiment, type ExperimentInput, type Points } from './load';
export type {
  AccuracyOptions,
  CallOptions,
  EvaluateOptions,
  Frame,
  LiveOptions,
  LiveSettings,
  LoadOptions,
  NdArray,
  ResumeOptions,
  RunOptions,
} from './options';
export type { Columns, ColumnValues, Results } from './results/results';
export { Session, type SessionOptions } from './session';

export const version: string = packageVersion;

const shared = new Session();

export const run: Session['run'] = shared.run.bind(shared);
export const resume: Session['resume'] = shared.resume.bind(shared);
export const evaluate: Session['evaluate'] = shared.evaluate.bind(shared);
export const checkAccuracy: Session['checkAccuracy'] = shared.checkAccuracy.bind(shared);
export const estimate: Session['estimate'] = shared.estimate.bind(shared);
export const devices: Session['devices'] = shared.devices.bind(shared);
export const live: Session['live'] = shared.live.bind(shared);
export const openResults: Session['openResults'] = shared.openResults.bind(shared);
