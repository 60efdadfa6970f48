/** The conductances that spikes open in a population. */
import { zip, type Values } from '../experiment/scope';
import { where, type Lanes } from '../neuron/lanes';
import type { ChemicalSynapse } from '../neuron/schema';
import type { Slots } from './slots';
import { isSlowSynapse } from './compensation';

export interface SynapsePlan {
  /** That of its projection or stimulus. */
  name: string;
  /** Its slots and rows are named `KEY:…`. */
  key: string;
  kind: ChemicalSynapse['kind'];
  source: 'projection' | 'poisson';
  /** Its change in a step may be lost in the rounding of a float32. */
  slow: boolean;
}

/** (1 − exp(−x)) / x. */
const meanDecay = (x: number): number => (x === 0 ? 1 : -Math.expm1(-x) / x);

/** The difference of the two exponentials, scaled to start with a slope of 1. */
const response = (time: number, rise: number, decay: number): number =>
  time * Math.exp(-time / Math.max(rise, decay)) * meanDecay(time * Math.abs(1 / rise - 1 / decay));

function peakResponse(rise: number, decay: number): number {
  const excess = decay / rise - 1;
  return response(excess === 0 ? decay : (decay * Math.log1p(excess)) / excess, rise, decay);
}

/** Fills the slots of kernels/neuron/synapses.eq. `here` marks the lanes that have the synapse. */
export function planSynapse(
  key: string,
  synapse: ChemicalSynapse,
  here: Values,
  lanes: Lanes,
  slots: Slots,
  dt: number,
): Pick<SynapsePlan, 'key' | 'kind' | 'slow'> {
  const { of, scope } = lanes;
  const { kind } = synapse;
  const tau = of(synapse.tau);
  slots.float('perArea', lanes.perArea(1, 100));
  slots.float(`${key}:here`, here);
  slots.float(`${key}:reversal`, of(synapse.reversal));
  slots.float(`${key}:initial`, where(here, of(synapse.initial)));
  slots.float(
    `${key}:decay`,
    zip((time) => -Math.expm1(-dt / time), tau),
  );
  slots.float(
    `${key}:mean`,
    zip((time) => meanDecay(dt / time), tau),
  );
  if (synapse.kind === 'exp') return { key, kind, slow: isSlowSynapse([synapse.tau], scope, dt) };
  const rise = of(synapse.rise);
  const feed = (up: number, down: number): number => response(dt, up, down) / peakResponse(up, down);
  slots.float(
    `${key}:fade`,
    zip((time) => -Math.expm1(-dt / time), rise),
  );
  slots.float(`${key}:feed`, zip(feed, rise, tau));
  slots.float(
    `${key}:meanFeed`,
    zip((up, down) => down * (meanDecay(dt / up) / peakResponse(up, down) - feed(up, down) / dt), rise, tau),
  );
  return { key, kind, slow: isSlowSynapse([synapse.tau, synapse.rise], scope, dt) };
}
