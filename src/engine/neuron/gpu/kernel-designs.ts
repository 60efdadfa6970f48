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

function membersOf({ groups }: NeuronPlan, indices: number[]): Pick<StageDesign, 'members' | 'stateWords'> {
  let stateWords = 0;
  const members = indices.map((group) => {
    const words = stateRows(groups[group]).length * groups[group].lanes;
    return { group, stateAt: (stateWords += words) - words };
  });
  return { members, stateWords };
}

function cellStage(plan: NeuronPlan, index: number): StageDesign {
  const group = plan.groups[index];
  return {
    ...membersOf(plan, [index]),
    invocations: group.lanes,
    span: Infinity,
    phases: 1,
    key: structureOf(group),
    print: () => printCellKernel(group),
    bindings: [...PREAMBLE_BINDINGS, 'read-only-storage'],
    slots: ({ groups }) => ({ varying: packSlots(groups[index]) }),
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
    slots: ({ groups }) => packUnitSlots(units.members.map(({ group }) => groups[group])),
  } satisfies Partial<StageDesign>;
}

/** A unit is a workgroup's worth of one population, so that an epoch takes one dispatch for them all. */
function networkStage(plan: NeuronPlan, mail: Mail, indices: number[]): StageDesign {
  const { members, stateWords } = membersOf(plan, indices);
  const heldWords = Math.max(...indices.map((index) => stateRows(plan.groups[index]).length));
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
    cluster.members.map(({ group }) => group),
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
  const uncoupled = plan.groups.flatMap(({ coupled }, i) => (coupled ? [] : i));
  const linked = plan.links.length > 0 && uncoupled.length > 0;
  return [
    ...(linked ? [networkStage(plan, mail, uncoupled)] : uncoupled.map((group) => cellStage(plan, group))),
    ...plan.clusters.map((cluster) => clusterStage(backend, plan, mail, cluster, table)),
  ];
}
