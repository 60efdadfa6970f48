/** A lane's calcium pool. */
import type { Node } from '../../compiler/graph';
import { currentOf, flowsOf } from './channels';
import type { Lane, Updates } from './lane';

/** The pool's change over `time`, with the currents linearised about the concentration `ca`. */
function poolChange(lane: Lane, conductances: Node[], v: Node, ca: Node, time: Node): Node {
  const supplies: Node[] = [];
  const drains: Node[] = [];
  flowsOf(lane, conductances, ca).forEach((flow, i) => {
    const { name, feedsPool, followsPool } = lane.population.channels[i];
    const given = { conductance: flow.conductance, reversal: flow.reversal, v, ca };
    if (followsPool) {
      supplies.push(lane.equation('nernstSupply', `${name}.`, given));
      drains.push(lane.equation('nernstDrain', `${name}.`, given));
    } else if (feedsPool) {
      supplies.push(lane.call('neg', currentOf(lane, flow, v)));
    }
  });
  const terms = { supply: lane.graph.sum(supplies), drain: lane.graph.sum(drains) };
  return lane.equation('poolChange', 'pool:', { ...terms, ca: lane.state('ca'), h: time });
}

/**
 * Moves the pool on by an exponential midpoint step, in the middle of which the voltage is `v`. Gives the concentration
 * in that middle, which sets the reversals.
 */
export function fillPool(lane: Lane, conductances: Node[], v: Node, updates: Updates): Node {
  const { call } = lane;
  const ca = lane.state('ca');
  const dt = lane.slot('dt');
  const middle = call('add', ca, poolChange(lane, conductances, v, ca, call('div', dt, 2)));
  const sum = lane.add(updates, 'ca', poolChange(lane, conductances, v, middle, dt));
  updates.set('ca', call('positive', sum)).set('caBefore', ca);
  return middle;
}
