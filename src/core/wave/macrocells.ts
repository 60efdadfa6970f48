/** How a grid is cut into macrocells. */
import type { Scope } from '../experiment/scope';
import { formatCount } from '../format';
import { refuse } from '../problem';
import { product } from '../product';
import { AXES } from '../schema/fields';
import type { Grid } from './grid';
import type { WaveSettings } from './schema/experiment';

const MAX_MACROCELLS = 512;

/** How many pieces the experiment asks for along each axis, if it does. */
export function macrocellsAsked(scope: Scope<WaveSettings>, { axes }: Grid): number[] | undefined {
  const asked = scope.settings.macrocells?.map((count) => scope.shared(count));
  asked?.forEach((count, axis) => {
    const { cells } = axes[axis];
    if (count > cells)
      refuse(
        `macrocells.${axis}`,
        `The grid can be cut into at most ${formatCount(cells)} pieces along ${AXES[axis]}.`,
      );
  });
  if (asked && product(asked) > MAX_MACROCELLS)
    refuse('macrocells', `This makes ${formatCount(product(asked))} macrocells. The limit is ${MAX_MACROCELLS}.`);
  return asked;
}
