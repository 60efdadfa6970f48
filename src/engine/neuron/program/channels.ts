/** A lane's channels and its calcium pool. */
import type { GatePlan } from '../../../core/neuron/membrane';
import type { Node } from '../../compiler/graph';
import type { Lane, Updates } from './lane';
import { gatesOf } from './rows';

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

/** Adds a change to a row, and to the row of its rounding error if it has one. */
function add({ call, state, rows }: Lane, updates: Updates, row: string, change: Node): Node {
  const low = rows.has(`low:${row}`) && call('add', state(`low:${row}`), change);
  const sum = low ? call('roundedSum', state(row), low) : call('add', state(row), change);
  if (low) updates.set(`low:${row}`, call('remainder', state(row), low));
  updates.set(row, sum);
  return sum;
}

export function initialChannels(lane: Lane): Updates {
  const { group, slot } = lane;
  const ca = group.pool ? slot('pool:initial') : undefined;
  const updates: Updates = new Map(
    ca && [
      ['ca', ca],
      ['caBefore', ca],
    ],
  );
  for (const gate of gatesOf(group).filter(({ instant }) => !instant)) {
    const given = `${gate.name}.initial`;
    updates.set(gate.name, group.slots.has(given) ? slot(given) : steady(lane, gate, { v: slot('v0'), ca }));
  }
  return updates;
}

export interface Flow {
  name: string;
  conductance: Node;
  reversal: Node;
}

/** The channels with their gates moved on through `spans`. Instant gates and reversals are taken `at` that time. */
export function openChannels(lane: Lane, spans: Span[], at: Conditions, source: RateSource) {
  const { call, slot } = lane;
  const [updates, gates] = [new Map<string, Node>(), new Map<string, Node>()];
  const flows = lane.group.channels.map((channel): Flow => {
    const { name } = channel;
    const moved = (gate: GatePlan): Node => {
      const x = lane.state(gate.name);
      const changes: Node[] = [];
      for (const span of spans) {
        const { opening, rate } = ratesOf(lane, gate, span, source);
        const h = call('mul', span.time, slot(`${name}.speed`));
        changes.push(call('relaxation', lane.graph.sum([x, ...changes]), opening, rate, h));
      }
      return add(lane, updates, gate.name, lane.graph.sum(changes));
    };
    let conductance = slot(`${name}.gmax`);
    for (const gate of channel.gates) {
      const value = gate.instant ? steady(lane, gate, at, source) : moved(gate);
      gates.set(gate.name, value);
      conductance = call('mul', conductance, call('pow', value, gate.power));
    }
    const reversal = channel.followsPool
      ? lane.equation('nernst', `${name}.`, { ca: at.ca })
      : slot(`${name}.reversal`);
    return { name, conductance, reversal };
  });
  return { updates, gates, flows };
}

export const currentOf = ({ call }: Lane, { conductance, reversal }: Flow, v: Node): Node =>
  call('channelCurrent', conductance, v, reversal);

/** Moves the pool on by a step, in the middle of which the voltage is `v`. */
export function fillPool(lane: Lane, flows: Flow[], v: Node, updates: Updates): void {
  const feeding = flows.filter((_, i) => lane.group.channels[i].feedsPool);
  const current = lane.graph.sum(feeding.map((flow) => currentOf(lane, flow, v)));
  const ca = lane.state('ca');
  const sum = add(lane, updates, 'ca', lane.equation('poolChange', 'pool:', { ca, current, dt: lane.slot('dt') }));
  updates.set('ca', lane.call('positive', sum)).set('caBefore', ca);
}
