import type { WavePlan } from '../../../../core/wave/plan';

/**
 * Whether a layout gets the array `homogeneous`, which has for each cache line of the stiffness its value if it has only
 * one, and otherwise 0. The look-up delays a read, so it pays only if most reads are saved. A 1D grid reads its medium
 * only once.
 */
export const hasHomogeneousRegions = ({ grid, members }: WavePlan): boolean =>
  grid.axes.length > 1 && members.every(({ medium }) => medium.isPiecewiseConstant);
