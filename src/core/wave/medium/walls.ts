/** Sides that react locally: the flow into each place of one is its pressure over the wall's impedance. */
import type { ValueAt } from '../../experiment/scope';
import { range } from '../../range';
import { AXES } from '../../schema/fields';
import { sideOf, type Wall, type WaveSettings } from '../schema/experiment';
import { LINK_WEIGHTS, type SpatialOrder } from '../scheme/scheme';

/** Gives ρc over the impedance. Of the two impedances that absorb the same share, the harder is meant. */
export function admittanceOf({ impedance, absorption }: Wall, at: ValueAt): number {
  if (impedance) return 1 / at(impedance);
  const reflection = Math.sqrt(1 - (absorption ? at(absorption) : 0));
  return (1 - reflection) / (1 + reflection);
}

/** Gives, for each axis, its two sides if they are such walls. */
export const wallsOf = (settings: WaveSettings, dimensions: number): (Wall | undefined)[][] =>
  AXES.slice(0, dimensions).map((axis) =>
    ['-', '+'].map((end) => sideOf(settings, axis + end)).map((side) => (typeof side === 'string' ? undefined : side)),
  );

/**
 * A wall gives the mirrored pressure a kink, at which a long stencil is too stiff. This is by how many spacings its
 * Green's function falls short of the true one there. It is 0 at order 2.
 */
function kinkErrorOf(order: SpatialOrder): number {
  const count = 512;
  const gaps = range(count).map((i) => {
    const theta = (Math.PI * (i + 0.5)) / count;
    const symbol = LINK_WEIGHTS[order].reduce(
      (sum, weight, m) => sum + 4 * weight * Math.sin(((m + 1) * theta) / 2) ** 2,
      0,
    );
    return 1 / (2 * Math.sin(theta / 2)) ** 2 - 1 / symbol;
  });
  return gaps.reduce((sum, gap) => sum + gap) / count;
}

export const KINK_ERRORS = { 2: 0, 4: kinkErrorOf(4), 8: kinkErrorOf(8) };
