/** Reads a NeuroML synapse as the `synapse` and the `weight` of a projection. */
import type { JsonObject } from '../../schema/fields';
import { DefinedType, MEMBRANE, plainValue, SCALES } from './component-type';
import type { Components } from './components';
import { allow, atMostOne, childrenOf, fail, optional, required, typeOf, type NeuromlElement } from './element';
import { rescaled, termOf } from './expression';
import { amount, positive } from './quantities';

export interface ImportedSynapse {
  synapse: JsonObject & { kind: string };
  /** The conductance in nS that a connection's own weight multiplies. */
  weight: number;
}

function exponential(
  element: NeuromlElement,
  kind: string,
  times: Record<string, string>,
  children: string[] = [],
): ImportedSynapse {
  allow(element, ['type', 'gbase', 'erev', ...Object.values(times)], children);
  const keys = Object.entries(times).map(([key, attribute]) => [key, positive(element, attribute, 'time')] as const);
  return {
    synapse: { kind, ...Object.fromEntries(keys), reversal: amount(element, 'erev', 'voltage') },
    weight: amount(element, 'gbase', 'conductance'),
  };
}

const TWO_TIMES = { rise: 'tauRise', tau: 'tauDecay' };

const depression = (element: NeuromlElement): JsonObject => ({
  use: amount(element, 'initReleaseProb'),
  recovery: positive(element, 'tauRec', 'time'),
});

const PLASTICITIES: Record<string, (element: NeuromlElement) => JsonObject> = {
  tsodyksMarkramDepMechanism: depression,
  tsodyksMarkramDepFacMechanism: (element) => ({
    ...depression(element),
    facilitation: positive(element, 'tauFac', 'time'),
  }),
};

const BLOCKS = {
  voltageConcDepBlockMechanism: (element: NeuromlElement) => ({
    kind: 'nmda',
    magnesium: amount(element, 'blockConcentration', 'concentration'),
    blockConcentration: amount(element, 'scalingConc', 'concentration'),
    blockSlope: amount(element, 'scalingVolt', 'voltage'),
  }),
};

const graded = (element: NeuromlElement, alpha: string, beta: string): ImportedSynapse => ({
  synapse: { kind: 'graded', reversal: amount(element, 'erev', 'voltage'), gate: { alpha, beta, initial: 0 } },
  weight: amount(element, 'conductance', 'conductance'),
});

const SYNAPSES: Record<string, (element: NeuromlElement) => ImportedSynapse> = {
  expOneSynapse: (element) => exponential(element, 'exp', { tau: 'tauDecay' }),
  expTwoSynapse: (element) => exponential(element, 'exp2', TWO_TIMES),
  alphaSynapse: (element) => exponential(element, 'exp2', { rise: 'tau', tau: 'tau' }),
  blockingPlasticSynapse(element) {
    const parts = [
      ['blockMechanism', ...Object.keys(BLOCKS)],
      ['plasticityMechanism', ...Object.keys(PLASTICITIES)],
    ];
    const { synapse, weight } = exponential(element, 'exp2', TWO_TIMES, parts.flat());
    const [block, plasticity] = parts.map((tags) => atMostOne(childrenOf(element, ...tags)));
    const shortTerm = plasticity && typeOf(plasticity, PLASTICITIES)(plasticity);
    return {
      synapse: { ...synapse, ...(block && typeOf(block, BLOCKS)(block)), ...(shortTerm && { shortTerm }) },
      weight,
    };
  },
  gapJunction(element) {
    allow(element, ['type', 'conductance']);
    return { synapse: { kind: 'gap' }, weight: amount(element, 'conductance', 'conductance') };
  },
  gradedSynapse(element) {
    allow(element, ['type', 'conductance', 'delta', 'Vth', 'k', 'erev']);
    const [threshold, delta] = ['Vth', 'delta'].map((name) => amount(element, name, 'voltage'));
    const rate = positive(element, 'k', 'per_time');
    return graded(element, `${rate}*exp((v${threshold < 0 ? '+' : '-'}${Math.abs(threshold)})/${delta})`, String(rate));
  },
};

/** A graded synapse that the file defines for itself needs the usual current, and a state `s` that relaxes from 0. */
function definedSynapse(element: NeuromlElement, type: NeuromlElement): ImportedSynapse {
  const defined = new DefinedType(element, type);
  const { derivative, start = '0' } = defined.state('s');
  const rateAt = (s: string) => defined.termOf(derivative, { 'peer/v': MEMBRANE.v, s: termOf(s) });
  const isLinear = [-60, -20, 20].every((v) => {
    const [closed, half, open] = ['0', '0.5', '1'].map((s) => plainValue(rateAt(s), v));
    return Math.abs(closed + open - 2 * half) <= 1e-9 * (Math.abs(closed) + Math.abs(open));
  });
  const current = required(defined.exposing('i'), 'value').replace(/\s/g, '');
  if (!isLinear || Number(start) !== 0 || current !== 'weight*conductance*s*(erev-v)')
    fail(
      type,
      'is not supported. Its current must be weight * conductance * s * (erev-v), where s starts at 0 and changes linearly.',
    );
  const [alpha, beta] = ['0', '1'].map((s) => rescaled(rateAt(s), SCALES.per_time).text);
  return graded(element, alpha, `-(${beta})`);
}

export function readSynapse(element: NeuromlElement, components: Components): ImportedSynapse {
  const type = components.definedType(optional(element, 'type') ?? element.tag);
  return type ? definedSynapse(element, type) : typeOf(element, SYNAPSES)(element);
}
