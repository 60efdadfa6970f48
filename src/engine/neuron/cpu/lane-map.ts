/**
 * Says where a zone's lanes lie in SIMD vectors. The systems of a cluster are stepped in groups. A group is one system,
 * whose compartments lie side by side, or as many systems as a vector has lanes, with a vector for each compartment.
 */
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { Cluster } from '../../../core/neuron/clusters';
import { VECTORS } from '../../compiler/wat';

export interface LaneMap {
  /** The lanes of a vector. */
  width: number;
  systems: number;
  /** The lanes of one system. An uncoupled zone counts as one system. */
  count: number;
  interleaved: boolean;
}

/** Hines's elimination alone solves such a cluster, and can do so for a whole vector of systems at once. */
export const isPlainTree = (
  { zones }: NeuronPlan,
  { parts, parent, junctions, attachments, sheath }: Cluster,
): boolean =>
  junctions.length + attachments.length === 0 &&
  !sheath &&
  parent.lastIndexOf(-1) === parent.indexOf(-1) &&
  !parts.some(({ zone }) => zones[zone].clamped);

/** Results do not depend on this choice. Interleaving fills the vectors, but leaves fewer groups to share among threads. */
export function isInterleaved(plan: NeuronPlan, cluster: Cluster, threads: number): boolean {
  const { lanes: width } = VECTORS[plan.precision];
  if (isPlainTree(plan, cluster)) return cluster.systems > width / 2 && 2 * cluster.systems >= width * threads;
  return cluster.systems >= width * threads && cluster.parts.some(({ count }) => count < 4 * width);
}

export function laneMapsOf(plan: NeuronPlan, threads: number): LaneMap[] {
  const { lanes: width } = VECTORS[plan.precision];
  const maps = plan.zones.map(({ lanes }): LaneMap => ({ width, systems: 1, count: lanes, interleaved: false }));
  for (const cluster of plan.clusters) {
    const { systems, parts, attachments } = cluster;
    const interleaved = isInterleaved(plan, cluster, threads);
    for (const { zone, count } of [...parts, ...attachments]) maps[zone] = { width, systems, count, interleaved };
  }
  return maps;
}

export const systemsPerGroup = ({ interleaved, width }: LaneMap): number => (interleaved ? width : 1);
export const groupsOf = (map: LaneMap): number => Math.ceil(map.systems / systemsPerGroup(map));
export const vectorsPerGroup = ({ interleaved, count, width }: LaneMap): number =>
  interleaved ? count : Math.ceil(count / width);
export const vectorsOf = (map: LaneMap): number => groupsOf(map) * vectorsPerGroup(map);

/** Gives a lane's place among the lanes of all vectors. */
export function positionOf(map: LaneMap, lane: number): number {
  const { width, count, interleaved, systems } = map;
  if (systems === 1 && !interleaved) return lane;
  const system = Math.floor(lane / count);
  const k = lane - system * count;
  return interleaved
    ? (Math.floor(system / width) * count + k) * width + (system % width)
    : system * vectorsPerGroup(map) * width + k;
}

/** Gives the lane at a place. A place that only pads a vector gets the lane that it copies, as `~lane`. */
export function laneAt(map: LaneMap, position: number): number {
  const { width, count, interleaved, systems } = map;
  const span = vectorsPerGroup(map) * width;
  const group = Math.floor(position / span);
  const within = position - group * span;
  const system = interleaved ? group * width + (within % width) : group;
  const k = interleaved ? Math.floor(within / width) : within;
  return system < systems && k < count
    ? system * count + k
    : ~(Math.min(system, systems - 1) * count + Math.min(k, count - 1));
}
