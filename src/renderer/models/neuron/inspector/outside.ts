/** Moves a stimulus or a probe out of its cell, with values that show an effect at once. */
import { present } from '../../../../core/assert';
import { populationOf } from '../../../../core/neuron/cells';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { POINT_VALUES } from '../../../../core/neuron/morphology/compartments';
import type { NeuronScope } from '../../../../core/neuron/schema';
import type { JsonObject } from '../../../../core/schema/fields';
import { firingCurrent } from '../firing-current';

/** An electrode stands this many um from a fibre, and from any other cell. */
const DISTANCES = { fibre: 1000, other: 50 };

/** Gives an electrode beside the soma, or beside the middle of a cable or a fibre. */
export function electrodeTemplate(scope: NeuronScope, population: string): JsonObject {
  const tree = present(compartmentsOf(scope, population), 'a morphology');
  const beside = tree.type[tree.soma] === 1 ? tree.soma : tree.at(0.5);
  const [x, y, z] = tree.points.subarray(POINT_VALUES * beside + 3).map(Math.round);
  return { position: [x, y + (tree.sheath ? DISTANCES.fibre : DISTANCES.other), z] };
}

/** Gives an amplitude of the kind that goes with `key`, or that of a current into the cell. */
export function amplitudeFor(scope: NeuronScope, population: string, key: string | undefined): string {
  if (key === undefined) return `${firingCurrent(scope, population)} nA`;
  if (key === 'field') return '20 V/m';
  return populationOf(scope, population).cell.morphology?.kind === 'myelinated' ? '-0.3 mA' : '-20 uA';
}
