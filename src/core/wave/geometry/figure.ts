/** The exact shape of a region. Lengths in this folder are in spacings, from the grid's first node. */
import type { Vector } from '../math/vectors';

export interface Figure {
  /** The axes along which it varies. */
  axes: number[];
  /** Whether a place lies in the figure or on its edge. */
  contains(place: Vector): boolean;
  /**
   * Adds the fractions of a segment at which it enters or leaves the figure. Extra ones, even beyond the ends, do no
   * harm.
   */
  crossings(from: Vector, to: Vector, into: number[]): void;
  /**
   * Returns true if the figure fills a box, and false if it misses it. Otherwise returns a figure, perhaps a simpler
   * one, that is the same within the box.
   */
  within(low: Vector, high: Vector): Figure | boolean;
}

/** A figure with its bounding box. */
export interface Bounded {
  figure: Figure;
  least: Vector;
  most: Vector;
}

export function union(a: Figure, b: Figure): Omit<Figure, 'within'> {
  return {
    axes: [...new Set([...a.axes, ...b.axes])],
    contains: (place) => a.contains(place) || b.contains(place),
    crossings(from, to, into) {
      a.crossings(from, to, into);
      b.crossings(from, to, into);
    },
  };
}

export function intersection(a: Figure, b: Figure): Figure {
  return {
    ...union(a, b),
    contains: (place) => a.contains(place) && b.contains(place),
    within(low, high) {
      const first = a.within(low, high);
      const second = b.within(low, high);
      if (typeof first === 'boolean') return first && second;
      return typeof second === 'boolean' ? second && first : intersection(first, second);
    },
  };
}

/** A piecewise linear map of one coordinate, which is the identity on the range `kept`. */
export interface AxisMap {
  kept: [from: number, to: number];
  /** At a jump, `near` says which side's value is wanted. */
  at(x: number, near: number): number;
  kinks(from: number, to: number): number[];
}

export const isKept = (maps: AxisMap[], a: Vector, b: Vector): boolean =>
  maps.every(({ kept }, axis) => Math.min(a[axis], b[axis]) >= kept[0] && Math.max(a[axis], b[axis]) <= kept[1]);

export const mappedPlace = (maps: AxisMap[], place: Vector, near = place): number[] =>
  place.map((x, axis) => maps[axis].at(x, near[axis]));

/** The preimage of a figure under a map of each axis. */
export function mapped(figure: Figure, maps: AxisMap[]): Figure {
  return {
    axes: figure.axes,
    contains: (place) => figure.contains(mappedPlace(maps, place)),
    crossings(from, to, into) {
      if (isKept(maps, from, to)) return void figure.crossings(from, to, into);
      const shares = [0, 1];
      maps.forEach((map, axis) => {
        for (const kink of map.kinks(Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis])))
          shares.push((kink - from[axis]) / (to[axis] - from[axis]));
      });
      shares.sort((a, b) => a - b);
      const placeAt = (share: number): number[] => from.map((x, axis) => x + share * (to[axis] - x));
      for (let i = 1; i < shares.length; i++) {
        const start = shares[i - 1];
        const end = shares[i];
        const middle = placeAt((start + end) / 2);
        const found: number[] = [];
        figure.crossings(mappedPlace(maps, placeAt(start), middle), mappedPlace(maps, placeAt(end), middle), found);
        into.push(
          end,
          ...found.filter((share) => share > 0 && share < 1).map((share) => start + share * (end - start)),
        );
      }
    },
    within(low, high) {
      if (isKept(maps, low, high)) return figure.within(low, high);
      const images = maps.map((map, axis) => {
        const ends = [low[axis], ...map.kinks(low[axis], high[axis]), high[axis]];
        return ends.slice(1).flatMap((end, i) => [ends[i], end].map((x) => map.at(x, (ends[i] + end) / 2)));
      });
      const inner = figure.within(
        images.map((values) => Math.min(...values)),
        images.map((values) => Math.max(...values)),
      );
      return typeof inner === 'boolean' ? inner : mapped(inner, maps);
    },
  };
}
