/** Reads a NeuroML `<cell>` with one segment, as an experiment would write it. */
import { FileError } from '../../files/error';
import { celsius } from '../../mechanism/keys';
import type { JsonObject } from '../../schema/fields';
import { population } from '../schema/populations';
import { byName, readChannel } from './channel';
import { Components } from './components';
import { componentsOf, type NeuromlDocument } from './documents';
import { allow, atMostOne, childrenOf, fail, nameOf, onlyChild, optional, type NeuromlElement } from './element';
import { expectCalcium, readPool, type ImportedPool } from './pool';
import { amount, type NeuromlDimension } from './quantities';
import { readSegment } from './segment';

export interface ImportedCell {
  cell: JsonObject;
  /** The temperatures that the file's networks give, in °C. */
  temperatures: number[];
  /** The elements that are no part of the cell. */
  unused: NeuromlElement[];
}

const MAX_CHANNELS = population.fields.cell.fields.channels.max;
const LOCATION = ['segment', 'segmentGroup'];
const DENSITIES = ['channelDensity', 'channelDensityNernst'];
const VALUES: Record<string, [key: string, dimension: NeuromlDimension]> = {
  spikeThresh: ['threshold', 'voltage'],
  specificCapacitance: ['capacitance', 'specificCapacitance'],
  initMembPotential: ['v0', 'voltage'],
  resistivity: ['axialResistivity', 'resistivity'],
};

export function listNames(elements: NeuromlElement[]): string {
  const more = elements.length > 12 ? ` and ${elements.length - 12} more` : '';
  return elements.slice(0, 12).map(nameOf).join(', ') + more;
}

function theCell({ all }: Components): NeuromlElement {
  const cells = all.filter(({ tag }) => tag === 'cell');
  if (cells.length === 1) return cells[0];
  if (cells.length > 1) throw new FileError(`It has several cells: ${listNames(cells)}. Name a file with one.`);
  const other = all.find(({ tag }) => /cell/i.test(tag));
  if (other) fail(other, 'is not supported. Only <cell> is.');
  throw new FileError(
    `It has no <cell>${all.length > 0 ? `, only ${listNames(all)}` : ''}. Name the file of the cell.`,
  );
}

function readDensity(density: NeuromlElement, pool: ImportedPool | undefined, components: Components): JsonObject {
  const fixed = density.tag === 'channelDensity';
  allow(density, ['ionChannel', 'condDensity', 'ion', ...LOCATION, ...(fixed ? ['erev'] : [])]);
  const channel = {
    gmax: amount(density, 'condDensity', 'conductanceDensity'),
    ...(pool && optional(density, 'ion') === 'ca' && { calcium: true }),
    ...readChannel(components.named(density, 'ionChannel', /^ionChannel/), components),
  };
  if (fixed) return { ...channel, reversal: amount(density, 'erev', 'voltage') };
  expectCalcium(density);
  if (!pool) fail(density, 'needs a <species> for its concentrations.');
  return { ...channel, nernst: { outside: pool.outside, valence: 2 } };
}

function temperatureOf(network: NeuromlElement): number {
  const degrees = amount(network, 'temperature', 'temperature');
  if (degrees >= celsius.min && degrees <= celsius.max) return degrees;
  return fail(network, `has a temperature of ${degrees} °C. It must be from ${celsius.min} to ${celsius.max}.`);
}

/** Reads a document's one cell, and throws a `FileError` if it cannot. */
export function readCell(document: NeuromlDocument): ImportedCell {
  const components = new Components(componentsOf(document));
  const cell = components.use(theCell(components));
  const parts = ['morphology', 'biophysicalProperties'];
  allow(cell, parts, parts);
  const [morphology, biophysics] = parts.map((tag) =>
    optional(cell, tag) === undefined || childrenOf(cell, tag).length > 0
      ? onlyChild(cell, tag)
      : components.named(cell, tag, new RegExp(`^${tag}$`)),
  );
  const segment = readSegment(morphology);

  const holds: Record<string, string[]> = {
    membraneProperties: [...DENSITIES, 'spikeThresh', 'specificCapacitance', 'initMembPotential'],
    intracellularProperties: ['species', 'resistivity'],
    extracellularProperties: [],
  };
  allow(biophysics, [], Object.keys(holds));
  onlyChild(biophysics, 'membraneProperties');
  for (const tag of Object.keys(holds)) atMostOne(childrenOf(biophysics, tag));
  for (const part of biophysics.children) allow(part, [], holds[part.tag]);
  const properties = biophysics.children.flatMap(({ children }) => children);
  const propertiesOf = (...tags: string[]): NeuromlElement[] =>
    properties.filter((element) => tags.includes(element.tag) && segment.has(element));

  const values = Object.entries(VALUES).flatMap(([tag, [key, dimension]]) => {
    const element = atMostOne(propertiesOf(tag));
    if (element) allow(element, ['value', ...LOCATION]);
    return element ? [[key, amount(element, 'value', dimension)] as const] : [];
  });
  propertiesOf('species').forEach(expectCalcium);
  const species = atMostOne(propertiesOf('species'));
  const pool = species && readPool(species, segment.area, components);
  const extra = propertiesOf(...DENSITIES).at(MAX_CHANNELS);
  if (extra) fail(extra, `is one too many. The limit is ${MAX_CHANNELS} channels.`);
  const channels = byName(propertiesOf(...DENSITIES), (density) => readDensity(density, pool, components));
  return {
    cell: { area: segment.area, ...Object.fromEntries(values), channels, ...(pool && { calcium: pool.calcium }) },
    temperatures: components.all
      .filter(
        (element) => /^network(WithTemperature)?$/.test(element.tag) && optional(element, 'temperature') !== undefined,
      )
      .map(temperatureOf),
    unused: [...properties.filter((element) => !segment.has(element)), ...components.unused()],
  };
}
