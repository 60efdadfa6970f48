import { present } from '../../../core/assert';
import { compartmentsOf } from '../../../core/neuron/morphology';
import type { NeuronScope } from '../../../core/neuron/schema';
import { nice } from '../../ui/numbers';

/** The current into a reconstructed cell is at most this many nA. */
const MOST_IN_A_RECONSTRUCTION = 3;

/**
 * Gives the nA that make a squid membrane fire within a millisecond. A fibre's input conductance grows as diameter^1.5.
 */
export function firingCurrent(scope: NeuronScope, population: string, compartment?: number): number {
  const tree = present(compartmentsOf(scope, population), 'a morphology');
  const cone = Math.max(tree.coneCompartment.indexOf(compartment ?? tree.soma), 0);
  const current = nice(Math.max((2 * tree.cones[8 * cone + 7]) ** 1.5 / 2, 0.1));
  const isCable = scope.settings.populations.get(population)?.cell.morphology?.kind === 'cable';
  return isCable ? current : Math.min(current, MOST_IN_A_RECONSTRUCTION);
}
