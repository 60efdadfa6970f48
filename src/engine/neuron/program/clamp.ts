/** An ideal voltage clamp. */
import type { Node } from '../../compiler/graph';
import type { LaneGraph, Updates } from './lane';

/** Gives one value where a clamp holds the lane, and another elsewhere. */
export function ifHeld(lane: LaneGraph, held: (command: Node) => Node | number, otherwise: Node | number): Node {
  const free = typeof otherwise === 'number' ? lane.graph.constant(otherwise) : otherwise;
  if (!lane.zone.clamped) return free;
  const isHeld = lane.call('less', 0, lane.slot('clamp:held'));
  return lane.call('when', isHeld, held(lane.equation('clampCommand', 'clamp:')), free);
}

/** Gives the current that the clamp injects to cancel all that flows `inward`. */
export const clampCurrent = (lane: LaneGraph, inward: Node): Node =>
  ifHeld(lane, () => lane.call('mul', lane.call('sub', 0, inward), lane.slot('clamp:unit')), 0);

/** Measures the clamp's current in the middle of each step from `start` to `stop`. */
export function measureClamp(lane: LaneGraph, inward: Node, updates: Updates): void {
  const { call, state, slot, step } = lane;
  const current = clampCurrent(lane, inward);
  const [started, stopped] = ['clamp:start', 'clamp:stop'].map((edge) => call('reached', step, slot(edge)));
  const inWindow = lane.equation('counted', '', { part: lane.graph.constant(0.5) });
  const measured = call('both', call('both', started, call('not', stopped)), inWindow);
  const values = {
    'clamp:least': call('min', state('clamp:least'), current),
    'clamp:most': call('max', state('clamp:most'), current),
    'clamp:last': current,
  };
  for (const [name, value] of Object.entries(values)) updates.set(name, call('when', measured, value, state(name)));
}
