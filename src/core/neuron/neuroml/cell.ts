/** Reads a NeuroML `<cell>`, as an experiment would write it. */
import { FileError } from '../../files/error';
import { celsius } from '../../mechanism/keys';
import { quote, suggest } from '../../problem';
import type { JsonObject } from '../../schema/fields';
import { Components } from './components';
import { DENSITIES, LOCATION, patchesOf, readDensities } from './densities';
import { componentsOf, type NeuromlDocument } from './documents';
import {
  allow,
  atMostOne,
  childrenOf,
  fail,
  isNetwork,
  nameOf,
  onlyChild,
  optional,
  required,
  type NeuromlElement,
} from './element';
import { readMorphology, type NeuromlMorphology } from './morphology';
import { Placement } from './placement';
import { readPool } from './pool';
import { amount, type NeuromlDimension } from './quantities';

export interface ImportedCell {
  cell: JsonObject;
  /** The temperatures that the file's networks give, in °C. */
  temperatures: number[];
  /** The elements that are no part of the cell. */
  unused: NeuromlElement[];
}

const HOLDS: Record<string, string[]> = {
  membraneProperties: [...Object.keys(DENSITIES), 'spikeThresh', 'specificCapacitance', 'initMembPotential'],
  intracellularProperties: ['species', 'resistivity'],
  extracellularProperties: [],
};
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

/** Finds the cell with an id, or else the only one. */
export function cellNamed(all: NeuromlElement[], id: string | undefined): NeuromlElement {
  const cells = all.filter(({ tag }) => tag === 'cell');
  const found = id === undefined ? cells : cells.filter((cell) => optional(cell, 'id') === id);
  if (found.length === 1) return found[0];
  if (found.length > 1) throw new FileError(`It has several cells: ${listNames(found)}. Choose one with "id".`);
  const other = all.find((element) => (id === undefined ? /cell/i.test(element.tag) : optional(element, 'id') === id));
  if (other) fail(other, 'is not supported. Only <cell> is.');
  if (id !== undefined)
    throw new FileError(
      `It has no cell ${quote(id)}. ${suggest(
        id,
        cells.map((cell) => required(cell, 'id')),
      )}`,
    );
  throw new FileError(
    `It has no <cell>${all.length > 0 ? `, only ${listNames(all)}` : ''}. Name the file of the cell.`,
  );
}

/** A cell holds each of its two parts, or names it. */
const partOf = (cell: NeuromlElement, tag: string, components: Components): NeuromlElement =>
  optional(cell, tag) === undefined || childrenOf(cell, tag).length > 0
    ? onlyChild(cell, tag)
    : components.named(cell, tag, new RegExp(`^${tag}$`));

export const morphologyOf = (cell: NeuromlElement, components: Components): NeuromlMorphology =>
  readMorphology(partOf(cell, 'morphology', components));

export function temperatureOf(network: NeuromlElement): number | undefined {
  if (optional(network, 'temperature') === undefined) return undefined;
  const degrees = amount(network, 'temperature', 'temperature');
  if (degrees >= celsius.min && degrees <= celsius.max) return degrees;
  return fail(network, `has a temperature of ${degrees} °C. It must be from ${celsius.min} to ${celsius.max}.`);
}

/** Gives the cell's own value of a property, and gives regions theirs. One for the whole cell lies under the others. */
function readValue(
  elements: NeuromlElement[],
  [key, dimension]: (typeof VALUES)[string],
  placement: Placement,
): number | undefined {
  for (const element of elements) allow(element, ['value', ...LOCATION]);
  const valueOf = (element: NeuromlElement): number => amount(element, 'value', dimension);
  const whole = atMostOne(elements.filter((element) => placement.isEverywhere(element)));
  const parts = elements.filter((element) => element !== whole);
  const own = [whole ?? parts.at(0)].map((element) => element && valueOf(element))[0];
  for (const [i, part] of parts.entries()) {
    const isRegional = key === 'capacitance' || key === 'axialResistivity';
    const rival = (isRegional ? parts.slice(0, i).filter((other) => placement.overlap(other, part)) : elements).find(
      (other) => valueOf(other) !== valueOf(part),
    );
    if (rival) fail(part, `differs from the one on line ${rival.line}. Keep one.`);
    if (valueOf(part) !== own) placement.set(part, key, valueOf(part));
  }
  return own;
}

/** Reads a document's cell, and throws a `FileError` if it cannot. `more` may define what the cell uses. */
export function readCell(
  document: NeuromlDocument,
  id: string | undefined,
  more: NeuromlDocument[] = [],
): ImportedCell {
  const own = componentsOf(document);
  const components = new Components([...own, ...more.flatMap(componentsOf)]);
  const cell = components.use(cellNamed(own, id));
  const parts = ['morphology', 'biophysicalProperties'];
  allow(cell, parts, parts);
  const morphology = morphologyOf(cell, components);
  const biophysics = partOf(cell, 'biophysicalProperties', components);
  const shape =
    morphology.segments.length === 1
      ? { area: morphology.area }
      : { morphology: { kind: 'neuroml', document: document.name, id } };

  allow(biophysics, [], Object.keys(HOLDS));
  onlyChild(biophysics, 'membraneProperties');
  for (const tag of Object.keys(HOLDS)) atMostOne(childrenOf(biophysics, tag));
  for (const part of biophysics.children) allow(part, [], HOLDS[part.tag]);
  const placement = new Placement(morphology);
  const properties = biophysics.children.flatMap(({ children }) => children);
  const propertiesOf = (...tags: string[]): NeuromlElement[] =>
    properties.filter((element) => tags.includes(element.tag) && placement.isAnywhere(element));

  const values = Object.entries(VALUES).flatMap(([tag, kind]) => {
    const value = readValue(propertiesOf(tag), kind, placement);
    return value === undefined ? [] : [[kind[0], value] as const];
  });
  const pool = readPool(propertiesOf('species'), placement, components);
  const patches = propertiesOf(...Object.keys(DENSITIES))
    .flatMap(patchesOf)
    .filter(({ place }) => placement.isAnywhere(place));
  const channels = readDensities(patches, pool, placement, components);
  const { regions } = placement;
  return {
    cell: {
      ...shape,
      ...Object.fromEntries(values),
      channels,
      ...(pool && { calcium: pool.calcium }),
      ...(Object.keys(regions).length > 0 && { regions }),
    },
    temperatures: components.all.filter(isNetwork).flatMap((network) => temperatureOf(network) ?? []),
    // Whoever names a cell by its id knows that the file holds more.
    unused: [
      ...properties.filter((element) => !placement.isAnywhere(element)),
      ...(id === undefined ? components.unused().filter((element) => own.includes(element)) : []),
    ],
  };
}
