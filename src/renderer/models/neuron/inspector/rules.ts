/** The inspector's rules for neurons, beyond what their schema says. */
import { present } from '../../../../core/assert';
import { inputsFrom } from '../../../../core/experiment/inputs';
import { edgeListOf } from '../../../../core/neuron/network/names';
import { variablesOf } from '../../../../core/neuron/variables';
import { InputError } from '../../../../core/problem';
import { readColumns } from '../../../../core/schema/data-file';
import { type Json, type JsonObject } from '../../../../core/schema/fields';
import { childOf, valueAt, withValue } from '../../../../core/schema/tree';
import type { InspectorRules } from '../../../presentation';
import { edit, useDocument, type RefusalWording } from '../../../state/document';
import { CellNote, PlotGates } from './CellNote';
import { currentScope } from '../scope';
import { convertForm } from './convert-form';
import { convertKind, templateAt } from './templates';

const writtenAt = (path: string): Json | undefined => valueAt(useDocument.getState().json, path);
const filledAt = (path: string): Json | undefined => valueAt(currentScope().experiment.filled, path);

function startsOpen(path: string): boolean {
  const { parameters, projections, stimuli } = currentScope().settings;
  if (path === 'parameters') return parameters.size > 0;
  if (/^projections\.\w+$/.test(path)) return projections.size === 1;
  if (/^stimuli\.\w+$/.test(path)) return stimuli.size <= 3;
  return /^(|stimuli|projections|populations(\.\w+)?|.*\.(channels|nernst|gmax))$/.test(path);
}

function choicesAt(path: string): string[] | undefined {
  const { settings } = currentScope();
  const [section, name, key] = path.split('.');
  if (key === 'target' || (section === 'projections' && ['from', 'to'].includes(key)))
    return [...settings.populations.keys()];
  if (/\.regions\.\w+\.gmax\.\+$/.test(path)) return [...(settings.populations.get(name)?.cell.channels.keys() ?? [])];
  const probe = section === 'probes' && key === 'variable' && settings.probes.get(name);
  return probe ? variablesOf(settings, probe.target).map((variable) => variable.name) : undefined;
}

/** Gives the population that a stimulus or probe is placed on, or that a projection ends on. */
const populationAt = (entry: string): Json | undefined => filledAt(`${entry}.target`) ?? filledAt(`${entry}.to`);

function hides(path: string): boolean {
  const { populations } = currentScope().settings;
  const morphologyOf = (name: Json | undefined) => populations.get(name as string)?.cell.morphology?.kind;
  const [section, name, ...rest] = path.split('.');
  const entry = `${section}.${name}`;
  const key = rest.join('.');
  const given = (other: string): boolean => filledAt(`${entry}.${other}`) !== undefined;
  if (section === 'populations') {
    if (key === 'cell.area') return morphologyOf(name) !== undefined;
    if (/^cell\.(axialResistivity|spikeAt|regions)$/.test(key)) return morphologyOf(name) === undefined;
    if (/^cell\.channels\.\w+\.q10/.test(key)) return JSON.stringify(filledAt(path.replace(/\w+$/, 'gates'))) === '{}';
    if (/^cell\.channels\.\w+\.calcium$/.test(key)) return !given('cell.calcium') && filledAt(path) === false;
    if (key === 'names') return given('namesFrom');
    if (key === 'namesFrom') return given('names') && !given(key);
    return false;
  }
  if (key === 'at') return !given(key) && morphologyOf(populationAt(entry)) === undefined;
  if (key === 'node' || key === 'form') return !given('node') && morphologyOf(populationAt(entry)) !== 'swc';
  if (key === 'synapse.fromAt') return !given(key) && morphologyOf(filledAt(`${entry}.from`)) === undefined;
  return ['delay', 'speed'].includes(key) && filledAt(`${entry}.synapse.kind`) === 'gap';
}

/** Gives the edits that remove these keys, where the file has them. */
const without = (...paths: string[]): JsonObject =>
  Object.fromEntries(paths.filter((path) => writtenAt(path) !== undefined).map((path) => [path, undefined]));

/** Gives the edits that go with a change of morphology, which remove the locations that it makes invalid. */
function withMorphology(population: string, morphology: Json | undefined): JsonObject {
  const { stimuli, probes, projections } = currentScope().settings;
  const entries = Object.entries({ stimuli, probes, projections })
    .flatMap(([section, named]) => [...named.keys()].map((name) => `${section}.${name}`))
    .filter((entry) => populationAt(entry) === population);
  const cell = `populations.${population}.cell`;
  if (morphology !== undefined) return without(`${cell}.area`, ...entries.map((entry) => `${entry}.node`));
  const locations = entries.flatMap((entry) => [`${entry}.at`, `${entry}.node`]);
  return without(`${cell}.regions`, `${cell}.spikeAt`, ...locations);
}

/**
 * Gives the edits that go with a new edge list. Cells without names take the list's names, and connect among
 * themselves.
 */
function withEdgeList(projection: string, file: string, columns: Json | undefined): JsonObject {
  const { populations, projections } = currentScope().settings;
  const { from, to } = present(projections.get(projection), projection);
  const hasOwnNames = (name: string): boolean => {
    const { names, namesFrom } = present(populations.get(name), name);
    return names !== undefined && (!namesFrom || namesFrom !== filledAt(`projections.${projection}.connect.file`));
  };
  if ([from, to].some(hasOwnNames)) return {};
  try {
    const named = columns === undefined ? undefined : readColumns(columns, '');
    const { cells } = edgeListOf(inputsFrom(useDocument.getState().inputs), file, named, '');
    if (cells.every((cell) => /^\d/.test(cell))) return {};
  } catch (error) {
    // The edit itself reports what is wrong with the file.
    if (error instanceof InputError) return {};
    throw error;
  }
  const population = `populations.${from}`;
  return {
    ...without(`${population}.size`, `${population}.names`),
    [`${population}.namesFrom`]: file,
    [`projections.${projection}.to`]: from,
  };
}

/** Writes a cell out in full, without its preset or file. */
const writtenOut = (cell: string): JsonObject => ({
  ...(filledAt(cell) as JsonObject),
  preset: undefined,
  file: undefined,
});

function linkedEdits(path: string, choice: Json | undefined): JsonObject {
  const [section, name, ...rest] = path.split('.');
  const entry = `${section}.${name}`;
  const key = rest.join('.');
  if (key === 'cell.morphology') return withMorphology(name, choice);
  const edges = key === 'connect.file' ? choice : key === 'connect' && childOf(choice, 'file');
  if (typeof edges === 'string')
    return withEdgeList(
      name,
      edges,
      key === 'connect' ? childOf(choice, 'columns') : writtenAt(`${entry}.connect.columns`),
    );
  if (key === 'cell.preset')
    return choice ? { [`${entry}.cell.file`]: undefined } : { [`${entry}.cell`]: writtenOut(`${entry}.cell`) };
  if (key === 'cell.file') {
    const morphology = writtenAt(`${entry}.cell.morphology`);
    return { [`${entry}.cell`]: choice ? { file: choice, morphology } : { preset: 'squid', morphology } };
  }
  if (key === 'names' || key === 'namesFrom')
    return choice
      ? without(`${entry}.size`, ...(key === 'namesFrom' ? [`${entry}.names`] : []))
      : { [`${entry}.size`]: filledAt(`${entry}.size`) };
  if (section === 'projections' && key === 'synapse' && childOf(choice, 'kind') === 'gap')
    return without(`${entry}.delay`, `${entry}.speed`);
  return {};
}

/** A cell that loses part of its preset or file is written out without it. */
function remove(path: string): void {
  const cell = /^populations\.\w+\.cell(?=\.)/.exec(path)?.[0];
  if (writtenAt(path) !== undefined && !edit(path, undefined)) return;
  if (cell && filledAt(path) !== undefined) {
    const keys = path.slice(cell.length + 1).split('.');
    edit(path, undefined, {
      [cell]: withValue(undefined, writtenOut(cell), keys, undefined),
    });
  }
}

/** Says which other key still depends on what an edit would take away. */
const explainRefusal: RefusalWording = (path, value, problem) => {
  const probe = !path.startsWith('probes.') && /^probes\.(\w+)\.variable$/.exec(problem.path)?.[1];
  if (probe) return `The probe "${probe}" records something that this takes away. Change or remove it first.`;
  const stillNamed = value === undefined && /\.target$|^projections\.\w+\.(from|to)$/.test(problem.path);
  return stillNamed ? `${problem.path} still names it. Change or remove that first.` : undefined;
};

export const neuronInspector: InspectorRules = {
  leadingKeys: ['parameters', 'stimuli', 'projections', 'temperature', 'populations'],
  sections: ['record'],
  startsOpen,
  templateAt,
  convertKind,
  convertForm,
  choicesAt,
  linkedEdits,
  hides,
  remove,
  explainRefusal,
  noteAt: (path) =>
    /^populations\.\w+\.cell\.file$/.test(path)
      ? CellNote
      : /\.channels\.\w+\.gates$/.test(path)
        ? PlotGates
        : undefined,
};
