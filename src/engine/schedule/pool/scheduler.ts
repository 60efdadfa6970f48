/** Hands a job's points to its workers, as launches. `Policy` decides who takes what, and `FaultHandler` takes errors. */
import { formatSeconds } from '../../../core/format';
import type { Checkpoint } from '../../store/checkpoint';
import type { FinishedLaunch } from '../../store/launch';
import { unlessAborted } from '../abort';
import type { Estimator } from '../estimate/estimator';
import { FaultHandler, type PoolWorker } from './faults';
import { Policy } from './policy';
import { launchOf, Tally, type SolveListener } from './tally';
import type { WorkerContext, WorkerHandle } from './worker-handle';
import type { WorkChunk } from './worker-state';

/** With several workers, the policy is asked this often whether any is a straggler. */
const POLL_MS = 100;

const now = (): number => performance.now() / 1000;

export class Scheduler {
  private readonly policy: Policy;
  private readonly tally: Tally;
  private readonly faults: FaultHandler;
  private readonly workers: PoolWorker[];
  /** Set while the job runs. */
  private end: { resolve: () => void; reject: (error: unknown) => void } | undefined;

  constructor(
    context: WorkerContext,
    handles: WorkerHandle[],
    estimator: Estimator,
    private readonly listener: SolveListener,
    checkpoints: Checkpoint[],
  ) {
    const models = handles.map(({ devices }) => estimator.model(devices[0].instance));
    this.policy = new Policy(context.work.launchGroups, models, now(), checkpoints);
    this.workers = this.policy.workers.map((state, i) => ({ state, handle: handles[i] }));
    this.tally = new Tally(listener, (state) => this.policy.owed(state) !== undefined);
    this.faults = new FaultHandler(context, this.policy, this.tally);
  }

  /** Opens the devices and solves all points. It waits neither for a device that is starting nor for a cancelled launch. */
  async run(): Promise<FinishedLaunch[]> {
    const { workers, listener } = this;
    const ended = new Promise<void>((resolve, reject) => (this.end = { resolve, reject }));
    const timer = workers.length > 1 ? setInterval(() => this.track(Promise.resolve()), POLL_MS) : undefined;
    try {
      for (const worker of workers) this.track(this.start(worker));
      await unlessAborted(ended, listener.signal);
      for (const { state, handle } of workers) {
        const silence = state.stalledFor(now());
        const { name } = handle.devices[0];
        if (silence > 0)
          listener.notice(`${name}: it has not answered for ${formatSeconds(silence)}. The others did its work.`);
      }
      return this.tally.finished;
    } finally {
      this.end = undefined;
      clearInterval(timer);
      for (const { state, handle } of workers) if (state.chunk) handle.cancel();
    }
  }

  private isOver(): boolean {
    return !this.end || this.listener.signal.aborted;
  }

  /** Consults the policy when a task has ended, since that may have freed a worker or some points. */
  private track(task: Promise<void>): void {
    task.then(() => this.proceed()).catch((error: unknown) => this.end?.reject(error));
  }

  private proceed(): void {
    if (this.isOver()) return;
    const { done } = this.policy;
    if (done && this.tally.moving === 0) this.end?.resolve();
    for (const { worker: state, chunk } of done ? [] : this.policy.decide(now())) {
      const worker = this.workers[this.policy.workers.indexOf(state)];
      if (chunk) this.track(this.launch(worker, chunk));
      else worker.handle.cancel();
    }
  }

  private recover(worker: PoolWorker, error: unknown): void {
    if (!this.isOver() && this.faults.recover(worker, error, now())) this.track(this.start(worker));
  }

  private async start(worker: PoolWorker): Promise<void> {
    const { state, handle } = worker;
    state.enter('starting', now());
    state.kind = handle.kind;
    try {
      state.freeBytes = await handle.open(() => !this.isOver());
    } catch (error) {
      this.recover(worker, error);
      return;
    }
    // A process group may have dropped a device that lacks memory.
    state.kind = handle.kind;
    state.enter('idle', now());
    this.faults.checkRunnable(this.workers);
  }

  private async launch(worker: PoolWorker, chunk: WorkChunk): Promise<void> {
    const { state, handle } = worker;
    const isWanted = (): boolean => this.policy.owed(state) === chunk && !this.isOver();
    let result;
    this.tally.begin(state);
    try {
      result = await handle.launch(chunk, (share) => {
        // Rank 0 of a group that has failed may report once more.
        if (state.chunk === chunk) state.progressed(share, now());
        if (isWanted()) this.tally.progressed(state, chunk, share);
      });
    } catch (error) {
      this.recover(worker, error);
      return;
    }
    const [writer] = handle.devices;
    const counts = isWanted();
    if (result) state.finished(result.seconds, now());
    state.enter('idle', now());
    if (!result || !counts) {
      if (!this.isOver()) writer.dropCheckpoints();
      return;
    }
    for (const device of handle.devices) device.deaths = 0;
    this.tally.moving++;
    const launch = launchOf(handle, chunk, result);
    this.listener.finished(launch);
    writer.dropCheckpoints();
    // The worker goes on while its arrays are moved.
    this.track(
      writer.moveArrays(result).then(() => {
        this.tally.moving--;
        if (!this.isOver()) this.tally.add(launch);
      }),
    );
  }
}
