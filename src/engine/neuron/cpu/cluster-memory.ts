/** Lays a cluster's tables and its exchanged values out in WebAssembly memory. */
import { pick } from '../../../core/experiment/scope';
import type { Cluster } from '../../../core/neuron/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { VECTORS } from '../../compiler/wat';
import type { ExchangeIndices } from './cluster-solve';
import { eliminationOrder } from './elimination';
import { exchangeBytes } from './exchange';
import { groupsOf, isPlainTree, positionOf, systemsPerGroup, vectorsPerGroup, type LaneMap } from './lane-map';

/** The arguments of kernels/neuron/hines.wat. A group's conductances lie `axialPitch` bytes after the last group's. */
export interface HinesTables {
  order: number;
  end: number;
  root: number;
  axial: number;
  axialPitch: number;
}

export interface ClusterLayout {
  /** Each zone's values lie at an offset within those of a group, with `pitch` bytes for each vector. */
  zones: { zone: number; offset: number; pitch: number }[];
  /** The bytes that one group exchanges. The groups of a block take turns in the same memory. */
  bytes: number;
  /** A plain tree is solved in WebAssembly, and anything else by `ClusterSolver`. */
  solve: HinesTables | { cluster: Cluster; indices: ExchangeIndices };
}

export function layOutCluster(plan: NeuronPlan, cluster: Cluster, maps: LaneMap[], reserve: (bytes: number) => number) {
  const { lanes: width, bytes: floatBytes } = VECTORS[plan.precision];
  const { parts, attachments, nodes, axial } = cluster;
  let bytes = 0;
  const zones = [...parts, ...attachments].map(({ zone }) => {
    const pitch = exchangeBytes(plan.zones[zone]);
    const offset = bytes;
    bytes += pitch * vectorsPerGroup(maps[zone]);
    return { zone, offset, pitch };
  });
  const offsetsOf = ({ zone, offset, pitch }: (typeof zones)[number]): Int32Array =>
    new Int32Array(maps[zone].count).map((_, k) => {
      const position = positionOf(maps[zone], k);
      return offset + Math.floor(position / width) * pitch + (position % width) * floatBytes;
    });
  const nodeOffsets = new Int32Array(nodes);
  parts.forEach(({ first }, i) => nodeOffsets.set(offsetsOf(zones[i]), first));

  if (!isPlainTree(plan, cluster)) {
    const inFloats = (offsets: Int32Array): Int32Array => offsets.map((offset) => offset / floatBytes);
    const held = parts.flatMap(({ zone, first, count }) =>
      plan.zones[zone].clamped ? Array.from({ length: count }, (_, k) => first + k) : [],
    );
    const indices = {
      nodes: inFloats(nodeOffsets),
      attachments: zones.slice(parts.length).map(offsetsOf).map(inFloats),
      width,
      clamped: Int32Array.from(held),
    };
    return {
      layout: { zones, bytes, solve: { cluster, indices } } satisfies ClusterLayout,
      write: (): void => undefined,
    };
  }
  const { order, roots } = eliminationOrder(cluster.parent);
  const map = maps[parts[0].zone];
  const [steps, side] = [order.length / 3, systemsPerGroup(map)];
  const groups = axial.length > nodes ? groupsOf(map) : 1;
  const first = reserve(8 * steps);
  const tables = {
    order: first,
    end: first + 8 * steps,
    root: nodeOffsets[roots[0]],
    axial: reserve(groups * steps * side * floatBytes),
    axialPitch: groups > 1 ? steps * side * floatBytes : 0,
  };
  const write = (buffer: ArrayBufferLike): void => {
    const pairs = new Int32Array(buffer, tables.order, 2 * steps);
    pairs.forEach((_, i) => (pairs[i] = nodeOffsets[order[3 * (i >> 1) + (i & 1)]]));
    const conductances = new (floatBytes === 4 ? Float32Array : Float64Array)(
      buffer as ArrayBuffer,
      tables.axial,
      groups * steps * side,
    );
    for (let i = 0; i < conductances.length; i++) {
      const system = Math.min(Math.floor(i / (steps * side)) * side + (i % side), cluster.systems - 1);
      conductances[i] = pick(axial, system * nodes + order[3 * (Math.floor(i / side) % steps) + 2]);
    }
  };
  return { layout: { zones, bytes, solve: tables } satisfies ClusterLayout, write };
}
