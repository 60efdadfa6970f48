/** Solves a cluster's equations (see kernels/neuron/membrane.eq) in float64, a system at a time. */
import type { Cluster, Junctions } from '../../../core/neuron/network/clusters';

/** The arrays through which the kernels and the solve talk. */
export const EXCHANGED = ['ground', 'drive', 'level', 'shift', 'inflow'] as const;

export type Exchange = Record<(typeof EXCHANGED)[number], Float32Array | Float64Array>;

/**
 * Triples of a node, the neighbour that it is eliminated into, and the node whose `axial` joins them. Leaves are peeled
 * from all sides in turn, so that a division does not wait for the one before. What is left of each tree is a root.
 */
function eliminationOrder(parent: Int32Array): { order: Int32Array; roots: Int32Array } {
  const degree = new Int32Array(parent.length);
  // The XOR of a node's remaining neighbours is the last one, once only one remains.
  const neighbours = new Int32Array(parent.length);
  parent.forEach((above, node) => {
    if (above < 0) return;
    degree[node]++;
    degree[above]++;
    neighbours[node] ^= above;
    neighbours[above] ^= node;
  });
  const queue = [...parent.keys()].filter((node) => degree[node] <= 1);
  const [order, roots]: number[][] = [[], []];
  for (const node of queue) {
    if (degree[node] === 0) {
      roots.push(node);
      continue;
    }
    const into = neighbours[node];
    order.push(node, into, parent[node] === into ? node : into);
    neighbours[into] ^= node;
    if (--degree[into] === 1) queue.push(into);
  }
  return { order: Int32Array.from(order), roots: Int32Array.from(roots) };
}

export class ClusterSolver {
  private readonly order: Int32Array;
  private readonly roots: Int32Array;
  private readonly ground: Float64Array;
  private readonly drive: Float64Array;
  private readonly level: Float64Array;
  /** For the iteration over gap junctions. */
  private readonly work: Float64Array[];

  /** `exchanges` has one entry for each member. */
  constructor(
    private readonly cluster: Cluster,
    private readonly exchanges: Exchange[],
    private readonly withInflow: boolean,
  ) {
    const { nodes, parent, junctions } = cluster;
    ({ order: this.order, roots: this.roots } = eliminationOrder(parent));
    [this.ground, this.drive, this.level] = [0, 1, 2].map(() => new Float64Array(nodes));
    this.work = [0, 1, 2, 3].map(() => new Float64Array(junctions.length > 0 ? nodes : 0));
  }

  solve(system: number): void {
    const { cluster, exchanges, ground, drive, level } = this;
    const { parts, nodes } = cluster;
    for (let i = 0; i < parts.length; i++) {
      const { first, count } = parts[i];
      const { ground: grounds, drive: drives, level: levels } = exchanges[i];
      for (let node = first, lane = system * count; node < first + count; node++, lane++) {
        ground[node] = grounds[lane];
        drive[node] = drives[lane];
        level[node] = levels[lane];
      }
    }
    const axialAt = cluster.axial.length > nodes ? system * nodes : 0;
    const junctions = cluster.junctions.at(system);
    const shifts = junctions ? this.iterate(junctions, axialAt) : this.solveTrees(ground, drive, axialAt);
    this.scatter(system, 'shift', shifts);
    if (this.withInflow) this.scatter(system, 'inflow', this.inflows(shifts, axialAt, junctions));
  }

  private scatter(system: number, name: keyof Exchange, values: Float64Array): void {
    const { parts } = this.cluster;
    for (let i = 0; i < parts.length; i++) {
      const { first, count } = parts[i];
      const into = this.exchanges[i][name];
      for (let node = first, lane = system * count; node < first + count; node++, lane++) into[lane] = values[node];
    }
  }

  /** Hines's elimination, written with conductances to ground so that nothing cancels. `drive` becomes the shifts. */
  private solveTrees(ground: Float64Array, drive: Float64Array, axialAt: number): Float64Array {
    const { order, roots, level } = this;
    const { axial } = this.cluster;
    for (let k = 0; k < order.length; k += 3) {
      const node = order[k];
      const into = order[k + 1];
      const link = axial[axialAt + order[k + 2]];
      const own = ground[node];
      const pushed = drive[node];
      const above = level[node] - level[into];
      const inverse = 1 / (own + link);
      const share = link * inverse;
      ground[into] += link * own * inverse;
      drive[into] += share * (pushed + own * above);
      drive[node] = (pushed - link * above) * inverse;
      ground[node] = share;
    }
    for (const root of roots) drive[root] /= ground[root];
    for (let k = order.length - 3; k >= 0; k -= 3) drive[order[k]] += ground[order[k]] * drive[order[k + 1]];
    return drive;
  }

  /** Solves the trees again and again with their neighbours' latest shifts, accelerated by Chebyshev's weights. */
  private iterate(
    { starts, others, conductances, radiusSquared, iterations }: Junctions,
    axialAt: number,
  ): Float64Array {
    const { ground, drive, level } = this;
    const [grounds, drives, shifts, earlier] = this.work;
    shifts.fill(0);
    earlier.fill(0);
    for (let k = 0, weight = 1; k < iterations; k++) {
      for (let node = 0; node < ground.length; node++) {
        let total = ground[node];
        let pushed = drive[node];
        for (let i = starts[node], end = starts[node + 1], own = level[node]; i < end; i++) {
          total += conductances[i];
          pushed += conductances[i] * (level[others[i]] - own + shifts[others[i]]);
        }
        grounds[node] = total;
        drives[node] = pushed;
      }
      const solved = this.solveTrees(grounds, drives, axialAt);
      for (let node = 0; node < shifts.length; node++) {
        const next = earlier[node] + weight * (solved[node] - earlier[node]);
        earlier[node] = shifts[node];
        shifts[node] = next;
      }
      weight = 1 / (1 - radiusSquared * (k === 0 ? 0.5 : weight / 4));
    }
    return shifts;
  }

  private inflows(shifts: Float64Array, axialAt: number, junctions: Junctions | undefined): Float64Array {
    const { level, cluster } = this;
    const inflows = this.ground.fill(0);
    const across = (from: number, to: number): number => level[from] - level[to] + shifts[from] - shifts[to];
    cluster.parent.forEach((above, node) => {
      const current = above < 0 ? 0 : cluster.axial[axialAt + node] * across(above, node);
      inflows[node] += current;
      if (above >= 0) inflows[above] -= current;
      if (!junctions) return;
      for (let i = junctions.starts[node]; i < junctions.starts[node + 1]; i++)
        inflows[node] += junctions.conductances[i] * across(junctions.others[i], node);
    });
    return inflows;
  }
}
