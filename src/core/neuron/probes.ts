/** Says which lanes the probes sample, and where their values lie in a row of samples. */
import { present } from '../assert';
import { pick, type Values } from '../experiment/scope';
import type { Slots } from '../mechanism/slots';
import { refuse } from '../problem';
import { cellsOf, populationOf, sizeOf } from './cells';
import type { PointElectrode } from './extracellular';
import { atCableEnd, siteOf } from './morphology';
import type { NeuronProbe, NeuronScope } from './schema';
import { variablesOf } from './variables';

/** The voltage at the very end of a cable, half a compartment beyond the last one's middle. */
export const END_VOLTAGE = 'v:end';

/** A probe with its cells and its compartment found. */
export interface ProbePlan {
  target: string;
  /** The probed cells in ascending order. The list is absent if all cells are probed. */
  cells?: number[];
  compartment: number;
  variable: string;
  /** The probe records the potential here, which all cells make together. */
  electrode?: PointElectrode;
}

/** A variable in some lanes of a zone. */
export interface Tap {
  zone: number;
  variable: string;
  /** The lanes within a point, in ascending order. Without them, the lane at `position` is sampled in every cell. */
  lanes?: number[];
  position?: number;
  /**
   * Where a probe is a sum: the weight of each lane, and the row of the probe that it adds to, or -1. Both go through the
   * lanes of one point, and then of the next.
   */
  sum?: { weights: Values; rows: Values };
}

/** Variables that are sampled in the same lanes. */
export interface ProbeSet extends Pick<Tap, 'lanes' | 'position'> {
  key: string;
  variables: string[];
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

export function planProbe(scope: NeuronScope, name: string, probe: NeuronProbe): ProbePlan {
  const { target, cell, variable, electrode } = probe;
  const path = `probes.${name}`;
  if (electrode) return { target, cells: [0], compartment: 0, variable, electrode };
  const location = variablesOf(scope.settings, target).find((known) => known.name === variable)?.location ?? {
    ...probe,
    path,
  };
  const swept = [location.at, location.node].find((given) => given && typeof scope.perPoint(given) !== 'number');
  if (swept) refuse(`${path}.variable`, `"${variable}" cannot be probed while ${swept.path} is swept.`);
  return {
    target,
    cells: cellsOf(populationOf(scope, target), sizeOf(scope, target), cell, `${path}.cell`),
    compartment: siteOf(scope, target, location),
    variable: variable === 'v' && atCableEnd(scope, target, probe) ? END_VOLTAGE : variable,
  };
}

/** The taps of all cells have a set for each position, sums over the same lanes share one, and the rest have one together. */
const setKey = ({ lanes, position, sum }: Tap): string =>
  !lanes ? `at ${String(position)}` : sum ? lanes.join() : 'listed';

export interface ProbedLanes {
  points: number;
  size: number;
  compartments: number;
  slots: Slots;
}

export function planProbeSets(
  taps: Tap[],
  { points, size, compartments, slots }: ProbedLanes,
  offset: number,
): ProbeSet[] {
  const perPoint = size * compartments;
  const keys = taps.map(setKey);
  return [...new Set(keys)].map((key, set) => {
    const chosen = taps.filter((_, i) => keys[i] === key);
    const [{ position }] = chosen;
    const variables = [...new Set(chosen.map(({ variable }) => variable))];
    const lanes = chosen[0].lanes && [...new Set(chosen.flatMap((tap) => tap.lanes ?? []))].sort((a, b) => a - b);
    const each = lanes?.length ?? size;
    const count = points * each;
    const numbers = new Float64Array(points * perPoint).fill(-1);
    for (let i = 0; i < count; i++)
      numbers[lanes ? Math.floor(i / each) * perPoint + lanes[i % each] : i * compartments + (position ?? 0)] = i;
    slots.int(probeSlot(set), numbers);
    variables.forEach((variable, i) => slots.int(probeSlot(set, variable), offset + i * count));
    const probeSet = { key, variables, lanes, position, count, offset };
    offset += variables.length * count;
    return probeSet;
  });
}

/** Reads one row of a probe from the samples of a step, which start at `at`. */
export type SampleReader = (samples: ArrayLike<number>, at: number, row: number) => number;

/** Makes a function that gives the reader of a probe at each point of the launch. A probe with no taps reads 0. */
export function probeReader(
  zones: { size: number; probeSets: ProbeSet[] }[],
  taps: Tap[],
): (point: number) => SampleReader {
  const indexers = taps.map((tap): ((point: number, i: number) => number) => {
    const { size, probeSets } = zones[tap.zone];
    const key = setKey(tap);
    const { variables, lanes, count, offset } = present(
      probeSets.find((set) => set.key === key),
      `the probe set of ${tap.variable}`,
    );
    const start = offset + variables.indexOf(tap.variable) * count;
    if (!lanes || !tap.lanes) return (point, i) => start + point * size + i;
    const positions = new Map(lanes.map((lane, position) => [lane, position]));
    const wanted = tap.lanes.map((lane) => positions.get(lane) ?? 0);
    return (point, i) => start + point * lanes.length + wanted[i];
  });
  if (taps.length === 1 && !taps[0].sum) return (point) => (samples, at, row) => samples[at + indexers[0](point, row)];
  return (point) => {
    const terms = new Map<number, { index: number; weight: number }[]>();
    taps.forEach(({ lanes = [], sum }, tap) =>
      lanes.forEach((_, i) => {
        const [weight, row] = [sum?.weights ?? 1, sum?.rows ?? i].map((values) =>
          pick(values, point * lanes.length + i),
        );
        if (weight !== 0)
          terms
            .set(row, terms.get(row) ?? [])
            .get(row)
            ?.push({ index: indexers[tap](point, i), weight });
      }),
    );
    return (samples, at, row) =>
      terms.get(row)?.reduce((total, { index, weight }) => total + weight * samples[at + index], 0) ?? 0;
  };
}
