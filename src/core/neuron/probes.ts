/** Which lanes are sampled, and where their values lie in a row of samples. */
import { present } from '../assert';
import type { Scope } from '../experiment/scope';
import { refuse } from '../problem';
import { cellsOf } from './cells';
import type { Lanes } from './lanes';
import type { NeuronSettings, Probe } from './schema';
import { siteOf, type Place } from './morphology';
import type { Slots } from '../mechanism/slots';
import { variablesOf } from './variables';

/** The voltage at the very end of a cable, half a compartment beyond the last one's middle. */
export const END_VOLTAGE = 'v:end';

/** A probe in plain numbers. */
export interface Sampled {
  target: string;
  /** Ascending; absent for all of them. */
  cells?: number[];
  compartment: number;
  variable: string;
}

/**
 * Variables that are sampled in the same lanes. The slot `tap.N` numbers those lanes, and is -1 in the rest;
 * `tap.N:VARIABLE` says where that variable starts in a row of samples.
 */
export interface Tap {
  variables: string[];
  /** Lanes within a point, ascending. Without them, it is `compartment` in every cell. */
  elements?: number[];
  compartment?: number;
  /** Sampled lanes, over all points. */
  count: number;
  /** Where its values start in a row of samples: `count` for the first variable, then `count` for the next. */
  offset: number;
}

export function atCableEnd(scope: Scope<NeuronSettings>, target: string, { at }: Place, point = 0): boolean {
  const isCable = scope.settings.populations.get(target)?.cell.morphology?.kind === 'cable';
  return isCable && (!at || scope.at(point)(at) % 1 === 0);
}

export function sampledBy(scope: Scope<NeuronSettings>, name: string, probe: Probe): Sampled {
  const { target, cell, variable } = probe;
  const population = present(scope.settings.populations.get(target), target);
  const place = variablesOf(scope.settings, target).find((known) => known.name === variable)?.place ?? probe;
  const moving = [place.at, place.node].find((given) => given && typeof scope.perPoint(given) !== 'number');
  if (moving) refuse(`probes.${name}.variable`, `"${variable}" cannot be probed while ${moving.path} is swept.`);
  return {
    target,
    cells: cellsOf(population, scope.shared(population.size), cell, `probes.${name}.cell`),
    compartment: siteOf(scope, target, place),
    variable: variable === 'v' && atCableEnd(scope, target, probe) ? END_VOLTAGE : variable,
  };
}

/** The probes of all cells have a tap for each compartment, and all the others have one together. */
const tapKey = ({ cells, compartment }: Sampled): number | undefined => (cells ? undefined : compartment);

export function planTaps(
  probes: Sampled[],
  { size, compartments, count: lanes }: Lanes,
  slots: Slots,
  offset: number,
): Tap[] {
  const perPoint = size * compartments;
  return [...new Set(probes.map(tapKey))].map((compartment, tap) => {
    const chosen = probes.filter((probe) => tapKey(probe) === compartment);
    const variables = [...new Set(chosen.map(({ variable }) => variable))];
    const listed = chosen.flatMap((probe) => probe.cells?.map((cell) => cell * compartments + probe.compartment) ?? []);
    const elements = compartment === undefined ? [...new Set(listed)].sort((a, b) => a - b) : undefined;
    const each = elements?.length ?? size;
    const count = (lanes / perPoint) * each;
    const numbers = new Float64Array(lanes).fill(-1);
    for (let i = 0; i < count; i++)
      numbers[elements ? Math.floor(i / each) * perPoint + elements[i % each] : i * compartments + (compartment ?? 0)] =
        i;
    slots.int(`tap.${tap}`, numbers);
    variables.forEach((variable, i) => slots.int(`tap.${tap}:${variable}`, offset + i * count));
    offset += variables.length * count;
    return { variables, elements, compartment, count, offset: offset - variables.length * count };
  });
}

/** Where a row of samples holds a probe's value, for each point of the launch and each of the probe's cells. */
export function sampleIndex(
  { size, compartments, taps }: { size: number; compartments: number; taps: Tap[] },
  probe: Sampled,
): (point: number, i: number) => number {
  const tap = taps.find(({ compartment }) => compartment === tapKey(probe));
  const { variables, elements, count, offset } = present(tap, `a tap for ${probe.variable}`);
  const start = offset + variables.indexOf(probe.variable) * count;
  if (!elements || !probe.cells) return (point, i) => start + point * size + i;
  const ranks = new Map(elements.map((element, rank) => [element, rank]));
  const wanted = probe.cells.map((cell) => ranks.get(cell * compartments + probe.compartment) ?? 0);
  return (point, i) => start + point * elements.length + wanted[i];
}
