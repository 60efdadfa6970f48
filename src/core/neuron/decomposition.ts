/** Shares the cells of one point among devices. Only cells with no connections can be shared. */
import type { Division } from '../experiment/model';
import { Slots } from '../mechanism/slots';
import { sizeOf } from './cells';
import { compartmentsOf } from './morphology';
import type { NeuronPlan, PopulationPlan } from './plan';
import { probeSlot } from './probes';
import type { NeuronScope } from './schema';

/** For each population, the cell at which each rank's share begins, and then the cell at which the last share ends. */
export type CellCuts = number[][];

/** Gives the shares for devices of these relative speeds, or the reason why there can be none. */
export function divideCells(scope: NeuronScope, speeds: number[]): Division | string {
  const { populations, projections } = scope.settings;
  if (projections.size > 0) return 'its cells are connected';
  const total = speeds.reduce((sum, speed) => sum + speed);
  const loads = speeds.map(() => 0);
  // Every population is divided, since their cells differ in work. What rounding gives a rank is taken off its next
  // share.
  let lanes = 0;
  const cuts = [...populations.keys()].map((name) => {
    const size = sizeOf(scope, name);
    const compartments = compartmentsOf(scope, name)?.count ?? 1;
    lanes += size * compartments;
    const edges = [0];
    speeds.forEach((speed, rank) => {
      const owed = Math.round(((lanes * speed) / total - loads[rank]) / compartments);
      const left = size - edges[rank];
      const cells = rank === speeds.length - 1 ? left : Math.min(Math.max(owed, Number(loads[rank] === 0)), left);
      edges.push(edges[rank] + cells);
      loads[rank] += cells * compartments;
    });
    return edges;
  });
  if (loads.includes(0)) return 'it has too few cells';
  return {
    cuts,
    description: 'its cells',
    isExplicit: false,
    loads: loads.map((load) => load / lanes),
    launches: speeds.map(() => 1),
    exchangeInterval: Infinity,
    bytes: 0,
  };
}

/** One rank's share of a plan. */
export interface RankShare {
  plan: NeuronPlan;
  /** For each population of the share, its index in the whole plan and its first lane there. */
  origins: { population: number; firstLane: number }[];
  /** The copies that put the share's row of samples into the whole plan's row. */
  sampleCopies: { from: number; to: number; count: number }[];
}

export function shareOf(whole: NeuronPlan, cuts: CellCuts, rank: number): RankShare {
  const origins: RankShare['origins'] = [];
  const sampleCopies: RankShare['sampleCopies'] = [];
  let sampleWidth = 0;
  const populations = whole.populations.flatMap((population, index): PopulationPlan[] => {
    const [from, to] = [rank, rank + 1].map((edge) => cuts[index][edge] * population.compartments);
    if (from === to) return [];
    origins.push({ population: index, firstLane: from });
    const slots = new Slots(whole.dt);
    for (const [name, { type, values }] of population.slots)
      slots.set(name, { type, values: typeof values === 'number' ? values : values.slice(from, to) });
    const probeSets = population.probeSets.map(({ variables, count: all, offset }, set) => {
      const numbers = slots.get(probeSlot(set))?.values as Float64Array;
      const first = numbers.find((number) => number >= 0) ?? 0;
      let count = 0;
      numbers.forEach((number, lane) => (numbers[lane] = number < 0 ? number : count++));
      const probeSet = { variables, count, offset: sampleWidth };
      variables.forEach((variable, i) => {
        slots.int(probeSlot(set, variable), sampleWidth);
        sampleCopies.push({ from: sampleWidth, to: offset + i * all + first, count });
        sampleWidth += count;
      });
      return probeSet;
    });
    return [{ ...population, size: (to - from) / population.compartments, lanes: to - from, slots, probeSets }];
  });
  const clusters = whole.clusters.flatMap(({ parts: [part], nodes, axial: all, ...rest }) => {
    const population = origins.findIndex((origin) => origin.population === part.population);
    if (population < 0) return [];
    const { firstLane } = origins[population];
    const { lanes, size } = populations[population];
    const axial = all.length > nodes ? all.slice(firstLane, firstLane + lanes) : all;
    return [{ ...rest, parts: [{ ...part, population }], systems: size, nodes, axial }];
  });
  return { plan: { ...whole, populations, clusters, sampleWidth }, origins, sampleCopies };
}
