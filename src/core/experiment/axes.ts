/** The axes of a sweep, from which each point's values follow. */

export interface Axis {
  path: string;
  unit: string;
  values: Float64Array;
  /** How many points pass before this axis takes its next value. */
  stride: number;
  /** The index of the sweep's entry that gives this axis. The axes of one entry take their next values together. */
  dimension: number;
  /** Whether the values are samples or listed points, which have no order. */
  scattered: boolean;
  /** Whether the values were given on a log scale. */
  log: boolean;
}

/** Groups the axes into sets that move together. The sweep is the full grid of these sets. */
export const dimensionsOf = (axes: Axis[]): Axis[][] =>
  [...new Set(axes.map(({ dimension }) => dimension))].map((of) => axes.filter(({ dimension }) => dimension === of));

export function axisValue({ values, stride }: Axis, point: number): number {
  return values[Math.floor(point / stride) % values.length];
}
