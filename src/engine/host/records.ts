/** Records of what a device does for one run. */
import type { Timing } from '../../core/experiment/timing';
import { Memo } from '../../core/memo';
import { byActivity, type DeviceRecord } from '../../core/profile/record';
import type { Backend, Physics } from '../solver';
import { now } from '../trace/clock';
import { OpenRecord, presentOwner } from '../trace/timeline';

/** For each activity. */
const MOST_SPANS = 2048;

/** What a job's launches on this device leave to the next. */
interface Past {
  count: number;
  dropped: [start: number, end: number][];
}

const pasts = new Memo<Past>(8);
const pastOf = new WeakMap<OpenRecord, Past>();

export interface Done {
  physics: Physics;
  plan: Timing;
  steps: number;
  /** Of the plan's work, where other devices did the rest. */
  share?: number;
}

/**
 * It must be ended or dropped. A job's n-th record gets an n-th of the spans, since it covers about an n-th of the
 * time so far; a long sweep thus keeps little more than a short one.
 */
export function beginRecord({ timeline }: Backend, job?: number): OpenRecord {
  const past = job === undefined ? undefined : pasts.get(String(job), () => ({ count: 0, dropped: [] }));
  const record = new OpenRecord(timeline, presentOwner(), Math.ceil(MOST_SPANS / (past ? ++past.count : 1)));
  if (past) pastOf.set(record, past);
  timeline.records.add(record);
  return record;
}

/** The job's next record tells of the time that this one took. It does no harm to one that has ended. */
export function dropRecord(record: OpenRecord): void {
  if (record.timeline.records.delete(record) && record.end === Infinity)
    pastOf.get(record)?.dropped.push([record.start, now()]);
}

export async function endRecord(
  backend: Backend,
  record: OpenRecord,
  { physics, plan, steps, share = 1 }: Done,
): Promise<DeviceRecord> {
  const { timeline, spans, counts } = record;
  const end = (record.end = now());
  const flushed = timeline.clock?.flush();
  const { bytes, flops, residentBytes = 0, reuse = 1, double } = physics.rooflineCost(plan, backend);
  await flushed;
  dropRecord(record);
  const dropped = pastOf.get(record)?.dropped.splice(0) ?? [];
  for (const [from, to] of dropped) spans.discarded.add(from, to);
  const [taken, held] = [share * steps, share * residentBytes * Math.min(counts.batches, steps)];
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
