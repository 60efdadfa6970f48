/** Declares the typed calcium pool: a shell that the calcium current fills, and that decays to rest. */
import { mul, sub } from '../algebra/terms';
import { ionTerm, parameterTerm, stateTerm, type Mechanism } from '../contract';
import { FARADAY } from '../keys';

/** The mM a ms that 1 uA/cm2 of calcium current brings to a shell whose depth is given in um. */
export const shellGain = (depth: number): number => 10 / (2 * FARADAY * depth);

const [rest, rate, gain, initial] = ['rest', 'rate', 'gain', 'initial'].map(parameterTerm);
const ca = stateTerm('ca');

export const CALCIUM_POOL: Mechanism = {
  kind: 'density',
  states: [{ name: 'ca', initial, shown: true, slow: true }],
  derivatives: new Map([['ca', sub(sub(mul(rest, rate), mul(rate, ca)), mul(gain, ionTerm('ca', 'current')))]]),
  currents: [],
  writes: [{ ion: 'ca', quantity: 'inside', value: ca }],
  outputs: [{ name: 'ca', kind: 'concentration', unit: 'mM', value: ca }],
};
