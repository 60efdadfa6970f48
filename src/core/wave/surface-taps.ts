/** Spreads a surface over the cells near it, by the same weights that interpolate across it. */
import type { Coefficients } from './coefficients';
import type { Geometry } from './geometry/geometry';
import { eachLine, NEARLY, range, type Grid } from './grid';
import { barriersAround, cardinal, offSolids, REACH, SKIN, unitVectors, weightsBetween } from './interpolation';
import { SOLIDS, type Matter } from './medium';
import type { Surface } from './surfaces';
import { cellOf, type Taps } from './taps';
import { scaled, type Vector } from './vectors';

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

/** The flow into a point's cell, for a surface pressure of 1, where regions or solids are near. */
function flowNear(coefficients: Coefficients, geometry: Geometry, surface: Surface, point: Vector): number {
  const [foot, normal] = [surface.foot(point), surface.normal(point)];
  const steepest = normal.reduce((best, part, axis) => (Math.abs(part) > Math.abs(normal[best]) ? axis : best), 0);
  const sideways = unitVectors(point.length).filter((_, axis) => axis !== steepest);
  // The cell of a point in a wall beside the surface may still hold some of the surface.
  const diagonals =
    sideways.length > 1 ? [1, -1].map((sign) => sideways[0].map((x, i) => x + sign * sideways[1][i])) : [];
  const open = offSolids(geometry, foot, [normal]) ?? offSolids(geometry, foot, [...sideways, ...diagonals], [0.499]);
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

/** For each element, what a surface pressure of 1 adds to the pressure in a step. */
export function surfaceTaps(coefficients: Coefficients, surface: Surface): Taps[] {
  const { grid } = coefficients.medium;
  const spans = grid.axes.map(({ before, cells, low }, axis) => {
    const margin = REACH + 1 + (low === 'periodic' && !surface.endless ? cells : 0);
    const wanted = [Math.floor(surface.least[axis]) - REACH, Math.ceil(surface.most[axis]) + REACH];
    const [first, last] = [Math.max(wanted[0], -before - margin), Math.min(wanted[1], cells - before + margin)];
    return { points: range(last - first + 1, first), whole: first === wanted[0] && last === wanted[1] };
  });
  const taps = surface.elements.map((): Taps => ({ cells: [], weights: [] }));
  const areas = new Float64Array(taps.length);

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
        const weight = cardinal(distance) / surface.rise;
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
          taps[element].cells.push(cell);
          taps[element].weights.push(added * share * kept);
        });
      }
    },
  );
  // An element that was drawn whole is given its true area, so that its strength does not depend on the grid.
  const whole = !surface.endless && spans.every((span) => span.whole);
  return taps.map(({ cells, weights }, i) => {
    const { area, gain } = surface.elements[i];
    return { cells, weights: weights.map((weight) => weight * gain * (whole ? area / areas[i] : 1)) };
  });
}
