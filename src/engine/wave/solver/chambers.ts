/** Finds the chambers of a grid, which are closed off from every PML and soft wall, and conserves their volume. */
import { range } from '../../../core/range';
import { CLOSED } from '../../../core/wave/fd/coefficients';
import type { Grid } from '../../../core/wave/grid/grid';
import type { CellWeights } from '../../../core/wave/grid/weights';
import type { Floats } from '../../../core/wave/math/floats';
import { denseStrides } from '../../../core/wave/math/strides';

export interface Chambers {
  count: number;
  /** For each cell, the number of its chamber from 1, or else 0. It is empty if there is no chamber. */
  numbers: Int32Array;
}

/** The kinds of the scheme's fields that `chambersOf` reads. */
export const MEDIUM_ARRAYS = ['stiffness', 'grounding', 'density'];

/** Labels the connected components by a flood fill through the links that are not closed. */
export function chambersOf({ axes }: Grid, arrays: Record<string, Floats | undefined>): Chambers {
  const { stiffness = [], grounding } = arrays;
  const steps = denseStrides(axes.map(({ cells }) => cells));
  const densities = axes.map((_, axis) => arrays[`density${axis}`]);
  const numbers = new Int32Array(stiffness.length);
  const queue = new Int32Array(stiffness.length);
  const seen = new Uint8Array(stiffness.length);
  let count = 0;
  for (let seed = 0; seed < stiffness.length; seed++) {
    if (seen[seed] || stiffness[seed] === 0) continue;
    let length = 1;
    let vented = false;
    queue[0] = seed;
    seen[seed] = 1;
    for (let next = 0; next < length; next++) {
      const cell = queue[next];
      vented ||= (grounding?.[cell] ?? 0) > 0;
      for (let axis = 0; axis < axes.length; axis++) {
        const { cells, low, before, after } = axes[axis];
        const place = Math.floor(cell / steps[axis]) % cells;
        vented ||= place < before || place >= cells - after;
        for (let way = -1; way <= 1; way += 2) {
          const to = low === 'periodic' ? (place + way + cells) % cells : place + way;
          const other = cell + (to - place) * steps[axis];
          if (to < 0 || to >= cells || seen[other] || densities[axis]?.[way > 0 ? cell : other] === CLOSED) continue;
          // An open link to a cell that cannot change leads to a soft side.
          if (stiffness[other] === 0) vented = true;
          else seen[(queue[length++] = other)] = 1;
        }
      }
    }
    if (vented) continue;
    count++;
    for (let i = 0; i < length; i++) numbers[queue[i]] = count;
  }
  return { count, numbers: count > 0 ? numbers : new Int32Array() };
}

/** Returns a function that gives the share of a cell within the grid. A cell on a rigid side counts as a half. */
function sharesOf({ axes }: Grid): (cell: number) => number {
  const steps = denseStrides(axes.map(({ cells }) => cells));
  const shares = axes.map(({ cells, low, high }) =>
    range(cells).map((cell) => ((cell === 0 && low === 'rigid') || (cell === cells - 1 && high === 'rigid') ? 0.5 : 1)),
  );
  return (cell) => shares.reduce((all, own, axis) => all * own[Math.floor(cell / steps[axis]) % own.length], 1);
}

/**
 * Shifts all the rates of each chamber equally, so that its compression equals the volume that the point sources have
 * injected.
 */
export function balance(
  grid: Grid,
  { count, numbers }: Chambers,
  rate: Floats,
  stiffness: Floats,
  pumps: { cellWeights: CellWeights; sum: number }[],
): void {
  if (count === 0) return;
  const shareOf = sharesOf(grid);
  const [excess, total, owed] = range(3).map(() => new Float64Array(count + 1));
  const compliances = new Float64Array(numbers.length).map((_, cell) =>
    numbers[cell] ? shareOf(cell) / stiffness[cell] : 0,
  );
  for (const { cellWeights, sum } of pumps)
    cellWeights.cells.forEach((cell, i) => (excess[numbers[cell]] -= sum * cellWeights.weights[i] * compliances[cell]));
  numbers.forEach((chamber, cell) => {
    excess[chamber] += compliances[cell] * rate[cell];
    total[chamber] += compliances[cell];
  });
  // The shift may be below a rate's last digit, so each cell's rounding error is carried to the next (error diffusion).
  numbers.forEach((chamber, cell) => {
    if (chamber === 0) return;
    const wanted = rate[cell] - excess[chamber] / total[chamber] + owed[chamber] / compliances[cell];
    rate[cell] = wanted;
    owed[chamber] = (wanted - rate[cell]) * compliances[cell];
  });
}
