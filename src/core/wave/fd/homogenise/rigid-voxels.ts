/**
 * Rigid solids, by cut-cell finite volumes. A node gets the volume of fluid in its cell, and a link gets the open area
 * of the face between two cells. A node inside a solid still takes part if its cell has fluid, and is then represented
 * by an anchor in that fluid. Fluid goes only to nodes whose anchors can reach it, so a wall that is thinner than a
 * cell lets nothing through.
 */
import { range } from '../../../range';
import type { Vector } from '../../math/vectors';
import type { Geometry } from '../../medium/geometry';
import { SOLIDS, type Material } from '../../medium/strata';
import { cornerOf, type Lumps } from './lumps';
import { addBreaks, NO_AXIS, quadratureOf, ruleWith, type Quadrature, type QuadratureRule } from './quadrature';

export interface Voxel {
  origin: Vector;
  /** The geometry within the voxel, and that within half a spacing of it. */
  geometry: Geometry;
  around: Geometry;
}

/** A volume of one fluid, or a part of a face, that lies in the cell of one corner. */
interface FluidPiece {
  corner: number;
  size: number;
  material: Material;
  /** A place in the piece, and its squared distance from the corner. */
  place: number[];
  depth: number;
}

/** Breaks ties between anchors, so that the choice never depends on rounding. */
const TILT = [1e-2, 3.1e-3, 1.3e-3];

/** Collects the fluid along lines through a voxel. */
class FluidPieces {
  list: FluidPiece[] = [];
  /** Whether a line has met fluid on both sides of a solid. */
  parted = false;

  /**
   * With `joining`, the pieces of one fluid in one cell are merged, and keep the place that is furthest from the
   * corner.
   */
  constructor(
    private readonly voxel: Voxel,
    private readonly joining: boolean,
  ) {}

  /** Traces lines from `start`, offset by the quadrature rules of up to two other axes. */
  trace(start: Vector, along: number, others: number[], [rows = NO_AXIS, columns = NO_AXIS]: QuadratureRule[]): this {
    const place = start.slice();
    for (const row of rows) {
      for (const column of columns) {
        if (others.length > 0) place[others[0]] = start[others[0]] + row.at;
        if (others.length > 1) place[others[1]] = start[others[1]] + column.at;
        place[along] = start[along];
        let walls = 0;
        for (const { from, to, material } of this.voxel.geometry.spansAlong(place, along)) {
          if (material.solid === SOLIDS.rigid) walls += Number(from > 0);
          else this.parted ||= walls > 0;
          for (let half = 0; half < 1; half += 0.5) {
            const low = Math.max(from, half);
            const high = Math.min(to, half + 0.5);
            place[along] = start[along] + (low + high) / 2;
            if (high > low) this.add(place, row.weight * column.weight * (high - low), material);
          }
        }
      }
    }
    return this;
  }

  add(place: Vector, size: number, material: Material): void {
    if (material.solid === SOLIDS.rigid) return;
    let corner = 0;
    let depth = 0;
    for (let axis = 0; axis < place.length; axis++) {
      const high = Number(place[axis] - this.voxel.origin[axis] > 0.5 + 1e-9);
      const offset = place[axis] - this.voxel.origin[axis] - high;
      corner |= high << axis;
      depth += offset * (offset + TILT[axis]);
    }
    for (let i = 0; this.joining && i < this.list.length; i++) {
      const piece = this.list[i];
      if (piece.corner !== corner || piece.material.key !== material.key) continue;
      piece.size += size;
      if (depth <= piece.depth) return;
      piece.depth = depth;
      for (let axis = 0; axis < place.length; axis++) piece.place[axis] = place[axis];
      return;
    }
    this.list.push({ corner, size, material, place: place.slice(), depth });
  }
}

/** Returns the fluid pieces of a voxel. They are merged unless a wall may lie between them. */
function piecesOf(voxel: Voxel, start: Vector, [along, ...others]: number[], rules: QuadratureRule[]): FluidPiece[] {
  const joined = new FluidPieces(voxel, true).trace(start, along, others, rules);
  return joined.parted ? new FluidPieces(voxel, false).trace(start, along, others, rules).list : joined.list;
}

/** The open parts of the plane that halves the voxel's edges along an axis. */
function openingsOf(voxel: Voxel, { axes, rules, varying }: Quadrature, axis: number): FluidPiece[] {
  const start = voxel.origin.slice();
  start[axis] += 0.5;
  const within = axes.filter((other) => other !== axis);
  if (within.length === 0) {
    const single = new FluidPieces(voxel, true);
    single.add(start, 1, voxel.geometry.materialAt(start));
    return single.list;
  }
  const across = within.slice(1).map((other) => {
    if (!varying.includes(other)) return rules[other];
    const breaks: number[] = [];
    const place = start.slice();
    for (let line = 0; line < 3; line++, place[within[0]] += 0.5) addBreaks(voxel.geometry, place, other, breaks);
    return ruleWith(breaks);
  });
  return piecesOf(voxel, start, within, across);
}

/** Whether fluid joins two places, straight or around one corner, as at the mouth of a slit. */
function reaches(geometry: Geometry, from: Vector, to: Vector): boolean {
  if (geometry.sees(from, to)) return true;
  const turns = from.flatMap((_, axis) => [from.with(axis, to[axis]), to.with(axis, from[axis])]);
  return turns.some((turn) => geometry.sees(from, turn) && geometry.sees(turn, to));
}

/** Returns the piece's own corner if `takes` accepts it, or else the nearest corner that it accepts. */
function nearestCorner(
  origin: Vector,
  { place, corner }: FluidPiece,
  takes: (corner: number) => boolean,
): number | undefined {
  if (takes(corner)) return corner;
  const distance = (other: number): number =>
    cornerOf(origin, other).reduce((sum, x, axis) => sum + (x - place[axis]) ** 2, 0);
  return range(2 ** origin.length)
    .filter((other) => other !== corner)
    .sort((a, b) => distance(a) - distance(b))
    .find(takes);
}

/** Lumps the voxels that a rigid solid cuts. Gives the anchor of each node within a solid that has fluid in its cell. */
export function lumpRigid(voxels: Voxel[], solids: Uint8Array, lumps: Lumps): Map<number, Vector> {
  const deepest = new Map<number, FluidPiece>();
  const traced = voxels.map((voxel) => {
    const quadrature = quadratureOf(voxel.geometry, voxel.origin, true);
    const { axes, rules } = quadrature;
    const pieces = piecesOf(
      voxel,
      voxel.origin,
      axes,
      axes.slice(1).map((axis) => rules[axis]),
    );
    const corners = lumps.cornersOf(voxel.origin);
    for (const piece of pieces) {
      const index = corners[piece.corner];
      if (solids[index] === SOLIDS.rigid && piece.depth > (deepest.get(index)?.depth ?? -1)) deepest.set(index, piece);
    }
    return { voxel, quadrature, pieces, corners };
  });

  for (const { voxel, quadrature, pieces, corners } of traced) {
    const { origin, around } = voxel;
    const anchors = corners.map((index, corner) =>
      solids[index] === SOLIDS.rigid ? deepest.get(index)?.place : cornerOf(origin, corner),
    );
    const sees = (corner: number, { place }: FluidPiece): boolean =>
      anchors[corner] !== undefined && reaches(around, anchors[corner], place);
    for (const piece of pieces) {
      const corner = nearestCorner(origin, piece, (one) => sees(one, piece));
      if (corner === undefined) continue;
      lumps.compliances.forEach(
        (values, term) => (values[corners[corner]] += piece.size * piece.material.compliances[term]),
      );
    }
    lumps.conductances.forEach((values, axis) => {
      const bit = 1 << axis;
      for (const piece of openingsOf(voxel, quadrature, axis)) {
        const low = nearestCorner(origin, piece, (one) => !(one & bit) && sees(one, piece) && sees(one | bit, piece));
        if (low !== undefined) values[corners[low]] += piece.size / piece.material.density;
      }
    });
  }
  return new Map([...deepest].map(([index, { place }]) => [index, place]));
}
