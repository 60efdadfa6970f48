/** A lane's inputs from outside: injected currents, and the spikes that reach its synapses. */
import { WHOLE_SPIKE } from '../../../core/neuron/network/projections';
import type { SynapseDrive } from '../../../core/neuron/synapses/plan';
import type { ZoneMechanism } from '../../../core/neuron/zone-plan';
import type { Node } from '../../compiler/graph';
import { randomWords } from '../../compiler/random';
import type { LaneGraph, Updates } from './lane';
import { incomingSynapses } from './state';

const MAX_POISSON_EVENTS = 16;

/** Gives two random words from Threefry, keyed by seed and stream, and counted by cell and step. */
const wordsOf = ({ graph, slot }: LaneGraph, stimulus: string, step: Node): [Node, Node] =>
  randomWords(graph, slot('seed'), slot(`stimulus:${stimulus}:stream`), slot('cell'), step);

const noisesOf = ({ zone }: LaneGraph): string[] =>
  zone.currents.flatMap(({ name, kind }) => (kind === 'noise' ? name : []));

/**
 * Sums the means of the waveforms over a step, each times its slot `effect`. A current that is injected into the cell has
 * no slot `membrane`, and counts as it is. A waveform without any other effect's slot is left out.
 */
export function injected(
  lane: LaneGraph,
  effect: 'membrane' | 'sheath' | 'endDrop' = 'membrane',
  step = lane.step,
): Node[] {
  return lane.zone.currents.flatMap(({ name, kind }) => {
    const prefix = `stimulus:${name}:`;
    const hasEffect = lane.zone.slots.has(prefix + effect);
    if (!hasEffect && effect !== 'membrane') return [];
    const on = lane.equation('during', prefix, { step: step === lane.step ? lane.intervalStart : step });
    const level = kind === 'noise' ? lane.state(`noise:${name}`) : undefined;
    const waveform = lane.equation(`${kind}Current`, prefix, { step, on, level });
    return hasEffect ? lane.call('mul', waveform, lane.slot(prefix + effect)) : waveform;
  });
}

export function initialInputs(lane: LaneGraph): [string, Node][] {
  const before = lane.graph.constant(-1, 'int');
  const trains = lane.zone.mechanisms.flatMap(({ drive }) => (drive?.source === 'spikes' ? drive : []));
  return [
    ...noisesOf(lane).map((name): [string, Node] => [
      `noise:${name}`,
      lane.call('boxMuller', ...wordsOf(lane, name, before)),
    ]),
    ...trains.map(({ key }): [string, Node] => [`${key}:@cursor`, lane.graph.constant(1)]),
  ];
}

/** Draws a Poisson count by inversion: there are at least k events if the draw is below the chance of that. */
function poissonCount(lane: LaneGraph, { name, key }: SynapseDrive): Node {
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

/** Counts the spikes that reach a synapse in this step. A linear synapse gets a projection's in fixed point. */
export function arrivingSpikes(lane: LaneGraph, { jumps }: ZoneMechanism, drive: SynapseDrive, updates: Updates): Node {
  const { source, key } = drive;
  if (source === 'poisson') return poissonCount(lane, drive);
  if (source === 'projection') {
    const sum = lane.call('float', lane.graph.input(`arrivals/${incomingSynapses(lane.zone).indexOf(drive)}`, 'int'));
    return jumps ? sum : lane.call('div', sum, WHOLE_SPIKE);
  }
  const cursor = lane.state(`${key}:@cursor`);
  updates.set(`${key}:@cursor`, lane.equation('nextCursor', `${key}:`, { cursor }));
  return lane.equation('trainSpikes', `${key}:`, { cursor });
}

/** Advances each Ornstein-Uhlenbeck noise by a step. */
export function advanceNoises(lane: LaneGraph, updates: Updates): void {
  for (const name of noisesOf(lane)) {
    const level = lane.state(`noise:${name}`);
    const draw = lane.call('boxMuller', ...wordsOf(lane, name, lane.step));
    updates.set(`noise:${name}`, lane.equation('nextLevel', `stimulus:${name}:`, { level, draw }));
  }
}
