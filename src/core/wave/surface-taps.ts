/** Spreads a surface over the cells near it, by the same weights that interpolate across it. */
import { eachLine, NEARLY, range, type Grid } from './grid';
import type { Medium } from './medium';
import type { Surface } from './surfaces';
import { cardinal, cellOf, REACH, within, type Taps } from './taps';
import type { Vector } from './vectors';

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

/** For each element, what a surface pressure of 1 adds to the pressure in a step. */
export function surfaceTaps(medium: Medium, surface: Surface, dt: number): Taps[] {
  const { grid } = medium;
  const spans = grid.axes.map(({ before, cells, low }, axis) => {
    const margin = REACH + 1 + (low === 'periodic' && !surface.endless ? cells : 0);
    const wanted = [Math.floor(surface.least[axis]) - REACH, Math.ceil(surface.most[axis]) + REACH];
    const [first, last] = [Math.max(wanted[0], -before - margin), Math.min(wanted[1], cells - before + margin)];
    return { points: range(last - first + 1, first), whole: first === wanted[0] && last === wanted[1] };
  });
  const taps = surface.elements.map((): Taps => ({ cells: [], weights: [] }));
  const areas = new Float64Array(taps.length);

  eachLine(
    spans.map(({ points }) => points),
    (line) => {
      const place = [...line.at];
      const near: { point: number; weight: number }[] = [];
      for (const point of spans[line.axis].points) {
        place[line.axis] = point;
        const weight = cardinal(surface.distance(place) / surface.rise) / surface.rise;
        if (weight !== 0) near.push({ point, weight });
      }
      if (near.length === 0) return;
      const { speed, solid } = medium.along(within(grid, { ...line, points: near.map(({ point }) => point) }));
      near.forEach(({ point, weight }, i) => {
        place[line.axis] = point;
        const foot = surface.foot(place);
        surface.cover(foot, (element, share) => (areas[element] += weight * share));
        const { cell, factor } = cellOf(grid, place, true);
        const kept = solid[i] ? 0 : factor * presence(grid, foot, surface);
        if (kept === 0) return;
        surface.cover(surface.foot(offWalls(grid, foot)), (element, share) => {
          if (share === 0) return;
          taps[element].cells.push(cell);
          taps[element].weights.push((2 * speed[i] * dt * weight * share * kept) / grid.spacing);
        });
      });
    },
  );
  // An element that was drawn whole is given its true area, so that its strength does not depend on the grid.
  const whole = !surface.endless && spans.every((span) => span.whole);
  return taps.map(({ cells, weights }, i) => {
    const { area, gain } = surface.elements[i];
    return { cells, weights: weights.map((weight) => weight * gain * (whole ? area / areas[i] : 1)) };
  });
}
