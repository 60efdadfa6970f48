/** The work of a step, from the graphs that the kernels are printed from. The delivery of spikes is not counted. */
import { VALUE_BYTES } from '../../core/experiment/experiment';
import { Memo } from '../../core/memo';
import { spansWorkgroups } from '../../core/neuron/network/clusters';
import type { NeuronPlan, PopulationPlan } from '../../core/neuron/plan';
import type { RooflineCost } from '../../core/profile/record';
import { flopsOf } from '../compiler/flops';
import type { Backend } from '../solver';
import { tabledGates, tableSources } from './cpu/gate-tables';
import { CellProgram } from './program/cell';
import { inboxesOf, stateRows, structureOf } from './program/state';

/** For a compartment in one elimination and substitution, and for one end of a junction in one iteration. */
const TREE_FLOPS = 12;
const JUNCTION_FLOPS = 3;
/** The words that an iteration over a whole GPU moves for a node, and for one end of a junction. */
const NODE_WORDS = 6;
const JUNCTION_WORDS = 2;

const counted = new Memo<number>(128);

function laneFlops(population: PopulationPlan, { precision }: NeuronPlan, { kind }: Backend): number {
  return counted.get([kind, precision, structureOf(population)].join(), () => {
    const program = new CellProgram(population, kind === 'gpu' ? 'wgsl' : 'wasm', precision);
    const source =
      kind === 'cpu' && precision === 'f32' ? tableSources(program, tabledGates(population)).fast : undefined;
    const fixed = (input: string): boolean => input.startsWith('slot/');
    if (!population.coupled) return flopsOf([...program.stepped(source).values()], fixed);
    const { updates, equation } = program.assembled(source);
    return flopsOf([...updates.values(), ...Object.values({ ...equation }), ...program.finished().values()], fixed);
  });
}

export function neuronTraffic(plan: NeuronPlan, backend: Backend): RooflineCost {
  const word = VALUE_BYTES[plan.precision];
  const traffic = { bytes: 0, heldBytes: 0, flops: 0, double: plan.precision === 'f64' };
  const spread = new Set<number>();
  for (const { parts, systems, nodes, parent, junctions } of plan.clusters) {
    const trees = parent.some((node) => node >= 0);
    const sum = (each: (ends: number) => number): number =>
      junctions.reduce((total, { iterations, others }) => total + iterations * each(others.length), 0);
    traffic.flops +=
      junctions.length > 0 ? sum((ends) => TREE_FLOPS * nodes + JUNCTION_FLOPS * ends) : TREE_FLOPS * nodes * systems;
    if (backend.kind === 'cpu' || !spansWorkgroups(nodes, trees)) continue;
    traffic.bytes += word * sum((ends) => NODE_WORDS * nodes + JUNCTION_WORDS * ends);
    for (const { population } of parts) spread.add(population);
  }
  plan.populations.forEach((population, i) => {
    const varying = [...population.slots.values()].filter(({ values }) => typeof values !== 'number').length;
    const stateBytes = word * population.lanes * (2 * stateRows(population).length + varying);
    // State is fetched again whenever cells must hear of each other.
    if (spread.has(i)) traffic.bytes += stateBytes;
    else if (plan.projections.length > 0) traffic.bytes += stateBytes / plan.epoch;
    else traffic.heldBytes += stateBytes;
    // Each inbox is read and cleared.
    traffic.bytes += 8 * population.lanes * inboxesOf(population).length;
    traffic.flops += population.lanes * laneFlops(population, plan, backend);
  });
  return traffic;
}
