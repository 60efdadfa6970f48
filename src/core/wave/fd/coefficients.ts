/** The medium's arrays for finite differences, with the spacing and the time step as units. */
import { range } from '../../range';
import { fold, nodeOfCell, type GridAxis, type GridLine } from '../grid/grid';
import type { Floats } from '../math/floats';
import type { Vector } from '../math/vectors';
import { frontSpeed } from '../medium/absorption';
import { refusePeak } from '../medium/bounds';
import { Geometry } from '../medium/geometry';
import type { Medium } from '../medium/medium';
import { MAX_LOSS } from '../medium/relaxation';
import { SOLIDS, type Fluid, type MediumSample } from '../medium/strata';
import { DEFAULT_DENSITY } from '../schema/medium';
import { KINK_ERRORS } from '../medium/walls';
import { fieldsOf, type SchemeField } from '../scheme/fields';
import { courantLimit, relaxationGain, type Scheme } from '../scheme/scheme';
import { CUT, type Lumps } from './homogenise/lumps';
import { geometryFor, homogenise, varyingAxes, type Tile } from './homogenise/tile';

/** The density of a closed link. kernels/wave/acoustics.eq tests for this value. */
export const CLOSED = -(2 ** 40);
/** The cells along each axis of the tiles that are homogenised together, for grids of one, two and three axes. */
const TILE = [4096, 128, 40];
const RUN = 8;

/**
 * Maps the link from a cell to the next, which may lie beyond a side, to the link within the grid that has its density.
 */
function linkOf(axis: GridAxis, cell: number): number {
  const own = fold(axis, cell).cell;
  return axis.low === 'periodic' ? own : Math.min(own, fold(axis, cell + 1).cell);
}

/** The indices that depend only on a line's cells along its own axis, so that parallel lines can share them. */
function rowOf(axis: GridAxis, cells: ArrayLike<number>, tile: number) {
  const each = (value: (cell: number) => number): Int32Array => Int32Array.from(cells, value);
  const byTile = (own: Int32Array) => {
    const groups = new Map<number, number[]>();
    own.forEach((cell, i) => {
      const key = Math.floor(cell / tile);
      if (!groups.get(key)?.push(i)) groups.set(key, [i]);
    });
    return { cells: own, groups: [...groups] };
  };
  return {
    nodes: each((cell) => nodeOfCell(axis, cell)),
    next: each((cell) => nodeOfCell(axis, cell + 1)),
    /** The indices, within the line, of the cells whose pressure is always 0: on a soft side or beyond a PML. */
    fixed: range(cells.length).filter((k) => fold(axis, cells[k]).sign === 0),
    folded: byTile(each((cell) => fold(axis, cell).cell)),
    links: byTile(each((cell) => linkOf(axis, cell))),
  };
}

const areAlike = ({ speed, density, attenuation, power, solid }: MediumSample, i: number, k: number): boolean =>
  speed[i] === speed[k] &&
  density[i] === density[k] &&
  attenuation[i] === attenuation[k] &&
  power[i] === power[k] &&
  solid[i] === solid[k];

/**
 * Writes lossless stiffnesses, with each squared Courant number clamped to `most`. Returns the index of the highest
 * clamped speed, or -1.
 */
function stiffnessesOf(
  { speed, density, solid }: MediumSample,
  squared: number,
  most: number,
  factor: number,
  into: Floats,
): number {
  const { none } = SOLIDS;
  let peak = -1;
  for (let k = 0, { length } = speed; k < length; k++) {
    let courant = solid[k] === none ? speed[k] * speed[k] * squared : 0;
    if (courant > most) {
      if (peak < 0 || speed[k] > speed[peak]) peak = k;
      courant = most;
    }
    into[k] = courant * (density[k] * factor);
  }
  return peak;
}

/** The number of a cell's tile along an axis. A cell at an end or beyond it gets `cells - 1`, which no tile has. */
const tileOf = ({ cells }: GridAxis, cell: number | undefined, size: number): number =>
  cell !== undefined && cell > 0 && cell < cells - 1 ? Math.floor(cell / size) : cells - 1;

type RowIndices = ReturnType<typeof rowOf>;

export class Coefficients {
  /** The arrays that `along` fills, in order: the stiffness, each strength, and the others of `fieldsOf`. */
  readonly fields: SchemeField[];
  readonly geometry: Geometry;
  /** In kg/m³. */
  readonly densityUnit: number;
  /** Twice the gain of each relaxation. */
  readonly decays: number[];
  /** Turns a modulus into a stiffness. */
  private readonly scale: number;
  /** The greatest stable squared Courant number, and the same less an allowance for rounding. */
  private readonly limit: number;
  private readonly most: number;
  /** The axes along which a density varies within its region. */
  private readonly densityAxes: number[];
  private readonly tileSize: number;
  private readonly tiles = new Map<number, Tile | false>();
  /** These cache `flatAxes` by tile, and `at` by the cell that stands for others. */
  private readonly flat = new Map<number, boolean[]>();
  private readonly shared = new Map<number, number[]>();
  private slab = 0;
  private readonly rows = new WeakMap<object, RowIndices>();
  private readonly run: { cells: Map<number, number[]>; at: Vector; values: Floats[] };
  private readonly fluidAt: (sample: MediumSample, i: number) => Fluid;

  /** `correction` is the result of `timeCorrection`. */
  constructor(
    readonly medium: Medium,
    private readonly scheme: Scheme,
    readonly dt: number,
    readonly correction: number,
  ) {
    const { grid, absorption, strata } = medium;
    this.fields = fieldsOf(scheme, grid.axes.length, 'medium', 'links');
    this.geometry = Geometry.of(medium);
    this.densityUnit = scheme.contrast ? DEFAULT_DENSITY : (strata[0].density?.bounds?.[0] ?? NaN);
    this.decays = range(scheme.relaxations).map(
      (i) => 2 * relaxationGain(absorption.rates.at(i) ?? 0, absorption.frequency, dt),
    );
    this.scale = (correction * (dt / grid.spacing) ** 2) / this.densityUnit;
    this.limit = courantLimit(scheme, grid.axes.length) ** 2;
    this.most = this.limit * (1 - 4e-7);
    this.densityAxes = [...new Set(strata.flatMap(({ density }) => density?.axes ?? []))];
    this.tileSize = TILE[grid.axes.length - 1];
    this.run = { cells: new Map(), at: [], values: this.fields.map(() => new Float64Array(RUN)) };
    this.fluidAt = absorption.reader();
  }

  /** Writes the values of a line of cells, which may lie beyond the sides, from `offset` on. */
  along({ at, axis, nodes: cells }: GridLine, into: Floats[], offset = 0): void {
    const { axes } = this.medium.grid;
    const row = this.rows.get(cells) ?? rowOf(axes[axis], cells, this.tileSize);
    this.rows.set(cells, row);
    const line = { at: at.map((cell, i) => (i === axis ? 0 : nodeOfCell(axes[i], cell))), axis, nodes: row.nodes };
    const arrays = into.map((values) => values.subarray(offset, offset + cells.length));
    const sample = this.medium.along(line);
    this.sampled(line, sample, arrays);
    const arrayOf = (wanted: SchemeField['kind']): Floats =>
      arrays[this.fields.findIndex(({ kind }) => kind === wanted)];
    if (this.scheme.nonlinear) this.steepen(line, sample, arrayOf('nonlinearity'));
    // The next sampling takes over the sample's arrays.
    const speeds = this.scheme.walls ? sample.speed.map((speed, k) => (sample.solid[k] ? 0 : speed)) : undefined;
    if (this.scheme.density) this.linked(line, at, row, sample.density, arrays.slice(-axes.length));
    if (this.geometry.isCut) this.overlay(at, axis, row, arrays);
    if (speeds) this.drain({ at, axis, nodes: row.folded.cells }, speeds, arrays, arrayOf('damping'));
    const [stiffness] = arrays;
    if (at.some((cell, i) => i !== axis && fold(axes[i], cell).sign === 0)) stiffness.fill(0);
    for (const k of row.fixed) stiffness[k] = 0;
  }

  /** The values at a grid node, which may lie beyond the sides. */
  at(node: Vector): readonly number[] {
    const { tileSize } = this;
    const { axes } = this.medium.grid;
    const cells = node.map((x, i) => x + axes[i].before);
    const flat = this.flatAxes(cells);
    if (!flat[cells.length - 1]) return this.inRun(cells);
    // One cell of a tile stands for all that differ from it only along flat axes.
    let key = 0;
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (cell < 0 || cell >= axes[i].cells) return this.inRun(cells);
      key = key * axes[i].cells + (flat[i] ? Math.max(cell - (cell % tileSize), 1) : cell);
    }
    const values = this.shared.get(key) ?? this.inRun(cells);
    this.shared.set(key, values);
    return values;
  }

  /** One over the density of the link from a grid node to the next along an axis. */
  conductanceAt(node: Vector, axis: number): number {
    const density = this.scheme.density ? this.at(node)[this.fields.length - node.length + axis] : 1;
    return 1 / Math.abs(density * this.densityUnit);
  }

  /**
   * Counts the cells after a place, along an axis, that surely have the same values as it. Where the place has no cell
   * on another axis, that holds for the whole of that axis.
   */
  alikeAfter(place: (number | undefined)[], axis: number): number {
    const { tileSize } = this;
    const cell = place[axis] ?? 0;
    if (!this.flatAxes(place)[axis]) return 0;
    return Math.min((Math.floor(cell / tileSize) + 1) * tileSize, this.medium.grid.axes[axis].cells - 1) - 1 - cell;
  }

  /** Frees the cached tiles that a traversal of the grid has passed, when it reaches this cell of its slowest axis. */
  reach(cell: number): void {
    const slab = Math.floor(cell / this.tileSize);
    if (slab !== this.slab) this.tiles.clear();
    this.slab = slab;
  }

  /** Callers ask for neighbours along a row in turn, so a run of them is computed at once. */
  private inRun(cells: Vector): number[] {
    const axis = cells.length - 1;
    const first = RUN * Math.floor(cells[axis] / RUN);
    const { run } = this;
    const at = cells.with(axis, first);
    if (at.some((cell, i) => cell !== run.at[i])) {
      const nodes = run.cells.get(first) ?? range(RUN, first);
      run.cells.set(first, nodes);
      this.along({ at: (run.at = at), axis, nodes }, run.values);
    }
    return run.values.map((values) => values[cells[axis] - first]);
  }

  /**
   * For each axis, whether the values stay the same along it within the tile of a place. A cell at an end may be fixed
   * at 0 and has a folded link, so it counts as no cell, and the whole of its axis is examined.
   */
  private flatAxes(place: readonly (number | undefined)[]): boolean[] {
    const { tileSize } = this;
    const { axes } = this.medium.grid;
    let key = 0;
    for (let i = 0; i < axes.length; i++) key = key * axes[i].cells + tileOf(axes[i], place[i], tileSize);
    const known = this.flat.get(key);
    if (known) return known;
    const tile = axes.map((axis, i) => tileOf(axis, place[i], tileSize));
    const isWhole = (i: number): boolean => tile[i] === axes[i].cells - 1;
    const low = axes.map(({ before }, i) => (isWhole(i) ? 0 : tile[i] * tileSize) - before);
    const high = axes.map(({ before, cells }, i) => Math.min((tile[i] + 1) * tileSize, cells) - 1 - before);
    const varying = varyingAxes(geometryFor(this.geometry, low, high, this.scheme));
    const flat = axes.map((_, i) => !isWhole(i) && !varying.includes(i));
    this.flat.set(key, flat);
    return flat;
  }

  /** Writes the coefficients of the medium as sampled at each cell. */
  private sampled(line: GridLine, sample: MediumSample, into: Floats[]): void {
    const { scheme, medium, limit, most, densityUnit } = this;
    const { speed, solid } = sample;
    const squared = (this.dt / medium.grid.spacing) ** 2;
    const { none } = SOLIDS;
    if (scheme.soft) into[1 + scheme.relaxations].fill(0);
    if (scheme.relaxations === 0) {
      const peak = stiffnessesOf(sample, squared, most, this.correction / densityUnit, into[0]);
      if (peak >= 0 && speed[peak] ** 2 * squared > limit * (1 + 1e-9))
        refusePeak(medium.grid, line, peak, speed[peak], 0, Math.sqrt(limit));
      return;
    }
    for (let k = 0, end = 1; k < speed.length; k = end++) {
      while (end < speed.length && areAlike(sample, k, end)) end++;
      const fluid = solid[k] === none ? this.fluidAt(sample, k) : undefined;
      const front = fluid ? frontSpeed(fluid) : 0;
      const loss = fluid ? medium.absorption.lossOf(speed[k], sample.attenuation[k]) : 0;
      if (!(front * front * squared <= limit * (1 + 1e-9)) || loss > MAX_LOSS)
        refusePeak(medium.grid, line, k, front, loss, Math.sqrt(limit));
      this.write(fluid?.compliances ?? [0], into, k);
      if (end > k + 1) for (let i = 0; i <= scheme.relaxations; i++) into[i].fill(into[i][k], k + 1, end);
    }
  }

  /**
   * Writes one cell's stiffness and strengths. By the trapezoid rule, a share of each relaxation acts within the step.
   * A compressibility of 0 marks a solid.
   */
  private write(compliances: number[], into: Floats[], k: number): void {
    const { decays } = this;
    let [prompt] = compliances;
    for (let i = 1; i < compliances.length; i++) prompt += (compliances[i] * decays[i - 1]) / 2;
    const modulus = compliances[0] > 0 ? 1 / prompt : 0;
    into[0][k] = this.scale * modulus;
    for (let i = 0; i < decays.length; i++)
      into[1 + i][k] = (compliances[i + 1] ?? 0) * decays[i] * (1 - decays[i] / 2) * modulus;
  }

  /**
   * Gives each link the mean density of its ends. If no density varies within a region, the ends differ only at a cut,
   * which `overlay` handles.
   */
  private linked(line: GridLine, cells: Vector, row: RowIndices, own: Float64Array, into: Floats[]): void {
    const { medium, densityUnit } = this;
    const [first] = into;
    for (let k = 0; k < own.length; k++) first[k] = own[k] / densityUnit;
    for (const values of into.slice(1)) values.set(first);
    const here = this.densityAxes.length > 0 ? own.slice() : own;
    for (const axis of this.densityAxes) {
      const next =
        axis === line.axis
          ? { ...line, nodes: row.next }
          : { ...line, at: line.at.with(axis, nodeOfCell(medium.grid.axes[axis], cells[axis] + 1)) };
      const values = into[axis];
      const there = medium.densityAlong(next);
      for (let k = 0; k < values.length; k++) values[k] = (here[k] + there[k]) / (2 * densityUnit);
    }
  }

  private steepen(line: GridLine, { speed, density }: MediumSample, into: Floats): void {
    const coefficients = this.medium.nonlinearityAlong(line);
    for (let k = 0; k < into.length; k++) into[k] = coefficients[k] / (density[k] * speed[k] ** 2);
  }

  /**
   * Lets the cells on walls lose what flows into those. Such a cell is half as thick as the others. It is also made less
   * compressible by what cancels `KINK_ERRORS`, as far as the step stays stable.
   */
  private drain({ at, axis, nodes: cells }: GridLine, speeds: Float64Array, into: Floats[], damping: Floats): void {
    const { medium, scheme } = this;
    const { axes, spacing } = medium.grid;
    const admittanceAt = (along: number, cell: number): number =>
      cell === 0 ? medium.admittances[along][0] : cell === axes[along].cells - 1 ? medium.admittances[along][1] : 0;
    const across = at.flatMap((cell, i) => (i === axis ? [] : admittanceAt(i, fold(axes[i], cell).cell)));
    const [sum, squares] = [1, 2].map((power) => across.reduce((all, own) => all + own ** power, 0));
    damping.fill(0);
    for (let k = 0; k < cells.length; k++) {
      const own = admittanceAt(axis, cells[k]);
      if (sum + own === 0) continue;
      const courant = (speeds[k] * this.dt) / spacing;
      const loss = 2 * courant * (sum + own);
      const least = Math.min(Math.max(courant ** 2 / this.most, 0.5), 1);
      const share = 1 / (Math.max(1 - 4 * KINK_ERRORS[scheme.order] * (squares + own ** 2), least) + loss / 2);
      for (let i = 0; i <= scheme.relaxations; i++) into[i][k] *= share;
      damping[k] = loss * share;
    }
  }

  /** Replaces the values near the edges of regions by homogenised ones. */
  private overlay(at: Vector, axis: number, row: RowIndices, into: Floats[]): void {
    const { scheme, densityUnit } = this;
    const { axes } = this.medium.grid;
    const folded = at.map((cell, i) => fold(axes[i], cell).cell);
    const terms: number[] = [];
    const least = scheme.contrast ? 0 : this.scale / this.most;
    this.eachLump(folded, axis, row.folded, (lumps, index, k) => {
      for (let term = 0; term < lumps.compliances.length; term++) terms[term] = lumps.compliances[term][index];
      if (terms[0] > 0 && terms[0] < least) terms[0] = least;
      this.write(terms, into, k);
      if (scheme.soft) into[1 + scheme.relaxations][k] = lumps.grounding[index] * densityUnit;
    });
    for (const [way, values] of scheme.density ? into.slice(-axes.length).entries() : []) {
      const [links, own] =
        way === axis ? [folded, row.links] : [folded.with(way, linkOf(axes[way], at[way])), row.folded];
      this.eachLump(links, axis, own, (lumps, index, k) => (values[k] = linkDensity(lumps, way, index, densityUnit)));
    }
  }

  private eachLump(
    at: Vector,
    axis: number,
    { cells, groups }: RowIndices['folded'],
    visit: (lumps: Lumps, index: number, k: number) => void,
  ): void {
    const { axes } = this.medium.grid;
    const tile = at.map((cell, i) => (i === axis ? 0 : Math.floor(cell / this.tileSize)));
    const first = this.keyOf(tile);
    const step = this.keyOf(tile.with(axis, 1)) - this.keyOf(tile);
    const node = at.map((cell, i) => cell - axes[i].before);
    for (const [number, group] of groups) {
      const made = this.tiles.get(first + number * step) ?? this.homogenised(tile.with(axis, number));
      if (!made) continue;
      const [low, high] = made.inner;
      if (node.some((x, i) => i !== axis && (x < low[i] || x > high[i]))) continue;
      const start = made.lumps.indexOf(node.with(axis, 0));
      for (const k of group) {
        const x = cells[k] - axes[axis].before;
        if (x >= low[axis] && x <= high[axis]) visit(made.lumps, start + x * made.lumps.strides[axis], k);
      }
    }
  }

  private keyOf(tile: Vector): number {
    return tile.reduce((sum, number, i) => sum * this.medium.grid.axes[i].cells + number, 0);
  }

  private homogenised(tile: Vector): Tile | false {
    const { tileSize } = this;
    const { axes } = this.medium.grid;
    const low = tile.map((number, i) => number * tileSize - axes[i].before);
    const high = tile.map((number, i) => Math.min((number + 1) * tileSize, axes[i].cells) - 1 - axes[i].before);
    const made =
      homogenise(this.geometry, low, high, this.scheme, (2 * this.most) / this.scale / this.densityUnit) ?? false;
    this.tiles.set(this.keyOf(tile), made);
    return made;
  }
}

/** A link's density is negative where a solid narrows it. */
function linkDensity(lumps: Lumps, axis: number, link: number, unit: number): number {
  const density = 1 / (lumps.conductances[axis][link] * unit);
  return lumps.cuts[axis][link] & CUT.narrowed ? Math.max(-density, CLOSED) : density;
}
