/** The channels and the calcium pool of a population, as slots. */
import { present } from '../assert';
import { zip, type Values } from '../experiment/scope';
import { namesIn } from '../formula/tree';
import { kineticsOf, speedAt, variablesInGates, type Kinetics } from './kinetics';
import type { Lanes } from '../neuron/lanes';
import { VOLTAGE_BOUND, type Channel } from '../neuron/schema';
import { byRegion } from '../neuron/regions';
import type { Slots } from './slots';
import { isSlowGate } from './compensation';

const FARADAY = 96485.33212;
const GAS_CONSTANT = 8.314462618;
const ZERO_CELSIUS = 273.15;

export interface GatePlan extends Kinetics {
  name: string;
  power: number;
  instant: boolean;
  /** Its change in a step may be lost in the rounding of a float32. */
  slow: boolean;
}

export interface ChannelPlan {
  name: string;
  gates: GatePlan[];
  feedsPool: boolean;
  /** Its `reversal` slot is that for 1 mM inside, and moves by `slope` times the log of the pool. */
  followsPool: boolean;
}

function planReversal(name: string, { reversal, nernst, calcium }: Channel, { scope, of }: Lanes, slots: Slots): void {
  if (!nernst) {
    slots.float(`${name}.reversal`, of(present(reversal, 'a reversal potential')));
    return;
  }
  const slope = zip(
    (celsius, valence) => (1000 * GAS_CONSTANT * (celsius + ZERO_CELSIUS)) / (valence * FARADAY),
    of(scope.settings.temperature),
    nernst.valence ? of(nernst.valence) : calcium ? 2 : 1,
  );
  const inside = nernst.inside ? of(nernst.inside) : 1;
  slots.float(
    `${name}.reversal`,
    zip((mV, outer, inner) => mV * Math.log(outer / inner), slope, of(nernst.outside), inside),
  );
  if (!nernst.inside) slots.float(`${name}.slope`, slope);
}

export function planChannels(lanes: Lanes, slots: Slots, dt: number): ChannelPlan[] {
  const { scope, of, population } = lanes;
  return [...population.cell.channels].map(([name, channel]) => {
    const { gmax, block, q10, q10Temperature, gates, nernst } = channel;
    const unblocked = byRegion(lanes, gmax, (region) => region.gmax.get(name));
    slots.float(
      `${name}.gmax`,
      zip((whole, blocked) => whole * (1 - blocked), unblocked, of(block)),
    );
    planReversal(name, channel, lanes, slots);
    if (gates.size > 0)
      slots.float(`${name}.speed`, zip(speedAt, of(q10), of(q10Temperature), of(scope.settings.temperature)));
    const plans = [...gates].map(([key, gate]): GatePlan => {
      const kinetics = kineticsOf(gate, `populations.${lanes.name}.cell.channels.${name}.gates.${key}`, scope);
      for (const word of [...namesIn(kinetics.opening), ...namesIn(kinetics.rate)])
        if (!variablesInGates(scope).includes(word)) slots.float(`parameter:${word}`, of(scope.parameter(word)));
      if (gate.initial) slots.float(`${name}.${key}.initial`, of(gate.initial));
      const slow = !gate.instant && isSlowGate(kinetics.rate, channel, scope, dt);
      return { ...kinetics, name: `${name}.${key}`, power: scope.shared(gate.power), instant: gate.instant, slow };
    });
    return { name, gates: plans, feedsPool: channel.calcium, followsPool: nernst !== undefined && !nernst.inside };
  });
}

/**
 * Gives each channel with an instant gate a `bound`: its reversal, past which a coupled step does not overshoot. There is
 * none where the cell's other channels lie on both sides and so drive the voltage through it, as with an h current.
 * Calcium channels are too weak for that.
 */
export function planBounds(channels: ChannelPlan[], slots: Slots): void {
  const reversalOf = ({ name }: ChannelPlan): Values => present(slots.get(`${name}.reversal`), name).values;
  const drivers = channels.filter(({ feedsPool }) => !feedsPool).map(reversalOf);
  const lowest = drivers.reduce<Values>((least, own) => zip((a, b) => Math.min(a, b), least, own), Infinity);
  const highest = drivers.reduce<Values>((most, own) => zip((a, b) => Math.max(a, b), most, own), -Infinity);
  const bound = (own: number, low: number, high: number): number => (low < own && own < high ? 2 * VOLTAGE_BOUND : own);
  for (const channel of channels) {
    if (channel.followsPool || !channel.gates.some(({ instant }) => instant)) continue;
    slots.float(`${channel.name}.bound`, zip(bound, reversalOf(channel), lowest, highest));
  }
}

export function planPool({ population, of }: Lanes, slots: Slots): void {
  const pool = population.cell.calcium;
  if (!pool) return;
  // 1 uA/cm2 into a shell of 1 um brings 10 / 2F mM in a ms.
  const gain: Values = pool.gain
    ? of(pool.gain)
    : zip((depth) => 10 / (2 * FARADAY * depth), of(present(pool.depth, 'a depth')));
  slots.float('pool:gain', gain);
  slots.float('pool:rest', of(pool.rest));
  slots.float(
    'pool:rate',
    zip((tau) => 1 / tau, of(pool.tau)),
  );
  slots.float('pool:initial', of(pool.initial ?? pool.rest));
}
