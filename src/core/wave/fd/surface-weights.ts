/** Spreads a surface source over the cells near it, by the Lagrange weights that interpolate across it. */
import type { ValueAt } from '../../experiment/scope';
import { range } from '../../range';
import { eachLine, EPSILON, type Grid } from '../grid/grid';
import type { CellWeights } from '../grid/weights';
import { moved, scaled, unitVectors, type Vector } from '../math/vectors';
import type { Geometry } from '../medium/geometry';
import { SOLIDS, type Material } from '../medium/strata';
import type { WaveSource } from '../schema/sources';
import { eachPatch, type PatchVisitor } from '../sources/patches';
import type { Surface } from '../sources/surfaces';
import type { Coefficients } from './coefficients';
import {
  barriersAround,
  lagrangeWeight,
  offSolids,
  INTERPOLATION_RADIUS,
  SKIN,
  tensorNeighbours,
  weightsBetween,
} from './interpolation';
import { cellOf } from './weights';

/** The share of a place on a surface that lies in the domain: 0 beyond a side, and a half on a reflecting side. */
function presence({ axes }: Grid, foot: Vector, { most }: Surface): number {
  return axes.reduce((share, { low, high, before, cells }, axis) => {
    const fromLow = foot[axis] + before;
    const fromHigh = cells - 1 - before - foot[axis];
    if (low === 'periodic') return most[axis] < Infinity || (fromLow > -EPSILON && fromHigh + 1 > EPSILON) ? share : 0;
    if (Math.min(fromLow, fromHigh) < -EPSILON) return 0;
    const onWall = (fromLow < EPSILON && low !== 'absorbing') || (fromHigh < EPSILON && high !== 'absorbing');
    return onWall ? share / 2 : share;
  }, 1);
}

/** Moves a place on a rigid side to the inner half of its cell, since only that half lies in the domain. */
const offWalls = ({ axes }: Grid, foot: Vector): Vector =>
  axes.map(({ low, high, nodes }, axis) => {
    if (low === 'rigid' && foot[axis] < EPSILON) return 0.5;
    return high === 'rigid' && foot[axis] > nodes - 1 - EPSILON ? nodes - 1.5 : foot[axis];
  });

const admittanceOf = ({ density, speed, solid }: Material): number => (solid ? 0 : 1 / (density * speed));

/** The offsets from a cell's middle of the lines that search it for an opening. */
const OFFSETS = range(17).map((i) => (0.499 * Math.ceil(i / 2) * (-1) ** i) / 8);

/** Finds fluid in the cell of a node that lies in a wall: at the cell's side, or in a duct that runs through it. */
function openingBeside(geometry: Geometry, foot: Vector, sideways: Vector[]): Vector | undefined {
  for (const way of sideways) {
    const across = sideways.find((other) => other !== way);
    for (const middle of across ? OFFSETS.map((by) => moved(foot, across, by)) : [foot]) {
      const start = moved(middle, way, -0.499);
      const open = geometry.spans(start, moved(middle, way, 0.499)).find(({ material }) => !material.solid);
      if (open) return moved(start, way, 0.499 * (open.from + open.to));
    }
  }
  return undefined;
}

/** The flow into a node's cell, for a surface pressure of 1, where regions or solids are near. */
function flowNear(coefficients: Coefficients, geometry: Geometry, surface: Surface, node: Vector): number {
  const foot = surface.foot(node);
  const normal = surface.normal(node);
  const steepest = normal.reduce((best, part, axis) => (Math.abs(part) > Math.abs(normal[best]) ? axis : best), 0);
  const sideways = unitVectors(node.length).filter((_, axis) => axis !== steepest);
  const open = offSolids(geometry, foot, [normal]) ?? openingBeside(geometry, foot, sideways);
  if (!open) return 0;
  const barriers = barriersAround(geometry, open, scaled(normal, surface.rise));
  const weight = (weightsBetween(barriers, surface.distance(node) / surface.rise).get(0) ?? 0) / surface.rise;
  if (weight === 0) return 0;

  const material = geometry.materialAt(open);
  // A surface that lies on a face launches its amplitude into whatever is on each side.
  const touching = barriers.find(({ at }) => Math.abs(at) <= SKIN);
  const admittance = admittanceOf(material) + admittanceOf(touching?.beyond ?? material);
  if (barriers.some(({ square, beyond }) => !square && beyond.solid !== SOLIDS.soft)) return weight * admittance;
  // The link that leads away from the nearest barrier tells how much of the cell's cross-section is open.
  const [nearest] = barriers.map(({ at }) => at).sort((a, b) => Math.abs(a) - Math.abs(b)) as (number | undefined)[];
  const link = node.with(steepest, node[steepest] - Number((nearest ?? 0) * normal[steepest] > 0));
  const beyond = nearest !== undefined && surface.distance(node) / surface.rise / nearest >= 1;
  return weight * admittance * (beyond ? 1 : material.density * coefficients.conductanceAt(link, steepest));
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
 * Turns a stiffness times a flow into the pressure that a step adds. The stiffness holds `timeCorrection`, of which a
 * source that acts on the pressure, and not on its rate, needs only the square root.
 */
const surfaceScale = ({ densityUnit, medium, dt, correction }: Coefficients): number =>
  (densityUnit * medium.grid.spacing) / (dt * Math.sqrt(correction));

/**
 * The weights of a surface beside a slanted or curved wall. The nodes lie at every depth there, so the surface is
 * summed patch by patch. A patch on the wall flows into the cut cell that holds it, and a patch in front of the wall is
 * shared among its nearest nodes.
 */
function patchWeights(
  coefficients: Coefficients,
  surface: Surface,
  patches: (visit: PatchVisitor) => void,
): CellWeights[] {
  const { grid } = coefficients.medium;
  const scale = surfaceScale(coefficients);
  const stiffnesses = new Map<number, number>();
  const stiffnessAt = (node: Vector): number => {
    const { cell } = cellOf(grid, node, true);
    const stiffness = stiffnesses.get(cell) ?? coefficients.at(node)[0];
    stiffnesses.set(cell, stiffness);
    return stiffness;
  };
  const sums = surface.elements.map(() => new Map<number, number>());
  patches((given, area, element) => {
    const geometry = coefficients.geometry.around(given, 2.5);
    const normal = surface.normal(given);
    const place = offSolids(geometry, given, [normal]);
    if (!place) return;
    const isRigid = (one: Vector): boolean => geometry.solidAt(one) === SOLIDS.rigid;
    const onWall = [SKIN, -SKIN].some((by) => !geometry.sees(place, moved(place, normal, by)));
    // A node within a thin wall may stand for the fluid on its other side.
    const isThick = [2, -2].some((by) => isRigid(moved(place, normal, by)));
    const near = tensorNeighbours(place, 1).filter(
      ({ node }) => stiffnessAt(node) > 0 && (isRigid(node) ? isThick : geometry.sees(place, node)),
    );
    const receivers = onWall ? near.sort((a, b) => b.weight - a.weight).slice(0, 1) : near;
    const total = receivers.reduce((sum, { weight }) => sum + weight, 0);
    const flow = (onWall ? 1 : 2) * area * presence(grid, given, surface) * admittanceOf(geometry.materialAt(place));
    for (const { node, weight } of receivers) {
      const { cell, factor } = cellOf(grid, node, true);
      sums[element].set(
        cell,
        (sums[element].get(cell) ?? 0) + (scale * stiffnessAt(node) * factor * flow * weight) / total,
      );
    }
  });
  return sums.map((sum, i) => ({
    cells: [...sum.keys()],
    weights: [...sum.values()].map((weight) => weight * surface.elements[i].gain),
  }));
}

/** For each transducer element, the weights that a surface pressure of 1 adds to the pressure in a step. */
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
    const margin = INTERPOLATION_RADIUS + 1 + (low === 'periodic' && !surface.endless ? cells : 0);
    const wanted = [
      Math.floor(surface.least[axis]) - INTERPOLATION_RADIUS,
      Math.ceil(surface.most[axis]) + INTERPOLATION_RADIUS,
    ];
    const first = Math.max(wanted[0], -before - margin);
    const last = Math.min(wanted[1], cells - before + margin);
    return { nodes: range(last - first + 1, first), whole: first === wanted[0] && last === wanted[1] };
  });
  const cellWeights = surface.elements.map((): CellWeights => ({ cells: [], weights: [] }));
  const areas = new Float64Array(cellWeights.length);

  const around = (geometry: Geometry, low: Vector, high: Vector): Geometry =>
    geometry.within(
      low.map((x) => x - 2 * INTERPOLATION_RADIUS - 1),
      high.map((x) => x + 2 * INTERPOLATION_RADIUS + 1),
    );
  const nearby = around(
    coefficients.geometry,
    spans.map(({ nodes }) => nodes[0]),
    spans.map(({ nodes }) => nodes[nodes.length - 1]),
  );
  const scale = surfaceScale(coefficients);
  const { isCut } = nearby;
  const hasWalls = grid.axes.some(({ low, high }) => low === 'rigid' || high === 'rigid');

  const addNode = (place: Vector, weight: number): void => {
    const foot = surface.foot(place);
    let covers = surface.cover(foot);
    for (const { element, share } of covers) areas[element] += weight * share;
    if (hasWalls) covers = surface.cover(surface.foot(offWalls(grid, foot)));
    if (covers.length === 0) return;
    const { cell, factor } = cellOf(grid, place, true);
    const kept = factor * presence(grid, foot, surface);
    if (kept === 0) return;
    const geometry = isCut ? around(nearby, place, place) : nearby;
    const flow = geometry.isCut
      ? flowNear(coefficients, geometry, surface, place)
      : 2 * weight * admittanceOf(geometry.materialAt(place));
    const added = flow && scale * coefficients.at(place)[0] * flow;
    if (added === 0) return;
    for (const { element, share } of covers) {
      cellWeights[element].cells.push(cell);
      cellWeights[element].weights.push(added * share * kept);
    }
  };

  eachLine(
    spans.map(({ nodes }) => nodes),
    (line) => {
      const place = [...line.at];
      for (let i = 0; i < line.nodes.length; i++) {
        place[line.axis] = line.nodes[i];
        const distance = surface.distance(place) / surface.rise;
        if (Math.abs(distance) > INTERPOLATION_RADIUS) {
          // The surface comes no nearer than by a spacing for each node.
          i += Math.max(Math.floor((Math.abs(distance) - INTERPOLATION_RADIUS) * surface.rise) - 1, 0);
          continue;
        }
        addNode(place, lagrangeWeight(distance) / surface.rise);
      }
    },
  );
  // An element that lies wholly in the grid is scaled to its true area, so that its strength does not depend on the
  // grid.
  const whole = !surface.endless && spans.every((span) => span.whole);
  return cellWeights.map(({ cells, weights }, i) => {
    const { area, gain } = surface.elements[i];
    return { cells, weights: weights.map((weight) => weight * gain * (whole ? area / areas[i] : 1)) };
  });
}
