/** Fits the shaders of kernels/neuron/cluster*.wgsl to a cluster and a GPU. */
import attachmentsSource from '../../../../kernels/neuron/cluster-attachments.wgsl?raw';
import contractionSource from '../../../../kernels/neuron/cluster-contraction.wgsl?raw';
import manyWorkgroupsSource from '../../../../kernels/neuron/cluster-many-workgroups.wgsl?raw';
import nodesSource from '../../../../kernels/neuron/cluster-nodes.wgsl?raw';
import oneWorkgroupSource from '../../../../kernels/neuron/cluster-one-workgroup.wgsl?raw';
import sheathSource from '../../../../kernels/neuron/cluster-sheath.wgsl?raw';
import clusterSource from '../../../../kernels/neuron/cluster.wgsl?raw';
import { spansWorkgroups, type Cluster } from '../../../core/neuron/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { attachedCount, clusterTables, contractionOrder, orderedBy, type NodeOrder } from './cluster-tables';
import {
  constants,
  flatLayout,
  SEND_BUFFER_BYTES,
  wholeState,
  type KernelPart,
  type WorkgroupLayout,
} from './epoch-kernel';
import type { WordTable } from './tables';

const MAX_THREADS = 256;
/** The most words of state that an invocation keeps in registers. */
const MAX_REGISTER_WORDS = 45;
/** Some software drivers end an invocation after 65,535 iterations of its loops. */
export const SOFTWARE_LOOP_LIMIT = 50_000;

/** The arrays by node that each solve needs. */
const ARRAYS = { trees: 6, junctions: 10, sheath: 16 };

const NO_ATTACHMENTS = [
  'fn addAttached(local: u32) {}',
  'fn followHosts(local: u32, step: i32) {}',
  'fn attachedInflow(node: u32) -> f32 { return 0; }',
];

export interface ClusterFit {
  layout: WorkgroupLayout;
  code: string;
  epochSteps: number;
  scratchBytes: number;
}

const mostIterations = ({ junctions }: Cluster): number =>
  junctions.reduce((most, { iterations }) => Math.max(most, iterations), 1);

/** Prints what cluster.wgsl needs to reach a system's `words`, which lie in workgroup memory if they are `resident`. */
export function printMemory(words: number, resident: boolean): string[] {
  const element = resident ? 'work[name * NODES + node]' : `scratch[system * ${words} + name * NODES + node]`;
  return [
    clusterSource,
    resident ? `var<workgroup> work: array<f32, ${words}>;` : '',
    `fn load(name: u32, node: u32) -> f32 { return ${element}; }`,
    `fn store(name: u32, node: u32, value: f32) { ${element} = value; }`,
    `fn barrier() { ${resident ? 'workgroupBarrier' : 'storageBarrier'}(); }`,
  ];
}

export const fitsWorkgroup = ({ device }: GpuBackend, words: number): boolean =>
  4 * words + SEND_BUFFER_BYTES <= device.limits.maxComputeWorkgroupStorageSize;

export function printContraction({ rounds }: NodeOrder): string[] {
  const calls = rounds.map((end, i) => `Round(${rounds[i - 1] ?? 0}, ${end}, local);`);
  const back = calls.slice(0, -1).toReversed();
  return [
    contractionSource,
    'fn solveTrees(local: u32) {',
    ...calls.map((call) => `eliminate${call}`),
    ...back.map((call) => `substitute${call}`),
    '}',
  ];
}

function printCyclicReduction(nodes: number): string[] {
  const calls = Array.from({ length: Math.floor(Math.log2(nodes)) + 1 }, (_, i) => `Round(${2 ** i}, local);`);
  const back = calls.toReversed();
  return [
    sheathSource,
    'fn solveFibre(local: u32) {',
    ...calls.slice(0, -1).map((call) => `reduce${call}`),
    ...back.map((call) => `substitute${call}`),
    '}',
  ];
}

function fitManyWorkgroups(plan: NeuronPlan, cluster: Cluster, parts: KernelPart[]) {
  const layout = flatLayout(plan, parts, (part) => {
    const { first, count } = cluster.parts[part];
    return [`system = lane / ${count};`, `${first} + lane % ${count}`];
  });
  const iterateAll = [
    'fn iterateAll(local: u32, k: u32) {',
    ...layout.eachLane((_, __, node) => `iterate(${node}, k);`),
    '}',
  ];
  return {
    layout: { ...layout, phases: mostIterations(cluster) + 2 },
    code: [nodesSource, manyWorkgroupsSource, ...iterateAll],
    epochSteps: 1,
  };
}

function fitOneWorkgroup(
  { software }: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  parts: KernelPart[],
  numbering: NodeOrder,
  table: WordTable,
) {
  const { nodes, junctions, sheath } = cluster;
  const attached = attachedCount(cluster);
  const threads = Math.min(2 ** Math.ceil(Math.log2(Math.max(nodes, attached, 2))), software ? 32 : MAX_THREADS);
  const newNumbers = sheath || numbering.rounds.length > 0 ? table.add(numbering.newNumbers) : 0;
  let connections = 0;
  const spans = [
    ...cluster.parts.map(({ first, count }) => ({
      count,
      node: newNumbers ? `tables[${newNumbers + first} + k]` : `${first} + k`,
    })),
    ...cluster.attachments.map(({ count }) => ({ count, node: `${(connections += count) - count} + k` })),
  ];

  let words = 0;
  const kept = parts.map(({ zone }) => wholeState(plan.zones[zone]));
  const registerOffsets = spans.map(({ count }, part) =>
    Array.from({ length: Math.ceil(count / threads) }, () => (words += kept[part].length) - kept[part].length),
  );
  const inRegisters = words <= MAX_REGISTER_WORDS;
  const layout: WorkgroupLayout = {
    parts,
    workgroups: cluster.systems,
    threads,
    ...(inRegisters && { kept, registerWords: words }),
    eachLane: (call) =>
      spans.flatMap(({ count, node }, part) => {
        const one = (registerAt: number): string => call(part, `system * ${count} + k`, node, registerAt);
        if (!inRegisters) return `for (var k = local; k < ${count}; k += THREADS) { ${one(0)} }`;
        return registerOffsets[part].map(
          (registerAt, pass) => `{ let k = local + ${pass * threads}; if k < ${count} { ${one(registerAt)} } }`,
        );
      }),
  };

  const code = sheath ? printCyclicReduction(nodes) : [nodesSource, oneWorkgroupSource, ...printContraction(numbering)];
  const ends = junctions.reduce((most, { others }) => Math.max(most, others.length), 0);
  const rounds = sheath ? Math.log2(nodes) + 1 : numbering.rounds.length;
  const solve = 4 * rounds + 8 * (nodes / threads + parts.length) + (4 * ends) / threads;
  const loops = mostIterations(cluster) * solve + (attached > 0 ? 64 + (36 * attached) / threads : 0);
  return { layout, code, epochSteps: software ? Math.ceil(SOFTWARE_LOOP_LIMIT / loops) : Infinity };
}

export function fitCluster(
  backend: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  parts: KernelPart[],
  table: WordTable,
): ClusterFit {
  const { nodes, junctions, sheath, parent, systems } = cluster;
  const numbering = sheath ? orderedBy(sheath.order) : contractionOrder(parent);
  const attached = attachedCount(cluster);
  const tables = clusterTables(
    cluster,
    numbering,
    parts.some(({ zone }) => plan.zones[zone].clamped),
    table,
  );
  const manyWorkgroups = spansWorkgroups(nodes, attached > 0 || parent.some((node) => node >= 0));
  const fit = manyWorkgroups
    ? fitManyWorkgroups(plan, cluster, parts)
    : fitOneWorkgroup(backend, plan, cluster, parts, numbering, table);
  const arrays = ARRAYS[sheath ? 'sheath' : junctions.length > 0 ? 'junctions' : 'trees'];
  const words = arrays * nodes + 2 * attached;
  const resident = !manyWorkgroups && fitsWorkgroup(backend, words);
  const code = [
    ...printMemory(words, resident),
    ...constants({ ...tables, ARRAYS: arrays }),
    `const HOST_ARRAY = ${junctions.length > 0 ? 'OWN_DIAGONAL' : 'DIAGONAL'};`,
    ...(attached > 0 ? [attachmentsSource] : NO_ATTACHMENTS),
    ...fit.code,
  ];
  return { ...fit, code: code.join('\n'), scratchBytes: resident ? 0 : 4 * words * systems };
}
