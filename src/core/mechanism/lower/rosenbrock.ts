/**
 * Advances coupled states, such as those of a kinetic scheme, by a two-stage Rosenbrock method. It is second order and
 * L-stable, so rates far beyond 1/dt are safe, and it needs one sparse LU factorisation and no iteration.
 */
import { differentiating } from '../algebra/calculus';
import { add, div, isZero, mul, sub, sum, ZERO, type Term } from '../algebra/terms';
import { stateTerm, type Assignments, type Conservation } from '../contract';
import { INTERVAL } from './integrators';

const GAMMA = 1 - Math.SQRT1_2;

/**
 * Factorises a matrix by Gaussian elimination in minimum-degree order, and gives a function that solves with it. The
 * diagonal of a kinetic scheme dominates its column, so no pivoting is needed.
 */
function factorise(matrix: Term[][]): (rhs: Term[]) => Term[] {
  const left = new Set(matrix.keys());
  const others = (pivot: number, entry: (other: number) => Term): number[] =>
    [...left].filter((other) => other !== pivot && !isZero(entry(other)));
  const rowsBelow = (pivot: number): number[] => others(pivot, (row) => matrix[row][pivot]);
  const columnsAfter = (pivot: number): number[] => others(pivot, (column) => matrix[pivot][column]);
  const steps = matrix.map(() => {
    const fills = [...left].map((pivot) => ({ pivot, fill: rowsBelow(pivot).length * columnsAfter(pivot).length }));
    const { pivot } = fills.reduce((best, next) => (next.fill < best.fill ? next : best));
    const inverse = div(1, matrix[pivot][pivot]);
    const columns = columnsAfter(pivot);
    const multipliers = rowsBelow(pivot).map((row) => ({ row, factor: mul(matrix[row][pivot], inverse) }));
    for (const { row, factor } of multipliers)
      for (const column of columns) matrix[row][column] = sub(matrix[row][column], mul(factor, matrix[pivot][column]));
    left.delete(pivot);
    return { pivot, inverse, columns, multipliers };
  });
  return (rhs) => {
    const x = [...rhs];
    for (const { pivot, multipliers } of steps)
      for (const { row, factor } of multipliers) x[row] = sub(x[row], mul(factor, x[pivot]));
    for (const { pivot, inverse, columns } of steps.toReversed())
      x[pivot] = mul(sub(x[pivot], sum(columns.map((column) => mul(matrix[pivot][column], x[column])))), inverse);
    return x;
  };
}

export function rosenbrock(derivatives: Assignments): Assignments {
  const names = [...derivatives.keys()];
  const rates = [...derivatives.values()];
  const slopes = names.map((name) => differentiating(stateTerm(name)));
  const implicit = mul(INTERVAL, GAMMA);
  const solve = factorise(
    rates.map((rate, row) => slopes.map((slope, column) => sub(Number(row === column), mul(implicit, slope(rate))))),
  );
  const first = solve(rates);
  const second = solve(first);
  const explicit = mul(INTERVAL, 1 - GAMMA);
  return new Map(names.map((name, i) => [name, add(mul(implicit, first[i]), mul(explicit, second[i]))]));
}

/**
 * The method keeps a conserved sum but for rounding. What rounding has taken is given back to the states in proportion
 * to their sizes, so that a rare state keeps its digits.
 */
export function conserving(changes: Assignments, conservations: Conservation[]): Assignments {
  const corrected = new Map(changes);
  for (const { weights, total } of conservations) {
    const present = sum([...weights].map(([name, weight]) => mul(weight, stateTerm(name))));
    const share = div(sub(total, present), add(total, 1e-30));
    for (const name of weights.keys())
      corrected.set(name, add(corrected.get(name) ?? ZERO, mul(share, stateTerm(name))));
  }
  return corrected;
}
