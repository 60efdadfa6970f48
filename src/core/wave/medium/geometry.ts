/** The exact medium at any place, also between the grid's nodes and beyond its sides. */
import { range } from '../../range';
import { mapped, mappedPlace, type AxisMap, type Figure } from '../geometry/figure';
import { folding } from '../geometry/sides';
import type { Vector } from '../math/vectors';
import type { Medium } from './medium';
import { SOLIDS, type Material, type Stratum } from './strata';

/** Crossings that lie closer than this share of a segment count as one. */
const COINCIDENT = 1e-10;

interface Layer {
  stratum: Stratum;
  /** The figure is absent where the stratum fills the whole box. */
  figure?: Figure;
}

/** A part of a segment that lies in one material. Its ends are fractions of the segment. */
export interface MaterialSpan {
  from: number;
  to: number;
  material: Material;
}

/** The integral of the density over some spans. */
export function massOf(spans: MaterialSpan[]): number {
  let mass = 0;
  for (const { from, to, material } of spans) mass += (to - from) * material.density;
  return mass;
}

/** Reused vectors for grids of one, two and three axes, since there are millions of queries. */
const SCRATCH = [1, 2, 3].map((dimensions) => ({ end: range(dimensions, 0.5), middle: range(dimensions, 0.5) }));

function middleOf(from: Vector, to: Vector, start: number, end: number): Vector {
  const { middle } = SCRATCH[from.length - 1];
  for (let i = 0; i < middle.length; i++) middle[i] = from[i] + ((to[i] - from[i]) * (start + end)) / 2;
  return middle;
}

export class Geometry {
  static of(medium: Medium): Geometry {
    const maps = medium.grid.axes.map(folding);
    const layers = medium.strata.map((stratum) => ({
      stratum,
      figure: stratum.cover && mapped(stratum.cover.figure, maps),
    }));
    return new Geometry(medium, maps, layers);
  }

  private constructor(
    readonly medium: Medium,
    private readonly maps: AxisMap[],
    private readonly layers: Layer[],
  ) {}

  /** Whether the edge of a region may lie in this geometry's box. */
  get isCut(): boolean {
    return this.layers.some(({ figure }) => figure);
  }

  /** The axes along which its regions change. */
  get axes(): number[] {
    const axes: number[] = [];
    for (const { figure } of this.layers)
      for (const axis of figure?.axes ?? []) if (!axes.includes(axis)) axes.push(axis);
    return axes;
  }

  /** The regions whose edges may lie in the box, from the bottom up. */
  get cutting(): Stratum[] {
    return this.layers.flatMap(({ stratum, figure }) => (figure ? [stratum] : []));
  }

  has(solid: number): boolean {
    return this.layers.some(({ stratum }) => stratum.solid === solid);
  }

  /**
   * Restricts the geometry to a box, which makes queries quicker. The result must not be asked about places outside the
   * box.
   */
  within(low: Vector, high: Vector): Geometry {
    const layers: Layer[] = [];
    for (const { stratum, figure } of this.layers) {
      const part = figure?.within(low, high) ?? true;
      if (part !== false) layers.push({ stratum, figure: part === true ? undefined : part });
    }
    return new Geometry(this.medium, this.maps, layers);
  }

  /** Restricts the geometry to a cube that extends `radius` from a place. */
  around(place: Vector, radius: number): Geometry {
    return this.within(
      place.map((x) => x - radius),
      place.map((x) => x + radius),
    );
  }

  solidAt(place: Vector): number {
    for (let i = this.layers.length - 1; i > 0; i--) {
      const { stratum, figure } = this.layers[i];
      if (figure?.contains(place) ?? true) return stratum.solid;
    }
    return SOLIDS.none;
  }

  materialAt(place: Vector): Material {
    const { layers } = this;
    let top = layers[0].stratum;
    let speed = top;
    let density = top;
    let attenuation = top;
    for (let i = 1; i < layers.length; i++) {
      const { stratum, figure } = layers[i];
      if (figure && !figure.contains(place)) continue;
      top = stratum;
      if (top.speed) speed = top;
      if (top.density) density = top;
      if (top.attenuation) attenuation = top;
    }
    const { medium } = this;
    return medium.materialOf(
      speed,
      density,
      attenuation,
      top.solid,
      medium.isPiecewiseConstant ? place : mappedPlace(this.maps, place),
    );
  }

  /** The sorted fractions of a segment at which its material may change. The list runs from 0 to the first 1. */
  private crossings(from: Vector, to: Vector): number[] {
    const shares = [0];
    for (const { figure } of this.layers) figure?.crossings(from, to, shares);
    // This is an insertion sort in place, of the fractions that lie between the ends.
    let count = 1;
    for (let i = 1; i < shares.length; i++) {
      const share = shares[i];
      if (!(share > COINCIDENT && share < 1 - COINCIDENT)) continue;
      let at = count++;
      for (; shares[at - 1] > share; at--) shares[at] = shares[at - 1];
      shares[at] = share;
    }
    shares[count] = 1;
    return shares;
  }

  /** Splits a segment by material. Neighbouring spans lie in different sets of regions. */
  spans(from: Vector, to: Vector): MaterialSpan[] {
    const shares = this.crossings(from, to);
    const spans: MaterialSpan[] = [];
    for (let i = 1, start = 0; start < 1; i++) {
      const end = shares[i];
      if (end - start < COINCIDENT) continue;
      const material = this.materialAt(middleOf(from, to, start, end));
      if (start > 0 && spans[spans.length - 1].material.key === material.key) spans[spans.length - 1].to = end;
      else spans.push({ from: start, to: end, material });
      start = end;
    }
    return spans;
  }

  /** The spans of a segment that is one spacing long and follows an axis. */
  spansAlong(from: Vector, axis: number): MaterialSpan[] {
    const { end } = SCRATCH[from.length - 1];
    for (let i = 0; i < end.length; i++) end[i] = from[i] + Number(i === axis);
    return this.spans(from, end);
  }

  /** Whether no rigid solid lies between two places. */
  sees(from: Vector, to: Vector): boolean {
    const shares = this.crossings(from, to);
    for (let i = 1; shares[i - 1] < 1; i++)
      if (
        shares[i] - shares[i - 1] > COINCIDENT &&
        this.solidAt(middleOf(from, to, shares[i - 1], shares[i])) === SOLIDS.rigid
      )
        return false;
    return true;
  }

  /**
   * Visits each voxel that an edge may cut, by recursive bisection. It passes the geometry within `margin` of the
   * voxel.
   */
  eachCut(low: Vector, high: Vector, margin: number, visit: (origin: Vector, near: Geometry) => void): void {
    const from = low.slice();
    const to = high.slice();
    let axis = 0;
    for (let i = 0; i < low.length; i++) {
      from[i] -= margin;
      to[i] += margin;
      if (high[i] - low[i] > high[axis] - low[axis]) axis = i;
    }
    const near = this.within(from, to);
    if (!near.isCut) return;
    if (high[axis] - low[axis] === 1) return void visit(low, near);
    const upper = low.slice();
    const lower = high.slice();
    upper[axis] = lower[axis] = Math.floor((low[axis] + high[axis]) / 2);
    near.eachCut(low, lower, margin, visit);
    near.eachCut(upper, high, margin, visit);
  }
}
