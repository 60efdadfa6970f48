/** Places on a cell. */
import { present } from '../../assert';
import type { Scope } from '../../experiment/scope';
import { refuse } from '../../problem';
import type { Quantity } from '../../schema/fields';
import type { NeuronSettings } from '../schema';
import { compartmentsOf, type Compartments } from './compartments';

export interface Place {
  at?: Quantity;
  node?: Quantity;
}

/** Undefined for a cell of one compartment. */
export function shapeOf(scope: Scope<NeuronSettings>, population: string, point = 0): Compartments | undefined {
  const { morphology } = present(scope.settings.populations.get(population), population).cell;
  return morphology && compartmentsOf(scope, morphology, `populations.${population}.cell.morphology`, point);
}

/** The compartment at a place. */
export function siteOf(scope: Scope<NeuronSettings>, population: string, { at, node }: Place, point = 0): number {
  // The points of a scope may differ in size, but are cut alike.
  const shape = shapeOf(scope, population);
  const given = node ?? at;
  if (!given) return shape?.soma ?? 0;
  if (!shape) refuse(given.path, `The cells of ${population} have one compartment. Give them a "morphology".`);
  if (at && node) refuse(node.path, 'Give "at" or "node", not both.');
  const value = scope.at(point)(given);
  if (!node) return shape.at(value);
  return shape.ofNode(value) ?? refuse(node.path, `The morphology of ${population} has no SWC point ${value}.`);
}
