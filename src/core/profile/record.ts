/** What a device did, as it travels from its host to a report. Times are ms on a clock that all processes share. */

/**
 * A device computes and transfers. Its host sets solvers up, issues commands, records results and waits for other
 * devices. `other` is computing for another run that shares the device, and `discarded` a launch that was called off.
 */
export const ACTIVITIES = ['compute', 'transfer', 'setup', 'issue', 'record', 'wait', 'other', 'discarded'] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const byActivity = <T>(make: (activity: Activity) => T): Record<Activity, T> =>
  Object.fromEntries(ACTIVITIES.map((activity) => [activity, make(activity)])) as Record<Activity, T>;

/** The work of one step of all of a plan's lanes. */
export interface RooflineCost {
  /** Read from and written to the device's memory, counting each value once however many neighbours use it. */
  bytes: number;
  /** A multiply-add is two. */
  flops: number;
  /** Of state that stays in registers or the nearest cache, and so moves once a batch. */
  heldBytes?: number;
  /** Where a grid is tiled in time, the steps that it takes for each trip to main memory. */
  reuse?: number;
  /** The arithmetic is in float64. */
  double?: boolean;
}

/** Sums over a stretch of time. */
export interface Counts {
  bytes: number;
  /** Those of `bytes` that tiling in time leaves to main memory. */
  farBytes: number;
  /** Those of `bytes` that moved once a batch. */
  heldBytes: number;
  flops: number;
  /** Those of `flops` in float64. */
  doubleFlops: number;
  /** Dispatches on a GPU, and rounds of the threads on the CPU. */
  launches: number;
  /** Submissions on a GPU, and the same rounds on the CPU. */
  batches: number;
  /** The ms of computing, times the threads at work or the invocations of the widest dispatch. */
  breadth: number;
}

export const noCounts = (): Counts => ({
  bytes: 0,
  farBytes: 0,
  heldBytes: 0,
  flops: 0,
  doubleFlops: 0,
  launches: 0,
  batches: 0,
  breadth: 0,
});

export interface DeviceRecord {
  /** The label of its device instance. Left out for the device that was given the launch. */
  device?: string;
  start: number;
  end: number;
  /** The device's own clock timed its work. Otherwise its host's did. */
  timestamps: boolean;
  /** See `Spans`. */
  spans: Record<Activity, Float64Array>;
  counts: Counts;
}

/** The most that a device was measured to do. */
export interface Peaks {
  bytesPerSecond: number;
  /** In float32. */
  flopsPerSecond: number;
  /** What a launch that does nothing takes. */
  launchSeconds: number;
  /** The threads or invocations that keep it busy. */
  breadth: number;
}
