import { AsyncLocalStorage } from 'node:async_hooks';
import { byActivity, noCounts, type Activity, type Counts } from '../../core/profile/record';
import { TimeSpans } from '../../core/profile/spans';
import { now } from './clock';

export type { Activity };

/** Identifies one run among those that share a device. */
export type TraceOwner = object | undefined;

const owners = new AsyncLocalStorage<TraceOwner>();

/** Whatever `work` makes a device do, now or later, is noted as this owner's. */
export const onBehalfOf = <T>(owner: TraceOwner, work: () => T): T => owners.run(owner, work);
export const presentOwner = (): TraceOwner => owners.getStore();

/** A record that is being written. */
export class OpenRecord {
  readonly start = now();
  end = Infinity;
  readonly spans: Record<Activity, TimeSpans>;
  readonly counts: Counts = noCounts();

  constructor(
    readonly timeline: Timeline,
    readonly owner: TraceOwner,
    mostSpans: number,
  ) {
    this.spans = byActivity(() => new TimeSpans(mostSpans));
  }
}

export interface Note {
  activity: Activity;
  start: number;
  end: number;
  /** The busy time within the span, if the span stands for several shorter ones. */
  busy?: number;
  /** The number of threads or invocations at work. */
  breadth?: number;
}

/** Times a device's work, and notes it on the timeline later. */
export interface DeviceClock {
  /** True if the times come from the device's own timestamps. */
  readonly timestamps: boolean;
  /** Resolves once all that was submitted has been noted. */
  flush(): Promise<void>;
}

/** Notes what one device does. It keeps nothing itself, and passes each note to the records that are open. */
export class Timeline {
  readonly records = new Set<OpenRecord>();
  clock: DeviceClock | undefined;

  /** Does work on this thread, and notes its time. */
  during<T>(activity: Activity, work: () => T): T {
    const start = now();
    try {
      return work();
    } finally {
      this.note({ activity, start, end: now() });
    }
  }

  /** Waits for asynchronous work, and notes its time. */
  async until<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    const start = now();
    try {
      return await work();
    } finally {
      this.note({ activity, start, end: now() });
    }
  }

  note({ activity, start, end, busy = end - start, breadth = 0 }: Note, owner = presentOwner()): void {
    for (const record of this.records) {
      const from = Math.max(start, record.start);
      const to = Math.min(end, record.end);
      if (to <= from) continue;
      const within = (busy * (to - from)) / (end - start);
      if (this.owns(record, owner)) {
        record.spans[activity].add(from, to, within);
        record.counts.breadth += breadth * within;
      } else if (activity === 'compute') record.spans.other.add(from, to, within);
    }
  }

  /** Counts one batch, with this many kernel launches. */
  launched(launches: number): void {
    const owner = presentOwner();
    for (const record of this.records) {
      if (record.end < Infinity || !this.owns(record, owner)) continue;
      record.counts.launches += launches;
      record.counts.batches++;
    }
  }

  /** Work that no open record claims, such as that asked for by another device, goes to those without an owner. */
  private owns(record: OpenRecord, owner: TraceOwner): boolean {
    if (record.owner === owner) return true;
    return !record.owner && ![...this.records].some((other) => other.owner === owner);
  }
}
