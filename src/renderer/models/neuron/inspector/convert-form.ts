/**
 * Converts an object to its other set of keys, such as alpha and beta to inf and tau, and keeps its meaning where it
 * can.
 */
import { present } from '../../../../core/assert';
import { shellGain } from '../../../../core/mechanism/builtin/pool';
import { nernstSlope } from '../../../../core/mechanism/ions';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { isObject, type Json, type JsonObject } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';
import { rounded } from '../../../ui/numbers';
import { currentScope } from '../scope';

/** A shell's gain times its depth is constant. */
const GAIN_TIMES_DEPTH = shellGain(1);

function gateInOtherForm(gate: Json | undefined): JsonObject {
  const [alpha, beta, inf, tau] = ['alpha', 'beta', 'inf', 'tau'].map(
    (key) => `(${JSON.stringify(childOf(gate, key) ?? 1).replaceAll('"', '')})`,
  );
  if (childOf(gate, 'alpha') === undefined)
    return { alpha: `${inf}/${tau}`, beta: `(1-${inf})/${tau}`, inf: undefined, tau: undefined };
  return { inf: `${alpha}/(${alpha}+${beta})`, tau: `1/(${alpha}+${beta})`, alpha: undefined, beta: undefined };
}

function changesAt(path: string, filled: Json | undefined): JsonObject {
  const scope = currentScope();
  const number = (key: string): number | undefined => {
    const quantity = scope.experiment.quantities.get(`${path}.${key}`);
    return quantity && scope.shared(quantity);
  };
  if (/\.gates\.\w+$/.test(path)) return gateInOtherForm(filled);

  if (/\.channels\.\w+$/.test(path)) {
    const valence = number('nernst.valence') ?? (childOf(filled, 'calcium') === true ? 2 : 1);
    const slope = nernstSlope(scope.shared(scope.settings.temperature), valence);
    const reversal = number('reversal');
    if (reversal === undefined) {
      const ratio = (number('nernst.outside') ?? 1) / (number('nernst.inside') ?? 5e-5);
      return { nernst: undefined, reversal: rounded(slope * Math.log(ratio), 4) };
    }
    // The higher of the two concentrations is about that in an animal's cells or blood.
    const most = valence === 2 ? 2 : 140;
    const least = rounded(most * Math.exp(-Math.abs(reversal / slope)), 4);
    const [inside, outside] = reversal > 0 ? [least, most] : [most, least];
    return { reversal: undefined, nernst: { inside, outside } };
  }

  if (path.startsWith('populations.')) {
    const depth = number('depth');
    const other = rounded(GAIN_TIMES_DEPTH / (depth ?? (Number(number('gain')) || GAIN_TIMES_DEPTH)), 4);
    return depth === undefined ? { gain: undefined, depth: other } : { depth: undefined, gain: other };
  }

  const at = number('at');
  if (at === undefined) return { node: undefined, at: 0.5 };
  const target = childOf(filled, path.startsWith('projections.') ? 'to' : 'target') as string;
  const tree = present(compartmentsOf(scope, target), 'a morphology');
  return { at: undefined, node: tree.coneSwcId[Math.max(tree.coneCompartment.indexOf(tree.at(at)), 0)] };
}

export function convertForm(filled: Json | undefined, written: Json | undefined, path: string): JsonObject {
  return { ...(isObject(written) && written), ...changesAt(path, filled) };
}
