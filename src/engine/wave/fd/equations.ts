/** Builds the expression graphs of kernels/wave/acoustics.eq for a scheme. Both back ends print these graphs. */
import acoustics from '../../../../kernels/wave/acoustics.eq?raw';
import lightStep from '../../../../kernels/wave/fd/light.eq?raw';
import type { Precision } from '../../../core/experiment/experiment';
import { range } from '../../../core/range';
import { LINK_WEIGHTS, type Scheme } from '../../../core/wave/scheme/scheme';
import { Graph, type Node } from '../../compiler/graph';
import { libraryFor } from '../../compiler/library';

/** A value of the node that is being updated, by name. */
export type CellInputs = (name: string) => Node;

/** The pressure at the nodes along one axis, and the density of the link from each to the next, by their offset. */
export interface Neighbours {
  pressure: (offset: number) => Node;
  density: (offset: number) => Node;
  /** Gives the flux along the link before the node from that along the link after it, if that is cheaper. */
  earlier?: (flux: Node) => Node;
}

export class Equations {
  readonly graph: Graph;

  /**
   * With `light`, the equations of light.eq apply. They serve any step but the first, and do not flush tiny values to
   * 0.
   */
  constructor(
    target: 'wgsl' | 'wasm',
    precision: Precision,
    private readonly scheme: Scheme,
    light = false,
  ) {
    this.graph = new Graph(libraryFor(target, precision, acoustics, light ? lightStep : ''));
  }

  /** The second difference along one axis, as the net flux along the stencil's links. */
  laplacian(near: Neighbours): Node {
    return this.overLinks((reach) => this.graph.call('sub', this.flux(near, 0, reach), this.flux(near, -reach, 0)));
  }

  /** The fluxes through the node's lower and upper face along one axis. */
  faceFluxes(near: Neighbours): [Node, Node] {
    const lowFlux = this.lowFlux(near);
    return [lowFlux, this.graph.call('add', lowFlux, this.laplacian(near))];
  }

  /** The change of pressure and the new PML state, along an axis on which the node lies in a PML. */
  absorb(
    near: Neighbours,
    given: CellInputs,
    [lowFlux, highFlux] = this.faceFluxes(near),
  ): { change: Node; state: Record<'low' | 'part' | 'high' | 'rate', Node> } {
    const { graph } = this;
    const low = graph.call(
      'nextFlow',
      given('low'),
      given('stepFraction'),
      lowFlux,
      given('lowAbsorption'),
      given('lag'),
    );
    const high = graph.call(
      'nextFlow',
      given('high'),
      given('stepFraction'),
      highFlux,
      given('highAbsorption'),
      given('lag'),
    );
    const change = graph.call(
      'partChange',
      given('part'),
      given('stiffness'),
      low,
      high,
      given('partAbsorption'),
      given('lag'),
    );
    const rate = graph.call('leakedRate', given('rate'), given('partAbsorption'));
    return { change, state: { low, high, rate, part: graph.call('nextPart', given('part'), change) } };
  }

  /** The node's new state. `laplacian` sums the open axes, and `absorbed` the changes from the others. */
  finish(given: CellInputs, laplacian: Node, absorbed?: Node): Record<string, Node> {
    const { graph, scheme } = this;
    const net = scheme.soft ? graph.call('grounded', laplacian, given('pressure'), given('grounding')) : laplacian;
    const rate = graph.call('nextRate', given('rate'), given('stepStiffness'), net);
    const state: Record<string, Node> = { rate };
    const relaxations = range(scheme.relaxations);
    const relaxed = relaxations.reduce(
      (left, i) => graph.call('relaxedChange', left, given(`memory${i}`), given(`strength${i}`)),
      absorbed ? graph.call('add', rate, absorbed) : rate,
    );
    const change = scheme.walls ? graph.call('drainedChange', relaxed, given('pressure'), given('damping')) : relaxed;
    for (const i of relaxations)
      state[`memory${i}`] = graph.call('nextMemory', given(`memory${i}`), change, given(`decay${i}`));
    const own = scheme.nonlinear
      ? graph.call('steepenedChange', change, given('pressure'), given('nonlinearity'))
      : change;
    return { ...state, ...this.maps(given), pressure: graph.call('nextPressure', given('pressure'), own) };
  }

  private maps(given: CellInputs): Record<string, Node> {
    const { graph, scheme } = this;
    const next = (equation: string, ...names: string[]): Node =>
      graph.call(equation, ...names.map((name) => given(name)));
    const maps: Record<string, Node> = {};
    if (scheme.peak) maps.peak = next('nextPeak', 'peak', 'pressure', 'weight');
    if (scheme.positive) maps.positive = next('nextPositive', 'positive', 'pressure', 'weight');
    if (scheme.negative) maps.negative = next('nextNegative', 'negative', 'pressure', 'weight');
    if (scheme.rms) maps.meanSquare = next('nextMeanSquare', 'meanSquare', 'pressure', 'weight');
    for (const i of range(scheme.phasors)) {
      const inputs = [`real${i}`, `imaginary${i}`, 'pressure', 'weight', `bend${i}`, `turn${i}`];
      maps[`real${i}`] = next('nextReal', ...inputs);
      maps[`imaginary${i}`] = next('nextImaginary', ...inputs);
    }
    return maps;
  }

  /** The stiffness times the step's fraction. */
  stepStiffness(given: CellInputs): Node {
    return this.graph.call('stepStiffness', given('stiffness'), given('stepFraction'));
  }

  /** The flux along all the links that cross the node's lower face. */
  private lowFlux(near: Neighbours): Node {
    const { graph, scheme } = this;
    if (scheme.density)
      return this.overLinks((reach) => graph.sum(range(reach).map((to) => this.flux(near, to - reach, to))));
    // With one density, the same sum needs only the links that the face halves.
    const weights = LINK_WEIGHTS[scheme.order];
    const from = (first: number): number => weights.slice(first).reduce((sum, weight) => sum + weight);
    return graph.sum(weights.map((_, to) => graph.call('mul', from(to), this.flux(near, -to - 1, to))));
  }

  /** Sums a term over the stencil's link lengths. */
  private overLinks(term: (reach: number) => Node): Node {
    const terms = range(this.scheme.order / 2, 1).map((reach) =>
      this.graph.call('mul', this.weight(reach), term(reach)),
    );
    return this.graph.sum(terms);
  }

  /** The weight of the links of one length. In a gated scheme, the gate of a unit link already holds its weight. */
  private weight(reach: number): number {
    const { order, density, gated } = this.scheme;
    return gated && reach === 1 ? 1 : (density ? reach : 1) * LINK_WEIGHTS[order][reach - 1];
  }

  /** The weighted flux along a link for each unit of difference in pressure, where the density varies. */
  conductance(near: Neighbours, from: number, to: number): Node {
    const { graph, scheme } = this;
    const mass = this.mass(near, from, to);
    return graph.call('conductance', this.weight(to - from), mass, scheme.gated ? this.gate(near, from, to) : 1);
  }

  private mass({ density }: Neighbours, from: number, to: number): Node {
    const { graph, scheme } = this;
    return graph.sum(
      outward(from, to).map((link) => (scheme.gated ? graph.call('abs', density(link)) : density(link))),
    );
  }

  flux(near: Neighbours, from: number, to: number): Node {
    const { graph, scheme } = this;
    const { pressure, earlier } = near;
    if (earlier && from === -1 && to === 0) return earlier(this.flux(near, 0, 1));
    if (!scheme.density) return graph.call('flux', pressure(from), pressure(to));
    const mass = this.mass(near, from, to);
    if (!scheme.gated) return graph.call('fluxThrough', pressure(from), pressure(to), mass);
    return graph.call('gatedFlux', pressure(from), pressure(to), mass, this.gate(near, from, to));
  }

  /**
   * The factor on a link beside a solid. A long link that a solid narrows is switched off, and its weight goes to the
   * unit links that it spans. A steady flow along a wall thus stays exact.
   */
  private gate(near: Neighbours, from: number, to: number): Node {
    const { graph } = this;
    if (to - from > 1) {
      const wholes = outward(from, to).map((link) => graph.call('isWhole', near.density(link)));
      return wholes.reduce((all, one) => graph.call('mul', all, one));
    }
    return LINK_WEIGHTS[this.scheme.order].slice(1).reduce(
      (left, weight, i) => {
        const spanning = range(i + 2, to - i - 2).map((start) => this.gate(near, start, start + i + 2));
        return graph.call('sub', left, graph.call('mul', (i + 2) * weight, graph.sum(spanning)));
      },
      graph.call('isOpen', near.density(from)),
    );
  }
}

/**
 * Lists the unit links between two offsets outward from the node, so that a long link shares its partial sums with the
 * next shorter one.
 */
const outward = (from: number, to: number): number[] =>
  range(to - from, from).sort((a, b) => Math.abs(a + 0.5) - Math.abs(b + 0.5));
