/** A stage is what one dispatch advances: independent cells of one kind, a network's uncoupled cells, or a cluster. */
import type { Cluster } from '../../../core/neuron/network/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { BindingKind, GpuBackend } from '../../backend/gpu/backend';
import { stateRows, structureOf } from '../program/state';
import type { Mail, WordTable } from './tables';
import { fitCluster } from './cluster-kernel';
import { packSlots, printCellKernel } from './cell-kernel';
import { PREAMBLE_BINDINGS } from './shader-parts';
import { flatUnits, printUnits, type Member, type Units } from './epoch-kernel';
import { packUnitSlots } from './epoch-slots';

export interface StageDesign {
  members: Member[];
  stateWords: number;
  /** The invocations of a dispatch, and those of a workgroup. */
  invocations: number;
  threads?: number;
  /** The most steps of a dispatch. */
  span: number;
  /** The dispatches that one step takes. */
  phases: number;
  key: string;
  print: () => string;
  bindings: BindingKind[];
  /** A stage of units has this, and works in place. The others read one state and write the other. */
  scratchBytes?: number;
  slots(plan: NeuronPlan): { varying: Int32Array<ArrayBuffer>; shared?: Int32Array<ArrayBuffer> };
}

function membersOf({ populations }: NeuronPlan, indices: number[]): Pick<StageDesign, 'members' | 'stateWords'> {
  let stateWords = 0;
  const members = indices.map((population) => {
    const words = stateRows(populations[population]).length * populations[population].lanes;
    return { population, stateAt: (stateWords += words) - words };
  });
  return { members, stateWords };
}

function cellStage(plan: NeuronPlan, index: number): StageDesign {
  const population = plan.populations[index];
  return {
    ...membersOf(plan, [index]),
    invocations: population.lanes,
    span: Infinity,
    phases: 1,
    key: structureOf(population),
    print: () => printCellKernel(population),
    bindings: [...PREAMBLE_BINDINGS, 'read-only-storage'],
    slots: ({ populations }) => ({ varying: packSlots(populations[index]) }),
  };
}

function unitStage(plan: NeuronPlan, mail: Mail, units: Units, stepUnit: string) {
  const code = `${printUnits(plan, mail, units)}\n${stepUnit}`;
  return {
    invocations: units.count * units.threads,
    threads: units.threads,
    phases: units.phases ?? 1,
    key: code,
    print: () => code,
    bindings: [...PREAMBLE_BINDINGS, 'read-only-storage', 'storage', 'uniform', 'storage', 'storage'],
    slots: ({ populations }) => packUnitSlots(units.members.map(({ population }) => populations[population])),
  } satisfies Partial<StageDesign>;
}

/** A unit is a workgroup's worth of one population, so that an epoch takes one dispatch for them all. */
function networkStage(plan: NeuronPlan, mail: Mail, indices: number[]): StageDesign {
  const { members, stateWords } = membersOf(plan, indices);
  const heldWords = Math.max(...indices.map((index) => stateRows(plan.populations[index]).length));
  const units = { ...flatUnits(plan, members), heldWords };
  const stepUnit = 'fn stepUnit(own: u32, local: u32, step: i32) { stepAll(local, step, 0); }';
  return { members, stateWords, span: plan.epoch, scratchBytes: 0, ...unitStage(plan, mail, units, stepUnit) };
}

function clusterStage(
  backend: GpuBackend,
  plan: NeuronPlan,
  mail: Mail,
  cluster: Cluster,
  table: WordTable,
): StageDesign {
  const { members, stateWords } = membersOf(
    plan,
    cluster.parts.map(({ population }) => population),
  );
  const { units, code, scratchBytes, span } = fitCluster(backend, plan, cluster, members, table);
  return {
    members,
    stateWords,
    span: Math.min(plan.epoch, span),
    scratchBytes,
    ...unitStage(plan, mail, units, code),
  };
}

export function designStages(backend: GpuBackend, plan: NeuronPlan, mail: Mail, table: WordTable): StageDesign[] {
  const uncoupled = plan.populations.flatMap(({ coupled }, i) => (coupled ? [] : i));
  const linked = plan.projections.length > 0 && uncoupled.length > 0;
  return [
    ...(linked ? [networkStage(plan, mail, uncoupled)] : uncoupled.map((population) => cellStage(plan, population))),
    ...plan.clusters.map((cluster) => clusterStage(backend, plan, mail, cluster, table)),
  ];
}
