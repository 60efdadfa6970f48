/** Finds the lanes behind each probe. Most probes read one lane of each cell, and the rest are weighted sums. */
import { pick, zip, type Values } from '../experiment/scope';
import { compacted } from '../mechanism/membrane';
import { axialSums, lineSource, sheathAxial, type PointElectrode } from './extracellular';
import { Lanes } from './lanes';
import type { ClusterMember } from './clusters';
import type { ProbePlan, Tap } from './probes';
import { axialConductances } from './regions';
import { waveformsOf } from './stimuli/plan';
import { inputNamed, isLinear } from './synaptic-inputs';
import { sitesByPoint } from './synapses/sites';
import { clampOf, variablesOf, type Variable } from './variables';

/** The sum of all currents that flow into a compartment's periaxonal space from a potential outside. */
export const SHEATH_STIMULUS = 'stimulus:sheath';

const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Sums a variable over the lanes of whole cells in which its weight is not 0. `rowOf` gives a cell's row, or -1. */
function weightedTaps(
  { whole, zones }: ClusterMember,
  variable: string,
  weights: Values,
  rowOf: (cell: number) => number,
): Tap[] {
  return zones.flatMap(({ index, members }): Tap[] => {
    const own = new Lanes(whole.scope, whole.name, whole.dt, members).selected(weights);
    const perPoint = whole.size * members.length;
    const points = typeof own === 'number' ? 1 : Math.ceil(own.length / perPoint);
    const rowAt = (lane: number): number => rowOf(Math.floor(lane / members.length));
    const lanes = upTo(perPoint).filter(
      (lane) => rowAt(lane) >= 0 && upTo(points).some((point) => pick(own, point * perPoint + lane) !== 0),
    );
    if (lanes.length === 0) return [];
    const sum = {
      weights: new Float64Array(points * lanes.length).map((_, i) =>
        pick(own, Math.floor(i / lanes.length) * perPoint + lanes[i % lanes.length]),
      ),
      rows: compacted(Float64Array.from(lanes, rowAt)),
    };
    return [{ zone: index, variable, lanes, sum }];
  });
}

/**
 * The current that a compartment sends into the medium is all that flows into it along the cell and from electrodes. So
 * the potential is a weighted sum of voltages and injected currents, in uV.
 */
function potentialTaps(member: ClusterMember, electrode: PointElectrode): Tap[] {
  const { whole } = member;
  const { scope, name, trees } = whole;
  const gains = lineSource(whole, electrode);
  const inside = axialSums(trees[0], axialConductances(whole), gains);
  const ofDensity = zip((gain, area) => (gain * area) / 100, gains, whole.area);
  const isStimulated = waveformsOf(scope, name).length > 0;
  const clamp = clampOf(scope.settings, name);
  const terms: [string, Values | false | undefined][] = [
    ['v', inside],
    ['myelin', trees[0].sheath && zip((a, b) => a + b, inside, axialSums(trees[0], sheathAxial(whole), gains))],
    ['stimulus', isStimulated && ofDensity],
    [SHEATH_STIMULUS, isStimulated && trees[0].sheath && ofDensity],
    ['clamp', clamp && zip((gain, held) => 1000 * gain * held, gains, whole.mask(clamp, clamp.cells))],
  ];
  return terms.flatMap(([variable, weights]) => (weights ? weightedTaps(member, variable, weights, () => 0) : []));
}

/** Conductances and currents add up over a cell's synapses, and any other variable is their mean. */
function synapseTaps(
  member: ClusterMember,
  { name, kind, input: path = '' }: Variable,
  rowOf: (cell: number) => number,
): Tap[] {
  const { whole, connections } = member;
  const input = inputNamed(whole.scope.settings, path);
  const own = connections.find(({ lanes }) => lanes.input.path === path);
  if (!own) {
    const sites = sitesByPoint(whole.scope, input).map((each) => new Set(each));
    return weightedTaps(
      member,
      name,
      whole.byPoint(sites, (set, k) => Number(set.has(k))),
      rowOf,
    );
  }
  const { targets, count, size, perSystem } = own.lanes;
  const perPoint = size * perSystem;
  const rowAt = (lane: number): number => (targets[lane] < 0 ? -1 : rowOf(targets[lane]));
  const lanes = upTo(perPoint).filter((lane) =>
    upTo(count / perPoint).some((point) => rowAt(point * perPoint + lane) >= 0),
  );
  const weights = isLinear(input) || kind === 'conductance' || kind === 'current' ? 1 : own.lanes.shares;
  const each = (value: (lane: number) => number): Float64Array =>
    new Float64Array((count / perPoint) * lanes.length).map((_, i) =>
      value(Math.floor(i / lanes.length) * perPoint + lanes[i % lanes.length]),
    );
  return lanes.length > 0
    ? [
        {
          zone: own.index,
          variable: name,
          lanes,
          sum: { weights: each((lane) => pick(weights, lane)), rows: each(rowAt) },
        },
      ]
    : [];
}

export function tapsOf({ cells, compartment, variable, electrode }: ProbePlan, member: ClusterMember): Tap[] {
  const { whole, zones, connections } = member;
  if (electrode) return potentialTaps(member, electrode);
  const known = variablesOf(whole.scope.settings, whole.name).find(({ name }) => name === variable);
  if (
    known?.input !== undefined &&
    (whole.compartments > 1 || connections.some(({ lanes }) => lanes.input.path === known.input))
  ) {
    const rows = cells && new Map(cells.map((cell, row) => [cell, row]));
    return synapseTaps(member, known, (cell) => (rows ? (rows.get(cell) ?? -1) : cell));
  }
  return zones.flatMap(({ index, members }): Tap[] => {
    const position = members.indexOf(compartment);
    if (position < 0) return [];
    return [
      {
        zone: index,
        variable,
        ...(cells ? { lanes: cells.map((cell) => cell * members.length + position) } : { position }),
      },
    ];
  });
}
