/** Puts kernels/wave/acoustics.eq together for a scheme. Both back ends print these graphs. */
import acoustics from '../../../../kernels/wave/acoustics.eq?raw';
import lightStep from '../../../../kernels/wave/light.eq?raw';
import type { Precision } from '../../../core/experiment/experiment';
import { range } from '../../../core/wave/grid';
import { LINK_WEIGHTS, type Scheme } from '../../../core/wave/scheme';
import { Graph, type Node } from '../../compiler/graph';
import { libraryFor } from '../../compiler/library';

/** A value of the point that is being updated, by name. */
export type Given = (name: string) => Node;

/** The pressure and density at the points along one axis, by their offset. */
export interface Neighbours {
  pressure: (offset: number) => Node;
  density: (offset: number) => Node;
  /** Gives the flux along the link before the point from that along the link after it, if that is cheaper. */
  earlier?: (flux: Node) => Node;
}

export class Equations {
  readonly graph: Graph;

  /** A `light` step is neither the first, nor one that drops negligible values. */
  constructor(
    target: 'wgsl' | 'wasm',
    precision: Precision,
    private readonly scheme: Scheme,
    light = false,
  ) {
    this.graph = new Graph(libraryFor(target, precision, acoustics, light ? lightStep : ''));
  }

  /** The second difference along an axis: what flows in along every link. */
  curvature(near: Neighbours): Node {
    return this.overLinks((reach) => this.graph.call('sub', this.flux(near, 0, reach), this.flux(near, -reach, 0)));
  }

  /** Along an axis on which the point lies in an absorbing layer: the change of pressure, and the new state. */
  absorb(near: Neighbours, given: Given): { change: Node; state: Record<'low' | 'part' | 'high' | 'rate', Node> } {
    const { graph } = this;
    const lowFlux = this.lowFlux(near);
    const highFlux = graph.call('add', lowFlux, this.curvature(near));
    const low = graph.call('nextFlow', given('low'), given('stride'), lowFlux, given('lowAbsorption'), given('lag'));
    const high = graph.call(
      'nextFlow',
      given('high'),
      given('stride'),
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

  /** The point's new state. `curvature` sums the open axes, and `absorbed` the changes from the others. */
  finish(given: Given, curvature: Node, absorbed?: Node): Record<string, Node> {
    const { graph, scheme } = this;
    const rate = graph.call('nextRate', given('rate'), given('pull'), curvature);
    const state: Record<string, Node> = { rate };
    let change = absorbed ? graph.call('add', rate, absorbed) : rate;
    if (scheme.loss) {
      const filter = [change, given('relaxation'), given('gain')];
      const relaxed = graph.call('relaxedChange', given('memory'), ...filter);
      state.memory = graph.call('nextMemory', relaxed, ...filter);
      change = graph.call('sub', change, relaxed);
    }
    if (scheme.peak) state.peak = graph.call('nextPeak', given('peak'), given('pressure'), given('weight'));
    if (scheme.rms)
      state.meanSquare = graph.call('nextMeanSquare', given('meanSquare'), given('pressure'), given('weight'));
    return { ...state, pressure: graph.call('nextPressure', given('pressure'), change) };
  }

  /** The stiffness that acts in this step. */
  pull(given: Given): Node {
    return this.graph.call('pull', given('stiffness'), given('stride'));
  }

  /** What flows along all the links that cross the point's lower face. */
  private lowFlux(near: Neighbours): Node {
    const { graph, scheme } = this;
    if (scheme.density)
      return this.overLinks((reach) => graph.sum(range(reach).map((to) => this.flux(near, to - reach, to))));
    // With one density, the same sum needs only the links that the face halves.
    const weights = LINK_WEIGHTS[scheme.order];
    const from = (first: number): number => weights.slice(first).reduce((sum, weight) => sum + weight);
    return graph.sum(weights.map((_, to) => graph.call('mul', from(to), this.flux(near, -to - 1, to))));
  }

  private overLinks(term: (reach: number) => Node): Node {
    const { order, density } = this.scheme;
    const terms = LINK_WEIGHTS[order].map((weight, i) =>
      this.graph.call('mul', density ? 2 * (i + 1) * weight : weight, term(i + 1)),
    );
    return this.graph.sum(terms);
  }

  flux(near: Neighbours, from: number, to: number): Node {
    const [{ graph }, { pressure, density, earlier }] = [this, near];
    if (earlier && from === -1 && to === 0) return earlier(this.flux(near, 0, 1));
    if (!this.scheme.density) return graph.call('flux', pressure(from), pressure(to));
    // Summed outward from the point, so that a link shares the sum of the next shorter one.
    const faces = range(to - from, from).sort((a, b) => Math.abs(a + 0.5) - Math.abs(b + 0.5));
    const mass = graph.sum(faces.map((face) => graph.call('add', density(face), density(face + 1))));
    return graph.call('fluxThrough', pressure(from), pressure(to), mass);
  }
}
