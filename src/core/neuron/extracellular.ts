/**
 * The medium around a cell. A potential there drives the membrane through the activating function, and the membrane's
 * currents make a potential there in turn. Both are linear in the differences along the cell.
 */
import { pick, zip, type Values } from '../experiment/scope';
import type { Quantity } from '../schema/fields';
import type { Lanes } from './lanes';
import { POINT_VALUES, type CompartmentTree } from './morphology/compartments';
import { positionsOf } from './network/layout';

export interface PointElectrode {
  position: readonly Quantity[];
  conductivity: Quantity;
}

/** Gives the start (0), the middle (1) or the end (2) of a compartment, in um. */
export type PlaceOf = (which: number) => number[];

/**
 * Computes a value from the place of each compartment of whole cells. Without a `layout`, all cells stand at the same
 * place. `inputs` are the other values that it depends on.
 */
export function byPlace(
  lanes: Lanes,
  inputs: Values[],
  value: (placeOf: PlaceOf, radius: number, lane: number) => number,
): Values {
  const { scope, name, population, size, compartments } = lanes;
  const positions = population.layout && Array.from(scope.points, (_, point) => positionsOf(scope, name, point));
  const everyLane = positions
    ? [new Float64Array(positions.every((each) => each === positions[0]) ? size * compartments : lanes.count)]
    : [];
  return lanes.along(
    (tree, k, lane) => {
      const cell = Math.floor(lane / compartments);
      const offset = positions?.[Math.floor(cell / size)].subarray(3 * (cell % size));
      const placeOf: PlaceOf = (which) =>
        [0, 1, 2].map((axis) => tree.points[POINT_VALUES * k + 3 * which + axis] + (offset?.[axis] ?? 0));
      return value(placeOf, tree.diameter[k] / 2, lane);
    },
    [...inputs, ...everyLane],
  );
}

function withElectrode(
  lanes: Lanes,
  electrode: PointElectrode,
  inverseDistance: (from: (which: number) => number[], radius: number) => number,
): Values {
  const position = electrode.position.map(lanes.of);
  const conductivity = lanes.of(electrode.conductivity);
  return byPlace(lanes, [...position, conductivity], (placeOf, radius, lane) => {
    const fromElectrode = (which: number): number[] => placeOf(which).map((x, axis) => x - pick(position[axis], lane));
    return inverseDistance(fromElectrode, radius) / (4 * Math.PI * pick(conductivity, lane));
  });
}

/** Gives the mV at one place of each compartment for 1 nA from a point. No point is nearer than the membrane. */
export const pointSource = (lanes: Lanes, electrode: PointElectrode, which: number): Values =>
  withElectrode(lanes, electrode, (from, radius) => 1 / Math.max(Math.hypot(...from(which)), radius));

/** Gives the mV at a point for 1 nA that leaves each compartment evenly along its length: the line-source formula. */
export const lineSource = (lanes: Lanes, electrode: PointElectrode): Values =>
  withElectrode(lanes, electrode, (from, radius) => {
    const halves = [0, 1].map((half) => {
      const [a, b] = [from(half), from(half + 1)];
      const length = Math.hypot(...a.map((x, axis) => b[axis] - x));
      // A compartment that is no longer than it is wide, such as a soma, is a point.
      if (length <= radius * (1 + 1e-9)) return 1 / Math.max(Math.hypot(...from(1)), radius);
      const start = a.reduce((sum, x, axis) => sum + (x * (b[axis] - x)) / length, 0);
      const isBeside = start < radius && start + length > -radius;
      const across = Math.max(Math.sqrt(Math.max(Math.hypot(...a) ** 2 - start ** 2, 0)), isBeside ? radius : 1e-6);
      return (Math.asinh((start + length) / across) - Math.asinh(start / across)) / length;
    });
    return (halves[0] + halves[1]) / 2;
  });

/**
 * Gives Σ g·(the neighbour's value − its own) in each compartment of whole cells, where `axial` is each one's conductance
 * to its parent. A node that only joins branches has no membrane, so it takes the value at which its own sum is 0.
 */
export function axialSums({ parent, area, count }: CompartmentTree, axial: Values, given: Values): Float64Array {
  const values = Float64Array.from(zip((value) => value, given, axial, new Float64Array(count)) as Float64Array);
  const sumsOf = (weight: (own: number, other: number) => number): Float64Array => {
    const sums = new Float64Array(values.length);
    for (let lane = 0; lane < values.length; lane++) {
      const above = lane - (lane % count) + parent[lane % count];
      if (lane % count === 0) continue;
      sums[lane] += pick(axial, lane) * weight(values[lane], values[above]);
      sums[above] += pick(axial, lane) * weight(values[above], values[lane]);
    }
    return sums;
  };
  const [totals, weighted] = [sumsOf(() => 1), sumsOf((_, other) => other)];
  values.forEach((_, lane) => area[lane % count] === 0 && (values[lane] = weighted[lane] / totals[lane]));
  return sumsOf((own, other) => other - own).map((sum, lane) => (area[lane % count] > 0 ? sum : 0));
}

/** Gives the periaxonal conductance of each compartment of whole fibres to its parent. */
export const sheathAxial = (lanes: Lanes): Values => lanes.along(({ sheath }, k) => sheath?.axial[k] ?? 0);
