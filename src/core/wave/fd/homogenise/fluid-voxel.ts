/**
 * Mass lumping of a voxel in which fluids meet, onto its corners and edges. The weights are those of linear finite
 * elements, but each hat function is linear in the integral of the density, as the pressure is across an interface. A
 * scan has a million such voxels, so the class reuses its arrays.
 */
import type { Vector } from '../../math/vectors';
import { massOf, type Geometry, type MaterialSpan } from '../../medium/geometry';
import type { Scheme } from '../../scheme/scheme';
import { cornerOf, CUT, NEGLIGIBLE_DENSITY, type Lumps } from './lumps';
import { NO_AXIS, quadratureOf, type QuadratureRule } from './quadrature';

/** A thin layer gets a node of its own if it is this many times as compliant as the rest of a line across its voxel. */
const YIELDING = 2;

const counted = (density: number, mean: number): number => (density < NEGLIGIBLE_DENSITY * mean ? 0 : density);

/** Writes the high end's hat function at each point of a quadrature rule, given the density around each point. */
function hatsInto(hats: number[], rule: QuadratureRule, densities: number[]): void {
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

function yieldingLayerOf(spans: MaterialSpan[]): MaterialSpan | undefined {
  const yields = spans.map(({ from, to, material }) => (to - from) * material.compliances[0]);
  const most = Math.max(...yields.slice(1, -1));
  return most > YIELDING * (yields.reduce((sum, one) => sum + one) - most) ? spans[yields.indexOf(most)] : undefined;
}

export class FluidVoxels {
  /** For each line: its mean density, and then for its low and its high end the share of 1/ρ and of each compliance. */
  private readonly lines: number[] = [];
  private readonly width: number;
  /** The hat function and the density at each quadrature point, for each axis across the lines. */
  private readonly hats: number[][] = [[], []];
  private readonly densities: number[][] = [[], []];
  /**
   * The voxel's contribution to the conductance of each of its edges, by axis and then by the corner at the low end.
   */
  private readonly edges = new Float64Array(3 * 8);
  /** A fluid less dense than this is "light", as air is beside water. The heavy fluid meets it as a soft wall. */
  private floor = 0;
  private hasLight = false;
  private hasLayer = false;
  /** For each axis, the density that has been moved into each link from its neighbours. */
  private shifts: Float64Array[] = [];
  private corners: number[] = [];

  /** `nodeDensities` has the density at each node of the lumps. */
  constructor(
    private readonly lumps: Lumps,
    private readonly nodeDensities: Float64Array,
    private readonly scheme: Scheme,
  ) {
    this.width = 1 + lumps.compliances.length;
  }

  lump(geometry: Geometry, origin: Vector): void {
    const { axes, rules } = quadratureOf(geometry, origin, false);
    const across = [axes.length > 1 ? rules[axes[1]] : NO_AXIS, axes.length > 2 ? rules[axes[2]] : NO_AXIS];
    this.corners = this.lumps.cornersOf(origin);
    this.floor = 0;
    for (const index of this.corners) this.floor = Math.max(this.floor, NEGLIGIBLE_DENSITY * this.nodeDensities[index]);
    this.hasLight = this.corners.some((index) => this.isLight(index));
    this.hasLayer = false;
    this.trace(geometry, origin, axes, across);
    across.forEach((rule, which) => hatsInto(this.hats[which], rule, this.densities[which]));
    this.edges.fill(0);
    this.lumpAlong(axes, across);
    for (let which = 0; which < axes.length - 1; which++) this.lumpAcross(axes, across, which);
    this.addEdges(geometry, origin, axes[0]);
  }

  /** Applies the shifts of density. Call this after the last voxel. */
  finish(): void {
    this.shifts.forEach((shifts, axis) => {
      const values = this.lumps.conductances[axis];
      for (let i = 0; i < values.length; i++)
        if (shifts[i] !== 0) values[i] /= Math.max(1 + values[i] * shifts[i], 0.25);
    });
  }

  private isLight(index: number): boolean {
    return this.nodeDensities[index] < this.floor;
  }

  /** Whether the light fluid at one end of the link from a node is so thin that a long link reaches across it. */
  private entersFilm(node: Vector, index: number, axis: number): boolean {
    const { first, counts, strides } = this.lumps;
    const [start, way] = this.isLight(index) ? [0, -1] : [1, 1];
    for (let steps = 1; steps < this.scheme.order / 2; steps++) {
      const by = start + way * steps;
      const place = node[axis] - first[axis] + by;
      if (place >= 0 && place < counts[axis] && !this.isLight(index + by * strides[axis])) return true;
    }
    return false;
  }

  private trace(geometry: Geometry, origin: Vector, axes: number[], [rows, columns]: QuadratureRule[]): void {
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
        for (const { from, to, material } of spans) total += (to - from) * counted(material.density, mean);
        const layer = this.scheme.gated && spans.length > 2 ? yieldingLayerOf(spans) : undefined;
        let mass = 0;
        for (const span of spans) {
          const { from, to, material } = span;
          const own = (to - from) * counted(material.density, mean);
          const high = ((to - from) * (mass + own / 2)) / total;
          const low = to - from - high;
          mass += own;
          lines[at + 1] += low / material.density;
          lines[at + 1 + width] += high / material.density;
          if (span === layer || (material.density < this.floor && (from === 0 || to === 1))) {
            const offsets = start.map((x, axis) => (axis === axes[0] ? (from + to) / 2 : x - origin[axis]));
            const area = rows[i].weight * columns[j].weight;
            if (span === layer) this.lumpLayer(offsets, area, span, axes[0], (mass - own / 2) / total, mean);
            else this.lumpLight(offsets, area, span);
            continue;
          }
          for (let term = 1; term < width; term++) {
            lines[at + 1 + term] += low * material.compliances[term - 1];
            lines[at + 1 + width + term] += high * material.compliances[term - 1];
          }
        }
      }
    }
  }

  /**
   * Gives a light fluid's compliance to the light corners only, weighted by nearness. If no corner is light, it is left
   * to a neighbouring voxel.
   */
  private lumpLight(offsets: Vector, area: number, { from, to, material }: MaterialSpan): void {
    this.hasLight = true;
    const nearness = this.corners.map((index, corner) =>
      offsets.reduce((all, x, axis) => all * ((corner >> axis) & 1 ? x : 1 - x), Number(this.isLight(index))),
    );
    const total = nearness.reduce((sum, one) => sum + one);
    if (total === 0) return;
    this.lumps.compliances.forEach((values, term) =>
      this.corners.forEach(
        (index, corner) =>
          (values[index] += (area * (to - from) * material.compliances[term] * nearness[corner]) / total),
      ),
    );
  }

  /**
   * Gives a thin compliant layer to the nearer node, since sharing it between two nodes would put mass inside it. That
   * node in effect moves to the layer: the density between the two goes to the link on the node's other side. `at` is
   * the layer's position, as a share of the line's `mean` density.
   */
  private lumpLayer(
    offsets: Vector,
    area: number,
    { from, to, material }: MaterialSpan,
    main: number,
    at: number,
    mean: number,
  ): void {
    const { lumps, corners } = this;
    const end = Number(at > 0.5 + 1e-9);
    const stride = lumps.strides[main];
    this.hasLayer = true;
    if (this.shifts.length === 0) this.shifts = offsets.map(() => new Float64Array(lumps.length));
    corners.forEach((index, corner) => {
      if (((corner >> main) & 1) !== end) return;
      const share = offsets.reduce(
        (all, x, axis) => (axis === main ? all : all * ((corner >> axis) & 1 ? x : 1 - x)),
        area,
      );
      lumps.compliances.forEach((values, term) => (values[index] += share * (to - from) * material.compliances[term]));
      this.shifts[main][index] -= share * (at - end) * mean;
      this.shifts[main][index - stride] += share * (at - end) * mean;
    });
  }

  /** The quadrature weight of a line, times the hat function of one end. */
  private weightAt(rule: QuadratureRule, which: number, place: number, end: number): number {
    return rule[place].weight * (end ? this.hats[which][place] : 1 - this.hats[which][place]);
  }

  /** Lumps the compliances, and the conductances of the links along the lines, which act in parallel. */
  private lumpAlong(axes: number[], [rows, columns]: QuadratureRule[]): void {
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

  /** Lumps the conductances of the links across the lines, which act in series. */
  private lumpAcross(axes: number[], across: QuadratureRule[], which: number): void {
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

  /**
   * Adds the voxel's edges to the lumps. Beside a light fluid, a link with a heavy end takes the density along its own
   * line, as at a soft wall.
   */
  private addEdges(geometry: Geometry, origin: Vector, main: number): void {
    const { corners, edges } = this;
    for (let axis = 0; axis < origin.length; axis++) {
      for (let low = 0; low < corners.length; low++) {
        if ((low >> axis) & 1) continue;
        const lights = Number(this.isLight(corners[low])) + Number(this.isLight(corners[low | (1 << axis)]));
        const alone = this.hasLight && lights < 2;
        // A long link would jump over a thin layer that lets almost nothing through.
        const crosses =
          (lights === 1 && this.entersFilm(cornerOf(origin, low), corners[low], axis)) ||
          (this.hasLayer && (axis === main || geometry.axes.length > 1));
        if (this.scheme.gated && crosses) this.lumps.cuts[axis][corners[low]] |= CUT.narrowed;
        this.lumps.conductances[axis][corners[low]] += alone
          ? 2 / corners.length / massOf(geometry.spansAlong(cornerOf(origin, low), axis))
          : edges[8 * axis + low];
      }
    }
  }
}
