/** Finds the synapses whose connections can be merged into one. */
import { lineOf } from '../algebra/calculus';
import { isZero, same, type Term } from '../algebra/terms';
import { isStatic, namesWithin, PEER_VOLTAGE, stateTerm, termsOf, WEIGHT } from '../contract';
import type { Assignments, Mechanism } from '../contract';

/** Whether a term is a weighted sum of states, with weights that no state and no connection's weight changes. */
function isHomogeneous(term: Term): boolean {
  let rest = term;
  for (const state of namesWithin([term], 'state')) {
    const line = lineOf(rest, stateTerm(state));
    if (!line || namesWithin([line.slope], 'state').length > 0) return false;
    rest = line.offset;
  }
  return isZero(rest) && !term.names.has(WEIGHT.name);
}

const known = new WeakMap<Mechanism, Assignments | undefined>();

function findJumps(mechanism: Mechanism): Assignments | undefined {
  const { event, postEvent, updates, derivatives, currents, states, additive } = mechanism;
  if (!event || postEvent || updates?.size || mechanism.writes?.length) return undefined;
  if (!additive && !states.every(({ initial }) => isZero(initial))) return undefined;
  if (![...derivatives.values(), ...currents.map(({ value }) => value)].every(isHomogeneous)) return undefined;
  const jumps: Assignments = new Map();
  for (const [name, value] of event) {
    const line = lineOf(value, WEIGHT);
    if (!line || !same(line.offset, stateTerm(name)) || !isStatic(line.slope)) return undefined;
    jumps.set(name, line.slope);
  }
  return jumps;
}

/**
 * Gives the rise of each state for a spike of weight 1, if the synapse is linear: the response to several spikes is then
 * the sum of the responses to each. Any other synapse needs its own states for each connection, and gets undefined.
 */
export function linearJumps(mechanism: Mechanism): Assignments | undefined {
  if (!known.has(mechanism)) known.set(mechanism, findJumps(mechanism));
  return known.get(mechanism);
}

/** Whether a synapse reads the voltage of another compartment: of its source, or of the place where its cell fires. */
export const needsPeer = (mechanism: Mechanism): boolean =>
  mechanism.postEvent !== undefined || termsOf(mechanism).some(({ names }) => names.has(PEER_VOLTAGE.name));
