/** Times a GPU's submissions: by its timestamps where the adapter offers them, and else by when the host hears of their end. */
import { now } from './clock';
import { presentOwner, type Activity, type DeviceClock, type TraceOwner, type Timeline } from './timeline';

/** The most queries that WebGPU allows in a set. */
const QUERIES = 4096;
/** Timestamps are read back at this interval, or when half the set is used. */
const COLLECT_MS = 250;
/**
 * A timestamp costs the GPU some microseconds, so a token bucket limits the passes that are timed one by one to this
 * rate.
 */
const PASSES_PER_MS = 0.25;
const BURST_PASSES = 256;

interface OpenSubmission {
  owner: TraceOwner;
  /** The query that marks the start of the submission. */
  first: number;
  /** The passes that were timed. Each has this query at its start, and the next at its end. */
  passes: { activity: Activity; query: number }[];
  /** The activities of the later passes, which were not timed one by one. */
  untimed: Set<Activity>;
  /** True if copies follow the last pass. */
  copies: boolean;
}

interface TimedSubmission extends OpenSubmission {
  last: number;
  at: number;
  breadth: number;
}

export interface GpuClock extends DeviceClock {
  /** Returns the timestamp writes for the encoder's next pass. */
  writes(encoder: GPUCommandEncoder, activity: Activity): GPUComputePassTimestampWrites | undefined;
  /** Notes that the encoder ends with copies that are worth timing. */
  copying(encoder: GPUCommandEncoder): void;
  /** `breadth` is the number of invocations in the widest dispatch. */
  submit(encoder: GPUCommandEncoder, breadth: number): void;
}

/** A solver's pass may have had nothing to dispatch, and Metal stamps it 0. The submission then spans its other stamps. */
function withoutEmptyPasses(submitted: TimedSubmission, stamp: (query: number) => number): TimedSubmission {
  const { first, last } = submitted;
  const passes = submitted.passes.filter(({ query }) => stamp(query) > 0 && stamp(query + 1) > 0);
  const stamped = [first, ...passes.flatMap(({ query }) => [query, query + 1]), last].filter(
    (query) => stamp(query) > 0,
  );
  return { ...submitted, passes, first: stamped.at(0) ?? first, last: stamped.at(-1) ?? last };
}

class HostClock implements GpuClock {
  readonly timestamps = false;
  private lastEnd = 0;
  private noted = Promise.resolve();

  constructor(
    private readonly device: GPUDevice,
    private readonly timeline: Timeline,
  ) {}

  writes = (): undefined => undefined;
  copying = (): undefined => undefined;
  flush = (): Promise<void> => this.noted;

  submit(encoder: GPUCommandEncoder, breadth: number): void {
    this.device.queue.submit([encoder.finish()]);
    if (this.timeline.records.size === 0) return;
    const at = now();
    const owner = presentOwner();
    this.noted = this.device.queue.onSubmittedWorkDone().then(
      () => {
        const start = Math.max(at, this.lastEnd);
        this.lastEnd = now();
        this.timeline.note(
          { activity: breadth > 0 ? 'compute' : 'transfer', start, end: this.lastEnd, breadth },
          owner,
        );
      },
      () => undefined,
    );
  }
}

class StampClock implements GpuClock {
  readonly timestamps = true;
  private readonly querySet: GPUQuerySet;
  private readonly resolved: GPUBuffer;
  private readonly spare: GPUBuffer[] = [];
  private readonly open = new Map<GPUCommandEncoder, OpenSubmission>();
  private submitted: TimedSubmission[] = [];
  private used = 0;
  private collectedAt = 0;
  private noted = Promise.resolve();
  private allowance = { passes: BURST_PASSES, at: 0 };
  /** The share of time spent on computing in the last submission whose passes were timed one by one. */
  private computeShare = 1;
  /** The host's time minus the GPU's. */
  private offset = -Infinity;
  private idle: GPUComputePipeline | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly timeline: Timeline,
  ) {
    this.querySet = device.createQuerySet({ type: 'timestamp', count: QUERIES });
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    this.resolved = device.createBuffer({ size: 8 * QUERIES, usage });
  }

  writes(encoder: GPUCommandEncoder, activity: Activity): GPUComputePassTimestampWrites | undefined {
    const submission = this.open.get(encoder) ?? this.begin(encoder);
    if (!submission) return undefined;
    const { passes, untimed } = submission;
    if (untimed.size > 0 || (passes.length > 0 && (this.allowance.passes < 1 || this.used > QUERIES - 64))) {
      untimed.add(activity);
      return undefined;
    }
    if (passes.length > 0) this.allowance.passes--;
    const query = (this.used += 2) - 2;
    passes.push({ activity, query });
    return { querySet: this.querySet, beginningOfPassWriteIndex: query, endOfPassWriteIndex: query + 1 };
  }

  copying(encoder: GPUCommandEncoder): void {
    if (!this.open.has(encoder) && this.begin(encoder)) this.mark(encoder);
    const submission = this.open.get(encoder);
    if (submission) submission.copies = true;
  }

  submit(encoder: GPUCommandEncoder, breadth: number): void {
    const submission = this.open.get(encoder);
    this.open.delete(encoder);
    if (submission && this.used < QUERIES) {
      const { passes, untimed, copies } = submission;
      const last = untimed.size > 0 || copies ? this.mark(encoder) : passes[passes.length - 1].query + 1;
      this.submitted.push({ ...submission, last, breadth, at: now() });
    }
    this.device.queue.submit([encoder.finish()]);
    const due = this.used > QUERIES / 2 || now() - this.collectedAt > COLLECT_MS;
    if (due && (this.open.size === 0 || this.used > QUERIES - 128)) void this.flush();
  }

  flush(): Promise<void> {
    const { device, submitted, resolved } = this;
    const count = submitted.reduce((most, { last }) => Math.max(most, last + 1), 0);
    this.open.clear();
    this.submitted = [];
    this.used = 0;
    this.collectedAt = now();
    if (count === 0) return this.noted;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = this.spare.pop() ?? device.createBuffer({ size: resolved.size, usage });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(this.querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, buffer, 0, 8 * count);
    device.queue.submit([encoder.finish()]);
    const read = buffer.mapAsync(GPUMapMode.READ, 0, 8 * count).then(() => {
      const stamps = new BigUint64Array(buffer.getMappedRange(0, 8 * count).slice(0));
      buffer.unmap();
      this.spare.push(buffer);
      this.note(submitted, (query) => Number(stamps[query]) / 1e6);
    });
    // An error here is ignored, since a device that has failed reports that to its solvers.
    return (this.noted = Promise.allSettled([this.noted, read]).then(() => undefined));
  }

  private begin(encoder: GPUCommandEncoder): OpenSubmission | undefined {
    if (this.timeline.records.size === 0 || this.used > QUERIES - 64) return undefined;
    const at = now();
    const passes = Math.min(this.allowance.passes + PASSES_PER_MS * (at - this.allowance.at), BURST_PASSES);
    this.allowance = { passes, at };
    const submission = {
      owner: presentOwner(),
      first: this.used,
      passes: [],
      untimed: new Set<Activity>(),
      copies: false,
    };
    this.open.set(encoder, submission);
    return submission;
  }

  /** Only a pass can write a timestamp, and Metal stamps an empty one 0. So this adds one whose dispatch does nothing. */
  private mark(encoder: GPUCommandEncoder): number {
    const { device, querySet } = this;
    this.idle ??= device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code: '@compute @workgroup_size(1) fn idle() {}' }) },
    });
    const pass = encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: this.used } });
    pass.setPipeline(this.idle);
    pass.dispatchWorkgroups(1);
    pass.end();
    return this.used++;
  }

  private note(all: TimedSubmission[], stamp: (query: number) => number): void {
    // A GPU may reset its counter, as when its power state changes.
    const submitted = all
      .map((submission) => withoutEmptyPasses(submission, stamp))
      .filter(({ first, last }) => stamp(first) > 0 && stamp(last) >= stamp(first));
    // No work starts before it is submitted, or ends after it is read. These bounds follow the clocks as they drift.
    for (const { at, first } of submitted) this.offset = Math.max(this.offset, at - stamp(first));
    const read = now();
    for (const { last } of submitted) this.offset = Math.min(this.offset, read - stamp(last));
    const time = (query: number): number => stamp(query) + this.offset;

    for (const { owner, first, last, passes, untimed, breadth } of submitted) {
      const note = (activity: Activity, start: number, end: number, share = 1): void => {
        const busy = share * (end - start);
        if (busy > 0)
          this.timeline.note({ activity, start, end, busy, breadth: activity === 'compute' ? breadth : 0 }, owner);
      };
      let reached = time(first);
      let computed = 0;
      for (const { activity, query } of passes) {
        const start = time(query);
        const end = time(query + 1);
        // Between passes there are only copies.
        note('transfer', reached, start);
        note(activity, start, end);
        if (activity === 'compute') computed += end - start;
        reached = end;
      }
      // Passes that were not timed are taken to divide their time as the last that were.
      if (passes.length > 2 && computed > 0) this.computeShare = Math.min(computed / (reached - time(first)), 1);
      const share = untimed.size > 1 ? this.computeShare : Number(untimed.has('compute'));
      note('compute', reached, time(last), share);
      note('transfer', reached, time(last), 1 - share);
    }
  }
}

export const gpuClock = (device: GPUDevice, timeline: Timeline): GpuClock =>
  new (device.features.has('timestamp-query') && process.env.SPIKEWAVE_TIMESTAMPS !== 'off' ? StampClock : HostClock)(
    device,
    timeline,
  );
