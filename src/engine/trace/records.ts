/** Records of what a device does for one run. */
import type { Timing } from '../../core/experiment/timing';
import { byActivity, type DeviceRecord } from '../../core/profile/record';
import { Memo } from '../memo';
import type { Backend, Physics } from '../solver';
import { now } from './clock';
import { OpenRecord, presentOwner } from './timeline';

/** For each activity. */
const MOST_SPANS = 2048;

const launchesOfJobs = new Memo<{ count: number }>(8);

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
  const nth = job === undefined ? 1 : ++launchesOfJobs.get(String(job), () => ({ count: 0 })).count;
  const record = new OpenRecord(timeline, presentOwner(), Math.ceil(MOST_SPANS / nth));
  timeline.records.add(record);
  return record;
}

/** Does no harm to one that has ended. */
export function dropRecord(record: OpenRecord): void {
  record.timeline.records.delete(record);
}

export async function endRecord(
  backend: Backend,
  record: OpenRecord,
  { physics, plan, steps, share = 1 }: Done,
): Promise<DeviceRecord> {
  const { timeline, start, spans, counts } = record;
  const end = (record.end = now());
  const flushed = timeline.clock?.flush();
  const { bytes, flops, heldBytes = 0, reuse = 1, double } = physics.traffic(plan, backend);
  await flushed;
  dropRecord(record);
  const [taken, held] = [share * steps, share * heldBytes * Math.min(counts.batches, steps)];
  return {
    start,
    end,
    timestamps: timeline.clock?.timestamps ?? false,
    spans: byActivity((activity) => spans[activity].pack()),
    counts: {
      ...counts,
      bytes: taken * bytes + held,
      farBytes: (taken * bytes) / reuse + held,
      heldBytes: held,
      flops: taken * flops,
      doubleFlops: double ? taken * flops : 0,
    },
  };
}
