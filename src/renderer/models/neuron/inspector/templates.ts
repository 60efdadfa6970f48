/** Templates for new entries, with values that show an effect at once. */
import { present } from '../../../../core/assert';
import { populationOf } from '../../../../core/neuron/cells';
import type { NeuronScope } from '../../../../core/neuron/schema';
import type { Json, JsonObject } from '../../../../core/schema/fields';
import { valueAt } from '../../../../core/schema/tree';
import { nice } from '../../../ui/numbers';
import { firingCurrent } from '../firing-current';
import { currentScope } from '../scope';
import { amplitudeFor, electrodeTemplate } from './outside';
import { OUTSIDE } from './relevance';

const STIMULI: Record<string, JsonObject> = {
  step: { amplitude: 10 },
  pulses: { amplitude: 20, width: 1, period: 15 },
  biphasic: { amplitude: 100, width: 0.2, period: 25, start: 1 },
  ramp: { to: 20 },
  sine: { amplitude: 5, frequency: 40 },
  noise: { sd: 2 },
  poisson: { rate: 1000, weight: 1 },
  spikes: { times: [10, 30, 50], weight: 1 },
};
const CURRENTS = ['amplitude', 'to', 'sd'];

const KINDS: Record<string, JsonObject> = {
  cable: { length: 2000, diameter: 2 },
  tree: {
    branches: {
      soma: { length: 20, diameter: 20, part: 'soma' },
      dendrite: { length: 400, diameter: 2, parent: 'soma' },
    },
  },
  random: { probability: 0.1 },
  distance: { range: 30 },
  exp: { tau: 5, reversal: 0 },
  exp2: { rise: 0.5, tau: 5, reversal: 0 },
};

/** The templates that depend on nothing, by the key within a population. Any other object starts empty. */
const TEMPLATES: [RegExp, JsonObject][] = [
  [/^layout$/, { kind: 'grid' }],
  [/^cell\.calcium$/, { tau: 80, depth: 1 }],
  [/^cell\.regions\.[^.]*$/, { part: 'all' }],
  [/^cell\.channels\.[^.]*$/, { gmax: 0.1, reversal: -65 }],
  [/\.gates\.[^.]*$/, { inf: '1/(1+exp(-(v+40)/10))', tau: 5 }],
];

const INPUTS_A_CELL = 20;

/** `outside` is the key that puts the stimulus outside the cell, if one does. */
function stimulusTemplate(scope: NeuronScope, kind: string, target: string, outside?: string): JsonObject {
  const { size, cell } = populationOf(scope, target);
  if (kind === 'clamp') return { kind, target, level: scope.shared(size) > 1 ? { from: -60, to: 60 } : 0, start: 2 };
  const entries = Object.entries(STIMULI[kind] ?? {}).map(([key, value]): [string, Json | undefined] =>
    cell.morphology && CURRENTS.includes(key)
      ? [
          key,
          outside
            ? amplitudeFor(scope, target, outside).replace(key === 'sd' ? '-' : '', '')
            : `${nice((firingCurrent(scope, target) * Number(value)) / 20)} nA`,
        ]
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
  const [section, name, ...rest] = keys;
  const key = rest.join('.');
  const filled = (at: string): Json | undefined => valueAt(scope.experiment.filled, `${section}.${name}.${at}`);
  if (key === 'electrode') return electrodeTemplate(scope, filled('target') as string);
  if (key === 'sites') return { count: 10 };
  if (key === 'synapse.plasticity')
    return {
      max: 2 * (scope.shared(present(scope.experiment.quantities.get(`${section}.${name}.weight`), 'a weight')) || 1),
    };
  const [, part, entry, inner] = /^cell\.regions\.\w+\.(gmax|reversal|mechanisms)\.(\w+)(?:\.(\w+))?$/.exec(key) ?? [];
  if (part === 'mechanisms') return inner ? filled(`cell.mechanisms.${entry}.parameters.${inner}`) : {};
  if (part) return filled(`cell.channels.${entry}.${part}`);
  if (/^cell\.morphology\.branches\./.test(key))
    return { length: 200, diameter: 1, parent: Object.keys(filled('cell.morphology.branches') ?? {}).at(-1) };
  if (/\.transitions\.[^.]*$/.test(key)) {
    const open = valueAt(scope.experiment.filled, path.replace(/transitions\.[^.]*$/, 'open.0'));
    return { from: open, to: rest.at(-1), alpha: '0.1', beta: '0.1' };
  }
  return TEMPLATES.find(([pattern]) => pattern.test(key))?.[1] ?? {};
}

export function convertKind(path: string, kind: string, kept: JsonObject): JsonObject {
  if (!/^stimuli\.\w+$/.test(path)) return { ...KINDS[kind], ...kept };
  return {
    ...stimulusTemplate(
      currentScope(),
      kind,
      kept.target as string,
      OUTSIDE.find((key) => kept[key]),
    ),
    ...kept,
    ...(kind === 'spikes' && { file: undefined, columns: undefined }),
  };
}
