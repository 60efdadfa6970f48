/** How devices share the cells of one point, where none of them hears of another. */
import type { Scope } from '../experiment/scope';
import type { Division } from '../experiment/model';
import type { NeuronPlan, Group } from './plan';
import type { NeuronSettings } from './schema';
import { shapeOf } from './morphology';
import { Slots } from '../mechanism/slots';

/** For each population, the cell at which each device's share begins, and that at which the last ends. */
export type CellCuts = number[][];

export function divideCells(scope: Scope<NeuronSettings>, speeds: number[]): Division | string {
  const { populations, projections } = scope.settings;
  if (projections.size > 0) return 'its cells are connected';
  const total = speeds.reduce((sum, speed) => sum + speed);
  const loads = speeds.map(() => 0);
  // Each population is shared, since their cells differ in work. What rounding gives one device is taken off its next share.
  let lanes = 0;
  const cuts = [...populations].map(([name, population]) => {
    const [size, each] = [scope.shared(population.size), shapeOf(scope, name)?.count ?? 1];
    lanes += size * each;
    const edges = [0];
    speeds.forEach((speed, i) => {
      const owed = Math.round(((lanes * speed) / total - loads[i]) / each);
      const left = size - edges[i];
      const cells = i === speeds.length - 1 ? left : Math.min(Math.max(owed, Number(loads[i] === 0)), left);
      edges.push(edges[i] + cells);
      loads[i] += cells * each;
    });
    return edges;
  });
  if (loads.includes(0)) return 'it has too few cells';
  return {
    cuts,
    pieces: 'its cells',
    asked: false,
    loads: loads.map((load) => load / lanes),
    launches: speeds.map(() => 1),
    stepsAlone: Infinity,
    bytes: 0,
  };
}

/** One device's share of a plan. */
export interface Portion {
  plan: NeuronPlan;
  /** For each of its groups, which of the whole plan's it is, and its first lane there. */
  origins: { group: number; firstLane: number }[];
  /** Where stretches of its row of samples lie in the whole row. */
  runs: { from: number; to: number; count: number }[];
}

export function portionOf(whole: NeuronPlan, cuts: CellCuts, device: number): Portion {
  const [origins, runs]: [Portion['origins'], Portion['runs']] = [[], []];
  let sampleWidth = 0;
  const groups = whole.groups.flatMap((group, index): Group[] => {
    const [from, to] = [device, device + 1].map((edge) => cuts[index][edge] * group.compartments);
    if (from === to) return [];
    origins.push({ group: index, firstLane: from });
    const slots = new Slots(whole.dt);
    for (const [name, { type, values }] of group.slots)
      slots.set(name, { type, values: typeof values === 'number' ? values : values.slice(from, to) });
    const taps = group.taps.map(({ variables, count: all, offset }, tap) => {
      const numbers = slots.get(`tap.${tap}`)?.values as Float64Array;
      const first = numbers.find((number) => number >= 0) ?? 0;
      let count = 0;
      numbers.forEach((number, lane) => (numbers[lane] = number < 0 ? number : count++));
      const own = { variables, count, offset: sampleWidth };
      variables.forEach((variable, i) => {
        slots.int(`tap.${tap}:${variable}`, sampleWidth);
        runs.push({ from: sampleWidth, to: offset + i * all + first, count });
        sampleWidth += count;
      });
      return own;
    });
    return [{ ...group, size: (to - from) / group.compartments, lanes: to - from, slots, taps }];
  });
  const clusters = whole.clusters.flatMap(({ members: [member], nodes, axial, ...rest }) => {
    const group = origins.findIndex((origin) => origin.group === member.group);
    if (group < 0) return [];
    const [{ firstLane }, { lanes, size }] = [origins[group], groups[group]];
    const own = axial.length > nodes ? axial.slice(firstLane, firstLane + lanes) : axial;
    return [{ ...rest, members: [{ ...member, group }], units: size, nodes, axial: own }];
  });
  return { plan: { ...whole, groups, clusters, sampleWidth }, origins, runs };
}
