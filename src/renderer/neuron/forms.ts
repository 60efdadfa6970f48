/** What the inspector needs to know of neurons beyond their schema. */
import { Scope } from '../../core/experiment/scope';
import type { NeuronSettings } from '../../core/neuron/schema';
import { variablesOf } from '../../core/neuron/variables';
import { isObject, type Json, type JsonObject } from '../../core/schema/fields';
import { childOf } from '../../core/schema/tree';
import type { Forms } from '../models/presentation';
import { useDocument } from '../state/document';

const SAMPLE_CELLS = 32;

const STIMULI: Record<string, JsonObject> = {
  step: { amplitude: 10 },
  pulses: { amplitude: 20, width: 1, period: 15 },
  ramp: { to: 20 },
  sine: { amplitude: 5, frequency: 40 },
  noise: { sd: 2 },
};

function startsOpen(path: string): boolean {
  if (path === 'parameters') return useDocument.getState().single.experiment.settings.parameters.size > 0;
  return /^(|stimuli(\.\w+)?|populations(\.\w+)?|.*\.channels)$/.test(path);
}

function templateAt(path: string, kind = 'step'): JsonObject {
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

function choicesAt(path: string): string[] | undefined {
  const { populations, probes } = useDocument.getState().single.experiment.settings as NeuronSettings;
  const [section, name, key] = path.split('.');
  if (key === 'target') return [...populations.keys()];
  const population = section === 'probes' && key === 'variable' && populations.get(probes.get(name)?.target ?? '');
  return population ? variablesOf(population).map((variable) => variable.name) : undefined;
}

/** The same gate by its other pair of formulas, with whatever else the file gives for it. */
function inOtherForm(gate: Json | undefined, written: Json | undefined): JsonObject {
  const keys = ['alpha', 'beta', 'inf', 'tau'];
  const [alpha, beta, inf, tau] = keys.map((key) => `(${JSON.stringify(childOf(gate, key) ?? 1).replaceAll('"', '')})`);
  const rest = Object.fromEntries(
    Object.entries(isObject(written) ? written : {}).filter(([key]) => !keys.includes(key)),
  );
  if (childOf(gate, 'alpha') === undefined) return { ...rest, alpha: `${inf}/${tau}`, beta: `(1-${inf})/${tau}` };
  return { ...rest, inf: `${alpha}/(${alpha}+${beta})`, tau: `1/(${alpha}+${beta})` };
}

export const neuronForms: Forms = {
  leadingKeys: ['parameters', 'stimuli', 'temperature', 'populations'],
  sections: [],
  startsOpen,
  templateAt,
  inOtherKind: (path, kind, kept) => ({ ...templateAt(path, kind), ...kept }),
  inOtherForm,
  choicesAt,
};

/** Cells that stand for a population in a sweep: one where all are alike, a sample where they differ. */
export function cellsForSweep(): number | undefined {
  const { experiment } = useDocument.getState().single;
  const { populations, stimuli, probes } = experiment.settings as NeuronSettings;
  const differ =
    [...experiment.quantities.values()].some(({ source }) => source.kind !== 'formula') ||
    [...stimuli.values()].some(({ kind }) => kind === 'noise');
  const probed = [...probes.values()].flatMap(({ cell }) => (cell === 'all' ? 0 : cell));
  const count = probed.reduce((most, cell) => Math.max(most, cell + 1), differ ? SAMPLE_CELLS : 1);
  const scope = new Scope(experiment);
  return [...populations.values()].every(({ size }) => scope.shared(size) > count) ? count : undefined;
}
