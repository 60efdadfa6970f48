import type { Scope } from '../../experiment/scope';
import { timingOf } from '../../experiment/timing';
import { formatNumber, roundDown } from '../../format';
import { refuse } from '../../problem';
import type { Grid } from '../grid';
import type { WaveSettings } from '../schema/experiment';
import type { Galerkin } from '../scheme';
import type { Survey } from '../survey';
import { creepingCourant, GROWTH, stableCourant } from './stability';

/** Refuses a step that is unstable, and chooses one where none is given. */
export function galerkinTiming(
  scope: Scope<WaveSettings>,
  { spacing, axes }: Grid,
  dg: Galerkin,
  { fastest, relaxation }: Survey,
): ReturnType<typeof timingOf> {
  const { dt, duration, steps } = scope.settings;
  const crossing = spacing / fastest;
  const length = duration
    ? { crossings: scope.shared(duration) / crossing }
    : { steps: steps ? scope.shared(steps) : 1 };
  const stable = stableCourant(dg, axes.length, relaxation) * crossing;
  const creeping = (growth: number): number => creepingCourant(dg, axes.length, length, growth) * crossing;
  const limit = Math.min(stable, creeping(GROWTH.allowed)) * (1 + 1e-12);
  if (dt && scope.shared(dt) > limit) {
    const cause = limit < stable ? 'rk2 lets short waves grow, the more the longer the run, and rk4 does not. ' : '';
    refuse(
      'dt',
      `${formatNumber(scope.shared(dt), 9)} s is unstable at ${formatNumber(fastest, 6)} m/s with this spacing, degree and integrator. ` +
        `${cause}The largest step that works is ${roundDown(limit, 4)} s. Without dt, an accurate one is chosen.`,
    );
  }
  return timingOf(scope, Math.min(0.9 * stable, creeping(GROWTH.chosen)));
}
