/**
 * Divides a cell's compartments into zones. Each zone has a kernel of its own, with only the mechanisms and inputs that
 * its compartments have, so a passive dendrite does not compute the soma's channels.
 */
import { depthFirst, type CompartmentTree } from '../morphology/compartments';
import type { MembraneFeature } from './inventory';

/** A zone costs each cell about this many operations a step, whatever its size. */
const ZONE_COST = 400;
/** More zones would take longer to compile than they save. */
const MAX_ZONES = 6;

export interface CellZone {
  /** The compartments, depth first. */
  members: Int32Array;
  /** The keys of the features that any of them has. */
  features: Set<string>;
}

interface Candidate {
  compartments: number[];
  features: Set<MembraneFeature>;
}

const wasteOf = (zone: Candidate, other: Candidate): number =>
  zone.compartments.length *
  [...other.features].reduce((sum, each) => (zone.features.has(each) ? sum : sum + each.cost), 0);

/** Merges the cheapest pair of zones again and again, while that wastes less than a zone costs or there are too many. */
function merged(zones: Candidate[]): Candidate[] {
  for (;;) {
    zones.sort((a, b) => a.compartments.length - b.compartments.length);
    const pairs = zones
      .slice(0, 2 * MAX_ZONES)
      .flatMap((a, i) => zones.slice(i + 1).map((b) => ({ a, b, waste: wasteOf(a, b) + wasteOf(b, a) })));
    if (pairs.length === 0) return zones;
    const { a, b, waste } = pairs.reduce((best, pair) => (pair.waste < best.waste ? pair : best));
    if (waste >= ZONE_COST && zones.length <= MAX_ZONES) return zones;
    b.compartments = b.compartments.concat(a.compartments);
    for (const feature of a.features) b.features.add(feature);
    zones.splice(zones.indexOf(a), 1);
  }
}

export function zonesOf(tree: CompartmentTree | undefined, features: MembraneFeature[]): CellZone[] {
  const order = tree ? depthFirst(tree) : Int32Array.of(0);
  const bySignature = new Map<string, Candidate>();
  for (const k of order) {
    // A node that only joins branches goes with its parent.
    const own = tree?.area[k] === 0 ? tree.parent[k] : k;
    const signature = features.map(({ present }) => present[own]).join('');
    const zone = bySignature.get(signature) ?? {
      compartments: [],
      features: new Set(features.filter(({ present }) => present[own])),
    };
    bySignature.set(signature, zone);
    zone.compartments.push(k);
  }
  const rank = new Int32Array(order.length);
  order.forEach((k, i) => (rank[k] = i));
  return merged([...bySignature.values()])
    .map((zone) => ({
      members: Int32Array.from(zone.compartments).sort((a, b) => rank[a] - rank[b]),
      features: new Set([...zone.features].map(({ key }) => key)),
    }))
    .sort((a, b) => rank[a.members[0]] - rank[b.members[0]]);
}
