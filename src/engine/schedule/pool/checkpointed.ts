/** Chunks that have a checkpoint, and wait for a worker to go on with them. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { canContinueOn, type Checkpoint } from '../../store/checkpoint';
import type { WorkChunk, WorkerState } from './worker-state';

export type CheckpointedChunk = WorkChunk & { from: Checkpoint };

export const chunkAt = ({ resources }: LaunchGroup, from: Checkpoint): CheckpointedChunk => ({
  resources,
  points: from.points,
  purpose: 'assigned',
  from,
});

/** Separates the points that have a checkpoint from the rest. */
export function splitCheckpointed(
  launchGroups: LaunchGroup[],
  checkpoints: Checkpoint[],
): { checkpointed: CheckpointedChunk[]; rest: LaunchGroup[] } {
  const checkpointed: CheckpointedChunk[] = [];
  let rest = launchGroups;
  for (const from of checkpoints) {
    const own = new Set(from.points);
    const group = rest.find(({ points }) => points.includes(from.points[0]));
    const others = group?.points.filter((point) => !own.has(point));
    if (!group || others?.length !== group.points.length - from.points.length) continue;
    checkpointed.push(chunkAt(group, from));
    rest = rest.flatMap((each) => (each !== group ? each : others.length > 0 ? { ...group, points: others } : []));
  }
  return { checkpointed, rest };
}

/**
 * Lists the workers that may go on with a chunk: those of the kind that wrote its checkpoint, or if none is left, those
 * that can take all its points in one launch.
 */
export function successorsOf({ resources, points, from }: CheckpointedChunk, workers: WorkerState[]): WorkerState[] {
  const able = workers.filter((worker) => worker.canRun(resources) && canContinueOn(from, worker.kind));
  const alike = able.filter(({ kind }) => kind === from.kind);
  return alike.length > 0 ? alike : able.filter((worker) => points.length <= worker.launchSize(resources).most);
}
