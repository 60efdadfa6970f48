/** Fits the shaders of kernels/neuron/cluster*.wgsl to a cluster and a GPU. */
import spread from '../../../../kernels/neuron/cluster-spread.wgsl?raw';
import whole from '../../../../kernels/neuron/cluster-whole.wgsl?raw';
import shared from '../../../../kernels/neuron/cluster.wgsl?raw';
import { spansWorkgroups, type Cluster } from '../../../core/neuron/network/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { stateRows } from '../program/state';
import type { WordTable } from './tables';
import { clusterTables, type ClusterTables } from './cluster-tables';
import { constants, flatUnits, OUTBOX_BYTES, type Member, type Units } from './epoch-kernel';

const MAX_THREADS = 256;
/** The most words of state that an invocation keeps in registers. */
const MAX_HELD_WORDS = 45;
/** Some software drivers end an invocation after 65,535 turns of its loops. */
const SOFTWARE_TURNS = 50_000;

interface Fit {
  units: Units;
  code: string[];
  span: number;
}

const mostIterations = ({ junctions }: Cluster): number =>
  junctions.reduce((most, { iterations }) => Math.max(most, iterations), 1);

function fitSpread(plan: NeuronPlan, cluster: Cluster, members: Member[]): Fit {
  const units = flatUnits(plan, members, (member) => {
    const { first, count } = cluster.parts[member];
    return [`unit = lane / ${count};`, `${first} + lane % ${count}`];
  });
  const iterateAll = [
    'fn iterateAll(local: u32, k: u32) {',
    ...units.eachLane((_, __, node) => `iterate(${node}, k);`),
    '}',
  ];
  return {
    units: { ...units, heldWords: 0, phases: mostIterations(cluster) + 2 },
    code: [spread, ...iterateAll],
    span: 1,
  };
}

function fitWhole(
  { software }: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  members: Member[],
  tables: ClusterTables,
): Fit {
  const { nodes, junctions } = cluster;
  const threads = Math.min(2 ** Math.ceil(Math.log2(Math.max(nodes, 2))), software ? 32 : MAX_THREADS);

  let words = 0;
  const turnsOf = cluster.parts.map(({ count }, member) => {
    const rows = stateRows(plan.populations[members[member].population]).length;
    return Array.from({ length: Math.ceil(count / threads) }, () => (words += rows) - rows);
  });
  const heldWords = words <= MAX_HELD_WORDS ? words : 0;
  const units: Units = {
    members,
    count: cluster.systems,
    threads,
    heldWords,
    eachLane: (call) =>
      cluster.parts.flatMap(({ first, count }, member) => {
        const one = (heldAt: number): string =>
          call(
            member,
            `unit * ${count} + k`,
            tables.places ? `circuit[${tables.places + first} + k]` : `${first} + k`,
            heldAt,
          );
        if (heldWords === 0) return `for (var k = local; k < ${count}; k += THREADS) { ${one(0)} }`;
        return turnsOf[member].map(
          (heldAt, turn) => `{ let k = local + ${turn * threads}; if k < ${count} { ${one(heldAt)} } }`,
        );
      }),
  };

  const rounds = tables.rounds.map((end, i) => `(${tables.rounds[i - 1] ?? 0}, ${end}, local);`);
  const code = [
    whole,
    'fn solveTrees(local: u32) {',
    ...rounds.map((round) => `eliminateRound${round}`),
    ...rounds
      .slice(0, -1)
      .reverse()
      .map((round) => `substituteRound${round}`),
    '}',
  ];
  const ends = junctions.reduce((most, { others }) => Math.max(most, others.length), 0);
  const turns =
    mostIterations(cluster) * (4 * rounds.length + 8 * (nodes / threads + members.length) + (4 * ends) / threads);
  return { units, code, span: software ? Math.ceil(SOFTWARE_TURNS / turns) : Infinity };
}

export function fitCluster(
  backend: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  members: Member[],
  table: WordTable,
) {
  const { nodes, junctions, axial } = cluster;
  const tables = clusterTables(
    cluster,
    members.some(({ population }) => plan.populations[population].clamped),
    table,
  );
  const spreads = spansWorkgroups(nodes, tables.rounds.length > 0);
  const fit = spreads ? fitSpread(plan, cluster, members) : fitWhole(backend, plan, cluster, members, tables);
  const arrays = junctions.length > 0 ? 10 : 6;
  const resident =
    !spreads && 4 * arrays * nodes + OUTBOX_BYTES <= backend.device.limits.maxComputeWorkgroupStorageSize;
  const element = resident ? 'work[name * NODES + node]' : `scratch[(unit * ${arrays} + name) * NODES + node]`;
  const code = [
    shared,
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
    `fn meet() { ${resident ? 'workgroupBarrier' : 'storageBarrier'}(); }`,
    ...fit.code,
  ];
  return { ...fit, code: code.join('\n'), scratchBytes: resident ? 0 : 4 * arrays * nodes * cluster.systems };
}
