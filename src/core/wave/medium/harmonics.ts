/** The harmonics that a nonlinear medium adds to a wave. */
import { range } from '../../range';
import { mergeLines, type SpectralLine } from '../sources/band';
import type { WaveSettings } from '../schema/experiment';

/** A shock without loss has harmonics without end. No more than these are counted. */
const MOST_HARMONICS = 48;
/** The share of a wave's peak that the harmonics which are left out may make. */
const NEGLIGIBLE = 1e-3;

export const isNonlinear = ({ medium }: WaveSettings): boolean =>
  [medium, ...medium.regions.values()].some(({ nonlinearity }) => nonlinearity !== undefined);

/** Bessel's function of the first kind, from its integral. */
function bessel(order: number, x: number): number {
  const count = 2 * order + 16;
  const angles = range(count).map((i) => (Math.PI * (i + 0.5)) / count);
  return angles.reduce((sum, angle) => sum + Math.cos(order * angle - x * Math.sin(angle)), 0) / count;
}

/**
 * Estimates the shares of a tone's harmonics, from the second on, after `sigma` times the distance to a shock. They are
 * Fubini's up to the shock. `nepers` is the tone's loss on the way, which grows with `power` of the frequency and cuts
 * the series off as in Fay's solution.
 */
export function harmonicShares(sigma: number, nepers: number, power: number): number[] {
  const reached = Math.min(sigma, 1);
  const shares = range(MOST_HARMONICS - 1, 2).map((n) => {
    const fading = (nepers * (n ** Math.max(power - 1, 0) - 1)) / Math.max(sigma, 1);
    return ((2 * bessel(n, n * reached)) / (n * reached)) * Math.exp(-fading) || 0;
  });
  let tail = 0;
  while (shares.length > 0 && (tail += shares[shares.length - 1]) < NEGLIGIBLE) shares.pop();
  return shares;
}

/** Adds to each line its harmonics, whose shares `sharesAt` gives from the second on. */
export const withHarmonics = (lines: SpectralLine[], sharesAt: (frequency: number) => number[]): SpectralLine[] =>
  lines.flatMap(({ frequency, share }) =>
    [1, ...sharesAt(frequency)].map((own, i) => ({ frequency: (i + 1) * frequency, share: share * own })),
  );

/** The band over which attenuation is fitted. It does not depend on the amplitude, so a sweep of that shares a medium. */
export const harmonicBand = (lines: SpectralLine[]): SpectralLine[] =>
  mergeLines(withHarmonics(lines, () => range(MOST_HARMONICS - 1, 2).map((n) => n ** -2)));
