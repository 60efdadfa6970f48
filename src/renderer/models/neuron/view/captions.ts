/** The captions of the 3D view. */
import { formatCount, formatNumber, plural } from '../../../../core/format';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import type { NeuronScope } from '../../../../core/neuron/schema';
import { cellName } from '../scope';
import type { Site } from '../watched';
import type { Arrangement } from './arrangement';
import type { DrawnNetwork } from './connections';

const PARTS = ['', 'soma', 'axon', 'basal', 'apical'];

export function describeSite(scope: NeuronScope, { population, cell, compartment }: Site): string {
  const name = cellName(scope.settings, population, cell);
  const tree = compartmentsOf(scope, population);
  const settings = scope.settings.populations.get(population);
  if (!tree || !settings || compartment === undefined || compartment >= tree.count) return name;
  const part =
    !['cable', 'myelinated'].includes(settings.cell.morphology?.kind ?? '') && PARTS.at(tree.type[compartment]);
  const distance = part !== 'soma' && `${formatNumber(tree.distance[compartment], 4)} µm`;
  return [scope.shared(settings.size) > 1 && name, part, distance].filter(Boolean).join(', ');
}

/** Lists what the picture leaves out or distorts. */
export function caveats(
  arrangement: Arrangement | undefined,
  stride: number,
  network: DrawnNetwork,
  drawn: number,
  total: number,
): string[] {
  const withMorphology = arrangement?.populations.filter(({ tree }) => tree) ?? [];
  const about = network.whole ? formatCount(total) : `about ${formatCount(Number(formatNumber(total, 2)))}`;
  return [
    stride > 1 && `One ${withMorphology.length > 0 ? 'compartment' : 'cell'} in ${formatCount(stride)} is shown`,
    ...withMorphology.map(
      ({ size, positions }) =>
        positions.length < 3 * size && `${positions.length / 3} of ${plural(size, 'cell')} drawn`,
    ),
    drawn < total && `${formatCount(drawn)} of ${about} connections drawn`,
    arrangement?.thickened && 'Thickness not to scale',
  ].filter((text) => typeof text === 'string');
}
