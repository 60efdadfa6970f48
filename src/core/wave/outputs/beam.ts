/** Finds the peak of a field, with its place and its extent, between the nodes of the grid. */
import { product } from '../../product';
import { range } from '../../range';
import type { Floats } from '../math/floats';
import { lagrangeWeights, type FieldBox } from './field-box';

/** Gives the values in a part of the field's box, with the last axis fastest: one array, or the two of a phasor. */
export type PartsReader = (box: FieldBox) => Promise<ArrayLike<number>[]>;

/** The shares of the peak pressure at which extents are measured: half of the pressure, and half of the intensity. */
export const BEAM_LEVELS = [0.5, Math.SQRT1_2];

/** All lengths are in spacings, and places count from the box's first node. */
export interface Beam {
  peak: number;
  place: number[];
  /** For each level, the width along each axis. It is NaN where the field does not fall that far within the box. */
  widths: number[][];
  /** For each level, how many nodes reach it. */
  volumes: number[];
}

/** A line through the peak is followed for so many values, with those beside it that interpolation needs. */
const LINE_VALUES = 2 ** 19;
/** A histogram's bin is the exponent of a float32 and the first eight bits of its mantissa. */
const BIN_SHIFT = 15;

const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

/** Takes a field's sizes in the order of memory, and keeps the greatest and a histogram of those near it. */
export class PeakSearch {
  greatest = 0;
  index = 0;
  private seen = 0;
  private readonly histogram = new Uint32Array(2 ** (31 - BIN_SHIFT));

  /** Says whether all the sizes are numbers. */
  add(sizes: Floats): boolean {
    const { histogram } = this;
    let { greatest } = this;
    let least = 0.49 * greatest;
    for (let i = 0; i < sizes.length; i++) {
      const size = sizes[i];
      if (size <= least) continue;
      if (size > greatest) {
        greatest = size;
        least = 0.49 * size;
        this.index = this.seen + i;
      } else if (Number.isNaN(size)) return false;
      float[0] = size;
      histogram[bits[0] >>> BIN_SHIFT]++;
    }
    this.greatest = greatest;
    this.seen += sizes.length;
    return true;
  }

  countAbove(level: number): number {
    float[0] = level;
    const bin = bits[0] >>> BIN_SHIFT;
    let count = this.histogram[bin] * (1 - (bits[0] % 2 ** BIN_SHIFT) / 2 ** BIN_SHIFT);
    float[0] = this.greatest;
    for (let above = bits[0] >>> BIN_SHIFT; above > bin; above--) count += this.histogram[above];
    return count;
  }
}

/** Interpolates a block across all its axes but one, which leaves a line of values. */
function lineOf(values: ArrayLike<number>, count: number[], place: number[], axis: number): Float64Array {
  const weights = count.map((nodes, i) => (i === axis ? [] : lagrangeWeights(nodes, place[i])));
  const line = new Float64Array(count[axis]);
  let at = 0;
  const visit = (level: number, weight: number, along: number): void => {
    for (let i = 0; i < count[level]; i++) {
      const [own, node] = level === axis ? [weight, i] : [weight * weights[level][i], along];
      if (level + 1 < count.length) visit(level + 1, own, node);
      else line[node] += own * values[at++];
    }
  };
  visit(0, 1, 0);
  return line;
}

/** Gives the size of the field at a place on a line, from `count` nodes that begin at `first`. */
function sizeAt(lines: Float64Array[], first: number, count: number, place: number): number {
  const weights = lagrangeWeights(count, place - first);
  return Math.hypot(...lines.map((line) => weights.reduce((sum, weight, i) => sum + weight * line[first + i], 0)));
}

/** Climbs to the top of a block's interpolant, along each axis in turn. */
function summitOf(parts: ArrayLike<number>[], count: number[]): { size: number; place: number[] } {
  const place = count.map((nodes) => (nodes - 1) / 2);
  let size = Math.hypot(...parts.map((values) => values[(values.length - 1) / 2]));
  for (let round = 0; round < count.length; round++) {
    count.forEach((nodes, axis) => {
      const lines = parts.map((values) => lineOf(values, count, place, axis));
      for (let stride = 0.5; nodes > 1 && stride > 2 ** -9; stride /= 2) {
        for (const tried of [place[axis] - stride, place[axis] + stride]) {
          const own = Math.abs(tried - (nodes - 1) / 2) <= 1 ? sizeAt(lines, 0, nodes, tried) : 0;
          if (own <= size) continue;
          size = own;
          place[axis] = tried;
        }
      }
    });
  }
  return { size, place };
}

/** Finds where a line first falls to a level, going one way from a node. The field is 0 in a solid. */
function crossingOf(lines: Float64Array[], from: number, way: number, level: number): number {
  const { length } = lines[0];
  const sizeOf = (node: number): number => Math.hypot(...lines.map((line) => line[node]));
  let outside = from + way;
  while (outside >= 0 && outside < length && sizeOf(outside) >= level) outside += way;
  if (outside < 0 || outside >= length) return NaN;
  let inside = outside - way;
  const count = Math.min(2 * lines.length + 2, length);
  const first = Math.min(Math.max(Math.max(inside, outside) - Math.floor(count / 2), 0), length - count);
  for (let halving = 0; halving < 12; halving++) {
    const middle = (inside + outside) / 2;
    if (sizeAt(lines, first, count, middle) >= level) inside = middle;
    else outside = middle;
  }
  return (inside + outside) / 2;
}

/**
 * A phasor is smooth, and is interpolated through seven nodes. Any other field has kinks, and gets five. Fewer are used
 * beside the box's faces and beside solids.
 */
export async function beamOf(
  search: PeakSearch,
  counts: number[],
  isPhasor: boolean,
  read: PartsReader,
): Promise<Beam> {
  const node = counts.map((count, axis) => Math.floor(search.index / product(counts.slice(axis + 1))) % count);
  const blockOf = (radius: number): FieldBox => {
    const radii = node.map((own, axis) => Math.min(radius, own, counts[axis] - 1 - own));
    return { first: node.map((own, axis) => own - radii[axis]), count: radii.map((own) => 2 * own + 1) };
  };
  let radius = isPhasor ? 3 : 2;
  let parts = await read(blockOf(radius));
  const meetsSolid = (): boolean => range(parts[0].length).some((i) => parts.every((values) => values[i] === 0));
  while (radius > 0 && meetsSolid()) parts = await read(blockOf(--radius));
  const block = blockOf(radius);
  const { size, place } = summitOf(parts, block.count);

  const widths = BEAM_LEVELS.map((): number[] => []);
  for (const [axis, nodes] of counts.entries()) {
    const reach = Math.floor(LINE_VALUES / product(block.count.with(axis, 1)));
    const first = Math.max(node[axis] - reach, 0);
    const count = block.count.with(axis, Math.min(node[axis] + reach, nodes) - first);
    const slab = await read({ first: block.first.with(axis, first), count });
    const lines = slab.map((values) => lineOf(values, count, place, axis));
    BEAM_LEVELS.forEach((level, i) => {
      const [low, high] = [-1, 1].map((way) => crossingOf(lines, node[axis] - first, way, level * size));
      widths[i].push(high - low);
    });
  }
  return {
    peak: size,
    place: place.map((own, axis) => block.first[axis] + own),
    widths,
    volumes: BEAM_LEVELS.map((level) => search.countAbove(level * size)),
  };
}
