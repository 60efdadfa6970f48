/** What the inspector needs to know of neurons beyond their schema. */
import type { Experiment } from '../../core/experiment/experiment';
import type { NeuronSettings } from '../../core/neuron/schema';
import { variablesOf } from '../../core/neuron/variables';
import type { JsonObject } from '../../core/schema/fields';
import { useDocument } from '../state/document';

/** Those that are changed most, and so stand first. */
export const LEADING_KEYS = ['parameters', 'stimuli', 'temperature', 'populations'];

const STIMULI: Record<string, JsonObject> = {
  step: { amplitude: 10 },
  pulses: { amplitude: 20, width: 1, period: 15 },
  ramp: { to: 20 },
  sine: { amplitude: 5, frequency: 40 },
  noise: { sd: 2 },
};

export function startsOpen(path: string): boolean {
  if (path === 'parameters') return useDocument.getState().single.experiment.settings.parameters.size > 0;
  return /^(|stimuli(\.\w+)?|populations(\.\w+)?|.*\.channels)$/.test(path);
}

/** A valid new entry for a path such as `stimuli.NAME`. */
export function templateAt(path: string, kind = 'step'): JsonObject {
  const [target] = (useDocument.getState().single.experiment.settings as NeuronSettings).populations.keys();
  const templates: Record<string, JsonObject> = {
    stimuli: { kind, target, ...STIMULI[kind] },
    probes: { target },
    populations: { size: 1000, cell: 'squid' },
    channels: { gmax: 0.1, reversal: -65 },
    gates: { inf: '1/(1+exp(-(v+40)/10))', tau: 5 },
  };
  return templates[path.split('.').at(-2) ?? ''];
}

/** The names that a key may take, where it refers to something else. */
export function choicesAt(experiment: Experiment, path: string): string[] | undefined {
  const { populations, probes } = experiment.settings as NeuronSettings;
  const [section, name, key] = path.split('.');
  if (key === 'target') return [...populations.keys()];
  const population = section === 'probes' && key === 'variable' && populations.get(probes.get(name)?.target ?? '');
  return population ? variablesOf(population).map((variable) => variable.name) : undefined;
}

/** The fewest cells of a population that its probes need. */
export function cellsProbed(experiment: Experiment): number {
  const cells = [...(experiment.settings as NeuronSettings).probes.values()].flatMap(({ cell }) =>
    cell === 'all' ? 0 : cell,
  );
  return cells.reduce((most, cell) => Math.max(most, cell), 0) + 1;
}
