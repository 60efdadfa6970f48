/** Solves a cluster's equations (see kernels/neuron/membrane.eq) in float64, one system at a time. */
import type { Cluster, Junctions } from '../../../core/neuron/network/clusters';

/** The arrays that the kernels and the solve exchange. */
export const SOLVE_ARRAYS = ['diagonal', 'rhs', 'base', 'delta', 'inflow'] as const;

export type SolveArrays = Record<(typeof SOLVE_ARRAYS)[number], Float32Array | Float64Array>;

/**
 * Orders Hines's elimination, as triples of a node, the neighbour that it is eliminated into, and the node whose
 * `axial` joins them. Leaves are taken from all sides in turn, so that a division does not wait for the one before. The
 * last node of each tree is its root.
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
  const order: number[] = [];
  const roots: number[] = [];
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
  private readonly diagonal: Float64Array;
  private readonly rhs: Float64Array;
  private readonly base: Float64Array;
  /** The work arrays of the iteration over gap junctions. */
  private readonly work: Float64Array[];

  /** `exchanges` has one entry for each of the cluster's parts. */
  constructor(
    private readonly cluster: Cluster,
    private readonly exchanges: SolveArrays[],
    private readonly withInflow: boolean,
  ) {
    const { nodes, parent, junctions } = cluster;
    ({ order: this.order, roots: this.roots } = eliminationOrder(parent));
    [this.diagonal, this.rhs, this.base] = [0, 1, 2].map(() => new Float64Array(nodes));
    this.work = [0, 1, 2, 3].map(() => new Float64Array(junctions.length > 0 ? nodes : 0));
  }

  solve(system: number): void {
    const { cluster, exchanges, diagonal, rhs, base } = this;
    const { parts, nodes } = cluster;
    for (let i = 0; i < parts.length; i++) {
      const { first, count } = parts[i];
      const { diagonal: diagonalIn, rhs: rhsIn, base: baseIn } = exchanges[i];
      for (let node = first, lane = system * count; node < first + count; node++, lane++) {
        diagonal[node] = diagonalIn[lane];
        rhs[node] = rhsIn[lane];
        base[node] = baseIn[lane];
      }
    }
    const axialAt = cluster.axial.length > nodes ? system * nodes : 0;
    const junctions = cluster.junctions.at(system);
    const deltas = junctions ? this.iterate(junctions, axialAt) : this.solveTrees(diagonal, rhs, axialAt);
    this.scatter(system, 'delta', deltas);
    if (this.withInflow) this.scatter(system, 'inflow', this.inflows(deltas, axialAt, junctions));
  }

  private scatter(system: number, name: keyof SolveArrays, values: Float64Array): void {
    const { parts } = this.cluster;
    for (let i = 0; i < parts.length; i++) {
      const { first, count } = parts[i];
      const into = this.exchanges[i][name];
      for (let node = first, lane = system * count; node < first + count; node++, lane++) into[lane] = values[node];
    }
  }

  /**
   * Solves the trees by Hines's elimination. `diagonal` leaves out the axial conductances, so that nothing is
   * subtracted from it and no digits are lost. `rhs` is overwritten with the deltas.
   */
  private solveTrees(diagonal: Float64Array, rhs: Float64Array, axialAt: number): Float64Array {
    const { order, roots, base } = this;
    const { axial } = this.cluster;
    for (let k = 0; k < order.length; k += 3) {
      const node = order[k];
      const into = order[k + 1];
      const coupling = axial[axialAt + order[k + 2]];
      const own = diagonal[node];
      const source = rhs[node];
      const above = base[node] - base[into];
      const inverse = 1 / (own + coupling);
      const share = coupling * inverse;
      diagonal[into] += coupling * own * inverse;
      rhs[into] += share * (source + own * above);
      rhs[node] = (source - coupling * above) * inverse;
      diagonal[node] = share;
    }
    for (const root of roots) rhs[root] /= diagonal[root];
    for (let k = order.length - 3; k >= 0; k -= 3) rhs[order[k]] += diagonal[order[k]] * rhs[order[k + 1]];
    return rhs;
  }

  /** Solves a system with gap junctions by block-Jacobi iteration with Chebyshev acceleration. Each tree is a block. */
  private iterate(
    { starts, others, conductances, radiusSquared, iterations }: Junctions,
    axialAt: number,
  ): Float64Array {
    const { diagonal, rhs, base } = this;
    const [fullDiagonal, fullRhs, deltas, earlier] = this.work;
    deltas.fill(0);
    earlier.fill(0);
    for (let k = 0, weight = 1; k < iterations; k++) {
      for (let node = 0; node < diagonal.length; node++) {
        let total = diagonal[node];
        let source = rhs[node];
        for (let i = starts[node], end = starts[node + 1], own = base[node]; i < end; i++) {
          total += conductances[i];
          source += conductances[i] * (base[others[i]] - own + deltas[others[i]]);
        }
        fullDiagonal[node] = total;
        fullRhs[node] = source;
      }
      const solved = this.solveTrees(fullDiagonal, fullRhs, axialAt);
      for (let node = 0; node < deltas.length; node++) {
        const next = earlier[node] + weight * (solved[node] - earlier[node]);
        earlier[node] = deltas[node];
        deltas[node] = next;
      }
      weight = 1 / (1 - radiusSquared * (k === 0 ? 0.5 : weight / 4));
    }
    return deltas;
  }

  private inflows(deltas: Float64Array, axialAt: number, junctions: Junctions | undefined): Float64Array {
    const { base, cluster } = this;
    const inflows = this.diagonal.fill(0);
    const voltageAcross = (from: number, to: number): number => base[from] - base[to] + deltas[from] - deltas[to];
    cluster.parent.forEach((above, node) => {
      const current = above < 0 ? 0 : cluster.axial[axialAt + node] * voltageAcross(above, node);
      inflows[node] += current;
      if (above >= 0) inflows[above] -= current;
      if (!junctions) return;
      for (let i = junctions.starts[node]; i < junctions.starts[node + 1]; i++)
        inflows[node] += junctions.conductances[i] * voltageAcross(junctions.others[i], node);
    });
    return inflows;
  }
}
