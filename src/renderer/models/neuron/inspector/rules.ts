/** The inspector's rules for neurons, beyond what their schema says. */
import { present } from '../../../../core/assert';
import { inputsFrom } from '../../../../core/experiment/inputs';
import { edgeListOf } from '../../../../core/neuron/network/names';
import { InputError } from '../../../../core/problem';
import { readColumns } from '../../../../core/schema/data-file';
import { type Json, type JsonObject } from '../../../../core/schema/fields';
import { childOf, valueAt, withValue } from '../../../../core/schema/tree';
import type { InspectorRules } from '../../../presentation';
import { edit, useDocument, type RefusalWording } from '../../../state/document';
import { CellNote, PlotGates } from './CellNote';
import { currentScope } from '../scope';
import { convertForm } from './convert-form';
import { amplitudeFor } from './outside';
import { choicesAt, filledAt, hides, OUTSIDE, PLACES, populationAt } from './relevance';
import { convertKind, templateAt } from './templates';

const writtenAt = (path: string): Json | undefined => valueAt(useDocument.getState().json, path);

function startsOpen(path: string): boolean {
  const { parameters, projections, stimuli } = currentScope().settings;
  if (/\.regions\.\w+\.(gmax|reversal|mechanisms|ions)$|\.cell\.(channels|mechanisms)$/.test(path))
    return Object.keys(filledAt(path) ?? {}).length > 0;
  if (path === 'parameters') return parameters.size > 0;
  if (/^projections\.\w+$/.test(path)) return projections.size === 1;
  if (/^stimuli\.\w+$/.test(path)) return stimuli.size <= 3;
  return /^(|stimuli|projections|populations(\.\w+)?|.*\.(nernst|electrode|field|sites|shortTerm|plasticity|parameters))$/.test(
    path,
  );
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
  const keysOfAll = (...keys: string[]): string[] => entries.flatMap((entry) => keys.map((key) => `${entry}.${key}`));
  const grouped = Object.entries(filledAt(`${cell}.regions`) ?? {}).filter(([, region]) =>
    childOf(region as Json, 'group'),
  );
  if (morphology !== undefined)
    return without(
      `${cell}.area`,
      ...keysOfAll('node', 'branch'),
      ...grouped.map(([name]) => `${cell}.regions.${name}`),
    );
  return without(`${cell}.regions`, `${cell}.spikeAt`, ...keysOfAll(...PLACES));
}

/** Gives the edits that take a stimulus or a probe to the outside of its cell by `key`, or back in. */
function withOutside(entry: string, key: string | undefined): JsonObject {
  const own = (keys: string[]): string[] => keys.map((each) => `${entry}.${each}`);
  if (entry.startsWith('probes.')) return without(...own([...PLACES, 'variable', 'cell']));
  const amplitude = amplitudeFor(currentScope(), populationAt(entry), key);
  const strongest = own(['amplitude', 'to', 'sd']).filter((path) => filledAt(path) !== undefined);
  return {
    ...without(...own([...PLACES, 'from', 'offset', 'mean'])),
    ...Object.fromEntries(
      strongest.map((path) => [path, path.endsWith('.sd') ? amplitude.replace('-', '') : amplitude]),
    ),
  };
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
  id: undefined,
  include: undefined,
});

function linkedEdits(path: string, choice: Json | undefined): JsonObject {
  const [section, name, ...rest] = path.split('.');
  const entry = `${section}.${name}`;
  const key = rest.join('.');
  if (key === 'cell.morphology') return withMorphology(name, choice);
  if (OUTSIDE.includes(key)) return withOutside(entry, choice === undefined ? undefined : key);
  if (key === 'sites') return without(...PLACES.map((place) => `${entry}.${place}`));
  if (section === 'stimuli' && filledAt(`${entry}.kind`) === 'spikes' && (key === 'file' || key === 'times'))
    return choice
      ? without(...(key === 'file' ? ['times'] : ['file', 'columns']).map((other) => `${entry}.${other}`))
      : { [`${entry}.times`]: [10] };
  if (/^(synapse|cell\.mechanisms\.\w+)\.file$/.test(key))
    return without(...['parameters', 'presynaptic'].map((other) => path.replace(/file$/, other)));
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
  if (
    section === 'projections' &&
    key === 'synapse' &&
    ['gap', 'graded'].some((kind) => childOf(choice, 'kind') === kind)
  )
    return without(`${entry}.delay`, `${entry}.speed`);
  return {};
}

/** A cell that loses part of its preset or file is written out without it. */
function remove(path: string): void {
  const cell = /^populations\.\w+\.cell(?=\.)/.exec(path)?.[0];
  const [, kind, name] = /\.cell\.(channels|mechanisms)\.(\w+)$/.exec(path) ?? [];
  const regions = cell && name ? Object.keys(filledAt(`${cell}.regions`) ?? {}) : [];
  const regional = regions.flatMap((region) =>
    (kind === 'channels' ? ['gmax', 'reversal'] : [kind]).map(
      (key) => `${cell ?? ''}.regions.${region}.${key}.${name}`,
    ),
  );
  const linked = OUTSIDE.includes(path.split('.').slice(2).join('.'))
    ? linkedEdits(path, undefined)
    : without(...regional);
  if (writtenAt(path) !== undefined && !edit(path, undefined, linked)) return;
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
