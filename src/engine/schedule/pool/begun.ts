/** Launches that have a checkpoint, and wait for a device to go on with them. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { canContinueOn, type Checkpoint } from '../../store/checkpoint';
import type { Member, Piece } from './worker-state';

export type Begun = Piece & { from: Checkpoint };

export const begunAt = ({ resources }: LaunchGroup, from: Checkpoint): Begun => ({
  resources,
  points: from.points,
  purpose: 'share',
  from,
});

/** Parts the points of checkpoints from the others. */
export function partBegun(
  launchGroups: LaunchGroup[],
  checkpoints: Checkpoint[],
): { begun: Begun[]; rest: LaunchGroup[] } {
  const begun: Begun[] = [];
  let rest = launchGroups;
  for (const from of checkpoints) {
    const own = new Set(from.points);
    const shape = rest.find(({ points }) => points.includes(from.points[0]));
    const others = shape?.points.filter((point) => !own.has(point));
    if (!shape || others?.length !== shape.points.length - from.points.length) continue;
    begun.push(begunAt(shape, from));
    rest = rest.flatMap((each) => (each !== shape ? each : others.length > 0 ? { ...shape, points: others } : []));
  }
  return { begun, rest };
}

/** Those of its own kind, or where none is left, others that have room for all its points. */
export function heirsOf({ resources, points, from }: Begun, members: Member[]): Member[] {
  const able = members.filter((member) => member.holds(resources) && canContinueOn(from, member.kind));
  const alike = able.filter(({ kind }) => kind === from.kind);
  return alike.length > 0 ? alike : able.filter((member) => points.length <= member.size(resources).most);
}
