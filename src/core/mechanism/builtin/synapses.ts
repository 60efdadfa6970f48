/** Declares the built-in synapses. Their conductances are in nS. */
import { present } from '../../assert';
import { zip, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import { add, apply, div, mul, neg, ONE, sub, ZERO, type Term } from '../algebra/terms';
import { isSlowSynapse } from '../compensation';
import { HELD_VOLTAGE, parameterTerm, PEER_VOLTAGE, stateTerm, VOLTAGE, WEIGHT, type Mechanism } from '../contract';
import type { MechanismOutput } from '../contract';
import type { BoundMechanism } from '../insert';
import type { MechanismScope, Membrane } from '../membrane';
import type { ExponentialSynapse, GradedSynapse } from '../synapse-schema';
import { declareGate, gateParameter } from './gates';

/** The state that holds the weight of a plastic synapse. */
export const PLASTIC_WEIGHT = 'w';

/** The mean of exp(−t) from 0 to x, which is (1 − exp(−x)) / x. */
const meanDecay = (x: number): number => (x === 0 ? 1 : -Math.expm1(-x) / x);

/** The peak of the difference of two exponentials, where it is scaled to start with a slope of 1. */
function peakResponse(rise: number, decay: number): number {
  const excess = decay / rise - 1;
  const time = excess === 0 ? decay : (decay * Math.log1p(excess)) / excess;
  return time * Math.exp(-time / Math.max(rise, decay)) * meanDecay(time * Math.abs(1 / rise - 1 / decay));
}

function withConductance(
  conductance: Term,
  outputs: MechanismOutput[],
): Pick<Mechanism, 'kind' | 'currents' | 'outputs'> {
  const current = mul(conductance, sub(VOLTAGE, parameterTerm('reversal')));
  return {
    kind: 'point',
    currents: [{ value: current }],
    outputs: [
      { name: 'g', kind: 'conductance', unit: 'nS', value: conductance },
      { name: 'i', kind: 'current', unit: 'nA', value: div(current, 1000) },
      ...outputs,
    ],
  };
}

/** Jahr and Stevens's share of NMDA channels that magnesium leaves open. */
function unblocked(): Term {
  const [magnesium, half, slope] = ['magnesium', 'blockConcentration', 'blockSlope'].map(parameterTerm);
  return div(1, add(1, mul(div(magnesium, half), apply('exp', mul(HELD_VOLTAGE, div(-1, slope))))));
}

function declareExponential(synapse: ExponentialSynapse, slow: boolean): Mechanism {
  const { kind, shortTerm, plasticity } = synapse;
  const parts = { states: [] as Mechanism['states'], derivatives: new Map<string, Term>() };
  const event = new Map<string, Term>();
  const outputs: MechanismOutput[] = [];
  /** Adds a state that relaxes to `rest`, and that is `initial` at time 0. */
  const relaxing = (name: string, tau: string, rest: Term, initial = rest): Term => {
    parts.states.push({ name, initial, slow: slow || rest !== ZERO });
    parts.derivatives.set(name, div(sub(rest, stateTerm(name)), parameterTerm(tau)));
    return stateTerm(name);
  };
  const g = relaxing('g', 'tau', ZERO, parameterTerm('initial'));
  if (kind !== 'exp') {
    // Spikes fill a store, which decays and feeds the conductance. Equal times then need no special case.
    const store = relaxing('store', 'rise', ZERO);
    parts.derivatives.set('g', add(mul(store, parameterTerm('feed')), neg(div(g, parameterTerm('tau')))));
  }

  let strength = WEIGHT;
  let postEvent: Mechanism['postEvent'];
  if (plasticity) {
    // Song, Miller and Abbott's additive rule, over all pairs of spikes.
    const w = stateTerm(PLASTIC_WEIGHT);
    const most = parameterTerm('max');
    const pre = relaxing('pre', 'potentiationTime', ZERO);
    const post = relaxing('post', 'depressionTime', ZERO);
    const moved = (share: string, trace: Term): Term => mul(mul(parameterTerm(share), most), trace);
    parts.states.push({ name: PLASTIC_WEIGHT, initial: WEIGHT, slow: true });
    event.set('pre', add(pre, 1)).set(PLASTIC_WEIGHT, apply('max', sub(w, moved('depression', post)), 0));
    postEvent = new Map([
      ['post', add(post, 1)],
      [PLASTIC_WEIGHT, apply('min', add(w, moved('potentiation', pre)), most)],
    ]);
    outputs.push({ name: PLASTIC_WEIGHT, kind: 'other', unit: 'nS', value: w });
    strength = w;
  }
  if (shortTerm) {
    // Tsodyks and Markram's model. A spike uses the share u of the resources r that are left.
    const use = parameterTerm('use');
    const r = relaxing('r', 'recovery', ONE);
    const u = shortTerm.facilitation ? relaxing('u', 'facilitation', use) : use;
    event.set('r', mul(r, sub(1, u)));
    if (shortTerm.facilitation) event.set('u', add(u, mul(use, sub(1, u))));
    outputs.push({ name: 'r', kind: 'gate', unit: '', value: r }, { name: 'u', kind: 'gate', unit: '', value: u });
    strength = mul(strength, mul(u, r));
  }
  const filled = kind === 'exp' ? 'g' : 'store';
  event.set(filled, add(stateTerm(filled), strength));
  const conductance = kind === 'nmda' ? mul(g, unblocked()) : g;
  return { ...withConductance(conductance, outputs), ...parts, event, postEvent, additive: true };
}

function declareGraded({ gate }: GradedSynapse, path: string, scope: MechanismScope, voltageRange: number): Mechanism {
  const context = { scope, voltageRange, voltage: PEER_VOLTAGE, isSlow: () => true };
  const { open, ...parts } = declareGate('s', gate, `${path}.gate`, ONE, context);
  const conductance = mul(WEIGHT, apply('pow', open, scope.shared(gate.power)));
  return {
    ...withConductance(conductance, [{ name: 's', kind: 'gate', unit: '', value: open }]),
    ...parts,
    states: parts.states.map((state) => ({ ...state, shown: false })),
  };
}

/** `path` is the synapse's key in the experiment. */
function declareSynapse(
  synapse: ExponentialSynapse | GradedSynapse,
  path: string,
  { scope, voltageRange, dt }: Pick<Membrane, 'scope' | 'voltageRange' | 'dt'>,
): Mechanism {
  if (synapse.kind === 'graded') return declareGraded(synapse, path, scope, voltageRange);
  const taus = synapse.kind === 'exp' ? [synapse.tau] : [synapse.tau, synapse.rise];
  return declareExponential(synapse, isSlowSynapse(taus, scope, dt));
}

/** `share` is each lane's part of the conductance that its cell has at time 0. */
export function bindSynapse(
  synapse: ExponentialSynapse | GradedSynapse,
  path: string,
  share: Values,
  membrane: Membrane,
): BoundMechanism {
  const { of } = membrane;
  const keys: Record<string, unknown> =
    synapse.kind === 'graded'
      ? { ...synapse, 's.initial': synapse.gate.initial }
      : { ...synapse, ...synapse.shortTerm, ...synapse.plasticity };
  const quantityOf = (name: string): Quantity => present(keys[name] as Quantity | undefined, name);
  const valueOf = (name: string): Values => {
    if (name === 'feed')
      return zip((rise, tau) => 1 / peakResponse(rise, tau), of(quantityOf('rise')), of(quantityOf('tau')));
    if (name === 'initial') return zip((whole, part) => whole * part, of(quantityOf(name)), share);
    return gateParameter(name, membrane) ?? of(quantityOf(name));
  };
  return { mechanism: declareSynapse(synapse, path, membrane), valueOf };
}
