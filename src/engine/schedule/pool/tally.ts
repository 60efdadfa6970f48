/** Counts what a job's workers have done, and tells its listener. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import type { PointResults } from '../../../core/messages';
import type { FinishedLaunch, LaunchResult } from '../../store/launch';
import type { DeviceListener } from './device-handle';
import type { WorkerHandle } from './worker-handle';
import type { WorkerState } from './worker-state';

export interface SolveListener extends DeviceListener {
  signal: AbortSignal;
  /** Hears the node-steps that are done so far. */
  progress(work: number): void;
  /** Hears of a launch that has finished, before its arrays are moved into place. */
  finished(launch: FinishedLaunch): void;
  results(results: PointResults): void;
}

export const launchOf = (worker: WorkerHandle, { resources }: LaunchGroup, result: LaunchResult): FinishedLaunch => ({
  ...result,
  spool: worker.devices[0].spool,
  device: worker.label,
  dt: resources.dt,
  work: (result.steps ?? resources.steps) * resources.nodes,
});

export class Tally {
  readonly finished: FinishedLaunch[] = [];
  /** The number of finished launches whose arrays are still being moved. */
  moving = 0;
  private readonly underWay = new Map<WorkerState, number>();
  private finishedWork = 0;
  private reported = 0;

  /** `isWanted` says whether a worker's present launch still counts. */
  constructor(
    private readonly listener: SolveListener,
    private readonly isWanted: (worker: WorkerState) => boolean,
  ) {}

  begin(worker: WorkerState): void {
    this.underWay.delete(worker);
  }

  progressed(worker: WorkerState, { resources, points }: LaunchGroup, share: number): void {
    this.underWay.set(worker, share * (resources.steps * resources.nodes * points.length));
    this.report();
  }

  add(launch: FinishedLaunch): void {
    const { points, measures, failures } = launch;
    this.finished.push(launch);
    this.finishedWork += launch.work * points.length;
    this.report();
    this.listener.results({ points, measures, failures });
  }

  /** The reported progress never falls, even when work is repeated. */
  private report(): void {
    let sum = this.finishedWork;
    for (const [worker, done] of this.underWay) if (this.isWanted(worker)) sum += done;
    this.reported = Math.max(this.reported, sum);
    this.listener.progress(this.reported);
  }
}
