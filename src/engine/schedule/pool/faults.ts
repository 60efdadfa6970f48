/** The one fault handler. It decides what follows when a device dies, hangs, fails to open or refuses points. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { causeOf, InputError, messageOf } from '../../../core/problem';
import { canContinueOn, COSTLY_SECONDS, type Checkpoint } from '../../store/checkpoint';
import { isDiskFull } from '../../store/disk';
import { LostError } from '../devices/connection';
import { refuseTooLarge } from '../devices/free-memory';
import type { DeviceHandle } from './device-handle';
import type { Policy } from './policy';
import { launchOf, type Tally } from './tally';
import type { WorkerContext, WorkerHandle } from './worker-handle';
import type { WorkChunk, WorkerState } from './worker-state';

/** A device that dies this many times in a row is left out. If no other can run its points, they are given up. */
const ATTEMPTS = 2;
const RESUMES = 'goes on from its last checkpoint';

export interface PoolWorker {
  state: WorkerState;
  handle: WorkerHandle;
}

export class FaultHandler {
  /** The latest error of a worker whose points were left to the others. */
  private refusal: Error | undefined;

  constructor(
    private readonly context: WorkerContext,
    private readonly policy: Policy,
    private readonly tally: Tally,
  ) {}

  /** Deals with an error in a worker's start or launch. Returns whether to restart it, and throws if the job must end. */
  recover(worker: PoolWorker, error: unknown, now: number): boolean {
    const { state, handle } = worker;
    const lost = handle.devices.find(({ failure }) => failure);
    if (lost) return this.lose(worker, lost, now);
    if (state.chunk) this.refuse(worker, state.chunk, error, now);
    else this.retire(worker, error, now);
    return false;
  }

  /** Throws if some points are too large for every worker, or have been refused by all that could hold them. */
  checkRunnable(workers: PoolWorker[]): void {
    if (this.policy.stranded().length === 0) return;
    if (this.refusal) throw this.refusal;
    const { state, handle } = workers
      .filter((worker) => worker.state.status !== 'gone')
      .reduce((most, each) => (each.state.freeBytes > most.state.freeBytes ? each : most));
    refuseTooLarge(handle.devices[0].instance.device, state.freeBytes, this.context.work);
  }

  private notice(device: DeviceHandle, cause: unknown, outcome: string): void {
    this.context.notice(`${device.name}: ${causeOf(cause)}. ${outcome}.`);
  }

  private hasStandIn(state: WorkerState, { resources }: LaunchGroup): boolean {
    return this.policy.workers.some((other) => other !== state && other.canRun(resources));
  }

  private checkpointOf({ state, handle }: PoolWorker): Checkpoint | undefined {
    return this.policy.owed(state) && (handle.devices[0].checkpoint() ?? state.chunk?.from);
  }

  /** A device has died, or could not be opened. */
  private lose(worker: PoolWorker, device: DeviceHandle, now: number): boolean {
    const { state, handle } = worker;
    const { chunk } = state;
    const { failure } = device;
    const from = this.checkpointOf(worker);
    const hasStandIn = chunk && this.hasStandIn(state, chunk);
    // A device that got much further since its last death is not one that keeps dying.
    if (from && from.seconds - (chunk?.from?.seconds ?? 0) >= COSTLY_SECONDS) device.deaths = 0;

    if ((chunk || failure instanceof LostError) && ++device.deaths < ATTEMPTS) {
      const fate = from ? RESUMES : hasStandIn ? 'is shared out anew' : 'is repeated';
      this.notice(device, failure, `It is started again${chunk ? `, and its work ${fate}` : ''}`);
    } else if (handle.leaveOut(device)) {
      const fate = !chunk ? 'goes on' : from && canContinueOn(from, handle.kind) ? RESUMES : 'starts again';
      this.notice(device, failure, `It is left out, and the run ${fate} on ${handle.label}`);
    } else if (chunk && !hasStandIn && this.policy.owed(state)) {
      device.deaths = 0;
      this.giveUp(handle, chunk, messageOf(failure));
      return true;
    } else {
      this.policy.release(state, from);
      this.retire(worker, failure, now);
      return false;
    }
    this.policy.release(state, from);
    return true;
  }

  /** The device is still there, so trying again would not help. Another device may have wider limits. */
  private refuse(worker: PoolWorker, chunk: WorkChunk, error: unknown, now: number): void {
    const { state, handle } = worker;
    if (error instanceof InputError || isDiskFull(error) || !this.hasStandIn(state, chunk)) throw error;
    if (state.refused.size === 0) this.notice(handle.devices[0], error, 'Such points go to the others');
    this.refusal = error as Error;
    state.refused.add(chunk.resources);
    this.policy.release(state, this.checkpointOf(worker));
    state.enter('idle', now);
  }

  /** Takes a worker out of the pool. If that strands points before any has finished, the job ends with the error. */
  private retire({ state, handle }: PoolWorker, error: unknown, now: number): void {
    state.enter('gone', now);
    const stranded = this.policy.stranded();
    if (stranded.length > 0 && this.tally.finished.length + this.tally.moving === 0) throw error;
    const fate = stranded.length > 0 ? 'no other device can do its work' : 'its work goes to the others';
    this.notice(handle.devices[0], error, `It is left out, and ${fate}`);
    for (const group of stranded) this.giveUp(handle, group, causeOf(error));
  }

  /** Records points as failed. They are not in the journal, so `resume` tries them again. */
  private giveUp(handle: WorkerHandle, group: LaunchGroup, cause: string): void {
    const { model, settings } = this.context.work.experiment;
    const { points } = group;
    const failures = Array.from(points, (point) => ({ point, status: 'failed' as const, cause }));
    const measures = new Float64Array(points.length * model.measures(settings).length).fill(NaN);
    const extents = model.tables(settings).map(() => []);
    this.tally.add(launchOf(handle, group, { points, failures, measures, extents, seconds: NaN }));
  }
}
