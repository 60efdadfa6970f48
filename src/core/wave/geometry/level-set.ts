/**
 * A level set: the figure in which a formula is 0 or more. Interval arithmetic finds the thin parts that samples would
 * miss.
 */
import { compileInterval, type Interval } from '../../formula/interval';
import { namesIn, type Formula } from '../../formula/tree';
import { AXES } from '../../schema/fields';
import { metresOf } from '../grid/grid';
import { formulaAt } from '../grid/profile';
import { between, type Vector } from '../math/vectors';
import type { Figure } from './figure';

/** A crossing is placed to this share of its segment. */
const PRECISION = 1e-9;
/** The most parts of one segment that are searched for a thin feature. */
const SEARCHES = 128;
/** A feature that takes less than this share of a segment may be missed. */
const THINNEST = 1e-6;

/** Finds the root between two ends of opposite sign by false position, with a bisection at every third step. */
function rootOf(value: (share: number) => number, from: number, to: number): number {
  let low = value(from);
  let high = value(to);
  for (let step = 1; to - from > PRECISION; step++) {
    const guess = from + ((to - from) * low) / (low - high);
    const inside = Math.min(Math.max(guess, from + PRECISION / 2), to - PRECISION / 2);
    const share = step % 3 === 0 || Number.isNaN(guess) ? (from + to) / 2 : inside;
    const found = value(share);
    if (found >= 0 === low >= 0) {
      from = share;
      low = found;
    } else {
      to = share;
      high = found;
    }
  }
  return (from + to) / 2;
}

/** A part of a segment, with the formula's values at its ends. */
const partOf = (start: number, end: number, first: number, last: number) => ({
  start,
  end,
  first,
  last,
  nearness: Math.min(Math.abs(first), Math.abs(last)),
});

export function levelSet(formula: Formula, spacing: number, parameter: (name: string) => number): Figure {
  const metres = metresOf(spacing);
  const valueAt = formulaAt(formula, spacing, parameter);
  let corners: Vector[] = [];
  const bounds = compileInterval(formula, (name): (() => Interval) => {
    const axis = AXES.indexOf(name);
    const value = axis < 0 ? parameter(name) : NaN;
    if (axis < 0) return () => [value, value];
    return () => {
      const a = metres(corners[0][axis]);
      const b = metres(corners[1][axis]);
      return a < b ? [a, b] : [b, a];
    };
  });
  const settled = (a: Vector, b: Vector): boolean | undefined => {
    corners = [a, b];
    const [least, most] = bounds();
    return least >= 0 || (most < 0 ? false : undefined);
  };

  const figure: Figure = {
    axes: namesIn(formula).flatMap((name) => (AXES.includes(name) ? [AXES.indexOf(name)] : [])),
    contains: (place) => valueAt(place) >= 0,
    crossings(from, to, into) {
      const value = (share: number): number => valueAt(between(from, to, share));
      const parts = [partOf(0, 1, value(0), value(1))];
      for (let i = 0; i < SEARCHES && parts.length > 0; i++) {
        // The part that comes nearest to 0 is the likeliest to hide a thin feature.
        let nearest = 0;
        for (let k = 1; k < parts.length; k++) if (parts[k].nearness < parts[nearest].nearness) nearest = k;
        const [{ start, end, first, last }] = parts.splice(nearest, 1);
        if (first >= 0 !== last >= 0) {
          into.push(rootOf(value, start, end));
        } else if (end - start > THINNEST && settled(between(from, to, start), between(from, to, end)) === undefined) {
          const middle = (start + end) / 2;
          const found = value(middle);
          parts.push(partOf(start, middle, first, found), partOf(middle, end, found, last));
        }
      }
    },
    within: (low, high) => settled(low, high) ?? figure,
  };
  return figure;
}
