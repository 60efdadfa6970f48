/**
 * Lumps a voxel in which fluids meet onto its corners and edges. The weights are those of linear finite elements, but
 * with hats that are linear in the integral of the density, as the pressure itself is across an interface. A scan has
 * a million such voxels, so this works in arrays that it keeps.
 */
import { massOf, type Geometry, type Span } from '../geometry/geometry';
import type { Vector } from '../vectors';
import { cornerOf, NEGLIGIBLE_DENSITY, type Lumps } from './lumps';
import { NO_AXIS, quadratureOf, type Rule } from './quadrature';

const counted = (density: number, mean: number): number => (density < NEGLIGIBLE_DENSITY * mean ? 0 : density);

/** Writes the hat of the high end at each place of a rule, where the density around each place is as given. */
function hatsInto(hats: number[], rule: Rule, densities: number[]): void {
  let mean = 0;
  for (let i = 0; i < rule.length; i++) mean += rule[i].weight * densities[i];
  let length = 0;
  let mass = 0;
  for (let i = 0; i < rule.length; i++) {
    const density = counted(densities[i], mean);
    hats[i] = mass + (rule[i].at - length) * density;
    length += rule[i].weight;
    mass += rule[i].weight * density;
  }
  for (let i = 0; i < rule.length; i++) hats[i] /= mass;
}

export class FluidVoxels {
  /** For each line: its mean density, and then for its low and its high end the share of 1/ρ and of each compliance. */
  private readonly lines: number[] = [];
  private readonly width: number;
  /** For each axis across the lines, by place. */
  private readonly hats: number[][] = [[], []];
  private readonly densities: number[][] = [[], []];
  /** The voxel's share of each of its edges, by axis and then by the corner at the low end. */
  private readonly edges = new Float64Array(3 * 8);
  /** Beside a fluid that is lighter than this, as air is beside water, the heavy one meets a soft wall. */
  private floor = 0;
  private hasLight = false;
  private corners: number[] = [];

  /** `pointDensities` has the density at each point of the lumps. */
  constructor(
    private readonly lumps: Lumps,
    private readonly pointDensities: Float64Array,
  ) {
    this.width = 1 + lumps.compliances.length;
  }

  lump(geometry: Geometry, origin: Vector): void {
    const { axes, rules } = quadratureOf(geometry, origin, false);
    const across = [axes.length > 1 ? rules[axes[1]] : NO_AXIS, axes.length > 2 ? rules[axes[2]] : NO_AXIS];
    this.corners = this.lumps.cornersOf(origin);
    this.floor = 0;
    for (const index of this.corners)
      this.floor = Math.max(this.floor, NEGLIGIBLE_DENSITY * this.pointDensities[index]);
    this.hasLight = this.corners.some((index) => this.isLight(index));
    this.trace(geometry, origin, axes, across);
    across.forEach((rule, which) => hatsInto(this.hats[which], rule, this.densities[which]));
    this.edges.fill(0);
    this.lumpAlong(axes, across);
    for (let which = 0; which < axes.length - 1; which++) this.lumpAcross(axes, across, which);
    this.addEdges(geometry, origin);
  }

  private isLight(index: number): boolean {
    return this.pointDensities[index] < this.floor;
  }

  private trace(geometry: Geometry, origin: Vector, axes: number[], [rows, columns]: Rule[]): void {
    const { lines, densities, width } = this;
    const start = origin.slice();
    for (let j = 0; j < columns.length; j++) densities[1][j] = 0;
    for (let i = 0, at = 0; i < rows.length; i++) {
      densities[0][i] = 0;
      for (let j = 0; j < columns.length; j++, at += 1 + 2 * width) {
        if (axes.length > 1) start[axes[1]] = origin[axes[1]] + rows[i].at;
        if (axes.length > 2) start[axes[2]] = origin[axes[2]] + columns[j].at;
        const spans = geometry.spansAlong(start, axes[0]);
        const mean = (lines[at] = massOf(spans));
        densities[0][i] += columns[j].weight * mean;
        densities[1][j] += rows[i].weight * mean;
        for (let k = 1; k <= 2 * width; k++) lines[at + k] = 0;
        let total = 0;
        for (const { from, to, matter } of spans) total += (to - from) * counted(matter.density, mean);
        let mass = 0;
        for (const span of spans) {
          const { from, to, matter } = span;
          const own = (to - from) * counted(matter.density, mean);
          const high = ((to - from) * (mass + own / 2)) / total;
          const low = to - from - high;
          mass += own;
          lines[at + 1] += low / matter.density;
          lines[at + 1 + width] += high / matter.density;
          if (matter.density < this.floor && (from === 0 || to === 1)) {
            const offsets = start.map((x, axis) => (axis === axes[0] ? (from + to) / 2 : x - origin[axis]));
            this.lumpLight(offsets, rows[i].weight * columns[j].weight, span);
            continue;
          }
          for (let term = 1; term < width; term++) {
            lines[at + 1 + term] += low * matter.compliances[term - 1];
            lines[at + 1 + width + term] += high * matter.compliances[term - 1];
          }
        }
      }
    }
  }

  /** Gives the compliance of some light matter to the light corners alone, by their nearness. Without one, it is a neighbour's. */
  private lumpLight(offsets: Vector, area: number, { from, to, matter }: Span): void {
    this.hasLight = true;
    const nearness = this.corners.map((index, corner) =>
      offsets.reduce((all, x, axis) => all * ((corner >> axis) & 1 ? x : 1 - x), Number(this.isLight(index))),
    );
    const total = nearness.reduce((sum, one) => sum + one);
    if (total === 0) return;
    this.lumps.compliances.forEach((values, term) =>
      this.corners.forEach(
        (index, corner) =>
          (values[index] += (area * (to - from) * matter.compliances[term] * nearness[corner]) / total),
      ),
    );
  }

  /** The weight of a place across the lines, times the hat of one end. */
  private weightAt(rule: Rule, which: number, place: number, end: number): number {
    return rule[place].weight * (end ? this.hats[which][place] : 1 - this.hats[which][place]);
  }

  /** The compliances, and the links along the lines, which lie side by side. */
  private lumpAlong(axes: number[], [rows, columns]: Rule[]): void {
    const { lines, width, corners, edges } = this;
    const { compliances } = this.lumps;
    for (let sides = 0; sides < corners.length / 2; sides++) {
      const low = (sides & 1 ? 1 << axes[1] : 0) | (sides & 2 ? 1 << axes[2] : 0);
      const first = corners[low];
      const second = corners[low | (1 << axes[0])];
      for (let i = 0, at = 0; i < rows.length; i++) {
        const share = this.weightAt(rows, 0, i, sides & 1);
        for (let j = 0; j < columns.length; j++, at += 1 + 2 * width) {
          const weight = share * this.weightAt(columns, 1, j, sides & 2);
          edges[8 * axes[0] + low] += weight / lines[at];
          for (let term = 1; term < width; term++) {
            compliances[term - 1][first] += weight * lines[at + 1 + term];
            compliances[term - 1][second] += weight * lines[at + 1 + width + term];
          }
        }
      }
    }
  }

  /** A link across the lines meets them in series. */
  private lumpAcross(axes: number[], across: Rule[], which: number): void {
    const { lines, width, edges } = this;
    const own = across[which];
    const beside = across[1 - which];
    const axis = axes[1 + which];
    for (let end = 0; end < 2; end++) {
      for (let j = 0; j < beside.length; j++) {
        let resistance = 0;
        for (let i = 0; i < own.length; i++) {
          const line = which ? j * own.length + i : i * beside.length + j;
          resistance += own[i].weight / lines[line * (1 + 2 * width) + 1 + end * width];
        }
        const low = 8 * axis + (end << axes[0]);
        edges[low] += this.weightAt(beside, 1 - which, j, 0) / resistance;
        if (axes.length > 2) edges[low + (1 << axes[2 - which])] += this.weightAt(beside, 1 - which, j, 1) / resistance;
      }
    }
  }

  /** Beside a light fluid, a link with a heavy end has the density along itself, as it would at a soft wall. */
  private addEdges(geometry: Geometry, origin: Vector): void {
    const { corners, edges } = this;
    for (let axis = 0; axis < origin.length; axis++) {
      for (let low = 0; low < corners.length; low++) {
        if ((low >> axis) & 1) continue;
        const alone = this.hasLight && !(this.isLight(corners[low]) && this.isLight(corners[low | (1 << axis)]));
        this.lumps.conductances[axis][corners[low]] += alone
          ? 2 / corners.length / massOf(geometry.spansAlong(cornerOf(origin, low), axis))
          : edges[8 * axis + low];
      }
    }
  }
}
