/** The tables by which kernels/neuron/cluster.wgsl solves a cluster. */
import type { Cluster, Junctions } from '../../../core/neuron/network/clusters';
import type { WordTable } from './tables';

export interface ClusterTables {
  /**
   * The node at which each round of contraction ends. The last round holds the roots. Without trees there are no
   * rounds.
   */
  rounds: number[];
  records: number;
  axial: number;
  /**
   * These offsets are 0 where a table is not needed. `newNumbers` maps a node's number in the plan to its number here.
   */
  newNumbers: number;
  junctions: number;
  neighbours: number;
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

/** Nodes are renumbered in order of elimination, so that a round reads neighbouring words. */
export function clusterTables(
  { parent, axial, junctions, nodes }: Cluster,
  withInflow: boolean,
  table: WordTable,
): ClusterTables {
  const rounds = contraction(parent);
  const triples = rounds.flat();
  const column = (k: number): Int32Array => new Int32Array(triples.length / 3).map((_, i) => triples[3 * i + k]);
  const order = rounds.length > 0 ? column(0) : Int32Array.from(parent.keys());
  const newNumbers = new Int32Array(nodes);
  order.forEach((node, number) => (newNumbers[node] = number));
  const newNumberOf = (node: number): number => (node < 0 ? node : newNumbers[node]);

  const headers = new Int32Array(5 * junctions.length);
  junctions.forEach((given, system) => {
    const { starts, others, conductances, iterations, radiusSquared } =
      rounds.length > 0 ? renumbered(given, order, newNumberOf) : given;
    const arrays = [starts, others, Float32Array.from(conductances)];
    headers.set([...arrays.map((array) => table.add(array)), iterations], 5 * system);
    new Float32Array(headers.buffer)[5 * system + 4] = radiusSquared;
  });
  let end = 0;
  return {
    rounds: rounds.map(({ length }) => (end += length / 3)),
    records: table.add(Int32Array.from([...column(1), ...column(2)], newNumberOf)),
    axial: table.add(Float32Array.from(axial, (_, i) => axial[i - (i % nodes) + order[i % nodes]])),
    newNumbers: rounds.length > 0 ? table.add(newNumbers) : 0,
    junctions: junctions.length > 0 ? table.add(headers) : 0,
    neighbours: withInflow ? table.add(neighboursOf(order.map((node) => newNumberOf(parent[node])))) : 0,
  };
}
