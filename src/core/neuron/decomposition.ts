/** Shares the cells of one point among devices. Only cells with no connections can be shared. */
import type { Division } from '../experiment/model';
import { Slots } from '../mechanism/slots';
import { sizeOf } from './cells';
import { compartmentsOf } from './morphology';
import type { Cluster } from './clusters';
import type { NeuronPlan } from './plan';
import { probeSlot } from './probes';
import type { NeuronScope } from './schema';
import type { ZonePlan } from './zone-plan';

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
  /** For each zone of the share, its index in the whole plan and its first lane there. */
  origins: { zone: number; firstLane: number }[];
  /** The copies that put the share's row of samples into the whole plan's row. */
  sampleCopies: { from: number; to: number; count: number }[];
}

/** Keeps the systems `from` to `to` of a cluster whose systems are single cells. `zoneOf` renumbers its zones. */
function clusterShare(cluster: Cluster, [from, to]: number[], zoneOf: (zone: number) => number): Cluster {
  const { parts, nodes, axial, attachments, sheath } = cluster;
  const byNode = (values: Float64Array): Float64Array =>
    values.length > nodes ? values.slice(from * nodes, to * nodes) : values;
  return {
    ...cluster,
    systems: to - from,
    parts: parts.map((part) => ({ ...part, zone: zoneOf(part.zone) })),
    axial: byNode(axial),
    sheath: sheath && { ...sheath, axial: byNode(sheath.axial) },
    attachments: attachments.map(({ zone, count, hosts, peers }) => ({
      zone: zoneOf(zone),
      count,
      hosts: hosts.slice(from * count, to * count),
      peers: peers.slice(from * count, to * count),
    })),
  };
}

/** A share's solver reads only its zones and clusters. Its `populations` stay those of the whole plan. */
export function shareOf(whole: NeuronPlan, cuts: CellCuts, rank: number): RankShare {
  const origins: RankShare['origins'] = [];
  const sampleCopies: RankShare['sampleCopies'] = [];
  const cellsIn = (zone: number): number[] => cuts[whole.zones[zone].population].slice(rank, rank + 2);
  let sampleWidth = 0;
  const zones = whole.zones.flatMap((zone, index): ZonePlan[] => {
    const [from, to] = cellsIn(index).map((cell) => cell * zone.compartments);
    if (from === to) return [];
    origins.push({ zone: index, firstLane: from });
    const slots = new Slots(whole.dt);
    for (const [name, { type, values }] of zone.slots) {
      const repeats = typeof values === 'number' || values.length < zone.lanes;
      slots.set(name, { type, values: repeats ? values : values.slice(from, to) });
    }
    const probeSets = zone.probeSets.map((all, set) => {
      const numbers = slots.get(probeSlot(set))?.values as Float64Array;
      const first = numbers.find((number) => number >= 0) ?? 0;
      let count = 0;
      numbers.forEach((number, lane) => (numbers[lane] = number < 0 ? number : count++));
      const probeSet = { ...all, count, offset: sampleWidth };
      all.variables.forEach((variable, i) => {
        slots.int(probeSlot(set, variable), sampleWidth);
        sampleCopies.push({ from: sampleWidth, to: all.offset + i * all.count + first, count });
        sampleWidth += count;
      });
      return probeSet;
    });
    return [{ ...zone, size: (to - from) / zone.compartments, lanes: to - from, slots, probeSets }];
  });
  const zoneOf = (zone: number): number => origins.findIndex((origin) => origin.zone === zone);
  const clusters = whole.clusters.flatMap((cluster) => {
    const [{ zone }] = cluster.parts;
    return zoneOf(zone) < 0 ? [] : clusterShare(cluster, cellsIn(zone), zoneOf);
  });
  return { plan: { ...whole, zones, clusters, sampleWidth }, origins, sampleCopies };
}
