/** Finds a population's compartments, and the compartment at a location. */
import { readInput } from '../../experiment/inputs';
import { snap } from '../../experiment/scope';
import { formatCount } from '../../format';
import { boundsOf } from '../../mechanism/compensation';
import { quote, refuse, suggest } from '../../problem';
import type { Quantity } from '../../schema/fields';
import { populationOf } from '../cells';
import type { Cell, Morphology, NeuronScope } from '../schema';
import { MAX_COMPARTMENTS } from '../schema/morphology';
import { cableOf, remembered } from './cable';
import type { CompartmentTree } from './compartments';
import { discretise } from './discretise';
import { greatestOf, longestFor, slownessOf } from './division';
import { fibreOf } from './fibre';
import { NEUROLUCIDA } from './neurolucida';
import { reconstruct } from './reconstruction';
import { segmentSections } from './segments';
import { SWC } from './swc';
import { typedSections } from './typed-tree';

export interface CellLocation {
  at?: Quantity;
  node?: Quantity;
  branch?: string;
  /** The key of the object that gives the location, for an error about its `branch`. */
  path?: string;
}

const LEAST_CABLE_COMPARTMENTS = 100;

/** The default is a multiple of 100, so that a share such as 0.505 stays in the middle of a compartment or on an edge. */
function cableCount(scope: NeuronScope, cell: Cell, cable: Extract<Morphology, { kind: 'cable' }>): number {
  if (cable.compartments) return scope.shared(cable.compartments);
  const longest = longestFor(boundsOf(scope, cable.diameter)[0], slownessOf(scope, cell));
  const hundreds = Math.ceil(snap(greatestOf(scope, cable.length) / longest / LEAST_CABLE_COMPARTMENTS));
  const count = LEAST_CABLE_COMPARTMENTS * Math.max(hundreds, 1);
  if (count <= MAX_COMPARTMENTS) return count;
  return refuse(
    cable.length.path,
    `By its length constant this cable needs ${formatCount(count)} compartments, and the limit is ${formatCount(MAX_COMPARTMENTS)}. Shorten it, or give "compartments".`,
  );
}

function build(scope: NeuronScope, cell: Cell, morphology: Morphology, path: string, point: number): CompartmentTree {
  const value = scope.at(point);
  const optional = (quantity: Quantity | undefined): number | undefined => quantity && value(quantity);
  if (morphology.kind === 'cable')
    return cableOf(value(morphology.length), value(morphology.diameter), cableCount(scope, cell, morphology));
  if (morphology.kind === 'myelinated') return fibreOf(morphology, value);
  const maxLength = optional(morphology.maxLength);
  const slowness = maxLength === undefined ? slownessOf(scope, cell) : 0;
  const division = { maxLength, subdivide: optional(morphology.subdivide) ?? 1, slowness };
  if (morphology.kind === 'tree') {
    const numbers = scope.under(path).map((quantity) => [quantity.path, value(quantity)]);
    const links = [...morphology.branches].map(([name, { parent, part }]) => [name, parent, part]);
    return remembered(JSON.stringify([numbers, links, division]), () =>
      discretise(typedSections(morphology, value, path), division, path),
    );
  }
  const { inputs } = scope.experiment;
  if (morphology.kind === 'neuroml') return segmentSections(morphology, inputs, path, division);
  const read = <T>(cacheKey: unknown[], parse: (bytes: Uint8Array) => T): T =>
    readInput(inputs, morphology.file, `${path}.file`, JSON.stringify([morphology.kind, ...cacheKey]), parse);
  const { columns, unit } = morphology.kind === 'swc' ? morphology : { columns: undefined, unit: undefined };
  const settings = {
    unit: optional(unit),
    minRadius: optional(morphology.minRadius),
    stubAxon: optional(morphology.stubAxon),
    division,
  };
  const swc = read([columns], (bytes) =>
    morphology.kind === 'swc' ? SWC.read(bytes, columns) : NEUROLUCIDA.read(bytes),
  );
  return read([columns, path, settings], () => reconstruct(swc, settings, path));
}

const known = new WeakMap<NeuronScope, Map<string, (point: number) => CompartmentTree>>();

/** Gives a population's compartments at one of the scope's points, or undefined if its cell has no morphology. */
export function compartmentsOf(scope: NeuronScope, population: string, point = 0): CompartmentTree | undefined {
  const { cell } = populationOf(scope, population);
  const { morphology } = cell;
  if (!morphology) return undefined;
  const builders = known.get(scope) ?? new Map<string, (point: number) => CompartmentTree>();
  let builder = builders.get(population);
  if (!builder) {
    const path = `populations.${population}.cell.morphology`;
    const first = build(scope, cell, morphology, path, 0);
    const keyOf = scope.keyOf(path);
    const firstKey = keyOf(0);
    builder = (at) => (keyOf(at) === firstKey ? first : build(scope, cell, morphology, path, at));
    known.set(scope, builders.set(population, builder));
  }
  return builder(point);
}

/** Gives the index of the compartment at a location. */
export function siteOf(scope: NeuronScope, population: string, location: CellLocation, point = 0): number {
  const { at, node, branch, path = '' } = location;
  // The cells of a scope's points may differ in size, but are divided alike.
  const tree = compartmentsOf(scope, population);
  const given = node?.path ?? at?.path ?? (branch === undefined ? undefined : `${path}.branch`);
  if (given === undefined) return tree?.soma ?? 0;
  if (!tree) refuse(given, `The cells of ${population} have one compartment. Give them a "morphology".`);
  const value = scope.at(point);
  const share = at ? value(at) : 0.5;
  if (branch !== undefined) {
    if (node) refuse(node.path, 'Give "branch" or "node", not both.');
    return (
      tree.along(branch, share) ??
      refuse(`${path}.branch`, `${population} has no branch ${quote(branch)}. ${suggest(branch, tree.branches ?? [])}`)
    );
  }
  if (!node) return tree.at(share);
  const onSegment = tree.along(value(node), share);
  if (at && onSegment === undefined) refuse(node.path, 'Give "at" or "node", not both.');
  const { kind } = populationOf(scope, population).cell.morphology ?? {};
  const noun = kind === 'neuroml' ? 'segment' : kind === 'myelinated' ? 'node' : 'SWC point';
  return (
    onSegment ??
    tree.ofNode(value(node)) ??
    refuse(node.path, `The morphology of ${population} has no ${noun} ${value(node)}.`)
  );
}

/** Refuses a location that the cell lacks at any point. */
export function checkLocation(scope: NeuronScope, population: string, location: CellLocation): void {
  const paths = [location.at, location.node].flatMap((given) => given?.path ?? []);
  for (const point of scope.distinct(...paths)) siteOf(scope, population, location, point);
}

export function atCableEnd(scope: NeuronScope, target: string, { at }: CellLocation, point = 0): boolean {
  const isCable = populationOf(scope, target).cell.morphology?.kind === 'cable';
  return isCable && (!at || scope.at(point)(at) % 1 === 0);
}
