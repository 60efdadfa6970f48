/**
 * Solves a myelinated fibre's two cables together, by the block form of Thomas's algorithm. A node's unknowns are the
 * changes of the voltages across its membrane and across its myelin. Current along the axon follows their sum, and
 * current along the periaxonal space follows the second.
 */

export interface CableEquations {
  diagonal: Float64Array;
  /** This is overwritten with the deltas. */
  rhs: Float64Array;
  base: Float64Array;
  /** The conductance to the node before, from `axialAt` on. */
  axial: Float64Array;
  axialAt: number;
}

/** `order` lists the nodes along the fibre. Each node's symmetric block is the two diagonals and `mixed`. */
export function solveDoubleCable(
  order: Int32Array,
  inner: CableEquations,
  outer: CableEquations,
  mixed: Float64Array,
): void {
  const { diagonal: a, rhs: r, base: v } = inner;
  const { diagonal: d, rhs: s, base: p } = outer;
  const b = mixed.fill(0);
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i];
    const axon = i > 0 ? inner.axial[inner.axialAt + node] : 0;
    const both = i > 0 ? axon + outer.axial[outer.axialAt + node] : 0;
    const above = order[Math.max(i - 1, 0)];
    const inAxon = axon * (v[above] - v[node] + (p[above] - p[node]));
    const inBoth = inAxon + (both - axon) * (p[above] - p[node]);
    const first = r[node] + inAxon;
    const second = s[node] + inBoth;
    // The node keeps the inverse of its block, and its deltas as they would be if the node before did not move.
    const inverse = 1 / ((a[node] + axon) * (d[node] + both) - (b[node] + axon) ** 2);
    const ia = (d[node] + both) * inverse;
    const ib = -(b[node] + axon) * inverse;
    const id = (a[node] + axon) * inverse;
    const x = ia * first + ib * second;
    const y = ib * first + id * second;
    if (i > 0) {
      const w00 = (ia + ib) * axon;
      const w01 = ia * axon + ib * both;
      const w10 = (ib + id) * axon;
      const w11 = ib * axon + id * both;
      a[above] += axon - axon * (w00 + w10);
      b[above] += axon - axon * (w01 + w11);
      d[above] += both - (axon * w01 + both * w11);
      r[above] += axon * (x + y) - inAxon;
      s[above] += axon * x + both * y - inBoth;
    }
    a[node] = ia;
    b[node] = ib;
    d[node] = id;
    r[node] = x;
    s[node] = y;
  }
  for (let i = 1; i < order.length; i++) {
    const node = order[i];
    const above = order[i - 1];
    const first = inner.axial[inner.axialAt + node] * (r[above] + s[above]);
    const second = first + outer.axial[outer.axialAt + node] * s[above];
    r[node] += a[node] * first + b[node] * second;
    s[node] += b[node] * first + d[node] * second;
  }
}
