/** The least and the greatest value of a profile within a region, from a bounded number of samples. */
import { eachLine, mediumPlaces, range, type Grid } from './grid';
import { checkedAlong, scratch, type Profile } from './profile';
import type { Cover } from './regions';

export type Bounds = [least: number, most: number];

/** Visits about `budget` points, spread over a region's bounds. An axis that is not in `axes` gets one point. */
function samplePoints(grid: Grid, cover: Cover | undefined, axes: number[], budget: number): number[][] {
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

/** The least is above the greatest if the region covers none of the samples. */
export function boundsOf(profile: Profile, grid: Grid, cover: Cover | undefined, budget: number): Bounds {
  if (profile.bounds) return profile.bounds;
  let [least, most] = [Infinity, -Infinity];
  const room = scratch();
  eachLine(samplePoints(grid, cover, cover ? range(grid.axes.length) : profile.axes, budget), (line) => {
    const covered = cover?.along(line);
    if (covered?.length === 0) return;
    const values = checkedAlong(profile, grid, line, room(line.points.length), covered);
    for (const value of covered?.map((i) => values[i]) ?? values) {
      if (value < least) least = value;
      if (value > most) most = value;
    }
  });
  return [least, most];
}

/** Whether a region lies wholly outside the grid. */
export const isEmpty = ({ least, most }: Cover, { axes }: Grid): boolean =>
  axes.some(({ points }, axis) => most[axis] < 0 || least[axis] > points - 1);
