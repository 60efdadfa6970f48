/** The tables by which kernels/neuron/cluster.wgsl solves a cluster. */
import type { Cluster } from '../../../core/neuron/network/clusters';
import type { WordTable } from '../post';

export interface ClusterTables {
  /** Where each round's records begin, and where the last one's end. That round is of the roots. Empty without trees. */
  rounds: number[];
  axial: number;
  /** These are 0 where they are not needed. */
  junctions: number;
  neighbours: number;
}

/**
 * Contracts trees in about log2(n) rounds of records: a node, its parent and its only child, or -1. In one round no two
 * neighbours go, and no node loses two children.
 */
function contraction(original: Int32Array): number[][] {
  const parent = original.slice();
  const children = new Int32Array(parent.length);
  // The XOR of a node's children is the only one, once only one remains.
  const mixed = new Int32Array(parent.length);
  parent.forEach((above, node) => {
    if (above < 0) return;
    children[above]++;
    mixed[above] ^= node;
  });
  const [staying, bereft] = [0, 1].map(() => new Int32Array(parent.length).fill(-1));
  const rounds: number[][] = [];
  for (let left = [...parent.keys()].filter((node) => parent[node] >= 0).reverse(); left.length > 0;) {
    const [records, round]: [number[], number] = [[], rounds.length];
    left = left.filter((node) => {
      const above = parent[node];
      if (children[node] > 1 || staying[node] === round || bereft[above] === round) return true;
      const child = children[node] === 1 ? mixed[node] : -1;
      records.push(node, above, child);
      staying[above] = bereft[above] = round;
      mixed[above] ^= child < 0 ? node : node ^ child;
      if (child < 0) children[above]--;
      else [parent[child], staying[child]] = [above, round];
      return false;
    });
    rounds.push(records);
  }
  if (rounds.length === 0) return [];
  return [...rounds, [...original.keys()].flatMap((node) => (original[node] < 0 ? [node, -1, -1] : []))];
}

/** Offsets for each node, then pairs of a neighbour and the node whose `axial` joins the two. */
function neighboursOf(parent: Int32Array): Int32Array {
  const lists = Array.from(parent, (above, node) => (above < 0 ? [] : [above, node]));
  parent.forEach((above, node) => above >= 0 && lists[above].push(node, node));
  let at = parent.length + 1;
  return Int32Array.from([[at], lists.map(({ length }) => (at += length)), ...lists].flat());
}

export function clusterTables(
  { parent, axial, junctions }: Cluster,
  withInflow: boolean,
  table: WordTable,
): ClusterTables {
  const records = contraction(parent);
  let at = table.add(Int32Array.from(records.flat()));
  const rounds = records.length > 0 ? [at, ...records.map(({ length }) => (at += length))] : [];
  const headers = new Int32Array(5 * junctions.length);
  junctions.forEach(({ starts, others, conductances, iterations, radiusSquared }, unit) => {
    const arrays = [starts, others, Float32Array.from(conductances)];
    headers.set([...arrays.map((array) => table.add(array)), iterations], 5 * unit);
    new Float32Array(headers.buffer)[5 * unit + 4] = radiusSquared;
  });
  return {
    rounds,
    axial: table.add(Float32Array.from(axial)),
    junctions: junctions.length > 0 ? table.add(headers) : 0,
    neighbours: withInflow ? table.add(neighboursOf(parent)) : 0,
  };
}
