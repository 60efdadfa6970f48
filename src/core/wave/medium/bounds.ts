/** The least and the greatest value of a profile within a region, from a bounded number of samples. */
import { formatNumber, roundDown } from '../../format';
import { refuse } from '../../problem';
import { range } from '../../range';
import type { RegionCover } from '../geometry/regions';
import { describePlace, eachLine, mediumPlaces, type Grid, type GridLine } from '../grid/grid';
import { checkedAlong } from '../grid/profile';
import { scratch, type SpatialProfile } from '../grid/spatial-profile';
import { MAX_LOSS } from './relaxation';

export type Bounds = [least: number, most: number];

/** Chooses about `budget` nodes, spread over a region's bounds. An axis that is not in `axes` gets one node. */
function sampleNodes(grid: Grid, cover: RegionCover | undefined, axes: number[], budget: number): number[][] {
  const places = mediumPlaces(grid);
  const spans = places.count.map((all, axis) => ({
    axis,
    first: cover?.first[axis] ?? places.offset,
    count: !axes.includes(axis) ? 1 : cover ? Math.max(cover.last[axis] - cover.first[axis] + 1, 0) : all,
  }));
  const lists: number[][] = [];
  let left = budget;
  for (const [i, { axis, first, count }] of spans.toSorted((a, b) => a.count - b.count).entries()) {
    const taken = Math.min(count, Math.max(Math.round(left ** (1 / (spans.length - i))), 2));
    lists[axis] = range(taken).map((k) => first + Math.round((k * (count - 1)) / Math.max(taken - 1, 1)));
    left /= Math.max(taken, 1);
  }
  return lists;
}

/** Returns a least value above the greatest if the region covers none of the samples. */
export function boundsOf(profile: SpatialProfile, grid: Grid, cover: RegionCover | undefined, budget: number): Bounds {
  if (profile.bounds) return profile.bounds;
  let least = Infinity;
  let most = -Infinity;
  const workspace = scratch();
  eachLine(sampleNodes(grid, cover, cover ? range(grid.axes.length) : profile.axes, budget), (line) => {
    const covered = cover?.along(line);
    if (covered?.length === 0) return;
    const values = checkedAlong(profile, grid, line, workspace(line.nodes.length), covered);
    for (const value of covered?.map((i) => values[i]) ?? values) {
      if (value < least) least = value;
      if (value > most) most = value;
    }
  });
  return [least, most];
}

/** Whether a region lies wholly outside the grid. */
export const isEmpty = ({ least, most }: RegionCover, { axes }: Grid): boolean =>
  axes.some(({ nodes }, axis) => most[axis] < 0 || least[axis] > nodes - 1);

/**
 * Refuses a speed or a loss that is too high. Loading only samples a formula, so a narrow peak is first seen when the
 * medium is rasterised. `limit` is the stable Courant number.
 */
export function refusePeak(
  grid: Grid,
  line: GridLine,
  index: number,
  speed: number,
  loss: number,
  limit: number,
): never {
  const place = `At ${describePlace(grid, line, index)}`;
  if (!(loss <= MAX_LOSS)) refuse('medium', `${place} the attenuation is above the limit of 13.6 dB a wavelength.`);
  const step = roundDown((limit * grid.spacing) / speed, 4);
  refuse(
    'dt',
    `${place} the speed is ${formatNumber(speed, 6)} m/s, which makes the step unstable. Give a dt below ${step} s.`,
  );
}
