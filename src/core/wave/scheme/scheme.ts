/**
 * The constants of the finite-difference scheme: leapfrog in time and central differences in space. docs/waves.md
 * derives them.
 */

export type SpatialOrder = 2 | 4 | 8;

export interface Galerkin {
  degree: number;
  stages: number;
}

/** The features that the kernels must provide. Each costs memory and time, so a run has only those that it needs. */
export interface Scheme {
  order: SpatialOrder;
  /** Whether each link between two nodes has a density of its own. */
  density: boolean;
  /** Whether the densities vary for another reason than soft solids, which lowers the stable step a little. */
  contrast: boolean;
  /**
   * Whether the stencil's long links are switched off beside solids, and beside fluids that are far more compressible
   * than their neighbours.
   */
  gated: boolean;
  soft: boolean;
  /** The count of relaxations in the standard linear solid. */
  relaxations: number;
  /** Whether some side has an impedance. */
  walls: boolean;
  nonlinear: boolean;
  /** The maps of the greatest |p|, p and −p. */
  peak: boolean;
  positive: boolean;
  negative: boolean;
  rms: boolean;
  /** The count of amplitude fields. */
  phasors: number;
  /** Present for discontinuous Galerkin, whose cells are elements. */
  dg?: Galerkin;
}

/** The substeps of a step. A substep is one pass over the cells: a leapfrog step or a Runge-Kutta stage. */
export const substepsOf = ({ dg }: Scheme): number => dg?.stages ?? 1;
/** How many cells away a substep reads. */
export const stencilRadiusOf = ({ dg, order }: Scheme): number => (dg ? 1 : order / 2);

/** The central-difference weights of the second derivative, for the neighbours 1, 2, … nodes away. */
export const LINK_WEIGHTS: Record<SpatialOrder, number[]> = {
  2: [1],
  4: [4 / 3, -1 / 12],
  8: [8 / 5, -1 / 5, 8 / 315, -1 / 560],
};

/** The Courant-Friedrichs-Lewy (CFL) limit: the largest c·dt/h that is stable, whatever the densities. */
export function courantLimit({ order, contrast }: Pick<Scheme, 'order' | 'contrast'>, dimensions: number): number {
  const [first, , third = 0] = LINK_WEIGHTS[order];
  return 1 / Math.sqrt(dimensions * (first + (contrast ? 3 : 1) * third));
}

/**
 * The c·dt/h that keeps the error in time near that in space, where the waves are shortest. At order 2 the two
 * partly cancel, and a longer step is the better. A steady tone may take a longer one too: see `timeCorrection`.
 */
export const ACCURATE_COURANT: Record<SpatialOrder, number> = { 2: Infinity, 4: 0.2, 8: 0.1 };

/** The shortest wavelength that a scheme resolves, in spacings. It tunes the absorbing layers, and promises no accuracy. */
export const shortestWave = ({ order, dg }: Pick<Scheme, 'order' | 'dg'>): number =>
  dg ? [20, 12, 10, 8][dg.degree - 1] / (dg.degree + 1) : { 2: 12, 4: 6, 8: 4 }[order];

/**
 * Leapfrog speeds a wave up. Scaling the stiffness by this factor undoes that exactly at one frequency, which is
 * worth doing where a run holds no other.
 */
export function timeCorrection(frequency: number, dt: number): number {
  const half = Math.min(Math.PI * frequency * dt, Math.PI / 4);
  return half > 0 ? (Math.sin(half) / half) ** 2 : 1;
}

/**
 * The trapezoid rule's gain for a relaxation of this rate, prewarped (as in the bilinear transform) to be exact at a
 * frequency.
 */
export function relaxationGain(rate: number, frequency: number, dt: number): number {
  const warped = (rate / (2 * Math.PI * frequency)) * Math.tan(Math.min(Math.PI * frequency * dt, Math.PI / 4));
  return warped / (1 + warped);
}

/** The fraction of a step by which leapfrog advances the rates. They start at time 0, so the first step is a half. */
export const stepFractionAt = (step: number): number => (step === 0 ? 0.5 : 1);

/**
 * The weight of a step's pressure in the running mean of a map, or 0 outside the window. A step adds the pressure at
 * its start.
 */
export const mapWeightAt = ([from, to]: [number, number], step: number): number =>
  step >= from && step <= to ? 1 / (step - from + 1) : 0;
