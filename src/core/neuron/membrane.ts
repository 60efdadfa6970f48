/** The channels and the calcium pool of a population, as slots. */
import { present } from '../assert';
import { zip, type Values } from '../experiment/scope';
import { namesIn } from '../formula/tree';
import { isSlow, kineticsOf, speedAt, variablesInGates, type Kinetics } from './kinetics';
import type { Lanes } from './lanes';
import type { Channel } from './schema';
import { byRegion } from './shape/regions';
import type { Slots } from './slots';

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
      const slow = !gate.instant && isSlow(kinetics, channel, population.cell, scope, dt);
      return { ...kinetics, name: `${name}.${key}`, power: scope.shared(gate.power), instant: gate.instant, slow };
    });
    return { name, gates: plans, feedsPool: channel.calcium, followsPool: nernst !== undefined && !nernst.inside };
  });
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
