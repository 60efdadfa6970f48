/** The polynomials of an element, which is a unit cube here. Its nodes are the Gauss-Lobatto points of each axis. */
import { range } from '../../range';

const INNER: Record<number, number[]> = {
  1: [],
  2: [0],
  3: [-Math.sqrt(1 / 5), Math.sqrt(1 / 5)],
  4: [-Math.sqrt(3 / 7), 0, Math.sqrt(3 / 7)],
};

export const lobattoNodesOf = (degree: number): number[] => [-1, ...INNER[degree], 1].map((x) => (x + 1) / 2);

/** The weight of each node in the value at x. */
export const basisAt = (degree: number, x: number): number[] =>
  lobattoNodesOf(degree).map((own, _, nodes) =>
    nodes.reduce((weight, node) => (node === own ? weight : (weight * (x - node)) / (own - node)), 1),
  );

/** For each node, the weight of each node in the slope there. */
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

/** The nodes' values of the polynomial that acts like δ at x on all others. At a face, it lifts the flux. */
export function projectedDeltaAt(degree: number, x: number): number[] {
  const there = legendre(degree, x);
  return lobattoNodesOf(degree).map((node) =>
    legendre(degree, node).reduce((sum, value, k) => sum + (2 * k + 1) * value * there[k], 0),
  );
}

/** The products of one factor for each axis, in the order of the nodes: the last axis fastest. */
export function tensorProduct(factors: number[][]): number[] {
  return factors.reduce((before, axis) => {
    const products: number[] = [];
    for (const a of before) for (const b of axis) products.push(a * b);
    return products;
  });
}

/**
 * An element's values are its pressures, its flows along each axis, and with loss its memories. A flow is kept with
 * its own axis slowest, so that those on a face lie together. This gives the place of each node's flow.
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
