/**
 * The nodal basis of a discontinuous Galerkin element, on the unit cube. Its nodes are the Gauss-Lobatto points of each
 * axis.
 */
import { range } from '../../range';

const INNER: Record<number, number[]> = {
  1: [],
  2: [0],
  3: [-Math.sqrt(1 / 5), Math.sqrt(1 / 5)],
  4: [-Math.sqrt(3 / 7), 0, Math.sqrt(3 / 7)],
};

export const lobattoNodesOf = (degree: number): number[] => [-1, ...INNER[degree], 1].map((x) => (x + 1) / 2);

/** The value at x of each node's Lagrange polynomial. */
export const basisAt = (degree: number, x: number): number[] =>
  lobattoNodesOf(degree).map((own, _, nodes) =>
    nodes.reduce((weight, node) => (node === own ? weight : (weight * (x - node)) / (own - node)), 1),
  );

/** Row i holds the weight of each node in the derivative at node i. */
export function differentiationMatrixOf(degree: number): number[][] {
  const nodes = lobattoNodesOf(degree);
  const spans = nodes.map((own) => nodes.reduce((all, node) => (node === own ? all : all * (own - node)), 1));
  return nodes.map((own, i) => {
    const row = nodes.map((node, j) => (i === j ? 0 : spans[i] / spans[j] / (own - node)));
    return row.with(i, -row.reduce((sum, weight) => sum + weight));
  });
}

function legendre(degree: number, x: number): number[] {
  const values = [1, 2 * x - 1];
  for (let k = 1; k < degree; k++) values.push(((2 * k + 1) * values[1] * values[k] - k * values[k - 1]) / (k + 1));
  return values;
}

/** The nodal values of the L2 projection of δ at x, as a Legendre series. At a face this is the lift operator. */
export function projectedDeltaAt(degree: number, x: number): number[] {
  const there = legendre(degree, x);
  return lobattoNodesOf(degree).map((node) =>
    legendre(degree, node).reduce((sum, value, k) => sum + (2 * k + 1) * value * there[k], 0),
  );
}

/** The tensor product of one list for each axis, in the order of the nodes, with the last axis fastest. */
export function tensorProduct(factors: number[][]): number[] {
  return factors.reduce((before, axis) => {
    const products: number[] = [];
    for (const a of before) for (const b of axis) products.push(a * b);
    return products;
  });
}

/**
 * Returns the index of each node's flow among an element's values. Those are its pressures, its flows along each axis,
 * and any memory variables. A flow is stored with its own axis slowest, so that the flows on a face lie together.
 */
export function flowIndicesOf(degree: number, dimensions: number, axis: number): number[] {
  const side = degree + 1;
  const nodes = side ** dimensions;
  const step = side ** (dimensions - 1 - axis);
  return range(nodes).map((node) => {
    const line = Math.floor(node / (step * side)) * step + (node % step);
    return (axis + 1) * nodes + (Math.floor(node / step) % side) * (nodes / side) + line;
  });
}
