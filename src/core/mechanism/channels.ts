/** Plans Hodgkin-Huxley channels: their gates as formulas, and their numbers as slots. */
import { present } from '../assert';
import { zip, type Values } from '../experiment/scope';
import { namesIn } from '../formula/tree';
import { isSlowGate } from './compensation';
import { nernstSlope } from './ions';
import { VOLTAGE_BOUND } from './keys';
import { kineticsOf, q10Factor, variablesInGates, type Kinetics } from './kinetics';
import type { Membrane } from './membrane';
import type { IonChannel } from './schema';
import type { Slots } from './slots';

export interface GatePlan extends Kinetics {
  name: string;
  power: number;
  instant: boolean;
  /** The gate's change in a step may be lost in the rounding of a float32. */
  slow: boolean;
}

export interface ChannelPlan {
  name: string;
  gates: GatePlan[];
  feedsPool: boolean;
  /** The `reversal` slot holds for 1 mM inside, and the reversal moves by `slope` times the log of the pool. */
  followsPool: boolean;
}

function planReversal(name: string, { reversal, nernst, calcium }: IonChannel, { scope, of, slots }: Membrane): void {
  if (!nernst) {
    slots.float(`${name}.reversal`, of(present(reversal, 'a reversal potential')));
    return;
  }
  const valence = nernst.valence ? of(nernst.valence) : calcium ? 2 : 1;
  const slope = zip(nernstSlope, of(scope.settings.temperature), valence);
  const inside = nernst.inside ? of(nernst.inside) : 1;
  slots.mapFloat(
    `${name}.reversal`,
    (mV, outer, inner) => mV * Math.log(outer / inner),
    slope,
    of(nernst.outside),
    inside,
  );
  if (!nernst.inside) slots.float(`${name}.slope`, slope);
}

/** `gmax` is the channel's conductance in each lane before any block, and `path` is its key in the experiment. */
export function planChannel(
  name: string,
  channel: IonChannel,
  gmax: Values,
  path: string,
  membrane: Membrane,
): ChannelPlan {
  const { scope, of, slots, dt, voltageRange } = membrane;
  const { block, q10, q10Temperature, gates, nernst } = channel;
  slots.mapFloat(`${name}.gmax`, (whole, blocked) => whole * (1 - blocked), gmax, of(block));
  planReversal(name, channel, membrane);
  if (gates.size > 0)
    slots.mapFloat(`${name}.speed`, q10Factor, of(q10), of(q10Temperature), of(scope.settings.temperature));
  const plans = [...gates].map(([key, gate]): GatePlan => {
    const kinetics = kineticsOf(gate, `${path}.gates.${key}`, scope, voltageRange);
    for (const word of [...namesIn(kinetics.opening), ...namesIn(kinetics.rate)])
      if (!variablesInGates(scope).includes(word)) slots.float(`parameter:${word}`, of(scope.parameter(word)));
    if (gate.initial) slots.float(`${name}.${key}.initial`, of(gate.initial));
    const slow = !gate.instant && isSlowGate(kinetics.rate, channel, scope, dt);
    return { ...kinetics, name: `${name}.${key}`, power: scope.shared(gate.power), instant: gate.instant, slow };
  });
  return { name, gates: plans, feedsPool: channel.calcium, followsPool: nernst !== undefined && !nernst.inside };
}

/**
 * Gives each channel with an instant gate a `bound` slot: its reversal, which a coupled step does not overshoot. The
 * bound is lifted where other channels reverse on both sides and so drive the voltage through it, as with an h current.
 * Calcium channels are too weak to do that.
 */
export function planReversalBounds(channels: ChannelPlan[], slots: Slots): void {
  const reversalOf = ({ name }: ChannelPlan): Values => present(slots.get(`${name}.reversal`), name).values;
  const reversals = channels.filter(({ feedsPool }) => !feedsPool).map(reversalOf);
  const lowest = reversals.reduce<Values>((least, next) => zip((a, b) => Math.min(a, b), least, next), Infinity);
  const highest = reversals.reduce<Values>((most, next) => zip((a, b) => Math.max(a, b), most, next), -Infinity);
  const bound = (own: number, low: number, high: number): number => (low < own && own < high ? 2 * VOLTAGE_BOUND : own);
  for (const channel of channels) {
    if (channel.followsPool || !channel.gates.some(({ instant }) => instant)) continue;
    slots.mapFloat(`${channel.name}.bound`, bound, reversalOf(channel), lowest, highest);
  }
}
