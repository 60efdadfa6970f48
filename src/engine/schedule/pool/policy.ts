/** The pool's load balancing. The policy has no clock and starts nothing: it is told the time, and returns commands. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { weightedWork, type ResourceEstimate } from '../../../core/experiment/model';
import type { Checkpoint } from '../../store/checkpoint';
import type { DeviceModel } from '../estimate/device-model';
import { MOST_GROUPS, partition, type PartitionWorker, type PointCount } from '../estimate/partition';
import { chunkAt, successorsOf, splitCheckpointed, type CheckpointedChunk } from './checkpointed';
import { WorkerState, type WorkChunk } from './worker-state';

/** Tells a worker to start a chunk. Without a chunk, it cancels the worker's present one. */
export interface PoolCommand {
  worker: WorkerState;
  chunk?: WorkChunk;
}

/** Cancelling a chunk must save this share of the time left. Each cancellation raises the bar by as much again. */
const WORTHWHILE = 0.08;
const LEAST_SAVING = 0.1;
/** A worker takes half of its share first, so that the rest can be adjusted, if that adds at most this share of time. */
const HALVING_COST = 0.02;
/** With fewer seconds left, the result of a benchmark would come too late. */
const BENCHMARK_HORIZON = 1;
/** A measured cost is never wrong by this factor, so a device that seems this much too slow gets no benchmark. */
const HOPELESS = 10;

const countOf = ({ resources, points }: LaunchGroup): PointCount<ResourceEstimate> => ({
  resources,
  count: points.length,
});
const partitionWorker = (worker: WorkerState, freeIn: number): PartitionWorker<ResourceEstimate> => ({
  freeIn,
  seconds: (resources, count) => worker.seconds(resources, count),
});

/** Adds points to their launch group, and keeps them in ascending order. */
function joined(launchGroups: LaunchGroup[], { resources, points }: LaunchGroup): LaunchGroup[] {
  const at = launchGroups.findIndex((group) => group.resources === resources);
  if (at < 0) return [{ resources, points }, ...launchGroups];
  const all = new Uint32Array(points.length + launchGroups[at].points.length);
  all.set(points);
  all.set(launchGroups[at].points, points.length);
  return launchGroups.with(at, { resources, points: all.sort() });
}

export class Policy {
  readonly workers: WorkerState[] = [];
  private waiting: LaunchGroup[];
  private checkpointed: CheckpointedChunk[];
  private cancellations = 0;

  constructor(launchGroups: LaunchGroup[], models: DeviceModel[], now: number, checkpoints: Checkpoint[] = []) {
    const { checkpointed, rest } = splitCheckpointed(launchGroups, checkpoints);
    this.checkpointed = checkpointed;
    for (const model of models) this.workers.push(new WorkerState(model, this.workers, now));
    // The smallest points are left for last, to even out the end.
    this.waiting =
      models.length > 1 ? rest.toSorted((a, b) => weightedWork(b.resources) - weightedWork(a.resources)) : [...rest];
  }

  /** True if no point is waiting or under way. */
  get done(): boolean {
    return this.waiting.length + this.checkpointed.length === 0 && this.owners().length === 0;
  }

  /** Returns the chunk whose results are expected from a worker, if there is one. */
  owed({ status, chunk }: WorkerState): WorkChunk | undefined {
    return status === 'busy' && chunk?.purpose !== 'benchmark' ? chunk : undefined;
  }

  /** Puts a worker's chunk back in the pool, to go on from a checkpoint if one is given. */
  release(worker: WorkerState, from?: Checkpoint): void {
    const chunk = this.owed(worker);
    if (chunk && from) this.checkpointed.push(chunkAt(chunk, from));
    else if (chunk) this.waiting = joined(this.waiting, chunk);
    if (worker.status === 'busy') worker.status = 'stopping';
  }

  /** Removes and returns the waiting points that no worker can run. */
  stranded(): LaunchGroup[] {
    this.restartOrphans();
    const isRunnable = ({ resources }: LaunchGroup): boolean => this.workers.some((worker) => worker.canRun(resources));
    const stranded = this.waiting.filter((group) => !isRunnable(group));
    if (stranded.length > 0) this.waiting = this.waiting.filter(isRunnable);
    return stranded;
  }

  /** Call this whenever a worker's status has changed, and a few times a second besides. */
  decide(now: number): PoolCommand[] {
    this.restartOrphans();
    const benchmarked = this.workers.filter(
      ({ status, chunk, timed }) => status === 'busy' && chunk?.purpose === 'benchmark' && timed,
    );
    const commands: PoolCommand[] = [...benchmarked, ...this.stragglers(now)].map((worker) => ({ worker }));
    for (const { worker } of commands) this.release(worker);
    for (const worker of this.workers) {
      const chunk = worker.status === 'idle' ? (this.take(worker, now) ?? this.benchmark(worker, now)) : undefined;
      if (!chunk) continue;
      worker.enter('busy', now, chunk);
      commands.push({ worker, chunk });
    }
    return commands;
  }

  /** Points whose checkpoint no worker can take up start again. */
  private restartOrphans(): void {
    const orphans = this.checkpointed.filter((chunk) => successorsOf(chunk, this.workers).length === 0);
    for (const chunk of orphans) this.waiting = joined(this.waiting, chunk);
    this.checkpointed = this.checkpointed.filter((chunk) => !orphans.includes(chunk));
  }

  private owners(): WorkerState[] {
    return this.workers.filter((worker) => this.owed(worker));
  }

  private living(): WorkerState[] {
    return this.workers.filter(({ status }) => status !== 'gone');
  }

  /** The workers that have started and are not late. */
  private responsive(now: number): WorkerState[] {
    return this.living().filter((worker) => worker.status !== 'starting' && worker.lateBy(now) === 0);
  }

  private take(worker: WorkerState, now: number): WorkChunk | undefined {
    const own = this.checkpointed.findIndex((chunk) => successorsOf(chunk, this.workers).includes(worker));
    if (own >= 0) return this.checkpointed.splice(own, 1)[0];
    const first = this.waiting.findIndex(({ resources }) => worker.canRun(resources));
    if (first < 0) return undefined;
    const living = this.living();
    const responsive = this.responsive(now);
    if (living.length === 1)
      return this.cut(worker, this.waiting[first], this.waiting[first].points.length, 'assigned');

    const ahead = this.waiting.slice(first < MOST_GROUPS ? 0 : first, first + MOST_GROUPS);
    const among = (workers: WorkerState[], purpose: WorkChunk['purpose']): WorkChunk | undefined => {
      const candidates = workers.map((each) => partitionWorker(each, each.freeIn(now)));
      const counts = partition(candidates, ahead.map(countOf)).counts[workers.indexOf(worker)];
      const at = counts.findIndex((count) => count > 0);
      return at < 0 ? undefined : this.cut(worker, ahead[at], this.firstPart(worker, ahead[at], counts[at]), purpose);
    };
    return (
      among(living, 'assigned') ?? (responsive.length < living.length ? among(responsive, 'provisional') : undefined)
    );
  }

  private firstPart(worker: WorkerState, { resources }: LaunchGroup, share: number): number {
    const { least, most } = worker.launchSize(resources);
    const half = Math.ceil(share / 2);
    const cheap = 2 * worker.seconds(resources, share / 2) <= (1 + HALVING_COST) * worker.seconds(resources, share);
    return share <= most && share >= 2 * least && cheap ? half : share;
  }

  /** Splits `share` points into equal launches, and takes the first of them from the pool. */
  private cut(worker: WorkerState, group: LaunchGroup, share: number, purpose: WorkChunk['purpose']): WorkChunk {
    const { resources, points } = group;
    const { most, multiple = 1 } = worker.launchSize(resources);
    const count = Math.min(multiple * Math.ceil(share / Math.ceil(share / most) / multiple), most, share);
    const rest = count < points.length ? [{ resources, points: points.subarray(count) }] : [];
    this.waiting.splice(this.waiting.indexOf(group), 1, ...rest);
    return { resources, points: points.slice(0, count), purpose };
  }

  /** A device that was given nothing may be faster than was thought, so it is timed on points that are not its own. */
  private benchmark(worker: WorkerState, now: number): WorkChunk | undefined {
    if (!worker.untimed) return undefined;
    const owners = this.owners();
    const group = owners.flatMap(({ chunk }) => chunk ?? []).find(({ resources }) => worker.canRun(resources));
    const horizon = Math.max(...owners.map((owner) => owner.freeIn(now)));
    if (!group || horizon < BENCHMARK_HORIZON) return undefined;
    const { resources, points } = group;
    if (!worker.unknown && worker.seconds(resources, 1) > HOPELESS * horizon) return undefined;
    return { resources, points: points.slice(0, worker.launchSize(resources).least), purpose: 'benchmark' };
  }

  /** Finds the workers whose chunks had better go back to the pool, although the work done on them is lost. */
  private stragglers(now: number): WorkerState[] {
    if (this.waiting.length > MOST_GROUPS || this.living().length === 1) return [];
    const owners = this.owners();
    const responsive = this.responsive(now);
    const isProvisional = ({ chunk }: WorkerState): boolean => chunk?.purpose === 'provisional';
    const endWithout = (cancelled: WorkerState[], guessing: boolean): number => {
      const counts = new Map(this.waiting.map(({ resources, points }) => [resources, points.length]));
      for (const { chunk } of cancelled)
        if (chunk) counts.set(chunk.resources, (counts.get(chunk.resources) ?? 0) + chunk.points.length);
      const candidates = this.living()
        .filter((worker) => owners.includes(worker) || (responsive.includes(worker) && (guessing || !worker.unknown)))
        .map((worker) =>
          partitionWorker(worker, cancelled.includes(worker) ? worker.stopsIn(now) : worker.freeIn(now)),
        );
      const kept = owners.filter((owner) => !cancelled.includes(owner)).map((owner) => owner.freeIn(now));
      return Math.max(
        partition(
          candidates,
          Array.from(counts, ([resources, count]) => ({ resources, count })),
        ).seconds,
        ...kept,
      );
    };

    // Cancelling is tried for the worker that would end last, then for the last two, and so on.
    const suspects = owners
      .filter((owner) => owner.timed || owner.lateBy(now) > 0 || isProvisional(owner))
      .sort((a, b) => b.freeIn(now) - a.freeIn(now));
    let best = { cancelled: [] as WorkerState[], saving: 0 };
    for (let count = 1; count <= suspects.length; count++) {
      const cancelled = suspects.slice(0, count);
      const guessing = cancelled.every(isProvisional);
      const end = endWithout([], guessing);
      const saving = end - endWithout(cancelled, guessing) - LEAST_SAVING - WORTHWHILE * (this.cancellations + 1) * end;
      if (saving > best.saving + (best.saving > 0 ? LEAST_SAVING : 0)) best = { cancelled, saving };
    }
    if (best.cancelled.length > 0 && !best.cancelled.every(isProvisional)) this.cancellations++;
    return best.cancelled;
  }
}
