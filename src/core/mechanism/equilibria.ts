/** Solves the equations that give a mechanism's states at time 0, such as the steady state of a kinetic scheme. */
import { longestOf, pick, type Values } from '../experiment/scope';
import { solveLinear } from '../linear';
import { differentiating } from './algebra/calculus';
import { evaluator } from './algebra/evaluate';
import { parameterTerm, type Equilibrium } from './contract';

/** The times in ms over which a nonlinear scheme relaxes toward its steady state, before Newton's method takes over. */
const RELAXATIONS = Array.from({ length: 40 }, (_, i) => 1e-6 * 2.5 ** i);
const NEWTON_STEPS = 8;
/** The last steps are this long, as in NEURON. A scheme that states no conserved sum then keeps the sum of its guess. */
const STEADY_TIME = 1e9;

/**
 * Gives the value of each unknown in each lane, by pseudo-transient continuation. Linear equations take one step of
 * Newton's method, and a second to refine it.
 */
export function solveEquilibrium(
  { unknowns, residuals, guesses, relaxes }: Equilibrium,
  valueOf: (name: string) => Values,
): Map<string, Values> {
  const names = unknowns.map((unknown) => parameterTerm(unknown));
  const slopes = names.map(differentiating);
  const jacobian = residuals.map((residual) => slopes.map((slope) => slope(residual)));
  const isLinear = jacobian.flat().every((entry) => !names.some(({ name }) => entry.names.has(name)));
  const relaxations = isLinear || !relaxes.includes(true) ? [] : RELAXATIONS;
  const times = [...relaxations, ...new Array<number>(isLinear ? 2 : NEWTON_STEPS).fill(STEADY_TIME)];
  let solution = guesses.map(evaluator(valueOf));
  for (const time of times) {
    const known = new Map(names.map(({ name }, i) => [name, solution[i]]));
    const evaluate = evaluator((name) => known.get(name) ?? valueOf(name));
    const rows = jacobian.map((row, i): Values[] => [...row, residuals[i]].map((term) => evaluate(term)));
    const lanes = longestOf([...rows.flat(), ...solution]);
    const next = unknowns.map(() => new Float64Array(Math.max(lanes, 1)));
    for (let lane = 0; lane < Math.max(lanes, 1); lane++) {
      const damping = (i: number, j: number): number => (i === j && relaxes[i] ? 1 / time : 0);
      const steps = solveLinear(rows.map((row, i) => row.map((entry, j) => pick(entry, lane) - damping(i, j))));
      next.forEach((values, i) => (values[lane] = pick(solution[i], lane) - steps[i]));
    }
    solution = next.map((values) => (lanes > 0 ? values : values[0]));
  }
  return new Map(unknowns.map((unknown, i) => [unknown, solution[i]]));
}
