/** Defaults that earlier releases wrote into the experiments that they stored. */
import { isObject, type JsonObject } from '../schema/fields';
import { childOf } from '../schema/tree';

/** Spikewave 0.1.0 wrote these out where the user gave none. They now follow the length constant. */
const FORMER_DIVISION: JsonObject = { maxLength: 10, compartments: 100 };

export function withoutFormerDefaults(stored: JsonObject): JsonObject {
  if (!isObject(stored.populations)) return stored;
  const populations = Object.entries(stored.populations).map(([name, population]) => {
    const cell = childOf(population, 'cell');
    if (!isObject(population) || !isObject(cell) || !isObject(cell.morphology)) return [name, population] as const;
    const kept = Object.entries(cell.morphology).filter(([key, value]) => value !== FORMER_DIVISION[key]);
    return [name, { ...population, cell: { ...cell, morphology: Object.fromEntries(kept) } }] as const;
  });
  return { ...stored, populations: Object.fromEntries(populations) };
}
