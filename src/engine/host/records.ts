/** Opens and closes the profile records of what a device does for one run. */
import type { Timing } from '../../core/experiment/timing';
import { Memo } from '../../core/memo';
import { byActivity, type DeviceRecord } from '../../core/profile/record';
import type { Backend, Physics } from '../solver';
import { now } from '../trace/clock';
import { OpenRecord, presentOwner } from '../trace/timeline';

/** The most spans of time that a record keeps for each activity. */
const MOST_SPANS = 2048;

/** The number of records that a job has had on this device, and the times of those that were dropped since the last. */
interface JobRecords {
  count: number;
  dropped: [start: number, end: number][];
}

const byJob = new Memo<JobRecords>(8);
const jobOf = new WeakMap<OpenRecord, JobRecords>();

export interface StepsTaken {
  physics: Physics;
  plan: Timing;
  steps: number;
  /** This device's share of the plan's work, if other ranks did the rest. */
  share?: number;
}

/**
 * Opens a record, which must later be ended or dropped. A job's n-th record gets an n-th of the spans, since it covers
 * about an n-th of the time so far. A long sweep thus keeps little more than a short one.
 */
export function beginRecord({ timeline }: Backend, job?: number): OpenRecord {
  const earlier = job === undefined ? undefined : byJob.get(String(job), () => ({ count: 0, dropped: [] }));
  const record = new OpenRecord(timeline, presentOwner(), Math.ceil(MOST_SPANS / (earlier ? ++earlier.count : 1)));
  if (earlier) jobOf.set(record, earlier);
  timeline.records.add(record);
  return record;
}

/** Drops a record, whose time the job's next record shows as discarded. A record that has ended is not affected. */
export function dropRecord(record: OpenRecord): void {
  if (record.timeline.records.delete(record) && record.end === Infinity)
    jobOf.get(record)?.dropped.push([record.start, now()]);
}

export async function endRecord(
  backend: Backend,
  record: OpenRecord,
  { physics, plan, steps, share = 1 }: StepsTaken,
): Promise<DeviceRecord> {
  const { timeline, spans, counts } = record;
  const end = (record.end = now());
  const flushed = timeline.clock?.flush();
  const { bytes, flops, residentBytes = 0, reuse = 1, double } = physics.rooflineCost(plan, backend);
  await flushed;
  dropRecord(record);
  const dropped = jobOf.get(record)?.dropped.splice(0) ?? [];
  for (const [from, to] of dropped) spans.discarded.add(from, to);
  const taken = share * steps;
  const held = share * residentBytes * Math.min(counts.batches, steps);
  return {
    start: Math.min(record.start, ...dropped.map(([from]) => from)),
    end,
    timestamps: timeline.clock?.timestamps ?? false,
    spans: byActivity((activity) => spans[activity].pack()),
    counts: {
      ...counts,
      bytes: taken * bytes + held,
      mainMemoryBytes: (taken * bytes) / reuse + held,
      residentBytes: held,
      flops: taken * flops,
      doubleFlops: double ? taken * flops : 0,
    },
  };
}
