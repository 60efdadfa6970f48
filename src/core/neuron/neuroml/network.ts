/** Writes a NeuroML file as an experiment. Its cells and connections stay in the file, and the experiment names them. */
import type { Inputs } from '../../experiment/inputs';
import type { JsonObject } from '../../schema/fields';
import { neuronSchema } from '../schema';
import { morphologyOf, temperatureOf } from './cell';
import { Components } from './components';
import { connectionsOf, NetworkCells, networkOf, placeOf, PROJECTIONS, type NeuromlConnection } from './connections';
import { componentsOf, readDocument } from './documents';
import { allow, childrenOf, fail, nameFrom, optional, required, type NeuromlElement } from './element';
import { readInputSource } from './inputs';
import { missingIncludes } from './missing';
import { amount } from './quantities';
import { readSynapse, type ImportedSynapse } from './synapse';

const MAX_POPULATIONS = neuronSchema.fields.populations.max;
const MAX_PROJECTIONS = neuronSchema.fields.projections.max;
const MAX_STIMULI = neuronSchema.fields.stimuli.max;
/** Beyond this many populations of one cell each, merging them saves much time. */
const MAX_LONE_CELLS = 8;
const MAX_ELEMENTS = 1_000_000;
/** NeuroML leaves the length of a run to another file. */
const DURATION = 1000;

/** Adds an entry under a name, with a number after it if that is taken. */
function addAs(record: JsonObject, wanted: string, entry: JsonObject): void {
  let name = wanted;
  for (let i = 2; Object.hasOwn(record, name); i++) name = `${wanted}_${i}`;
  record[name] = entry;
}

const KINDS_OF_CONNECTION: Partial<Record<string, string>> = { gap: 'electrical', graded: 'continuous' };

/** A junction between a place and itself carries no current. */
function isIdleJunction({ element, source, target }: NeuromlConnection): boolean {
  if (!element.tag.startsWith('electrical') || source.name !== target.name) return false;
  if (placeOf(element, 'pre').join() === placeOf(element, 'post').join()) return true;
  return fail(element, 'joins two places of one cell, which is not supported.');
}

class NetworkWriter {
  private readonly cells: NetworkCells;
  /** The experiment's population for each of the network's. Too many, as one for each cell, are merged by their cell. */
  private readonly homes = new Map<string, { name: string; cell: NeuromlElement }>();

  constructor(
    private readonly file: string,
    private readonly network: NeuromlElement,
    private readonly components: Components,
  ) {
    allow(network, ['type', 'temperature'], ['population', ...PROJECTIONS, 'inputList', 'explicitInput'], MAX_ELEMENTS);
    this.cells = new NetworkCells(network);
    const all = [...this.cells.populations.values()];
    const merges = all.length > (all.every(({ names }) => names.size === 1) ? MAX_LONE_CELLS : MAX_POPULATIONS);
    for (const [id, { element, names }] of this.cells.populations) {
      const cell = components.named(element, 'component', /^cell$/);
      const name = nameFrom(merges ? required(cell, 'id') : id);
      if (names.size > 0) this.homes.set(id, { name, cell });
    }
  }

  populations(): Record<string, { cell: JsonObject; names: string[] }> {
    const populations = new Map<string, { cell: JsonObject; names: string[] }>();
    for (const [id, { name, cell }] of this.homes) {
      const population = populations.get(name) ?? { cell: { file: this.file, id: required(cell, 'id') }, names: [] };
      for (const each of this.cells.populations.get(id)?.names.values() ?? []) population.names.push(each);
      if (populations.set(name, population).size > MAX_POPULATIONS)
        fail(cell, `is one kind of cell too many. The limit is ${MAX_POPULATIONS}.`);
    }
    return Object.fromEntries(populations);
  }

  private synapseOf({ element, synapse: id }: NeuromlConnection): ImportedSynapse {
    if (optional(element, 'preComponent') !== undefined)
      this.components.named(element, 'preComponent', /^silentSynapse$/);
    const definition = this.components.named({ ...element, attributes: { synapse: id } }, 'synapse', /./);
    const keys = readSynapse(definition, this.components);
    if (!element.tag.startsWith(KINDS_OF_CONNECTION[keys.synapse.kind] ?? 'connection'))
      fail(definition, `is not supported as the synapse of the <${element.tag}> on line ${element.line}.`);
    return keys;
  }

  projections(): JsonObject {
    const projections: JsonObject = {};
    const checked = new Map<string, ImportedSynapse>();
    const written = new Set<string>();
    for (const connection of connectionsOf(this.network, this.cells)) {
      const { element, source, target, synapse: type } = connection;
      const use = JSON.stringify([type, element.tag, optional(element, 'preComponent')]);
      const keys = checked.get(use) ?? this.synapseOf(connection);
      checked.set(use, keys);
      const ends = [source, target].map(({ population }) => this.homes.get(population)?.name ?? '');
      const [from, to] = keys.synapse.kind === 'gap' ? ends.sort() : ends;
      if (isIdleJunction(connection) || written.size === written.add(JSON.stringify([type, from, to])).size) continue;
      if (written.size > MAX_PROJECTIONS)
        fail(element, `makes too many kinds of projection. The limit is ${MAX_PROJECTIONS}.`);
      addAs(projections, nameFrom(type), { from, to, connect: { kind: 'edges', file: this.file, type }, ...keys });
    }
    return projections;
  }

  /** Equal inputs to separate cells become one stimulus. */
  stimuli(): JsonObject {
    const sets = new Map<string, { id: string; keys: JsonObject; cells: Set<string> }[]>();
    let count = 0;
    for (const list of childrenOf(this.network, 'inputList', 'explicitInput')) {
      const isList = list.tag === 'inputList';
      const source = this.components.named(list, isList ? 'component' : 'input', /./);
      for (const input of isList ? list.children : [list]) {
        const { population, name } = this.cells.find(input, ['target'], optional(list, 'population'));
        const { name: target, cell } = this.homes.get(population) ?? fail(input, 'names an empty population.');
        const [node, at] = placeOf(input);
        const weight = optional(input, 'weight') === undefined ? 1 : amount(input, 'weight');
        const place = morphologyOf(cell, this.components).segments.length > 1 && { node, at };
        const keys = { ...readInputSource(source, weight, this.components), target, ...place };
        const alike = sets.get(JSON.stringify(keys)) ?? [];
        const set = alike.find(({ cells }) => !cells.has(name));
        if (set) set.cells.add(name);
        else if (++count > MAX_STIMULI)
          fail(input, `makes too many inputs that differ in source, weight or place. The limit is ${MAX_STIMULI}.`);
        else
          sets.set(JSON.stringify(keys), [
            ...alike,
            { id: nameFrom(required(source, 'id')), keys, cells: new Set([name]) },
          ]);
      }
    }
    const stimuli: JsonObject = {};
    for (const { id, keys, cells } of [...sets.values()].flat()) addAs(stimuli, id, { ...keys, cells: [...cells] });
    return stimuli;
  }
}

export function neuromlExperiment(file: string, inputs: Inputs, companions: string[][]): JsonObject {
  const document = readDocument(file, inputs);
  const components = new Components(componentsOf(document));
  const network = networkOf(document.root.children);
  const common = { version: 1, model: 'neuron', duration: DURATION };
  if (!network) {
    const include = missingIncludes(file, inputs, companions);
    const drive = { kind: 'step', target: 'cell', amplitude: '0.1 nA', start: 100, stop: DURATION - 100 };
    return {
      ...common,
      populations: { cell: { cell: { file, ...(include.length > 0 && { include }) } } },
      stimuli: { drive },
      probes: { v: { target: 'cell' } },
    };
  }
  const writer = new NetworkWriter(file, network, components);
  const populations = writer.populations();
  return {
    ...common,
    temperature: temperatureOf(network),
    populations,
    projections: writer.projections(),
    stimuli: writer.stimuli(),
    probes: Object.fromEntries(Object.keys(populations).map((target) => [target, { target }])),
  };
}
