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
import { populationAt } from './relevance';

/** A shell's gain times its depth is constant. */
const GAIN_TIMES_DEPTH = shellGain(1);

const NO_RATES = {
  alpha: undefined,
  beta: undefined,
  inf: undefined,
  tau: undefined,
  transitions: undefined,
  open: undefined,
};

/** A kinetic scheme that becomes one state keeps only its first transition. */
function gateInForm(gate: Json | undefined, wanted: string): JsonObject {
  const transitions = childOf(gate, 'transitions');
  const rates = isObject(transitions) ? Object.values(transitions)[0] : gate;
  const [given, back, inf, tau] = ['alpha', 'beta', 'inf', 'tau'].map((key) =>
    JSON.stringify(childOf(rates, key) ?? 1).replaceAll('"', ''),
  );
  const [alpha, beta] =
    childOf(rates, 'alpha') === undefined ? [`(${inf})/(${tau})`, `(1-(${inf}))/(${tau})`] : [given, back];
  if (wanted === 'alpha') return { ...NO_RATES, alpha, beta };
  if (wanted === 'inf')
    return { ...NO_RATES, inf: `(${alpha})/((${alpha})+(${beta}))`, tau: `1/((${alpha})+(${beta}))` };
  return {
    ...NO_RATES,
    instant: undefined,
    initial: undefined,
    transitions: { opening: { from: 'closed', to: 'open', alpha, beta } },
    open: ['open'],
  };
}

function changesAt(path: string, filled: Json | undefined, wanted: string): JsonObject {
  const scope = currentScope();
  const number = (key: string): number | undefined => {
    const quantity = scope.experiment.quantities.get(`${path}.${key}`);
    return quantity && scope.shared(quantity);
  };
  if (/\.gates\.\w+$|\.synapse\.gate$/.test(path)) return gateInForm(filled, wanted);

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

  if (wanted === 'count') return { nodes: undefined, count: 10 };
  const tree = present(compartmentsOf(scope, populationAt(path.replace(/\.sites$/, ''))), 'a morphology');
  return { count: undefined, region: undefined, nodes: [tree.coneNode[0]] };
}

export function convertForm(
  filled: Json | undefined,
  written: Json | undefined,
  path: string,
  wanted: string,
): JsonObject {
  return { ...(isObject(written) && written), ...changesAt(path, filled, wanted) };
}
