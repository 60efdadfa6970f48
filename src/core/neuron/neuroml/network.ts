/** Writes a NeuroML file as an experiment. Its cells and connections stay in the file, and the experiment names them. */
import type { Inputs } from '../../experiment/inputs';
import type { JsonObject } from '../../schema/fields';
import { neuronSchema } from '../schema';
import { morphologyOf, temperatureOf } from './cell';
import { Components } from './components';
import { connectionsOf, NetworkCells, networkOf, placeOf, PROJECTIONS } from './connections';
import { componentsOf, readDocument } from './documents';
import { allow, childrenOf, fail, nameFrom, optional, required, type NeuromlElement } from './element';
import { readInputSource } from './inputs';
import { missingIncludes } from './missing';
import { amount } from './quantities';
import { readSynapse } from './synapse';

const MAX_POPULATIONS = neuronSchema.fields.populations.max;
const MAX_ELEMENTS = 1_000_000;
/** NeuroML leaves the length of a run to another file. */
const DURATION = 1000;

/** Adds an entry under a name, with a number after it if that is taken. */
function addAs(record: JsonObject, wanted: string, entry: JsonObject): void {
  let name = wanted;
  for (let i = 2; Object.hasOwn(record, name); i++) name = `${wanted}_${i}`;
  record[name] = entry;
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
    for (const [id, { element, names }] of this.cells.populations) {
      const cell = components.named(element, 'component', /^cell$/);
      const name = nameFrom(this.cells.populations.size > MAX_POPULATIONS ? required(cell, 'id') : id);
      if (names.size > 0) this.homes.set(id, { name, cell });
    }
  }

  populations(): Record<string, { cell: JsonObject; names: string[] }> {
    const populations = new Map<string, { cell: JsonObject; names: string[] }>();
    for (const [id, { name, cell }] of this.homes) {
      const names = [
        ...(populations.get(name)?.names ?? []),
        ...(this.cells.populations.get(id)?.names.values() ?? []),
      ];
      populations.set(name, { cell: { file: this.file, id: required(cell, 'id') }, names });
    }
    return Object.fromEntries(populations);
  }

  projections(): JsonObject {
    const projections: JsonObject = {};
    const seen = new Set<string>();
    for (const { element, source, target, synapse: type } of connectionsOf(this.network, this.cells)) {
      const [from, to] = [source, target].map(({ population }) => this.homes.get(population)?.name ?? '');
      const ends = element.tag.startsWith('electrical') ? [from, to].sort() : [from, to];
      if (seen.size === seen.add(JSON.stringify([type, ends, optional(element, 'preComponent')])).size) continue;
      if (optional(element, 'preComponent') !== undefined)
        this.components.named(element, 'preComponent', /^silentSynapse$/);
      const keys = readSynapse(
        this.components.named({ ...element, attributes: { synapse: type } }, 'synapse', /./),
        this.components,
      );
      if (seen.size > neuronSchema.fields.projections.max)
        fail(element, `makes too many kinds of projection. The limit is ${neuronSchema.fields.projections.max}.`);
      addAs(projections, nameFrom(type), { from, to, connect: { kind: 'edges', file: this.file, type }, ...keys });
    }
    return projections;
  }

  /** Equal inputs to separate cells become one stimulus. */
  stimuli(): JsonObject {
    const sets = new Map<string, { id: string; keys: JsonObject; cells: string[] }[]>();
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
        const set = alike.find(({ cells }) => !cells.includes(name));
        if (set) set.cells.push(name);
        else sets.set(JSON.stringify(keys), [...alike, { id: nameFrom(required(source, 'id')), keys, cells: [name] }]);
      }
    }
    const stimuli: JsonObject = {};
    for (const { id, keys, cells } of [...sets.values()].flat()) addAs(stimuli, id, { ...keys, cells });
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
