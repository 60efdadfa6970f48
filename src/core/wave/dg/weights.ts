/**
 * The weights of sources and probes for discontinuous Galerkin, within elements and on their faces. Lengths are in
 * spacings.
 */
import { present } from '../../assert';
import type { ValueAt } from '../../experiment/scope';
import { eachCombination, range } from '../../range';
import { EPSILON, type Grid, type GridAxis } from '../grid/grid';
import type { CellWeights } from '../grid/weights';
import type { Vector } from '../math/vectors';
import { frontSpeed } from '../medium/absorption';
import type { Medium } from '../medium/medium';
import { SOLIDS } from '../medium/strata';
import type { WaveSource } from '../schema/sources';
import { eachPatch } from '../sources/patches';
import type { SurfaceElement } from '../sources/surfaces';
import { basisAt, flowIndicesOf, projectedDeltaAt, tensorProduct } from './element';

/**
 * Maps an element's index along an axis to a cell of the grid. Beyond a side it also gives the solid that stands for
 * that side.
 */
export function foldElement({ low, high, cells }: GridAxis, given: number): { cell: number; solid: number } {
  if (low === 'periodic') return { cell: ((given % cells) + cells) % cells, solid: SOLIDS.none };
  if (given >= 0 && given < cells) return { cell: given, solid: SOLIDS.none };
  const [cell, side] = given < 0 ? [0, low] : [cells - 1, high];
  return { cell, solid: side === 'soft' ? SOLIDS.soft : SOLIDS.rigid };
}

interface ElementMedium {
  cell: number;
  solid: number;
  density: number;
  /** The phase speed at the centre of the band, and the speed of the highest frequencies. */
  speed: number;
  front: number;
}

/**
 * A fluid element that a place lies in or on. Its `share` is in proportion to its admittance, as in the upwind flux.
 */
interface TouchedElement extends ElementMedium {
  within: number[];
  share: number;
}

class ElementFinder {
  private readonly known = new Map<number, ElementMedium>();

  constructor(
    private readonly medium: Medium,
    private readonly use: 'source' | 'probe',
  ) {}

  /**
   * Finds the fluid elements at a place, and the axes across which it lies on a face. On a soft wall there are none.
   */
  at(place: Vector): { open: TouchedElement[]; faces: number[] } {
    const { axes } = this.medium.grid;
    const exact = place.map((x) => (Math.abs(x - Math.round(x)) < EPSILON ? Math.round(x) : x));
    // The PML stretches its elements, so a source on an absorbing side belongs to the inner element.
    const corners = exact.map((x, axis) => {
      const { before, after, nodes } = axes[axis];
      if (this.use === 'source' && before > 0 && x === 0) return [0];
      if (this.use === 'source' && after > 0 && x === nodes - 1) return [x - 1];
      return Number.isInteger(x) ? [x - 1, x] : [Math.floor(x)];
    });
    const faces = range(place.length).filter((axis) => corners[axis].length > 1);
    const found: TouchedElement[] = [];
    eachCombination(corners, (corner) =>
      found.push({ ...this.materialAt(corner), within: exact.map((x, axis) => x - corner[axis]), share: 0 }),
    );
    const open = found.some(({ solid }) => solid === SOLIDS.soft) ? [] : found.filter(({ solid }) => !solid);
    const admittance = open.reduce((sum, { density, front }) => sum + 1 / (density * front), 0);
    for (const one of open) one.share = 1 / (one.density * one.front * admittance);
    return { open, faces };
  }

  private materialAt(corner: number[]): ElementMedium {
    const { medium } = this;
    const { axes } = medium.grid;
    const folded = axes.map((axis, i) => foldElement(axis, corner[i] + axis.before));
    const cell = folded.reduce((index, along, i) => index * axes[i].cells + along.cell, 0);
    let material = this.known.get(cell);
    if (!material) {
      const at = folded.map((along, i) => along.cell - axes[i].before);
      const sample = medium.along({ at, axis: 0, nodes: [at[0]] });
      const fluid = medium.absorption.reader()(sample, 0);
      material = { cell, solid: sample.solid[0], density: fluid.density, speed: fluid.speed, front: frontSpeed(fluid) };
      this.known.set(cell, material);
    }
    const beyond = Math.max(...folded.map(({ solid }) => solid));
    return beyond ? { ...material, solid: beyond } : material;
  }
}

/** Accumulates a source's weights on the values of elements. */
class Deposit {
  private readonly sums = new Map<number, Float64Array>();
  private readonly degree: number;
  private readonly nodes: number;
  private readonly flows: number[][];

  constructor(
    private readonly grid: Grid,
    private readonly dt: number,
    private readonly relaxations: number,
  ) {
    const dimensions = grid.axes.length;
    this.degree = present(grid.degree, 'the degree');
    this.nodes = (this.degree + 1) ** dimensions;
    this.flows = range(dimensions).map((axis) => flowIndicesOf(this.degree, dimensions, axis));
  }

  /** A source on a single face enters as the flux would bring it: as a wave that travels away from that face. */
  add({ cell, within, front }: TouchedElement, faces: number[], amount: number): void {
    const { nodes, flows, relaxations } = this;
    const sums = this.sums.get(cell) ?? new Float64Array((flows.length + 1 + relaxations) * nodes);
    this.sums.set(cell, sums);
    const inward = faces.length === 1 ? ((1 - 2 * within[faces[0]]) * front * this.dt) / this.grid.spacing : 0;
    tensorProduct(within.map((x) => projectedDeltaAt(this.degree, x))).forEach((weight, node) => {
      sums[node] += amount * weight;
      if (inward) sums[flows[faces[0]][node]] += inward * amount * weight;
      for (let i = 0; i < relaxations; i++) sums[(flows.length + 1 + i) * nodes + node] += amount * weight;
    });
  }

  get cellWeights(): CellWeights {
    const cellWeights: Required<CellWeights> = { cells: [], nodes: [], weights: [] };
    for (const [cell, sums] of this.sums) appendWeights(cellWeights, cell, sums);
    return cellWeights;
  }
}

function appendWeights(cellWeights: Required<CellWeights>, cell: number, weights: ArrayLike<number>): void {
  for (let node = 0; node < weights.length; node++) {
    if (weights[node] === 0) continue;
    cellWeights.cells.push(cell);
    cellWeights.nodes.push(node);
    cellWeights.weights.push(weights[node]);
  }
}

export function elementProbeWeights(medium: Medium, place: Vector): CellWeights {
  const degree = present(medium.grid.degree, 'the degree');
  const cellWeights: Required<CellWeights> = { cells: [], nodes: [], weights: [] };
  for (const { cell, within, share } of new ElementFinder(medium, 'probe').at(place).open)
    appendWeights(cellWeights, cell, tensorProduct([[share], ...within.map((x) => basisAt(degree, x))]));
  return cellWeights;
}

/** The weights that a point source adds in a step, when the sum of its signal over the steps so far is 1. */
export function elementPointWeights(medium: Medium, place: Vector, dt: number): CellWeights {
  const { grid } = medium;
  const { open, faces } = new ElementFinder(medium, 'source').at(place);
  const lightness = open.reduce((sum, { density }) => sum + 1 / density, 0) / open.length;
  const deposit = new Deposit(grid, dt, medium.absorption.rates.length);
  for (const one of open) {
    const amount = (one.share * one.density * lightness * (one.front * dt) ** 2) / grid.spacing ** grid.axes.length;
    deposit.add(one, faces, amount);
  }
  return deposit.cellWeights;
}

/** For each of a surface's transducer `elements`, the weights that a surface pressure of 1 adds in a step. */
export function elementSurfaceWeights(
  medium: Medium,
  source: Exclude<WaveSource, { kind: 'point' }>,
  at: ValueAt,
  elements: SurfaceElement[],
  dt: number,
): CellWeights[] {
  const { grid } = medium;
  const finder = new ElementFinder(medium, 'source');
  const deposits = elements.map(() => new Deposit(grid, dt, medium.absorption.rates.length));
  eachPatch(source, at, grid, (place, area, element) => {
    const { open, faces } = finder.at(place);
    const amount = (2 * area * elements[element].gain * dt) / grid.spacing / 2 ** faces.length;
    for (const one of open) deposits[element].add(one, faces, (amount * one.front ** 2) / one.speed);
  });
  return deposits.map(({ cellWeights }) => cellWeights);
}
