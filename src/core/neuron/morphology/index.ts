/** Finds a population's compartments, and the compartment at a location. */
import { readInput } from '../../experiment/inputs';
import { SWC } from './swc';
import { refuse } from '../../problem';
import type { Quantity } from '../../schema/fields';
import { populationOf } from '../cells';
import type { NeuronScope } from '../schema';
import { cableOf } from './cable';
import type { CompartmentTree } from './compartments';
import { reconstruct } from './reconstruction';

export interface CellLocation {
  at?: Quantity;
  node?: Quantity;
}

/** Gives a population's compartments at one of the scope's points, or undefined if its cell has no morphology. */
export function compartmentsOf(scope: NeuronScope, population: string, point = 0): CompartmentTree | undefined {
  const { morphology } = populationOf(scope, population).cell;
  if (!morphology) return undefined;
  const value = scope.at(point);
  if (morphology.kind === 'cable')
    return cableOf(value(morphology.length), value(morphology.diameter), value(morphology.compartments));
  const path = `populations.${population}.cell.morphology`;
  const [unit, minRadius] = [morphology.unit, morphology.minRadius].map((quantity) => quantity && value(quantity));
  const maxLength = value(morphology.maxLength);
  const read = <T>(cacheKey: string, parse: (bytes: Uint8Array) => T): T =>
    readInput(scope.experiment.inputs, morphology.file, `${path}.file`, cacheKey, parse);
  const columns = JSON.stringify(morphology.columns);
  const swc = read(`swc ${columns}`, (bytes) => SWC.read(bytes, morphology.columns));
  return read(['compartments', columns, path, unit, minRadius, maxLength].join(), () =>
    reconstruct(swc, { unit, minRadius, maxLength }, path),
  );
}

/** Gives the index of the compartment at a location. */
export function siteOf(scope: NeuronScope, population: string, { at, node }: CellLocation, point = 0): number {
  // The cells of a scope's points may differ in size, but are divided alike.
  const tree = compartmentsOf(scope, population);
  const given = node ?? at;
  if (!given) return tree?.soma ?? 0;
  if (!tree) refuse(given.path, `The cells of ${population} have one compartment. Give them a "morphology".`);
  if (at && node) refuse(node.path, 'Give "at" or "node", not both.');
  const value = scope.at(point)(given);
  if (!node) return tree.at(value);
  return tree.ofSwcId(value) ?? refuse(node.path, `The morphology of ${population} has no SWC point ${value}.`);
}
