/** The tables by which kernels/neuron/cluster.wgsl solves a cluster. */
import type { Cluster, Junctions } from '../../../core/neuron/clusters';
import type { WordTable } from './tables';

/** The order in which the nodes of a system are numbered and solved. */
export interface NodeOrder {
  /** The node at which each round of contraction ends. The last round holds the roots. Without trees there are no rounds. */
  rounds: number[];
  /** The plan's node that has each number here, and the number here of each of the plan's. */
  order: Int32Array;
  newNumbers: Int32Array;
  /** Each node's parent when it is eliminated, and then each node's child. */
  records: Int32Array;
}

/**
 * Schedules parallel tree contraction (Miller and Reif) in about log2(n) rounds. A round lists triples of a node, its
 * parent, and its only child or -1. No round eliminates two neighbours, or two children of one node.
 */
function contraction(original: Int32Array): number[][] {
  const parent = original.slice();
  const children = new Int32Array(parent.length);
  // The XOR of a node's children is the only one, once only one remains.
  const childXor = new Int32Array(parent.length);
  parent.forEach((above, node) => {
    if (above < 0) return;
    children[above]++;
    childXor[above] ^= node;
  });
  const [pinnedIn, lostChildIn] = [0, 1].map(() => new Int32Array(parent.length).fill(-1));
  const rounds: number[][] = [];
  for (let left = [...parent.keys()].filter((node) => parent[node] >= 0).reverse(); left.length > 0;) {
    const records: number[] = [];
    const round = rounds.length;
    left = left.filter((node) => {
      const above = parent[node];
      if (children[node] > 1 || pinnedIn[node] === round || lostChildIn[above] === round) return true;
      const child = children[node] === 1 ? childXor[node] : -1;
      records.push(node, above, child);
      pinnedIn[above] = lostChildIn[above] = round;
      childXor[above] ^= child < 0 ? node : node ^ child;
      if (child < 0) {
        children[above]--;
      } else {
        parent[child] = above;
        pinnedIn[child] = round;
      }
      return false;
    });
    rounds.push(records);
  }
  if (rounds.length === 0) return [];
  return [...rounds, [...original.keys()].flatMap((node) => (original[node] < 0 ? [node, -1, -1] : []))];
}

/** Lists an offset for each node, and then pairs of a neighbour and the node whose `axial` joins the two. */
function neighboursOf(parent: Int32Array): Int32Array {
  const lists = Array.from(parent, (above, node) => (above < 0 ? [] : [above, node]));
  parent.forEach((above, node) => above >= 0 && lists[above].push(node, node));
  let at = parent.length + 1;
  return Int32Array.from([[at], lists.map(({ length }) => (at += length)), ...lists].flat());
}

function renumbered(junctions: Junctions, order: Int32Array, newNumberOf: (node: number) => number): Junctions {
  const starts = new Uint32Array(order.length + 1);
  const others = junctions.others.slice();
  const conductances = junctions.conductances.slice();
  order.forEach((node, number) => {
    const [from, to] = junctions.starts.subarray(node, node + 2);
    others.set(junctions.others.subarray(from, to).map(newNumberOf), starts[number]);
    conductances.set(junctions.conductances.subarray(from, to), starts[number]);
    starts[number + 1] = starts[number] + to - from;
  });
  return { ...junctions, starts, others, conductances };
}

export function orderedBy(order: Int32Array): NodeOrder {
  const newNumbers = new Int32Array(order.length);
  order.forEach((node, number) => (newNumbers[node] = number));
  return { rounds: [], order, newNumbers, records: new Int32Array() };
}

/** Numbers the nodes of trees in order of elimination, so that a round reads neighbouring words. */
export function contractionOrder(parent: Int32Array): NodeOrder {
  const rounds = contraction(parent);
  const triples = rounds.flat();
  const column = (k: number): Int32Array => new Int32Array(triples.length / 3).map((_, i) => triples[3 * i + k]);
  const { order, newNumbers } = orderedBy(rounds.length > 0 ? column(0) : Int32Array.from(parent.keys()));
  let end = 0;
  return {
    rounds: rounds.map(({ length }) => (end += length / 3)),
    order,
    newNumbers,
    records: Int32Array.from([...column(1), ...column(2)], (node) => (node < 0 ? node : newNumbers[node])),
  };
}

/** As in kernels/neuron/cluster-attachments.wgsl. */
const PARTIAL_SUMS = 32;

export const attachedCount = ({ attachments }: Cluster): number =>
  attachments.reduce((sum, { count }) => sum + count, 0);

/** Builds the table of kernels/neuron/cluster-attachments.wgsl, for each system or once if all are alike. */
function attachmentTable(cluster: Cluster, { newNumbers }: NodeOrder, table: WordTable): Record<string, number> {
  const { attachments, nodes } = cluster;
  const total = attachedCount(cluster);
  const isAlike = attachments.every(({ count, hosts, peers }) =>
    [hosts, peers].every((all) => all.every((node, i) => node === all[i % count])),
  );
  const pitch = 4 * total + nodes + 1;
  const words = new Int32Array((isAlike ? 1 : cluster.systems) * pitch);
  let hasPartialSums = false;
  for (let system = 0; system * pitch < words.length; system++) {
    const [host, peer, place, sumEnd, start] = [0, 1, 2, 3, 4].map((column) =>
      words.subarray(system * pitch + column * total),
    );
    let next = 0;
    for (const { count, hosts, peers } of attachments) {
      for (let lane = system * count; lane < (system + 1) * count; lane++, next++) {
        host[next] = hosts[lane] < 0 ? -1 : newNumbers[hosts[lane]];
        peer[next] = newNumbers[peers[lane]];
        if (hosts[lane] >= 0) start[host[next] + 1]++;
      }
    }
    for (let node = 0; node < nodes; node++) {
      start[node + 1] += start[node];
      if (start[node + 1] - start[node] <= PARTIAL_SUMS) continue;
      sumEnd.fill(start[node + 1], start[node], start[node] + PARTIAL_SUMS);
      hasPartialSums = true;
    }
    // The empty lanes come after the last node's, and follow the first node.
    const free = start.slice(0, nodes + 1);
    for (let i = 0; i < total; i++) {
      place[i] = free[host[i] < 0 ? nodes : host[i]]++;
      host[i] = Math.max(host[i], 0);
    }
  }
  return {
    ATTACHED: total,
    ATTACHMENTS: table.add(words),
    ATTACHMENTS_PITCH: isAlike ? 0 : pitch,
    HAS_PARTIAL_SUMS: Number(hasPartialSums),
  };
}

/** Adds a cluster's tables, and gives the constants by which its shader finds them. The offset of an absent table is 0. */
export function clusterTables(
  cluster: Cluster,
  numbering: NodeOrder,
  withInflow: boolean,
  table: WordTable,
): Record<string, number> {
  const { parent, axial, junctions, nodes, sheath, attachments } = cluster;
  const { order, newNumbers, rounds, records } = numbering;
  const newNumberOf = (node: number): number => (node < 0 ? node : newNumbers[node]);
  const headers = new Int32Array(5 * junctions.length);
  junctions.forEach((given, system) => {
    const { starts, others, conductances, iterations, radiusSquared } =
      rounds.length > 0 ? renumbered(given, order, newNumberOf) : given;
    const arrays = [starts, others, Float32Array.from(conductances)];
    headers.set([...arrays.map((array) => table.add(array)), iterations], 5 * system);
    new Float32Array(headers.buffer)[5 * system + 4] = radiusSquared;
  });
  const byNode = (values: Float64Array): number =>
    table.add(Float32Array.from(values, (_, i) => values[i - (i % nodes) + order[i % nodes]]));
  return {
    NODES: nodes,
    ROUNDS: rounds.length,
    RECORDS: table.add(records),
    AXIAL: byNode(axial),
    AXIAL_PITCH: axial.length > nodes ? nodes : 0,
    JUNCTIONS: junctions.length > 0 ? table.add(headers) : 0,
    NEIGHBOURS: withInflow ? table.add(neighboursOf(order.map((node) => newNumberOf(parent[node])))) : 0,
    ...(sheath && { SHEATH_AXIAL: byNode(sheath.axial), SHEATH_PITCH: sheath.axial.length > nodes ? nodes : 0 }),
    ...(attachments.length > 0 && attachmentTable(cluster, numbering, table)),
  };
}
