/** Puts kernels/wave/dg/galerkin.eq together for one line of nodes. Both back ends print this graph. */
import acoustics from '../../../../kernels/wave/acoustics.eq?raw';
import galerkin from '../../../../kernels/wave/dg/galerkin.eq?raw';
import type { Precision } from '../../../core/experiment/experiment';
import { range } from '../../../core/range';
import { projectedDeltaAt, differentiationMatrixOf } from '../../../core/wave/dg/element';
import type { Graph, Node } from '../../compiler/graph';
import { libraryFor, type EquationLibrary } from '../../compiler/library';

/** The library includes acoustics.eq for the equations of the peak and RMS maps. */
export const galerkinLibrary = (target: 'wgsl' | 'wasm', precision: Precision): EquationLibrary =>
  libraryFor(target, precision, acoustics, galerkin);

/** Gives a value of the element or of a neighbour's face by name, or with `node` a value along the line. */
export type LineInputs = (name: string, node?: number) => Node;

/** Rebuilds a line's values from the even and odd parts of its first half. The middle node has only an even part. */
function unfolded(graph: Graph, side: number, even: (i: number) => Node, odd: (i: number) => Node): Node[] {
  return range(side).map((node) => {
    const i = Math.min(node, side - 1 - node);
    return 2 * node === side - 1 ? even(i) : graph.call(node === i ? 'add' : 'sub', even(i), odd(i));
  });
}

/**
 * Differentiates along a line by even-odd decomposition, which halves the work. Only differences enter, so a constant
 * has a slope of exactly 0.
 */
function slopes(graph: Graph, degree: number, values: Node[]): Node[] {
  const weights = differentiationMatrixOf(degree);
  const middle = degree >> 1;
  const pair = (op: string, j: number): Node => graph.call(op, values[j], values[degree - j]);
  const falls = range((degree + 1) >> 1).map((j) => pair('sub', j));
  const bends = range(middle).map((j) => graph.call('sub', pair('add', j), pair('add', middle)));
  const mix = (terms: Node[], sign: number) => (i: number) =>
    graph.sum(terms.map((term, j) => graph.call('mul', (weights[i][j] + sign * weights[i][degree - j]) / 2, term)));
  return degree === 1
    ? [0, 1].map(() => mix(falls, -1)(0))
    : unfolded(graph, degree + 1, mix(falls, -1), mix(bends, 1));
}

/** The rates of flow along a line, and what its axis adds to the rates of pressure. */
export function ratesOf(graph: Graph, degree: number, given: LineInputs): Record<'pressure' | 'flow', Node[]> {
  const [pressure, flow] = ['pressure', 'flow'].map((name) => range(degree + 1).map((node) => given(name, node)));
  const [low, high] = (['low', 'high'] as const).map((face) => {
    const node = face === 'low' ? 0 : degree;
    const outward = (value: Node, slowness: Node): Node =>
      graph.call('mul', face === 'low' ? graph.call('neg', value) : value, slowness);
    return graph.call(
      'mismatch',
      graph.call('shareOf', given('impedance'), given(`${face}Impedance`)),
      pressure[node],
      outward(flow[node], given('slowness')),
      given(`${face}Pressure`),
      outward(given(`${face}Flow`), given(`${face}Slowness`)),
    );
  });
  const lift = projectedDeltaAt(degree, 1);
  const [sum, difference] = ['add', 'sub'].map((op) => graph.call(op, high, low));
  const lifted = (even: Node, odd: Node): Node[] =>
    unfolded(
      graph,
      degree + 1,
      (i) => graph.call('mul', (lift[i] + lift[degree - i]) / 2, even),
      (i) => graph.call('mul', (lift[i] - lift[degree - i]) / 2, odd),
    );
  const rates = (equation: string, other: Node[], faces: Node[]): Node[] =>
    slopes(graph, degree, other).map((slope, node) => graph.call(equation, slope, faces[node], given('courant')));
  return {
    pressure: rates('pressureRate', flow, lifted(sum, difference)),
    flow: rates('flowRate', pressure, lifted(difference, sum)),
  };
}
