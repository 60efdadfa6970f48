/** Reads the cells and the connections of a `<network>`. */
import { FileError } from '../../files/error';
import { quote, suggest } from '../../problem';
import { population as schema } from '../schema/populations';
import { allow, atMostOne, childrenOf, fail, isNetwork, optional, required, type NeuromlElement } from './element';
import { amount } from './quantities';

export const PROJECTIONS = ['projection', 'electricalProjection', 'continuousProjection'];
const MAX_CELLS = schema.fields.names.max;

export const networkOf = (elements: NeuromlElement[]): NeuromlElement | undefined =>
  atMostOne(elements.filter(isNetwork));

/** Names the cells of a network: by the population's id if it has one cell, and else as in `pyramidal[7]`. */
export class NetworkCells {
  readonly populations = new Map<string, { element: NeuromlElement; names: Map<number, string> }>();

  constructor(network: NeuromlElement) {
    let count = 0;
    for (const element of childrenOf(network, 'population')) {
      allow(element, ['component', 'size', 'type'], ['instance'], MAX_CELLS);
      const id = required(element, 'id');
      const size = element.children.length > 0 ? element.children.length : amount(element, 'size');
      if (!Number.isInteger(size) || size < 0 || (count += size) > MAX_CELLS)
        fail(element, `needs a size from 0 up. The limit is ${MAX_CELLS} cells in all.`);
      if (this.populations.has(id)) fail(element, 'has the id of another. Give each its own.');
      const indices = Array.from({ length: size }, (_, i) =>
        element.children.length > 0 ? amount(element.children[i], 'id') : i,
      );
      this.populations.set(id, {
        element,
        names: new Map(indices.map((index) => [index, size === 1 ? id : `${id}[${index}]`])),
      });
    }
  }

  /** Finds the cell that an attribute names as `../pop/7/cell`, as `pop[7]`, or by its index in the population `within`. */
  find(element: NeuromlElement, attributes: string[], within = ''): { population: string; name: string } {
    const text = required(element, attributes.find((each) => optional(element, each) !== undefined) ?? attributes[0]);
    const [, population = within, index = text] = /^(?:\.\.\/)?(\w+)[/[](\d+)(?:]|\/\w+)?$/.exec(text) ?? [];
    const found = this.populations.get(population);
    if (!found)
      fail(
        element,
        `names no population with ${quote(population)}. ${suggest(population, [...this.populations.keys()])}`,
      );
    return {
      population,
      name: found.names.get(Number(index)) ?? fail(element, `names ${quote(text)}, which is no cell of ${population}.`),
    };
  }
}

/** Gives the segment and the share of it that an element names. `end` is "pre" or "post" in a connection. */
export function placeOf(element: NeuromlElement, end = ''): [segment: number, share: number] {
  const read = (names: string[], otherwise: number): number => {
    const name = names.find((each) => optional(element, each) !== undefined);
    return name === undefined ? otherwise : amount(element, name);
  };
  const share = read([end ? `${end}FractionAlong` : 'fractionAlong'], 0.5);
  if (share < 0 || share > 1) fail(element, 'needs a fraction from 0 to 1.');
  return [read(end ? [`${end}SegmentId`, `${end}Segment`] : ['segmentId'], 0), share];
}

export interface NeuromlConnection {
  element: NeuromlElement;
  source: ReturnType<NetworkCells['find']>;
  target: ReturnType<NetworkCells['find']>;
  /** The id of its synapse. */
  synapse: string;
}

const CONNECTION_ATTRIBUTES = ['pre', 'post']
  .flatMap((end) => ['Cell', 'CellId', 'Segment', 'SegmentId', 'FractionAlong', 'Component'].map((key) => end + key))
  .concat('synapse', 'destination', 'weight', 'delay');

export function connectionsOf(network: NeuromlElement, cells: NetworkCells): NeuromlConnection[] {
  return childrenOf(network, ...PROJECTIONS).flatMap((projection) =>
    projection.children.map((element) => {
      if (!/^(connection(WD)?|(electrical|continuous)Connection(InstanceW?)?)$/.test(element.tag))
        fail(element, `is not supported in <${projection.tag}>.`);
      allow(element, CONNECTION_ATTRIBUTES);
      const [source, target] = ['pre', 'post'].map((end) =>
        cells.find(element, [`${end}CellId`, `${end}Cell`], required(projection, `${end}synapticPopulation`)),
      );
      const synapse =
        optional(element, 'postComponent') ?? optional(element, 'synapse') ?? required(projection, 'synapse');
      return { element, source, target, synapse };
    }),
  );
}

/** Reads a network as an edge list. A connection's type is the id of its synapse. */
export function networkEdges(root: NeuromlElement) {
  const network = networkOf(root.children);
  if (!network) throw new FileError('It has no <network>.');
  const all = new NetworkCells(network);
  const cells = [...all.populations.values()].flatMap(({ names }) => [...names.values()]);
  const indices = new Map(cells.map((name, i) => [name, i]));
  const rows = connectionsOf(network, all);
  const types = new Map([...new Set(rows.map(({ synapse }) => synapse))].map((name, i) => [name, i]));
  const given = (name: string, otherwise: number, dimension?: 'time'): Float64Array =>
    Float64Array.from(rows, ({ element }) =>
      optional(element, name) === undefined ? otherwise : amount(element, name, dimension),
    );
  const [sourcePlaces, targetPlaces] = ['pre', 'post'].map((end) =>
    Float64Array.from(rows.flatMap(({ element }) => placeOf(element, end))),
  );
  return {
    cells,
    sources: Uint32Array.from(rows, ({ source }) => indices.get(source.name) ?? 0),
    targets: Uint32Array.from(rows, ({ target }) => indices.get(target.name) ?? 0),
    lines: Uint32Array.from(rows, ({ element }) => element.line),
    weights: given('weight', 1),
    delays: given('delay', 0, 'time'),
    types: { names: [...types.keys()], ofRow: Uint32Array.from(rows, ({ synapse }) => types.get(synapse) ?? 0) },
    places: { sources: sourcePlaces, targets: targetPlaces },
    ignored: [],
  };
}
