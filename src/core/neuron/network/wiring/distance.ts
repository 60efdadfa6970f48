/** Connects cells by distance, with a uniform grid of bins (a cell list) and rejection sampling. */
import { skipScale, type SourceDraws } from './draws';
import { distanceBetween, halfWidthsOf, placeCells, type CellPlacement } from '../layout';
import type { DistanceRule } from './recipe';

/** A cell that stands just at the range is within it, whatever the rounding. */
const SLACK = 1 + 1e-9;

/**
 * A profile takes distances in units of `range`. Candidates in each shell are drawn with the chance at its inner edge,
 * and then thinned. At the last edge the chance is below 2e-8. `integrals` are over a line, a plane and space.
 */
const PROFILES = {
  within: { chance: () => 1, edges: [0, SLACK], bin: 0.5, integrals: [2, Math.PI, (4 * Math.PI) / 3] },
  gaussian: {
    chance: (d: number) => Math.exp(-0.5 * d * d),
    edges: [0, 2, 3, 4.5, 6],
    bin: 1,
    integrals: [1, 2, 3].map((axes) => (2 * Math.PI) ** (axes / 2)),
  },
  exponential: {
    chance: (d: number) => Math.exp(-d),
    edges: [0, 2, 4, 6, 9, 13, 18],
    bin: 1,
    integrals: [2, 2 * Math.PI, 8 * Math.PI],
  },
};

/** Bounds the length of a connection, in um. */
export const cutoffOf = ({ profile, range }: DistanceRule): number => range * Math.max(...PROFILES[profile].edges);

/** Sums the profile over an endless lattice, from one of its sites. `range` is in spacings. */
function latticeSum(rule: DistanceRule, range: number, axes: number): number {
  const { chance } = PROFILES[rule.profile];
  const reach = cutoffOf({ ...rule, range });
  const last = [0, 1, 2].map((axis) => (axis < axes ? reach : 0));
  let sum = 0;
  for (let z = 0; z <= last[2]; z++) {
    for (let y = 0; y <= last[1]; y++) {
      for (let x = 0; x <= last[0]; x++) {
        const distance = Math.sqrt(x * x + y * y + z * z);
        if (distance <= reach) sum += chance(distance / range) * (x ? 2 : 1) * (y ? 2 : 1) * (z ? 2 : 1);
      }
    }
  }
  return sum;
}

/**
 * Bounds the sum of the profile over the targets, for any source. With `among`, the source is one of them, and counts.
 */
export function neighboursOf(rule: DistanceRule, targets: CellPlacement, among: boolean): number {
  const { integrals } = PROFILES[rule.profile];
  let range = rule.range / targets.spacing;
  if (targets.kind === 'scatter') return integrals[2] * range ** 3 + Number(among);
  // Across a ring, cells are nearer than along it.
  if (targets.kind === 'ring') range *= cutoffOf(rule) < halfWidthsOf(targets)[0] / 4 ? 1.2 : Math.PI;
  const axes = { line: 1, ring: 1, grid: 2, cube: 3 }[targets.kind];
  if (rule.profile !== 'within')
    return range > 2 ? 1.03 * integrals[axes - 1] * range ** axes : latticeSum(rule, range, axes);
  if (among && range < 30) return latticeSum(rule, range, axes);
  return integrals[axes - 1] * (range * SLACK + Math.sqrt(axes) / 2) ** axes;
}

/** Cells sorted into cubes, x fastest, so that a row of cubes is one run of `cells`. */
class Bins {
  readonly counts: number[];
  readonly starts: Uint32Array;
  readonly cells: Uint32Array;
  /** The cells' positions, in the order of `cells`. */
  readonly positions: Float64Array;
  readonly fullest: number = 0;
  private readonly corner: number[];

  constructor(
    placement: CellPlacement,
    private readonly width: number,
  ) {
    const { size, center } = placement;
    const half = halfWidthsOf(placement);
    const countsOf = (): number[] => half.map((extent) => Math.floor((2 * extent) / this.width) + 1);
    while (countsOf().reduce((a, b) => a * b) > 4 * size) this.width *= 1.25;
    const [nx, ny, nz] = (this.counts = countsOf());
    this.corner = half.map((extent, axis) => center[axis] - extent);

    const positions = placeCells(placement);
    const along = (cell: number, axis: number): number =>
      Math.min(Math.max(this.indexOf(positions[3 * cell + axis], axis), 0), this.counts[axis] - 1);
    const bins = new Uint32Array(size).map((_, cell) => along(cell, 0) + nx * (along(cell, 1) + ny * along(cell, 2)));
    const starts = (this.starts = new Uint32Array(nx * ny * nz + 1));
    for (const bin of bins) this.fullest = Math.max(this.fullest, ++starts[bin]);
    for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
    this.cells = new Uint32Array(size);
    this.positions = new Float64Array(3 * size);
    for (let cell = size - 1; cell >= 0; cell--) {
      const slot = --starts[bins[cell]];
      this.cells[slot] = cell;
      for (let axis = 0; axis < 3; axis++) this.positions[3 * slot + axis] = positions[3 * cell + axis];
    }
  }

  indexOf(coordinate: number, axis: number): number {
    return Math.floor((coordinate - this.corner[axis]) / this.width);
  }
}

/** Gives a function that draws the targets of one source, in no set order. */
export function nearbyTargets(
  rule: DistanceRule,
  [from, to]: [CellPlacement, CellPlacement],
  draws: SourceDraws,
  add: (source: number, target: number) => void,
): (source: number) => void {
  const { range, probability, profile } = rule;
  const { chance, edges, bin } = PROFILES[profile];
  const sources = placeCells(from);
  const bins = new Bins(to, bin * range);
  const { counts, starts, cells, positions } = bins;
  const shells = edges.slice(1).map((outer, i) => {
    const top = chance(edges[i]);
    return { inner: edges[i] * range, outer: outer * range, top, scale: skipScale(probability * top) };
  });
  const low = new Int32Array(3);
  const high = new Int32Array(3);

  /** Sets `low` and `high` to the bins around a source, and counts them. */
  const surround = (source: number, radius: number): number => {
    let count = 1;
    for (let axis = 0; axis < 3; axis++) {
      const first = Math.max(bins.indexOf(sources[3 * source + axis] - radius, axis), 0);
      const last = Math.min(bins.indexOf(sources[3 * source + axis] + radius, axis), counts[axis] - 1);
      if (last < first) return 0;
      low[axis] = first;
      high[axis] = last;
      count *= last - first + 1;
    }
    return count;
  };

  return (source) => {
    for (const { inner, outer, top, scale } of shells) {
      let skip = draws.skip(scale);
      if (skip >= surround(source, outer) * bins.fullest) continue;
      for (let z = low[2]; z <= high[2]; z++) {
        for (let y = low[1]; y <= high[1]; y++) {
          const row = counts[0] * (y + counts[1] * z);
          const end = starts[row + high[0] + 1];
          let slot = starts[row + low[0]] + skip;
          for (; slot < end; slot += 1 + draws.skip(scale)) {
            const distance = distanceBetween(sources, source, positions, slot);
            if (distance < inner || distance >= outer) continue;
            if (profile === 'within' || draws.uniform() * top < chance(distance / range)) add(source, cells[slot]);
          }
          skip = slot - end;
        }
      }
    }
  };
}
