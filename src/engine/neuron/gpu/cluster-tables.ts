/** The tables by which kernels/neuron/cluster.wgsl solves a cluster. */
import type { Cluster, Junctions } from '../../../core/neuron/network/clusters';
import type { WordTable } from './tables';

export interface ClusterTables {
  /** The node at which each round ends. The last round is of the roots. Empty without trees. */
  rounds: number[];
  records: number;
  axial: number;
  /** These are 0 where they are not needed. `places` gives a node's number here from that in the plan. */
  places: number;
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

function renumbered(junctions: Junctions, order: Int32Array, placeOf: (node: number) => number): Junctions {
  const starts = new Uint32Array(order.length + 1);
  const [others, conductances] = [junctions.others.slice(), junctions.conductances.slice()];
  order.forEach((node, place) => {
    const [from, to] = junctions.starts.subarray(node, node + 2);
    others.set(junctions.others.subarray(from, to).map(placeOf), starts[place]);
    conductances.set(junctions.conductances.subarray(from, to), starts[place]);
    starts[place + 1] = starts[place] + to - from;
  });
  return { ...junctions, starts, others, conductances };
}

/** Nodes are numbered anew, in the order of their elimination, so that a round reads neighbouring words. */
export function clusterTables(
  { parent, axial, junctions, nodes }: Cluster,
  withInflow: boolean,
  table: WordTable,
): ClusterTables {
  const rounds = contraction(parent);
  const triples = rounds.flat();
  const column = (k: number): Int32Array => new Int32Array(triples.length / 3).map((_, i) => triples[3 * i + k]);
  const order = rounds.length > 0 ? column(0) : Int32Array.from(parent.keys());
  const places = new Int32Array(nodes);
  order.forEach((node, place) => (places[node] = place));
  const placeOf = (node: number): number => (node < 0 ? node : places[node]);

  const headers = new Int32Array(5 * junctions.length);
  junctions.forEach((given, unit) => {
    const { starts, others, conductances, iterations, radiusSquared } =
      rounds.length > 0 ? renumbered(given, order, placeOf) : given;
    const arrays = [starts, others, Float32Array.from(conductances)];
    headers.set([...arrays.map((array) => table.add(array)), iterations], 5 * unit);
    new Float32Array(headers.buffer)[5 * unit + 4] = radiusSquared;
  });
  let end = 0;
  return {
    rounds: rounds.map(({ length }) => (end += length / 3)),
    records: table.add(Int32Array.from([...column(1), ...column(2)], placeOf)),
    axial: table.add(Float32Array.from(axial, (_, i) => axial[i - (i % nodes) + order[i % nodes]])),
    places: rounds.length > 0 ? table.add(places) : 0,
    junctions: junctions.length > 0 ? table.add(headers) : 0,
    neighbours: withInflow ? table.add(neighboursOf(order.map((node) => placeOf(parent[node])))) : 0,
  };
}
