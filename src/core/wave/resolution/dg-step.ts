import type { WaveScope } from '../schema/experiment';
import { GROWTH, growthLimitedCourant, stableCourant } from '../scheme/dg-stability';
import type { Galerkin } from '../scheme/scheme';
import type { MediumExtremes } from './extremes';

/** The time steps of discontinuous Galerkin: the longest that is stable, that a file may give, and that is chosen. */
export function galerkinLimits(
  scope: WaveScope,
  spacing: number,
  dimensions: number,
  dg: Galerkin,
  { fastest, relaxedShare, relaxationTime }: MediumExtremes,
): Record<'stable' | 'allowed' | 'chosen', number> {
  const { duration, steps } = scope.settings;
  const crossing = spacing / fastest;
  const length = duration
    ? { crossings: scope.shared(duration) / crossing }
    : { steps: steps ? scope.shared(steps) : 1 };
  const stable = stableCourant(dg, dimensions, relaxedShare) * crossing;
  const growing = (growth: number): number => growthLimitedCourant(dg, dimensions, length, growth) * crossing;
  return {
    stable,
    allowed: Math.min(stable, growing(GROWTH.allowed)) * (1 + 1e-12),
    chosen: Math.min(0.9 * stable, growing(GROWTH.chosen), relaxationTime),
  };
}
