/** Advances a lane's gates by the Rush-Larsen method, and gives its channels' conductances. */
import type { GatePlan } from '../../../core/mechanism/channels';
import type { Node } from '../../compiler/graph';
import type { LaneGraph, Updates } from './lane';
import { gatesOf } from './state';

export interface GateRates {
  opening: Node;
  rate: Node;
}

/** Gives a gate's rates at a voltage by other means than its formulas, which `exact` evaluates. */
export type RateSource = (gate: GatePlan, v: Node, exact: () => GateRates) => GateRates;

export const EXACT: RateSource = (_, __, exact) => exact();

/** The values that gates depend on. */
export interface GateInputs {
  v: Node;
  ca?: Node;
}

/** Gates move for `time` with these inputs held constant. */
export interface GateInterval extends GateInputs {
  time: Node;
}

function ratesOf(lane: LaneGraph, gate: GatePlan, { v, ca }: GateInputs, source: RateSource): GateRates {
  const resolve = (name: string): Node =>
    name === 'v' ? v : name === 'ca' && ca ? ca : lane.slot(`parameter:${name}`);
  return source(gate, v, () => ({
    opening: lane.graph.lower(gate.opening, resolve),
    rate: lane.graph.lower(gate.rate, resolve),
  }));
}

function steady(lane: LaneGraph, gate: GatePlan, inputs: GateInputs, source = EXACT): Node {
  const { opening, rate } = ratesOf(lane, gate, inputs, source);
  return lane.call('steadyState', opening, rate);
}

export function initialChannels(lane: LaneGraph): Updates {
  const { population, slot } = lane;
  const ca = population.hasPool ? slot('pool:initial') : undefined;
  const updates: Updates = new Map(
    ca && [
      ['ca', ca],
      ['caBefore', ca],
    ],
  );
  for (const gate of gatesOf(population).filter(({ instant }) => !instant)) {
    const given = `${gate.name}.initial`;
    updates.set(gate.name, population.slots.has(given) ? slot(given) : steady(lane, gate, { v: slot('v0'), ca }));
  }
  return updates;
}

export interface MembraneCurrent {
  name: string;
  conductance: Node;
  reversal: Node;
}

/**
 * Gives each channel's conductance, with its gates advanced through `intervals`. Instant gates take the inputs `at`.
 */
export function advanceChannels(lane: LaneGraph, intervals: GateInterval[], at: GateInputs, source: RateSource) {
  const { call, slot } = lane;
  const updates: Updates = new Map();
  const gates: Updates = new Map();
  const conductances = lane.population.channels.map((channel): Node => {
    const { name } = channel;
    const moved = (gate: GatePlan): Node => {
      const x = lane.state(gate.name);
      const changes: Node[] = [];
      for (const interval of intervals) {
        const { opening, rate } = ratesOf(lane, gate, interval, source);
        const h = call('mul', interval.time, slot(`${name}.speed`));
        changes.push(call('rushLarsen', lane.graph.sum([x, ...changes]), opening, rate, h));
      }
      return lane.add(updates, gate.name, lane.graph.sum(changes));
    };
    let conductance = slot(`${name}.gmax`);
    for (const gate of channel.gates) {
      const value = gate.instant ? steady(lane, gate, at, source) : moved(gate);
      gates.set(gate.name, value);
      conductance = call('mul', conductance, call('pow', value, gate.power));
    }
    return conductance;
  });
  return { updates, gates, conductances };
}

/** Pairs the channels' conductances with their reversals, where the pool holds `ca`. */
export const channelCurrents = (lane: LaneGraph, conductances: Node[], ca: Node | undefined): MembraneCurrent[] =>
  lane.population.channels.map(({ name, followsPool }, i) => ({
    name,
    conductance: conductances[i],
    reversal: followsPool ? lane.equation('nernst', `${name}.`, { ca }) : lane.slot(`${name}.reversal`),
  }));

export const currentOf = ({ call }: LaneGraph, { conductance, reversal }: MembraneCurrent, v: Node): Node =>
  call('channelCurrent', conductance, v, reversal);
