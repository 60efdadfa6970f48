/** Advances a lane's calcium pool. */
import type { Node } from '../../compiler/graph';
import { currentOf, channelCurrents } from './channels';
import type { LaneGraph, Updates } from './lane';

/** Gives the pool's change over `time`, with the currents linearised about the concentration `ca`. */
function poolChange(lane: LaneGraph, conductances: Node[], v: Node, ca: Node, time: Node): Node {
  const supplies: Node[] = [];
  const drains: Node[] = [];
  channelCurrents(lane, conductances, ca).forEach((current, i) => {
    const { name, feedsPool, followsPool } = lane.population.channels[i];
    const given = { conductance: current.conductance, reversal: current.reversal, v, ca };
    if (followsPool) {
      supplies.push(lane.equation('nernstSupply', `${name}.`, given));
      drains.push(lane.equation('nernstDrain', `${name}.`, given));
    } else if (feedsPool) {
      supplies.push(lane.call('neg', currentOf(lane, current, v)));
    }
  });
  const terms = { supply: lane.graph.sum(supplies), drain: lane.graph.sum(drains) };
  return lane.equation('poolChange', 'pool:', { ...terms, ca: lane.state('ca'), h: time });
}

/**
 * Advances the pool by the exponential midpoint method. `v` is the voltage in the middle of the step. Gives the
 * concentration there, which sets the reversals.
 */
export function advancePool(lane: LaneGraph, conductances: Node[], v: Node, updates: Updates): Node {
  const { call } = lane;
  const ca = lane.state('ca');
  const dt = lane.slot('dt');
  const middle = call('add', ca, poolChange(lane, conductances, v, ca, call('div', dt, 2)));
  const sum = lane.add(updates, 'ca', poolChange(lane, conductances, v, middle, dt));
  updates.set('ca', call('positive', sum)).set('caBefore', ca);
  return middle;
}
