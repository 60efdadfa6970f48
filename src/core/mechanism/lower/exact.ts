/**
 * Integrates linear equations with constant coefficients exactly, as most synapses allow. The host computes a matrix
 * exponential for each lane, and a step only multiplies by its entries.
 */
import { longestOf, pick, type Values } from '../../experiment/scope';
import { lineOf } from '../algebra/calculus';
import { isZero, mul, ONE, sum, type Term } from '../algebra/terms';
import { isStatic, parameterTerm, stateTerm, type Assignments } from '../contract';

/** dx/dt = matrix·(x, 1). The entries of its propagator are the parameters that `entryName` names. */
export interface LinearSystem {
  name: string;
  matrix: Term[][];
}

type Propagated = 'change' | 'mean';

const entryName = (system: string, what: Propagated, row: number, column: number): string =>
  `@${system}:${what}:${row}:${column}`;

/** Gives the coefficient of each state and then the constant term, if none of them varies in time. */
function coefficientsOf(rate: Term, states: Term[]): Term[] | undefined {
  const coefficients: Term[] = [];
  let rest = rate;
  for (const state of states) {
    const line = lineOf(rest, state);
    if (!line) return undefined;
    coefficients.push(line.slope);
    rest = line.offset;
  }
  return [...coefficients, rest].every(isStatic) ? [...coefficients, rest] : undefined;
}

/** Lists the columns that can reach a row through the matrix. */
function sourcesOf(matrix: Term[][], row: number): number[] {
  const sources = new Set([row]);
  for (const source of sources) matrix.at(source)?.forEach((entry, column) => isZero(entry) || sources.add(column));
  return [...sources];
}

/** Gives each state's change over a step and its mean within it, or undefined if the method does not apply. */
export function exactStep(derivatives: Assignments) {
  const names = [...derivatives.keys()];
  const states = names.map(stateTerm);
  const matrix = [...derivatives.values()].flatMap((rate) => {
    const row = coefficientsOf(rate, states);
    return row ? [row] : [];
  });
  if (matrix.length < names.length) return undefined;
  const system: LinearSystem = { name: names[0], matrix };
  const propagated = (what: Propagated): Assignments =>
    new Map(
      names.map((name, row) => {
        const parts = sourcesOf(matrix, row).map((column) =>
          mul(states.at(column) ?? ONE, parameterTerm(entryName(system.name, what, row, column))),
        );
        return [name, sum(parts)];
      }),
    );
  return { system, changes: propagated('change'), means: propagated('mean') };
}

type Matrix = number[][];

const times = (a: Matrix, b: Matrix): Matrix =>
  a.map((row) => row.map((_, j) => row.reduce((total, entry, k) => total + entry * b[k][j], 0)));

const scaledPlusIdentity = (a: Matrix, scale: number): Matrix =>
  a.map((row, i) => row.map((entry, j) => entry * scale + Number(i === j)));

/**
 * Gives exp(A) − 1, and the mean of exp(s·A) over s from 0 to 1, by scaling and squaring. The identity is never added
 * to the first, so a slow decay keeps all its digits.
 */
function exponentials(a: Matrix): Record<Propagated, Matrix> {
  const norm = Math.max(...a.map((row) => row.reduce((total, entry) => total + Math.abs(entry), 0)));
  const halvings = Number.isFinite(norm) ? Math.max(Math.ceil(Math.log2(4 * norm)), 0) : 0;
  const small = a.map((row) => row.map((entry) => entry / 2 ** halvings));
  let mean = scaledPlusIdentity(small, 0);
  for (let order = 13; order >= 2; order--) mean = scaledPlusIdentity(times(small, mean), 1 / order);
  let change = times(small, mean);
  for (let i = 0; i < halvings; i++) {
    const halfway = scaledPlusIdentity(change, 0.5);
    mean = times(mean, halfway);
    change = times(change, halfway).map((row) => row.map((entry) => 2 * entry));
  }
  return { change, mean };
}

/** Computes the entries of a system's propagator in each lane, by name. */
export function propagatorOf(
  { name, matrix }: LinearSystem,
  evaluate: (term: Term) => Values,
  dt: number,
): Map<string, Values> {
  const values = matrix.map((row) => row.map((entry) => evaluate(entry)));
  const lanes = longestOf(values.flat());
  const entries = (['change', 'mean'] as const).flatMap((what) =>
    matrix.flatMap((_, row) =>
      sourcesOf(matrix, row).map((column) => ({ what, row, column, values: new Float64Array(Math.max(lanes, 1)) })),
    ),
  );
  let last: Record<Propagated, Matrix> | undefined;
  for (let lane = 0; lane < Math.max(lanes, 1); lane++) {
    const isNew = (entry: Values): boolean => pick(entry, lane) !== pick(entry, lane - 1);
    if (!last || values.some((row) => row.some(isNew))) {
      const rows = values.map((row) => row.map((entry) => dt * pick(entry, lane)));
      last = exponentials([...rows, rows[0].map(() => 0)]);
    }
    for (const entry of entries) entry.values[lane] = last[entry.what][entry.row][entry.column];
  }
  return new Map(
    entries.map(({ what, row, column, values: own }) => [entryName(name, what, row, column), lanes > 0 ? own : own[0]]),
  );
}
