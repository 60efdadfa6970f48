/** What a launch leaves behind. The journal stores these keys. */
import type { PointResults } from '../../core/messages';
import type { DeviceRecord } from '../../core/profile/record';
import type { HeldOutput } from './memory-output';
import type { SpoolExtent } from './spool';

/** What a device's host reports of a launch. */
export interface LaunchResult extends PointResults {
  /** Where the rows of each of the model's tables lie in the spool. */
  extents: SpoolExtent[][];
  /** Present if the request was to hold the results in memory. */
  held?: HeldOutput;
  /** The steps that were taken, if the run ended by itself. */
  steps?: number;
  /** The time spent on solving, including that before the checkpoint which the launch went on from. */
  seconds: number;
  /** What each device did for the launch. One that was lost with its device has no records. */
  records?: DeviceRecord[];
}

export interface FinishedLaunch extends LaunchResult {
  spool: string;
  /** The label of the device instance. For a process group, the labels of its ranks are joined by a plus. */
  device: string;
  dt: number;
  /** The node-steps of one point. */
  work: number;
}
