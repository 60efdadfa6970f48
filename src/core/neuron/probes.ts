/** Says which lanes the probes sample, and where their values lie in a row of samples. */
import { present } from '../assert';
import { refuse } from '../problem';
import { cellsOf, populationOf, sizeOf } from './cells';
import type { Lanes } from './lanes';
import { siteOf, type CellLocation } from './morphology';
import type { NeuronProbe, NeuronScope } from './schema';
import { variablesOf } from './variables';

/** The voltage at the very end of a cable, half a compartment beyond the last one's middle. */
export const END_VOLTAGE = 'v:end';

/** A probe in plain numbers. */
export interface ProbePlan {
  target: string;
  /** The probed cells in ascending order. The list is absent if all cells are probed. */
  cells?: number[];
  compartment: number;
  variable: string;
}

/** Variables that are sampled in the same lanes. */
export interface ProbeSet {
  variables: string[];
  /** The sampled lanes within a point, in ascending order. Without them, `compartment` is sampled in every cell. */
  lanes?: number[];
  compartment?: number;
  /** The number of sampled lanes, over all points. */
  count: number;
  /** Where the values start in a row of samples: `count` for the first variable, then `count` for the next. */
  offset: number;
}

/**
 * Names the slot that numbers a probe set's lanes, and is -1 in all other lanes. With a variable, it names the slot
 * that says where that variable starts in a row of samples.
 */
export const probeSlot = (set: number, variable?: string): string => `probes:${set}${variable ? `:${variable}` : ''}`;

export function atCableEnd(scope: NeuronScope, target: string, { at }: CellLocation, point = 0): boolean {
  const isCable = populationOf(scope, target).cell.morphology?.kind === 'cable';
  return isCable && (!at || scope.at(point)(at) % 1 === 0);
}

export function planProbe(scope: NeuronScope, name: string, probe: NeuronProbe): ProbePlan {
  const { target, cell, variable } = probe;
  const location = variablesOf(scope.settings, target).find((known) => known.name === variable)?.location ?? probe;
  const swept = [location.at, location.node].find((given) => given && typeof scope.perPoint(given) !== 'number');
  if (swept) refuse(`probes.${name}.variable`, `"${variable}" cannot be probed while ${swept.path} is swept.`);
  return {
    target,
    cells: cellsOf(populationOf(scope, target), sizeOf(scope, target), cell, `probes.${name}.cell`),
    compartment: siteOf(scope, target, location),
    variable: variable === 'v' && atCableEnd(scope, target, probe) ? END_VOLTAGE : variable,
  };
}

/** The probes of all cells have a set for each compartment, and the other probes have one set together. */
const setKey = ({ cells, compartment }: ProbePlan): number | undefined => (cells ? undefined : compartment);

export function planProbeSets(probes: ProbePlan[], population: Lanes, offset: number): ProbeSet[] {
  const { size, compartments, slots } = population;
  const perPoint = size * compartments;
  return [...new Set(probes.map(setKey))].map((compartment, set) => {
    const chosen = probes.filter((probe) => setKey(probe) === compartment);
    const variables = [...new Set(chosen.map(({ variable }) => variable))];
    const listed = chosen.flatMap((probe) => probe.cells?.map((cell) => cell * compartments + probe.compartment) ?? []);
    const lanes = compartment === undefined ? [...new Set(listed)].sort((a, b) => a - b) : undefined;
    const each = lanes?.length ?? size;
    const count = (population.count / perPoint) * each;
    const numbers = new Float64Array(population.count).fill(-1);
    for (let i = 0; i < count; i++)
      numbers[lanes ? Math.floor(i / each) * perPoint + lanes[i % each] : i * compartments + (compartment ?? 0)] = i;
    slots.int(probeSlot(set), numbers);
    variables.forEach((variable, i) => slots.int(probeSlot(set, variable), offset + i * count));
    const probeSet = { variables, lanes, compartment, count, offset };
    offset += variables.length * count;
    return probeSet;
  });
}

/** Says where a row of samples holds a probe's value, for each point of the launch and each of the probe's cells. */
export function sampleIndex(
  populations: { name: string; size: number; compartments: number; probeSets: ProbeSet[] }[],
  probe: ProbePlan,
): (point: number, i: number) => number {
  const population = populations.find(({ name }) => name === probe.target);
  const { size, compartments, probeSets } = present(population, probe.target);
  const set = probeSets.find(({ compartment }) => compartment === setKey(probe));
  const { variables, lanes, count, offset } = present(set, `the probe set of ${probe.variable}`);
  const start = offset + variables.indexOf(probe.variable) * count;
  if (!lanes || !probe.cells) return (point, i) => start + point * size + i;
  const positions = new Map(lanes.map((lane, position) => [lane, position]));
  const wanted = probe.cells.map((cell) => positions.get(cell * compartments + probe.compartment) ?? 0);
  return (point, i) => start + point * lanes.length + wanted[i];
}
