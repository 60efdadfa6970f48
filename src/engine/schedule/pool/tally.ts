/** Counts what a job's devices have done, and tells its listener. */
import type { Experiment } from '../../../core/experiment/experiment';
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import type { PointResults } from '../../../core/messages';
import type { LaunchResult } from '../../store/launch';
import type { FinishedLaunch } from '../../store/launch';
import type { Member } from './worker-state';
import type { Station } from './worker-handle';

export interface SolveListener {
  signal: AbortSignal;
  /** Element-steps so far. */
  progress(work: number): void;
  /** A launch has finished, and counts. Its arrays are yet to be moved. */
  finished(launch: FinishedLaunch): void;
  results(results: PointResults): void;
  notice(message: string): void;
}

const workOf = ({ resources, points }: LaunchGroup): number => resources.steps * resources.nodes * points.length;

export const launchOf = (
  { instance, spool }: Station,
  { resources }: LaunchGroup,
  result: LaunchResult,
): FinishedLaunch => ({
  ...result,
  spool,
  device: instance.label,
  dt: resources.dt,
  work: resources.steps * resources.nodes,
});

/** The result of points that no device could finish. */
export function lostResult({ model, settings }: Experiment, { points }: LaunchGroup, cause: string): LaunchResult {
  const failures = Array.from(points, (point) => ({ point, status: 'failed' as const, cause }));
  const measures = new Float64Array(points.length * model.measures(settings).length).fill(NaN);
  return { points, failures, measures, extents: model.tables(settings).map(() => []), seconds: NaN };
}

export class Tally {
  readonly finished: FinishedLaunch[] = [];
  private readonly underWay = new Map<Member, number>();
  private finishedWork = 0;
  private reported = 0;

  /** `counts` says whether a member's present launch is still wanted. */
  constructor(
    private readonly listener: SolveListener,
    private readonly counts: (member: Member) => boolean,
  ) {}

  begin(member: Member): void {
    this.underWay.delete(member);
  }

  progressed(member: Member, shape: LaunchGroup, share: number): void {
    this.underWay.set(member, share * workOf(shape));
    this.report();
  }

  add(shape: LaunchGroup, launch: FinishedLaunch): void {
    const { points, measures, failures } = launch;
    this.finished.push(launch);
    this.finishedWork += workOf(shape);
    this.report();
    this.listener.results({ points, measures, failures });
  }

  /** Work that is repeated does not turn the count back. */
  private report(): void {
    let sum = this.finishedWork;
    for (const [member, done] of this.underWay) if (this.counts(member)) sum += done;
    this.listener.progress((this.reported = Math.max(this.reported, sum)));
  }
}
