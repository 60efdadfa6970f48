/**
 * Solves a cluster's equations (see kernels/neuron/membrane.eq) in float64, one system at a time. This is the solve of
 * whatever is more than a plain tree.
 */
import type { Cluster, Junctions } from '../../../core/neuron/clusters';
import { eliminationOrder } from './elimination';
import { EXCHANGED, type ExchangedValue } from './exchange';
import { solveDoubleCable } from './double-cable';

/** Says where the lanes of one system exchange their values, in floats from the system's own start. */
export interface ExchangeIndices {
  nodes: Int32Array;
  /** One array for each of the cluster's attachments. */
  attachments: Int32Array[];
  /** The floats of a vector. */
  width: number;
  /** The nodes whose zones read `inflow`. */
  clamped: Int32Array;
}

export class ClusterSolver {
  private readonly order: Int32Array;
  private readonly roots: Int32Array;
  private readonly diagonal: Float64Array;
  private readonly rhs: Float64Array;
  private readonly base: Float64Array;
  /** The work arrays of the iteration over gap junctions, or the periaxonal equations of a fibre. */
  private readonly work: Float64Array[];

  constructor(
    private readonly cluster: Cluster,
    private readonly floats: Float32Array | Float64Array,
    private readonly indices: ExchangeIndices,
  ) {
    const { nodes, parent, junctions, sheath } = cluster;
    ({ order: this.order, roots: this.roots } = eliminationOrder(parent));
    [this.diagonal, this.rhs, this.base] = [0, 1, 2].map(() => new Float64Array(nodes));
    this.work = [0, 1, 2, 3].map(() => new Float64Array(junctions.length > 0 || sheath ? nodes : 0));
  }

  /** `start` is where the system's values begin. */
  solve(system: number, start: number): void {
    const { cluster, diagonal, rhs, base, floats } = this;
    const { nodes, width, clamped } = this.indices;
    for (let node = 0; node < nodes.length; node++) {
      const at = start + nodes[node];
      diagonal[node] = floats[at];
      rhs[node] = floats[at + width];
      base[node] = floats[at + 2 * width];
    }
    this.addAttached(system, start);
    const axialAt = cluster.axial.length > cluster.nodes ? system * cluster.nodes : 0;
    const junctions = cluster.junctions.at(system);
    if (cluster.sheath) {
      this.solveFibre(cluster.sheath, system, start, axialAt);
      return;
    }
    const deltas = junctions ? this.iterate(junctions, axialAt) : this.solveTrees(diagonal, rhs, axialAt);
    this.scatter(start, 'delta', deltas);
    if (clamped.length === 0) return;
    const inflows = this.inflows(deltas, axialAt, junctions);
    this.eachAttached(system, start, (host, at) => (inflows[host] += floats[at + width] - floats[at] * deltas[host]));
    for (const node of clamped) floats[start + nodes[node] + EXCHANGED.inflow * width] = inflows[node];
  }

  /** Gives each connection the new voltages of its host and its peer, once the compartments have finished their step. */
  follow(system: number, start: number): void {
    const { floats } = this;
    const { nodes, attachments, width } = this.indices;
    const voltages = start + EXCHANGED.base * width;
    this.cluster.attachments.forEach(({ count, hosts, peers }, i) => {
      const own = attachments[i];
      for (let k = 0, lane = system * count; k < count; k++, lane++) {
        if (hosts[lane] < 0) continue;
        floats[start + own[k] + EXCHANGED.host * width] = floats[voltages + nodes[hosts[lane]]];
        floats[start + own[k] + EXCHANGED.peer * width] = floats[voltages + nodes[peers[lane]]];
      }
    });
  }

  private addAttached(system: number, start: number): void {
    const { floats, diagonal, rhs, cluster } = this;
    const { attachments, width } = this.indices;
    for (let i = 0; i < attachments.length; i++) {
      const { count, hosts } = cluster.attachments[i];
      const own = attachments[i];
      for (let k = 0, lane = system * count; k < count; k++, lane++) {
        const host = hosts[lane];
        if (host < 0) continue;
        diagonal[host] += floats[start + own[k]];
        rhs[host] += floats[start + own[k] + width];
      }
    }
  }

  private eachAttached(system: number, start: number, visit: (host: number, at: number) => unknown): void {
    this.cluster.attachments.forEach(({ count, hosts }, i) =>
      hosts
        .subarray(system * count, (system + 1) * count)
        .forEach((host, k) => host >= 0 && visit(host, start + this.indices.attachments[i][k])),
    );
  }

  private scatter(start: number, name: ExchangedValue, values: Float64Array): void {
    const { nodes, width } = this.indices;
    const first = start + EXCHANGED[name] * width;
    for (let node = 0; node < nodes.length; node++) this.floats[first + nodes[node]] = values[node];
  }

  private solveFibre(
    { order, axial }: NonNullable<Cluster['sheath']>,
    system: number,
    start: number,
    axialAt: number,
  ): void {
    const { floats, diagonal, rhs, base } = this;
    const { nodes, width } = this.indices;
    const [outerDiagonal, outerRhs, outerBase, scratch] = this.work;
    for (let node = 0; node < nodes.length; node++) {
      const at = start + nodes[node] + EXCHANGED.sheathDiagonal * width;
      outerDiagonal[node] = floats[at];
      outerRhs[node] = floats[at + width];
      outerBase[node] = floats[at + 2 * width];
    }
    const inner = { diagonal, rhs, base, axial: this.cluster.axial, axialAt };
    const outer = {
      diagonal: outerDiagonal,
      rhs: outerRhs,
      base: outerBase,
      axial,
      axialAt: axial.length > nodes.length ? system * nodes.length : 0,
    };
    solveDoubleCable(order, inner, outer, scratch);
    this.scatter(start, 'delta', rhs);
    this.scatter(start, 'sheathDelta', outerRhs);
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
