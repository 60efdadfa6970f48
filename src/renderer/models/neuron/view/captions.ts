/** The words on the 3D view. */
import { formatCount, formatNumber, plural } from '../../../../core/format';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import type { Arrangement } from './arrangement';
import { cellName, type NeuronScope } from '../scope';
import type { Network } from './connections';
import type { Site } from '../watched';

const PARTS = ['', 'soma', 'axon', 'basal', 'apical'];

export function describeSite(scope: NeuronScope, { population, cell, compartment }: Site): string {
  const name = cellName(scope.settings, population, cell);
  const [shape, settings] = [compartmentsOf(scope, population), scope.settings.populations.get(population)];
  if (!shape || !settings || compartment === undefined || compartment >= shape.count) return name;
  const part = settings.cell.morphology?.kind === 'swc' && PARTS.at(shape.type[compartment]);
  const distance = part !== 'soma' && `${formatNumber(shape.distance[compartment], 4)} µm`;
  return [scope.shared(settings.size) > 1 && name, part, distance].filter(Boolean).join(', ');
}

/** What the picture leaves out or distorts. */
export function caveats(
  arrangement: Arrangement | undefined,
  stride: number,
  network: Network,
  drawn: number,
  total: number,
): string[] {
  const shaped = arrangement?.groups.filter(({ shape }) => shape) ?? [];
  const about = network.whole ? formatCount(total) : `about ${formatCount(Number(formatNumber(total, 2)))}`;
  return [
    stride > 1 && `One ${shaped.length > 0 ? 'compartment' : 'cell'} in ${formatCount(stride)} is shown`,
    ...shaped.map(
      ({ size, positions }) =>
        positions.length < 3 * size && `${positions.length / 3} of ${plural(size, 'cell')} drawn`,
    ),
    drawn < total && `${formatCount(drawn)} of ${about} connections drawn`,
    arrangement?.thickened && 'Thickness not to scale',
  ].filter((text) => typeof text === 'string');
}
