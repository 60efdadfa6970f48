import type { Scope } from '../../experiment/scope';
import type { WaveSettings } from '../schema/experiment';
import type { Galerkin } from '../scheme';
import type { Survey } from '../survey';
import { creepingCourant, GROWTH, stableCourant } from './stability';

/** The longest step that is stable, the longest that a file may give, and the longest that is chosen. */
export function galerkinLimits(
  scope: Scope<WaveSettings>,
  spacing: number,
  rank: number,
  dg: Galerkin,
  { fastest, relaxedShare, relaxationTime }: Survey,
): Record<'stable' | 'allowed' | 'chosen', number> {
  const { duration, steps } = scope.settings;
  const crossing = spacing / fastest;
  const length = duration
    ? { crossings: scope.shared(duration) / crossing }
    : { steps: steps ? scope.shared(steps) : 1 };
  const stable = stableCourant(dg, rank, relaxedShare) * crossing;
  const creeping = (growth: number): number => creepingCourant(dg, rank, length, growth) * crossing;
  return {
    stable,
    allowed: Math.min(stable, creeping(GROWTH.allowed)) * (1 + 1e-12),
    chosen: Math.min(0.9 * stable, creeping(GROWTH.chosen), relaxationTime),
  };
}
