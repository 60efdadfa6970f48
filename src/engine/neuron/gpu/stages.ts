/** A stage is what one dispatch advances: an uncoupled population, or a cluster. */
import type { Cluster } from '../../../core/neuron/network/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { BindingKind, GpuBackend } from '../../gpu/backend';
import type { Post, WordTable } from '../post';
import { stateRows, structureOf } from '../program/rows';
import { packClusterSlots, printClusterKernel } from './cluster-kernel';
import { clusterTables } from './cluster-tables';
import { packSlots, printCellKernel } from './kernel';
import { COMMON_BINDINGS, OUTBOX_BYTES } from './shader-parts';

const MAX_THREADS = 256;
/** A software adapter ends a shader's loops after 65,535 turns in all. */
const SOFTWARE_TURNS = 50_000;

export interface StageDesign {
  /** Its groups, and the word at which the rows of each begin in its state. */
  members: { group: number; stateAt: number }[];
  stateWords: number;
  /** It reads and writes one state, where otherwise it reads one and writes the other. */
  inPlace: boolean;
  /** The invocations of a dispatch, and those of a workgroup. */
  invocations: number;
  threads?: number;
  /** The most steps of a dispatch. */
  span: number;
  key: string;
  print: () => string;
  bindings: BindingKind[];
  /** Only a cluster has this. */
  scratchBytes?: number;
  slots(plan: NeuronPlan): { varying: Int32Array<ArrayBuffer>; shared?: Int32Array<ArrayBuffer> };
}

const wordsOf = ({ groups }: NeuronPlan, group: number): number =>
  stateRows(groups[group]).length * groups[group].lanes;

function cellStage(plan: NeuronPlan, post: Post, index: number): StageDesign {
  const group = plan.groups[index];
  const inPlace = plan.links.length > 0;
  const mail = inPlace && [group.size, post.routes[index], post.inboxes(group).map(({ ring }) => ring)];
  return {
    members: [{ group: index, stateAt: 0 }],
    stateWords: wordsOf(plan, index),
    inPlace,
    invocations: group.lanes,
    span: plan.epoch,
    key: JSON.stringify([structureOf(group), mail]),
    print: () => printCellKernel(group, post, post.routes[index], inPlace),
    bindings: [...COMMON_BINDINGS, 'read-only-storage'],
    slots: ({ groups }) => ({ varying: packSlots(groups[index]) }),
  };
}

function clusterStage(
  backend: GpuBackend,
  plan: NeuronPlan,
  post: Post,
  cluster: Cluster,
  table: WordTable,
): StageDesign {
  const { nodes, units, junctions } = cluster;
  let stateWords = 0;
  const members = cluster.members.map(({ group }) => ({
    group,
    stateAt: (stateWords += wordsOf(plan, group)) - wordsOf(plan, group),
  }));
  const tables = clusterTables(
    cluster,
    members.some(({ group }) => plan.groups[group].clamped),
    table,
  );
  const arrays = junctions.length > 0 ? 10 : 6;
  const resident = 4 * arrays * nodes + OUTBOX_BYTES <= backend.device.limits.maxComputeWorkgroupStorageSize;
  const threads = Math.min(2 ** Math.ceil(Math.log2(Math.max(nodes, 2))), backend.software ? 32 : MAX_THREADS);
  const code = printClusterKernel(plan, post, {
    cluster,
    tables,
    threads,
    arrays,
    resident,
    stateAt: members.map(({ stateAt }) => stateAt),
  });

  const solves = junctions.reduce((most, { iterations }) => Math.max(most, iterations), 1);
  const ends = junctions.reduce((most, { others }) => Math.max(most, others.length), 0);
  const turns = solves * (4 * tables.rounds.length + 8 * (nodes / threads + members.length) + (4 * ends) / threads);
  return {
    members,
    stateWords,
    inPlace: true,
    invocations: units * threads,
    threads,
    span: Math.min(plan.epoch, backend.software ? Math.ceil(SOFTWARE_TURNS / turns) : Infinity),
    key: code,
    print: () => code,
    bindings: [...COMMON_BINDINGS, 'storage', 'uniform'],
    scratchBytes: resident ? 0 : 4 * arrays * nodes * units,
    slots: ({ groups }) => packClusterSlots(members.map(({ group }) => groups[group])),
  };
}

export function designStages(backend: GpuBackend, plan: NeuronPlan, post: Post, table: WordTable): StageDesign[] {
  return [
    ...plan.groups.flatMap(({ coupled }, i) => (coupled ? [] : cellStage(plan, post, i))),
    ...plan.clusters.map((cluster) => clusterStage(backend, plan, post, cluster, table)),
  ];
}
