/** How the accuracy check refines neurons, and judges what moves. */
import type { Refining } from '../experiment/model';
import type { JsonObject } from '../schema/fields';
import { compartmentsOf } from './morphology';
import type { NeuronSettings } from './schema';

export const neuronRefining: Refining<NeuronSettings> = {
  halfSpacing(scope) {
    const edits: JsonObject = {};
    for (const [name, { cell }] of scope.settings.populations) {
      const { morphology } = cell;
      const at = `populations.${name}.cell.morphology`;
      if (morphology?.kind === 'cable') edits[`${at}.compartments`] = 2 * (compartmentsOf(scope, name)?.count ?? 1);
      else if (morphology)
        edits[`${at}.subdivide`] = 2 * (morphology.subdivide ? scope.shared(morphology.subdivide) : 1);
    }
    return edits;
  },
  // A coefficient of variation is a share already, and near 0 in a regular train.
  scaleOf: ({ column, size }) => (column.endsWith('_cv') ? 1 : size),
  caveat({ stimuli, projections }, kind) {
    if (kind !== 'precision' && [...stimuli.values()].some((stimulus) => stimulus.kind === 'noise'))
      return 'Noise is drawn anew at another step, so single spikes and traces differ. Go by the counts and rates.';
    return projections.size > 0
      ? 'A network can amplify the least difference. If its rates hold, its single spikes need not.'
      : undefined;
  },
};
