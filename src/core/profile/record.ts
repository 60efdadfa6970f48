/** What a device did, as it travels from its host to a report. Times are ms on a clock that all processes share. */

/**
 * A device computes and transfers. Its host sets solvers up, issues commands, records results and waits for other
 * devices. `other` is computing for another run that shares the device, and `discarded` a launch that was called off.
 * `write` is the writing of the result files that is left when the last launch has ended.
 */
export const ACTIVITIES = [
  'compute',
  'transfer',
  'setup',
  'issue',
  'record',
  'wait',
  'other',
  'discarded',
  'write',
] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const byActivity = <T>(make: (activity: Activity) => T): Record<Activity, T> =>
  Object.fromEntries(ACTIVITIES.map((activity) => [activity, make(activity)])) as Record<Activity, T>;

/** The bytes and arithmetic of one step of a whole plan, as the roofline model counts them. */
export interface RooflineCost {
  /** The bytes read from and written to the device's memory. Each value counts once, however many neighbours use it. */
  bytes: number;
  /** Floating-point operations, of which a multiply-add is two. */
  flops: number;
  /** The bytes of state that stays in registers or the nearest cache, and so moves once a batch. */
  residentBytes?: number;
  /** With temporal tiling, the steps taken for each trip to main memory. */
  reuse?: number;
  /** Whether the arithmetic is in float64. */
  double?: boolean;
}

/** Sums over a stretch of time. */
export interface Counts {
  bytes: number;
  /** The part of `bytes` that reaches main memory after temporal tiling. */
  mainMemoryBytes: number;
  /** The part of `bytes` that is resident state, which moves once a batch. */
  residentBytes: number;
  flops: number;
  /** The part of `flops` that is in float64. */
  doubleFlops: number;
  /** The number of dispatches on a GPU, or of rounds of the threads on the CPU. */
  launches: number;
  /** The number of submissions on a GPU. On the CPU it equals `launches`. */
  batches: number;
  /** The ms of computing, times the threads at work or the invocations of the widest dispatch. */
  breadth: number;
}

export const noCounts = (): Counts => ({
  bytes: 0,
  mainMemoryBytes: 0,
  residentBytes: 0,
  flops: 0,
  doubleFlops: 0,
  launches: 0,
  batches: 0,
  breadth: 0,
});

export interface DeviceRecord {
  /** The label of the device instance. It is left out for the device that was given the launch. */
  device?: string;
  start: number;
  end: number;
  /** Whether the device's own clock timed its work, and not its host's. */
  timestamps: boolean;
  /** The spans of each activity, as `TimeSpans.pack` gives them. */
  spans: Record<Activity, Float64Array>;
  counts: Counts;
}

/** The most that a device was measured to do. */
export interface Peaks {
  bytesPerSecond: number;
  /** The peak in float32. */
  flopsPerSecond: number;
  /** The time that an empty launch takes. */
  launchSeconds: number;
  /** The number of threads or invocations that saturates the device. */
  breadth: number;
}
