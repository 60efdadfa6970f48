/** Templates for new entries, with values that show an effect at once. */
import { populationOf } from '../../../../core/neuron/cells';
import type { NeuronScope } from '../../../../core/neuron/schema';
import type { Json, JsonObject } from '../../../../core/schema/fields';
import { valueAt } from '../../../../core/schema/tree';
import { nice } from '../../../ui/numbers';
import { firingCurrent } from '../firing-current';
import { currentScope } from '../scope';

const STIMULI: Record<string, JsonObject> = {
  step: { amplitude: 10 },
  pulses: { amplitude: 20, width: 1, period: 15 },
  ramp: { to: 20 },
  sine: { amplitude: 5, frequency: 40 },
  noise: { sd: 2 },
  poisson: { rate: 1000, weight: 1 },
};
const CURRENTS = ['amplitude', 'to', 'sd'];

const KINDS: Record<string, JsonObject> = {
  cable: { length: 2000, diameter: 2 },
  random: { probability: 0.1 },
  distance: { range: 30 },
  exp: { tau: 5, reversal: 0 },
  exp2: { rise: 0.5, tau: 5, reversal: 0 },
};

const INPUTS_A_CELL = 20;

function stimulusTemplate(scope: NeuronScope, kind: string, target: string): JsonObject {
  const { size, cell } = populationOf(scope, target);
  if (kind === 'clamp') return { kind, target, level: scope.shared(size) > 1 ? { from: -60, to: 60 } : 0, start: 2 };
  const entries = Object.entries(STIMULI[kind] ?? {}).map(([key, value]): [string, Json | undefined] =>
    cell.morphology && CURRENTS.includes(key)
      ? [key, `${nice((firingCurrent(scope, target) * Number(value)) / 20)} nA`]
      : [key, value],
  );
  return { kind, target, ...Object.fromEntries(entries) };
}

function projectionTemplate(scope: NeuronScope): JsonObject {
  const populations = [...scope.settings.populations];
  const [from, { size }] = populations[0];
  const [to] = populations[populations.length - 1];
  const probability = nice(INPUTS_A_CELL / scope.shared(size));
  const connect = probability < 1 ? { kind: 'random', probability } : { kind: 'all' };
  return { from, to, connect, synapse: { kind: 'exp', ...KINDS.exp }, weight: 1, delay: 1 };
}

export function templateAt(path: string): Json | undefined {
  const scope = currentScope();
  const [target] = scope.settings.populations.keys();
  const keys = path.split('.');
  if (keys.length === 2) {
    if (keys[0] === 'stimuli') return stimulusTemplate(scope, 'step', target);
    if (keys[0] === 'projections') return projectionTemplate(scope);
    return keys[0] === 'probes' ? { target } : { size: 1000, cell: 'squid' };
  }
  if (keys[2] === 'layout') return { kind: 'grid' };
  const within = keys.slice(3).join('.');
  if (within === 'calcium') return { tau: 80, depth: 1 };
  if (/^regions\.[^.]*$/.test(within)) return { part: 'all' };
  if (keys[3] === 'regions')
    return valueAt(scope.experiment.filled, `populations.${keys[1]}.cell.channels.${keys[6]}.gmax`);
  if (keys.length === 5) return { gmax: 0.1, reversal: -65 };
  return { inf: '1/(1+exp(-(v+40)/10))', tau: 5 };
}

export function convertKind(path: string, kind: string, kept: JsonObject): JsonObject {
  if (!/^stimuli\.\w+$/.test(path)) return { ...KINDS[kind], ...kept };
  return { ...stimulusTemplate(currentScope(), kind, kept.target as string), ...kept };
}
