/** Decides how many compartments a section has. By default that follows the length constant, as NEURON's d_lambda does. */
import { snap, type Scope } from '../../experiment/scope';
import { boundsOf } from '../../mechanism/compensation';
import type { Quantity } from '../../schema/fields';
import type { Cell, NeuronScope } from '../schema';
import type { Section } from './sections';

/** A compartment is at most this many length constants long, at 100 Hz. */
const LENGTH_CONSTANTS = 0.08;

export interface SectionDivision {
  maxLength?: number;
  subdivide: number;
  /** The cell's greatest resistivity times its greatest capacitance, in ohm·cm · uF/cm2. */
  slowness: number;
}

/** Gives a quantity's greatest value at any point of the sweep, before any change. A graded one counts as 0. */
export const greatestOf = (scope: Scope, quantity: Quantity): number => boundsOf(scope, quantity)[1] || 0;

/**
 * All points of a sweep must be divided alike, so the slowest decides. Rounding up to a power of two keeps the division
 * the same under small edits.
 */
export function slownessOf(scope: NeuronScope, cell: Cell): number {
  const greatest = (key: 'axialResistivity' | 'capacitance', usual: number): number => {
    const all = [cell, ...cell.regions.values()].flatMap((part) => part[key] ?? []);
    return Math.max(...all.map((quantity) => greatestOf(scope, quantity) || usual));
  };
  return 100 * 2 ** Math.ceil(snap(Math.log2((greatest('axialResistivity', 200) * greatest('capacitance', 2)) / 100)));
}

/** Gives the longest compartment of a cylinder, in um. */
export const longestFor = (diameter: number, slowness: number): number =>
  LENGTH_CONSTANTS * 1e5 * Math.sqrt(diameter / (4 * Math.PI * 100 * slowness));

export function partsOf(
  { sphere, length, knots, parts }: Section,
  { maxLength, subdivide, slowness }: SectionDivision,
): number {
  if (sphere) return 1;
  const byLengthConstant = (): number =>
    knots
      .slice(1)
      .reduce(
        (sum, knot, i) => sum + (knot.arc - knots[i].arc) / longestFor(knot.radius + knots[i].radius, slowness),
        0,
      );
  const wanted = maxLength === undefined ? (parts ?? byLengthConstant()) : Math.max(length / maxLength, parts ?? 1);
  return subdivide * Math.max(1, Math.ceil(snap(wanted)));
}
