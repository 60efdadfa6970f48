/**
 * Counts the flops and bytes of a step from the graphs that the kernels are printed from. Spike delivery is not
 * counted.
 */
import { VALUE_BYTES } from '../../core/experiment/experiment';
import { Memo } from '../../core/memo';
import { spansWorkgroups } from '../../core/neuron/clusters';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { ZonePlan } from '../../core/neuron/zone-plan';
import type { RooflineCost } from '../../core/profile/record';
import { flopsOf } from '../compiler/flops';
import type { Backend } from '../solver';
import { tabledTerms, tableSources } from './cpu/voltage-tables';
import { CellProgram } from './program/cell';
import { incomingSynapses, stateVariables, structureOf } from './program/state';

/** The flops of a compartment in one Hines solve, and of one end of a junction in one iteration. */
const TREE_FLOPS = 12;
const JUNCTION_FLOPS = 3;
/** The words that an iteration over a whole GPU moves for a node, and for one end of a junction. */
const NODE_WORDS = 6;
const JUNCTION_WORDS = 2;

const counted = new Memo<number>(128);

function laneFlops(zone: ZonePlan, { precision }: NeuronPlan, { kind }: Backend): number {
  return counted.get([kind, precision, structureOf(zone)].join(), () => {
    const program = new CellProgram(zone, kind === 'gpu' ? 'wgsl' : 'wasm', precision);
    const source = kind === 'cpu' && precision === 'f32' ? tableSources(program, tabledTerms(zone)).fast : undefined;
    const fixed = (input: string): boolean => input.startsWith('slot/');
    if (!zone.coupled) return flopsOf([...program.stepped(source).updates.values()], fixed);
    const { updates, equation } = program.assembled(source);
    return flopsOf([...updates.values(), ...Object.values({ ...equation }), ...program.finished().values()], fixed);
  });
}

export function neuronCost(plan: NeuronPlan, backend: Backend): RooflineCost {
  const word = VALUE_BYTES[plan.precision];
  const cost = { bytes: 0, residentBytes: 0, flops: 0, double: plan.precision === 'f64' };
  const inManyWorkgroups = new Set<number>();
  for (const { parts, systems, nodes, parent, junctions, attachments } of plan.clusters) {
    const trees = parent.some((node) => node >= 0) || attachments.length > 0;
    const sum = (each: (ends: number) => number): number =>
      junctions.reduce((total, { iterations, others }) => total + iterations * each(others.length), 0);
    cost.flops +=
      junctions.length > 0 ? sum((ends) => TREE_FLOPS * nodes + JUNCTION_FLOPS * ends) : TREE_FLOPS * nodes * systems;
    if (backend.kind === 'cpu' || !spansWorkgroups(nodes, trees)) continue;
    cost.bytes += word * sum((ends) => NODE_WORDS * nodes + JUNCTION_WORDS * ends);
    for (const { zone } of parts) inManyWorkgroups.add(zone);
  }
  plan.zones.forEach((zone, i) => {
    const varying = [...zone.slots.values()].filter(({ values }) => typeof values !== 'number').length;
    const stateBytes = word * zone.lanes * (2 * stateVariables(zone).length + varying);
    // The state is fetched again whenever cells must synchronise.
    if (inManyWorkgroups.has(i)) cost.bytes += stateBytes;
    else if (plan.projections.length > 0) cost.bytes += stateBytes / plan.epoch;
    else cost.residentBytes += stateBytes;
    // Each projection's arrivals are read and cleared.
    cost.bytes += 8 * zone.lanes * incomingSynapses(zone).length;
    cost.flops += zone.lanes * laneFlops(zone, plan, backend);
  });
  return cost;
}
