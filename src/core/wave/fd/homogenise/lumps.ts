/** The lumped compliances and conductances of a box of grid nodes while its medium is homogenised, in SI units. */
import { product } from '../../../product';
import { range } from '../../../range';
import { eachLine } from '../../grid/grid';
import type { Vector } from '../../math/vectors';

/**
 * The kinds of interface that cut the voxels beside a link. A `square` cut is a rigid wall at right angles to an axis.
 * No long link of the stencil spans a `narrowed` link.
 */
export const CUT = { fluid: 1, rigid: 2, soft: 4, square: 8, narrowed: 16 } as const;

/**
 * Material this much lighter than the mean along a link counts as having no pressure drop at all. Otherwise the
 * compressibility of air would be lumped onto the water beside it.
 */
export const NEGLIGIBLE_DENSITY = 1 / 20;

export class Lumps {
  /** The stride of each axis. A flat axis has 0, so that its one node is its own neighbour. */
  readonly strides: number[];
  readonly length: number;
  /** For each node: its unrelaxed compressibility, and then the strength of each relaxation. */
  readonly compliances: Float64Array[];
  /** For each axis, one over the density of the link from each node to the next. */
  readonly conductances: Float64Array[];
  /** For each axis, the bits of `CUT`. */
  readonly cuts: Uint8Array[];
  /** The conductance from a node to the soft solids beside it, and the greatest term of that sum. */
  readonly grounding: Float64Array;
  readonly strongest: Float64Array;

  /** An axis with a count of 1 is flat: nothing changes along it. */
  constructor(
    readonly first: Vector,
    readonly counts: number[],
    terms: number,
  ) {
    this.strides = counts.map((count, axis) => (count > 1 ? product(counts.slice(axis + 1)) : 0));
    this.length = product(counts);
    const zeros = (): Float64Array => new Float64Array(this.length);
    this.compliances = range(terms).map(zeros);
    this.conductances = counts.map(zeros);
    this.cuts = counts.map(() => new Uint8Array(this.length));
    this.grounding = zeros();
    this.strongest = zeros();
  }

  indexOf(node: Vector): number {
    let index = 0;
    for (let axis = 0; axis < node.length; axis++) index += (node[axis] - this.first[axis]) * this.strides[axis];
    return index;
  }

  /** The index of each corner of a voxel. Bit `axis` of a corner's number says that it lies at the high end. */
  cornersOf(origin: Vector): number[] {
    const corners = [this.indexOf(origin)];
    for (const stride of this.strides)
      for (let i = 0, { length } = corners; i < length; i++) corners.push(corners[i] + stride);
    return corners;
  }

  /**
   * Visits the first index of each line along an axis. It skips the last node along the axis `short`, which has no link
   * that way.
   */
  eachRow(axis: number, visit: (start: number) => void, short = axis): void {
    const starts = this.counts.map((count, i) =>
      range(i === axis ? 1 : count - Number(i === short && count > 1), this.first[i]),
    );
    eachLine(starts, ({ at, axis: last, nodes }) => {
      const start = this.indexOf(at.with(last, this.first[last]));
      for (let i = 0; i < nodes.length; i++) visit(start + i * this.strides[last]);
    });
  }

  /** Visits the two ends of each link along an axis. */
  eachLink(axis: number, visit: (from: number, to: number) => void): void {
    const stride = this.strides[axis];
    const period = stride * this.counts[axis] || this.length;
    for (let start = 0; start < this.length; start += period)
      for (let from = start; from < start + period - stride; from++) visit(from, from + stride);
  }
}

export const cornerOf = (origin: Vector, corner: number): number[] =>
  origin.map((x, axis) => x + ((corner >> axis) & 1));
