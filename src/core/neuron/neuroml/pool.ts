/** Reads a `<species>` and its concentration model as a calcium pool. */
import { quote } from '../../problem';
import type { JsonObject } from '../../schema/fields';
import type { Components } from './components';
import { allow, fail, optional, required, typeOf, type NeuromlElement } from './element';
import { amount, positive, tidy } from './quantities';

export interface ImportedPool {
  calcium: JsonObject;
  /** The concentration outside the cell, in mM. */
  outside: number;
}

const SHARED = ['type', 'ion', 'restingConc', 'decayConstant'];

const MODELS: Record<string, (model: NeuromlElement, area: number) => JsonObject> = {
  // This model's shell lies inside a sphere with the cell's area. The depth is that of a flat shell with the same
  // volume.
  decayingPoolConcentrationModel(model, area) {
    allow(model, [...SHARED, 'shellThickness']);
    const thickness = positive(model, 'shellThickness', 'length');
    const share = thickness / Math.sqrt(area / (4 * Math.PI));
    return { depth: tidy(thickness * (1 - share + share ** 2 / 3)) };
  },
  fixedFactorConcentrationModel(model) {
    allow(model, [...SHARED, 'rho']);
    return { gain: amount(model, 'rho', 'rho_factor') };
  },
};

export function expectCalcium(element: NeuromlElement): void {
  const ion = optional(element, 'ion') ?? required(element, 'id');
  if (ion !== 'ca') fail(element, `is for the ion ${quote(ion)}. It is supported only with ion="ca".`);
}

export function readPool(species: NeuromlElement, area: number, components: Components): ImportedPool {
  allow(species, ['ion', 'concentrationModel', 'initialConcentration', 'initialExtConcentration', 'segmentGroup']);
  expectCalcium(species);
  const model = components.named(species, 'concentrationModel', /concentrationModel/i);
  return {
    calcium: {
      ...typeOf(model, MODELS)(model, area),
      rest: amount(model, 'restingConc', 'concentration'),
      tau: positive(model, 'decayConstant', 'time'),
      initial: amount(species, 'initialConcentration', 'concentration'),
    },
    outside: amount(species, 'initialExtConcentration', 'concentration'),
  };
}
