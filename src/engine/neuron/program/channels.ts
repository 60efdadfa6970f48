/** A lane's channels. */
import type { GatePlan } from '../../../core/mechanism/channels';
import type { Node } from '../../compiler/graph';
import type { Lane, Updates } from './lane';
import { gatesOf } from './state';

export interface Rates {
  opening: Node;
  rate: Node;
}

/** Gives a gate's rates at a voltage by other means than its formulas, which `exact` evaluates. */
export type RateSource = (gate: GatePlan, v: Node, exact: () => Rates) => Rates;

export const EXACT: RateSource = (_, __, exact) => exact();

/** What gates depend on. */
export interface Conditions {
  v: Node;
  ca?: Node;
}

/** Gates move for `time` under these conditions. */
export interface Span extends Conditions {
  time: Node;
}

function ratesOf(lane: Lane, gate: GatePlan, { v, ca }: Conditions, source: RateSource): Rates {
  const resolve = (name: string): Node =>
    name === 'v' ? v : name === 'ca' && ca ? ca : lane.slot(`parameter:${name}`);
  return source(gate, v, () => ({
    opening: lane.graph.lower(gate.opening, resolve),
    rate: lane.graph.lower(gate.rate, resolve),
  }));
}

function steady(lane: Lane, gate: GatePlan, conditions: Conditions, source = EXACT): Node {
  const { opening, rate } = ratesOf(lane, gate, conditions, source);
  return lane.call('steadyState', opening, rate);
}

export function initialChannels(lane: Lane): Updates {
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

export interface Flow {
  name: string;
  conductance: Node;
  reversal: Node;
}

/** Each channel's conductance, with its gates moved on through `spans`. Instant gates are taken `at` that time. */
export function openChannels(lane: Lane, spans: Span[], at: Conditions, source: RateSource) {
  const { call, slot } = lane;
  const updates: Updates = new Map();
  const gates: Updates = new Map();
  const conductances = lane.population.channels.map((channel): Node => {
    const { name } = channel;
    const moved = (gate: GatePlan): Node => {
      const x = lane.state(gate.name);
      const changes: Node[] = [];
      for (const span of spans) {
        const { opening, rate } = ratesOf(lane, gate, span, source);
        const h = call('mul', span.time, slot(`${name}.speed`));
        changes.push(call('relaxation', lane.graph.sum([x, ...changes]), opening, rate, h));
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

/** The channels with their reversals, where the pool holds `ca`. */
export const flowsOf = (lane: Lane, conductances: Node[], ca: Node | undefined): Flow[] =>
  lane.population.channels.map(({ name, followsPool }, i) => ({
    name,
    conductance: conductances[i],
    reversal: followsPool ? lane.equation('nernst', `${name}.`, { ca }) : lane.slot(`${name}.reversal`),
  }));

export const currentOf = ({ call }: Lane, { conductance, reversal }: Flow, v: Node): Node =>
  call('channelCurrent', conductance, v, reversal);
