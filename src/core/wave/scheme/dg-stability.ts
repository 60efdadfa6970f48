/** The time steps that discontinuous Galerkin can take. docs/dg.md explains them. */
import type { Galerkin } from './scheme';

/**
 * The operator's spectral radius in units of c/h, by axes and degree, over all Bloch waves of an endless grid. Walls
 * only select some of those waves, and an interface adds no energy.
 */
const RADIUS = [
  [6, 11.843, 19.157, 27.842],
  [12, 23.838, 39.128, 57.783],
  [18, 35.837, 59.119, 87.765],
];

/** How far along the negative real axis an integrator is stable, by its stages. */
const REAL_REACH: Record<number, number> = { 2: 2, 4: 2.785 };

/**
 * RK2 amplifies every undamped wave a little, and above degree 1 the flux damps long waves by less. The worst grows
 * by at most `factor · courant ^ power` nepers a step. The factors are by axes, from the same Bloch waves.
 */
const RK2_GROWTH: Record<number, { power: number; factors: number[] } | undefined> = {
  2: { power: 10, factors: [2.2e4, 6e5, 4e6] },
  3: { power: 7, factors: [9.5e3, 1.1e5, 3.5e5] },
  4: { power: 6, factors: [1.1e4, 8e4, 3.5e5] },
};

/** The most that RK2 may amplify any wave over a run, with a given step and with a chosen one. */
export const GROWTH = { allowed: 2, chosen: 1.05 };

/**
 * Relaxation acts on the pressure and not on the flow, so beside a wall it can raise the spectral radius by this many
 * times its share.
 */
const ONE_SIDED = 1.4;

/**
 * The largest stable Courant number. `relaxation` is the share of the stiffness that relaxes, at rates of up to 1 a
 * step.
 */
export function stableCourant({ degree, stages }: Galerkin, dimensions: number, relaxation: number): number {
  const reach = REAL_REACH[stages];
  return (reach * (reach - 1)) / (reach - 1 + ONE_SIDED * relaxation) / RADIUS[dimensions - 1][degree - 1];
}

/** The largest c·dt/h at which no wave grows by more than a factor, in so many steps or crossings of an element. */
export function growthLimitedCourant(
  { degree, stages }: Galerkin,
  dimensions: number,
  length: { steps: number } | { crossings: number },
  growth: number,
): number {
  const law = RK2_GROWTH[degree];
  if (stages !== 2 || !law) return Infinity;
  const [count, power] = 'steps' in length ? [length.steps, law.power] : [length.crossings, law.power - 1];
  return (Math.log(growth) / (count * law.factors[dimensions - 1])) ** (1 / power);
}
