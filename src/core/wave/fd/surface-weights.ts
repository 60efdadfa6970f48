/** Spreads a surface over the cells near it, by the same weights that interpolate across it. */
import type { ValueAt } from '../../experiment/scope';
import { range } from '../../range';
import { eachLine, NEARLY, type Grid } from '../grid/grid';
import type { CellWeights } from '../grid/weights';
import { moved, scaled, unitVectors, type Vector } from '../math/vectors';
import type { Geometry } from '../medium/geometry';
import { SOLIDS, type Matter } from '../medium/strata';
import type { WaveSource } from '../schema/sources';
import { eachPatch, type PatchVisitor } from '../sources/patches';
import type { Surface } from '../sources/surfaces';
import type { Coefficients } from './coefficients';
import {
  barriersAround,
  lagrangeWeight,
  offSolids,
  REACH,
  SKIN,
  tensorNeighbours,
  weightsBetween,
} from './interpolation';
import { cellOf } from './weights';

/** The share of a place that is solved. What lies beyond a side is not there, and what lies on a wall is half there. */
function presence({ axes }: Grid, foot: Vector, { most }: Surface): number {
  return axes.reduce((share, { low, high, before, cells }, axis) => {
    const [fromLow, fromHigh] = [foot[axis] + before, cells - 1 - before - foot[axis]];
    if (low === 'periodic') return most[axis] < Infinity || (fromLow > -NEARLY && fromHigh + 1 > NEARLY) ? share : 0;
    if (Math.min(fromLow, fromHigh) < -NEARLY) return 0;
    const onWall = (fromLow < NEARLY && low !== 'absorbing') || (fromHigh < NEARLY && high !== 'absorbing');
    return onWall ? share / 2 : share;
  }, 1);
}

/** Only the inner half of a cell on a rigid side is there, so it counts as covered if the inner side is. */
const offWalls = ({ axes }: Grid, foot: Vector): Vector =>
  axes.map(({ low, high, points }, axis) => {
    if (low === 'rigid' && foot[axis] < NEARLY) return 0.5;
    return high === 'rigid' && foot[axis] > points - 1 - NEARLY ? points - 1.5 : foot[axis];
  });

const admittanceOf = ({ density, speed, solid }: Matter): number => (solid ? 0 : 1 / (density * speed));

/** The lines that cross a cell in search of an opening, by their distance from its middle. */
const OFFSETS = range(17).map((i) => (0.499 * Math.ceil(i / 2) * (-1) ** i) / 8);

/** The cell of a point in a wall may still hold some of a surface, at its side or in a duct that runs through it. */
function openingBeside(geometry: Geometry, foot: Vector, sideways: Vector[]): Vector | undefined {
  for (const way of sideways) {
    const across = sideways.find((other) => other !== way);
    for (const middle of across ? OFFSETS.map((by) => moved(foot, across, by)) : [foot]) {
      const start = moved(middle, way, -0.499);
      const open = geometry.spans(start, moved(middle, way, 0.499)).find(({ matter }) => !matter.solid);
      if (open) return moved(start, way, 0.499 * (open.from + open.to));
    }
  }
  return undefined;
}

/** The flow into a point's cell, for a surface pressure of 1, where regions or solids are near. */
function flowNear(coefficients: Coefficients, geometry: Geometry, surface: Surface, point: Vector): number {
  const [foot, normal] = [surface.foot(point), surface.normal(point)];
  const steepest = normal.reduce((best, part, axis) => (Math.abs(part) > Math.abs(normal[best]) ? axis : best), 0);
  const sideways = unitVectors(point.length).filter((_, axis) => axis !== steepest);
  const open = offSolids(geometry, foot, [normal]) ?? openingBeside(geometry, foot, sideways);
  if (!open) return 0;
  const barriers = barriersAround(geometry, open, scaled(normal, surface.rise));
  const weight = (weightsBetween(barriers, surface.distance(point) / surface.rise).get(0) ?? 0) / surface.rise;
  if (weight === 0) return 0;

  const matter = geometry.matterAt(open);
  // A surface that lies on a face launches its amplitude into whatever is on each side.
  const touching = barriers.find(({ at }) => Math.abs(at) <= SKIN);
  const admittance = admittanceOf(matter) + admittanceOf(touching?.beyond ?? matter);
  if (barriers.some(({ square, beyond }) => !square && beyond.solid !== SOLIDS.soft)) return weight * admittance;
  // The link that leads away from the nearest barrier tells how much of the cell's cross-section is open.
  const [nearest] = barriers.map(({ at }) => at).sort((a, b) => Math.abs(a) - Math.abs(b)) as (number | undefined)[];
  const link = point.with(steepest, point[steepest] - Number((nearest ?? 0) * normal[steepest] > 0));
  const beyond = nearest !== undefined && surface.distance(point) / surface.rise / nearest >= 1;
  return weight * admittance * (beyond ? 1 : matter.density * coefficients.conductanceAt(link, steepest));
}

/** Whether a rigid wall that is slanted or curved lies close before or behind a place. */
function isBaffled({ geometry }: Coefficients, place: Vector, normal: Vector): boolean {
  const open = offSolids(geometry, place, [normal]);
  return (
    open !== undefined &&
    barriersAround(geometry, open, normal).some(({ beyond, square }) => beyond.solid === SOLIDS.rigid && !square)
  );
}

/**
 * Along such a wall the grid points lie at every depth, so the surface is summed patch by patch. A patch on the wall is
 * a flow into the cut cell that holds it, and one before the wall is shared among its nearest points.
 */
function patchWeights(
  coefficients: Coefficients,
  surface: Surface,
  patches: (visit: PatchVisitor) => void,
): CellWeights[] {
  const { grid } = coefficients.medium;
  const scale = (coefficients.densityUnit * grid.spacing) / coefficients.dt;
  const stiffnesses = new Map<number, number>();
  const stiffnessAt = (point: Vector): number => {
    const { cell } = cellOf(grid, point, true);
    const stiffness = stiffnesses.get(cell) ?? coefficients.at(point)[0];
    stiffnesses.set(cell, stiffness);
    return stiffness;
  };
  const sums = surface.elements.map(() => new Map<number, number>());
  patches((given, area, element) => {
    const geometry = coefficients.geometry.within(
      given.map((x) => x - 2.5),
      given.map((x) => x + 2.5),
    );
    const normal = surface.normal(given);
    const place = offSolids(geometry, given, [normal]);
    if (!place) return;
    const isRigid = (one: Vector): boolean => geometry.solidAt(one) === SOLIDS.rigid;
    const onWall = [SKIN, -SKIN].some((by) => !geometry.sees(place, moved(place, normal, by)));
    // A point within a thin wall may stand for the fluid on its other side.
    const isThick = [2, -2].some((by) => isRigid(moved(place, normal, by)));
    const near = tensorNeighbours(place, 1).filter(
      ({ point }) => stiffnessAt(point) > 0 && (isRigid(point) ? isThick : geometry.sees(place, point)),
    );
    const receivers = onWall ? near.sort((a, b) => b.weight - a.weight).slice(0, 1) : near;
    const total = receivers.reduce((sum, { weight }) => sum + weight, 0);
    const flow = (onWall ? 1 : 2) * area * presence(grid, given, surface) * admittanceOf(geometry.matterAt(place));
    for (const { point, weight } of receivers) {
      const { cell, factor } = cellOf(grid, point, true);
      sums[element].set(
        cell,
        (sums[element].get(cell) ?? 0) + (scale * stiffnessAt(point) * factor * flow * weight) / total,
      );
    }
  });
  return sums.map((sum, i) => ({
    cells: [...sum.keys()],
    weights: [...sum.values()].map((weight) => weight * surface.elements[i].gain),
  }));
}

/** For each element, what a surface pressure of 1 adds to the pressure in a step. */
export function surfaceWeights(
  coefficients: Coefficients,
  source: Exclude<WaveSource, { kind: 'point' }>,
  at: ValueAt,
  surface: Surface,
): CellWeights[] {
  const { grid } = coefficients.medium;
  const middle = source.position.map((quantity) => at(quantity) / grid.spacing);
  if (isBaffled(coefficients, middle, surface.normal(middle)))
    return patchWeights(coefficients, surface, (visit) => eachPatch(source, at, grid, visit));
  const spans = grid.axes.map(({ before, cells, low }, axis) => {
    const margin = REACH + 1 + (low === 'periodic' && !surface.endless ? cells : 0);
    const wanted = [Math.floor(surface.least[axis]) - REACH, Math.ceil(surface.most[axis]) + REACH];
    const [first, last] = [Math.max(wanted[0], -before - margin), Math.min(wanted[1], cells - before + margin)];
    return { points: range(last - first + 1, first), whole: first === wanted[0] && last === wanted[1] };
  });
  const cellWeights = surface.elements.map((): CellWeights => ({ cells: [], weights: [] }));
  const areas = new Float64Array(cellWeights.length);

  const around = (geometry: Geometry, low: Vector, high: Vector): Geometry =>
    geometry.within(
      low.map((x) => x - 2 * REACH - 1),
      high.map((x) => x + 2 * REACH + 1),
    );
  const nearby = around(
    coefficients.geometry,
    spans.map(({ points }) => points[0]),
    spans.map(({ points }) => points[points.length - 1]),
  );
  const scale = (coefficients.densityUnit * grid.spacing) / coefficients.dt;

  eachLine(
    spans.map(({ points }) => points),
    (line) => {
      const place = [...line.at];
      for (const point of spans[line.axis].points) {
        place[line.axis] = point;
        const distance = surface.distance(place) / surface.rise;
        if (Math.abs(distance) > REACH) continue;
        const weight = lagrangeWeight(distance) / surface.rise;
        const geometry = nearby.isCut ? around(nearby, place, place) : nearby;
        if (weight === 0 && !geometry.isCut) continue;
        const foot = surface.foot(place);
        surface.cover(foot, (element, share) => (areas[element] += weight * share));
        const { cell, factor } = cellOf(grid, place, true);
        const kept = factor * presence(grid, foot, surface);
        if (kept === 0) continue;
        let added: number | undefined;
        surface.cover(surface.foot(offWalls(grid, foot)), (element, share) => {
          if (share === 0) return;
          added ??=
            scale *
            coefficients.at(place)[0] *
            (geometry.isCut
              ? flowNear(coefficients, geometry, surface, place)
              : 2 * weight * admittanceOf(geometry.matterAt(place)));
          if (added === 0) return;
          cellWeights[element].cells.push(cell);
          cellWeights[element].weights.push(added * share * kept);
        });
      }
    },
  );
  // An element that was drawn whole is given its true area, so that its strength does not depend on the grid.
  const whole = !surface.endless && spans.every((span) => span.whole);
  return cellWeights.map(({ cells, weights }, i) => {
    const { area, gain } = surface.elements[i];
    return { cells, weights: weights.map((weight) => weight * gain * (whole ? area / areas[i] : 1)) };
  });
}
