/** A lane's inputs from outside: injected currents and synapses. */
import { present } from '../../../core/assert';
import type { SynapticInput } from '../../../core/neuron/stimuli/plan';
import type { Node } from '../../compiler/graph';
import { randomWords } from '../../compiler/random';
import type { LaneGraph, Updates } from './lane';
import { incomingSynapses, lowPartOf } from './state';

const MAX_POISSON_EVENTS = 16;

/** Gives two random words from Threefry, keyed by seed and stream, and counted by cell and step. */
const wordsOf = ({ graph, slot }: LaneGraph, stimulus: string, step: Node): [Node, Node] =>
  randomWords(graph, slot('seed'), slot(`stimulus:${stimulus}:stream`), slot('cell'), step);

const noisesOf = ({ population }: LaneGraph): string[] =>
  population.currents.flatMap(({ name, kind }) => (kind === 'noise' ? name : []));

/** Gives each injected current's mean over a step, by name. */
export function injected(lane: LaneGraph, step = lane.step): Updates {
  return new Map(
    lane.population.currents.map(({ name, kind }) => {
      const prefix = `stimulus:${name}:`;
      const on = lane.equation('during', prefix, { step: step === lane.step ? lane.intervalStart : step });
      const level = kind === 'noise' ? lane.state(`noise:${name}`) : undefined;
      return [name, lane.equation(`${kind}Current`, prefix, { step, on, level })];
    }),
  );
}

export function initialInputs(lane: LaneGraph): [string, Node][] {
  const before = lane.graph.constant(-1, 'int');
  return [
    ...noisesOf(lane).map((name): [string, Node] => [
      `noise:${name}`,
      lane.call('boxMuller', ...wordsOf(lane, name, before)),
    ]),
    ...lane.population.synapses.map(({ key }): [string, Node] => [`${key}:g`, lane.slot(`${key}:initial`)]),
  ];
}

/** Draws a Poisson count by inversion: there are at least k events if the draw is below the chance of that. */
function poissonCount(lane: LaneGraph, { name, key }: SynapticInput): Node {
  const { call, slot } = lane;
  const draw = call('chanceDraw', wordsOf(lane, name, lane.step)[0]);
  let atLeast = slot(`${key}:chance`);
  let exactly = call('sub', 1, atLeast);
  let count = lane.graph.constant(0);
  for (let k = 1; k <= MAX_POISSON_EVENTS; k++) {
    count = call('when', call('less', draw, atLeast), k, count);
    exactly = call('flush', call('mul', exactly, call('div', slot(`${key}:expected`), k)));
    atLeast = call('sub', atLeast, exactly);
  }
  return call('when', call('less', lane.equation('during', `${key}:`), 0.5), 0, count);
}

/** Advances Ornstein-Uhlenbeck noise and synapses by a step. Gives each synapse's mean conductance over it, in nS. */
export function advanceInputs(lane: LaneGraph): { updates: Updates; means: Node[] } {
  const { call, graph, population, state } = lane;
  const updates: Updates = new Map();
  for (const name of noisesOf(lane)) {
    const level = state(`noise:${name}`);
    const draw = call('boxMuller', ...wordsOf(lane, name, lane.step));
    updates.set(`noise:${name}`, lane.equation('nextLevel', `stimulus:${name}:`, { level, draw }));
  }
  const fade = (name: string, change: Node): void => {
    lane.add(updates, name, change);
    for (const part of [name, lowPartOf(name)]) {
      const value = updates.get(part);
      if (value) updates.set(part, call('flush', value));
    }
  };
  const means = population.synapses.map((synapse) => {
    const { key, kind, source } = synapse;
    const count =
      source === 'poisson'
        ? call('div', poissonCount(lane, synapse), 2)
        : call('float', graph.input(`arrivals/${incomingSynapses(population).indexOf(synapse)}`, 'int'));
    const store = kind === 'exp2' ? state(`${key}:store`) : undefined;
    const given = { g: state(`${key}:g`), store, arrived: call('mul', count, lane.slot(`${key}:weight`)) };
    fade(`${key}:g`, lane.equation(`${kind}Change`, `${key}:`, given));
    if (store) fade(`${key}:store`, call('expChange', store, given.arrived, lane.slot(`${key}:fade`)));
    // Poisson events fall anywhere in the step, so half their weight acts from its start and half from its end.
    const filled = `${key}:${store ? 'store' : 'g'}`;
    if (source === 'poisson') updates.set(filled, call('add', present(updates.get(filled), filled), given.arrived));
    return lane.equation(`${kind}Mean`, `${key}:`, given);
  });
  return { updates, means };
}
