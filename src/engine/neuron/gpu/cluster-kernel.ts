/** Fits the shaders of kernels/neuron/cluster*.wgsl to a cluster and a GPU. */
import manyWorkgroupsSource from '../../../../kernels/neuron/cluster-many-workgroups.wgsl?raw';
import oneWorkgroupSource from '../../../../kernels/neuron/cluster-one-workgroup.wgsl?raw';
import clusterSource from '../../../../kernels/neuron/cluster.wgsl?raw';
import { spansWorkgroups, type Cluster } from '../../../core/neuron/network/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { stateVariables } from '../program/state';
import type { WordTable } from './tables';
import { clusterTables, type ClusterTables } from './cluster-tables';
import { constants, flatLayout, SEND_BUFFER_BYTES, type KernelPart, type WorkgroupLayout } from './epoch-kernel';

const MAX_THREADS = 256;
/** The most words of state that an invocation keeps in registers. */
const MAX_REGISTER_WORDS = 45;
/** Some software drivers end an invocation after 65,535 iterations of its loops. */
const SOFTWARE_LOOP_LIMIT = 50_000;

interface ClusterFit {
  layout: WorkgroupLayout;
  code: string[];
  epochSteps: number;
}

const mostIterations = ({ junctions }: Cluster): number =>
  junctions.reduce((most, { iterations }) => Math.max(most, iterations), 1);

function fitManyWorkgroups(plan: NeuronPlan, cluster: Cluster, parts: KernelPart[]): ClusterFit {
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
    layout: { ...layout, registerWords: 0, phases: mostIterations(cluster) + 2 },
    code: [manyWorkgroupsSource, ...iterateAll],
    epochSteps: 1,
  };
}

function fitOneWorkgroup(
  { software }: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  parts: KernelPart[],
  tables: ClusterTables,
): ClusterFit {
  const { nodes, junctions } = cluster;
  const threads = Math.min(2 ** Math.ceil(Math.log2(Math.max(nodes, 2))), software ? 32 : MAX_THREADS);

  let words = 0;
  const registerOffsets = cluster.parts.map(({ count }, part) => {
    const variables = stateVariables(plan.populations[parts[part].population]).length;
    return Array.from({ length: Math.ceil(count / threads) }, () => (words += variables) - variables);
  });
  const registerWords = words <= MAX_REGISTER_WORDS ? words : 0;
  const layout: WorkgroupLayout = {
    parts,
    workgroups: cluster.systems,
    threads,
    registerWords,
    eachLane: (call) =>
      cluster.parts.flatMap(({ first, count }, part) => {
        const one = (registerAt: number): string =>
          call(
            part,
            `system * ${count} + k`,
            tables.newNumbers ? `tables[${tables.newNumbers + first} + k]` : `${first} + k`,
            registerAt,
          );
        if (registerWords === 0) return `for (var k = local; k < ${count}; k += THREADS) { ${one(0)} }`;
        return registerOffsets[part].map(
          (registerAt, pass) => `{ let k = local + ${pass * threads}; if k < ${count} { ${one(registerAt)} } }`,
        );
      }),
  };

  const rounds = tables.rounds.map((end, i) => `(${tables.rounds[i - 1] ?? 0}, ${end}, local);`);
  const code = [
    oneWorkgroupSource,
    'fn solveTrees(local: u32) {',
    ...rounds.map((round) => `eliminateRound${round}`),
    ...rounds
      .slice(0, -1)
      .reverse()
      .map((round) => `substituteRound${round}`),
    '}',
  ];
  const ends = junctions.reduce((most, { others }) => Math.max(most, others.length), 0);
  const loops =
    mostIterations(cluster) * (4 * rounds.length + 8 * (nodes / threads + parts.length) + (4 * ends) / threads);
  return { layout, code, epochSteps: software ? Math.ceil(SOFTWARE_LOOP_LIMIT / loops) : Infinity };
}

export function fitCluster(
  backend: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  parts: KernelPart[],
  table: WordTable,
) {
  const { nodes, junctions, axial } = cluster;
  const tables = clusterTables(
    cluster,
    parts.some(({ population }) => plan.populations[population].clamped),
    table,
  );
  const manyWorkgroups = spansWorkgroups(nodes, tables.rounds.length > 0);
  const fit = manyWorkgroups
    ? fitManyWorkgroups(plan, cluster, parts)
    : fitOneWorkgroup(backend, plan, cluster, parts, tables);
  const arrays = junctions.length > 0 ? 10 : 6;
  const resident =
    !manyWorkgroups && 4 * arrays * nodes + SEND_BUFFER_BYTES <= backend.device.limits.maxComputeWorkgroupStorageSize;
  const element = resident ? 'work[name * NODES + node]' : `scratch[(system * ${arrays} + name) * NODES + node]`;
  const code = [
    clusterSource,
    ...constants({
      NODES: nodes,
      ROUNDS: tables.rounds.length,
      RECORDS: tables.records,
      AXIAL: tables.axial,
      AXIAL_PITCH: axial.length > nodes ? nodes : 0,
      JUNCTIONS: tables.junctions,
      NEIGHBOURS: tables.neighbours,
    }),
    resident ? `var<workgroup> work: array<f32, ${arrays * nodes}>;` : '',
    `fn load(name: u32, node: u32) -> f32 { return ${element}; }`,
    `fn store(name: u32, node: u32, value: f32) { ${element} = value; }`,
    `fn barrier() { ${resident ? 'workgroupBarrier' : 'storageBarrier'}(); }`,
    ...fit.code,
  ];
  return { ...fit, code: code.join('\n'), scratchBytes: resident ? 0 : 4 * arrays * nodes * cluster.systems };
}
