/** Plans conductance synapses with one or two exponentials, like NEURON's ExpSyn and Exp2Syn. */
import type { Values } from '../experiment/scope';
import { isSlowSynapse } from './compensation';
import { where, type Membrane } from './membrane';
import type { ChemicalSynapse } from './schema';

export interface SynapsePlan {
  /** The synapse's slots and state variables are named `KEY:…`. */
  key: string;
  kind: ChemicalSynapse['kind'];
  /** The synapse's change in a step may be lost in the rounding of a float32. */
  slow: boolean;
}

/** The mean of exp(−t) from 0 to x, which is (1 − exp(−x)) / x. */
const meanDecay = (x: number): number => (x === 0 ? 1 : -Math.expm1(-x) / x);

/** The difference of the two exponentials, scaled to start with a slope of 1. */
const response = (time: number, rise: number, decay: number): number =>
  time * Math.exp(-time / Math.max(rise, decay)) * meanDecay(time * Math.abs(1 / rise - 1 / decay));

function peakResponse(rise: number, decay: number): number {
  const excess = decay / rise - 1;
  return response(excess === 0 ? decay : (decay * Math.log1p(excess)) / excess, rise, decay);
}

/** Fills the slots of kernels/neuron/synapses.eq. `here` marks the lanes that have the synapse. */
export function planSynapse(key: string, synapse: ChemicalSynapse, here: Values, membrane: Membrane): SynapsePlan {
  const { of, scope, slots, dt } = membrane;
  const { kind } = synapse;
  const tau = of(synapse.tau);
  slots.float(`${key}:here`, here);
  slots.float(`${key}:reversal`, of(synapse.reversal));
  slots.float(`${key}:initial`, where(here, of(synapse.initial)));
  slots.mapFloat(`${key}:decay`, (time) => -Math.expm1(-dt / time), tau);
  slots.mapFloat(`${key}:mean`, (time) => meanDecay(dt / time), tau);
  if (synapse.kind === 'exp') return { key, kind, slow: isSlowSynapse([synapse.tau], scope, dt) };
  const rise = of(synapse.rise);
  const feed = (up: number, down: number): number => response(dt, up, down) / peakResponse(up, down);
  const meanFeed = (up: number, down: number): number =>
    down * (meanDecay(dt / up) / peakResponse(up, down) - feed(up, down) / dt);
  slots.mapFloat(`${key}:fade`, (time) => -Math.expm1(-dt / time), rise);
  slots.mapFloat(`${key}:feed`, feed, rise, tau);
  slots.mapFloat(`${key}:meanFeed`, meanFeed, rise, tau);
  return { key, kind, slow: isSlowSynapse([synapse.tau, synapse.rise], scope, dt) };
}
