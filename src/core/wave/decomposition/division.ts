/** Domain decomposition of one grid among devices of given speeds. */
import { VALUE_BYTES } from '../../experiment/experiment';
import { EXCHANGE_SECONDS, type Division } from '../../experiment/model';
import { plural } from '../../format';
import { product } from '../../product';
import { range } from '../../range';
import { INTERPOLATION_RADIUS } from '../fd/interpolation';
import { volumeOf, wholeBox } from '../grid/boxes';
import { cellCount } from '../grid/grid';
import type { WaveResources } from '../resources';
import type { WaveScope } from '../schema/experiment';
import { stencilRadiusOf, substepsOf } from '../scheme/scheme';
import { boxesOf, cutAxisOf, deepestOf, edgesAt, equalEdges, haloOf, TILING_DEPTH, type Partition } from './partition';

/**
 * A slab that is this many times as thick as its halo gets a thin boundary macrocell at each cut. The halo exchange
 * then overlaps the stepping of the interior.
 */
const BOUNDARY_SHARE = 12;

const sum = (values: number[]): number => values.reduce((all, value) => all + value, 0);

/**
 * Gives each rank a run of neighbouring macrocells. Each rank has one, and each further one goes to the rank that would
 * finish first.
 */
function ranksOf(count: number, speeds: number[]): number[] {
  const counts = speeds.map(() => 1);
  for (let left = count - speeds.length; left > 0; left--) {
    const times = counts.map((own, i) => (own + 1) / speeds[i]);
    counts[times.indexOf(Math.min(...times))]++;
  }
  return counts.flatMap((own, rank) => range(own).map(() => rank));
}

/** Chooses the exchange interval, by weighing the time of exchanges against that of stepping the halos. */
function depthOf({ grid, scheme }: WaveResources, edges: number[][], speeds: number[]): number {
  const faces = grid.axes.map(({ cells }, axis) => (edges[axis].length > 2 ? cellCount(grid) / cells : 0));
  const layer = 3 * stencilRadiusOf(scheme) * sum(faces);
  const best = Math.sqrt((EXCHANGE_SECONDS * Math.min(...speeds) * substepsOf(scheme)) / layer);
  const tiled = Math.min((0.04 * cellCount(grid)) / speeds.length / layer, TILING_DEPTH);
  return Math.min(Math.max(Math.round(best), Math.floor(tiled), 1), deepestOf(scheme, edges));
}

/** Cuts one slab for each device, with a thickness in proportion to its speed. */
function slabsOf(resources: WaveResources, speeds: number[]): Partition | undefined {
  const { grid, scheme } = resources;
  const axis = cutAxisOf(grid);
  const { cells, low } = grid.axes[axis];
  if (cells < speeds.length) return undefined;
  const least = 1 / cells;
  const spare = 1 - speeds.length / cells;
  const shares = range(speeds.length - 1, 1).map((i) => i * least + (spare * sum(speeds.slice(0, i))) / sum(speeds));
  const slabs = edgesAt([0, cells], shares);
  const edges = wholeBox(grid).map((cellRange, along): number[] => (along === axis ? slabs : cellRange));
  const depth = depthOf(resources, edges, speeds);
  const boundary =
    4 * Math.ceil((haloOf(grid, scheme, depth) + stencilRadiusOf(scheme) + (scheme.dg ? 0 : INTERPOLATION_RADIUS)) / 4);
  const cuts = speeds.map((_, rank) => {
    const [from, to] = slabs.slice(rank);
    if (to - from < BOUNDARY_SHARE * boundary) return [to];
    const ring = low === 'periodic';
    return [...(ring || from > 0 ? [from + boundary] : []), ...(ring || to < cells ? [to - boundary] : []), to];
  });
  return {
    edges: edges.with(axis, [0, ...cuts.flat()]),
    homes: cuts.flatMap((own, rank) => own.map(() => rank)),
    depth,
  };
}

function askedPartition(resources: WaveResources, macrocells: number[], speeds: number[]): Partition | undefined {
  if (product(macrocells) < speeds.length) return undefined;
  const edges = wholeBox(resources.grid).map((cellRange, axis) => equalEdges(cellRange, macrocells[axis]));
  return { edges, homes: ranksOf(product(macrocells), speeds), depth: depthOf(resources, edges, speeds) };
}

/** For each device, the count of cells that it steps, and the count on faces that it shares with another device. */
function workloadsOf({ grid, scheme }: WaveResources, { edges, homes, depth }: Partition, devices: number) {
  const workloads = range(devices).map(() => ({ cells: 0, faces: 0 }));
  const counts = edges.map(({ length }) => length - 1);
  boxesOf(edges).forEach((box, index) => {
    const workload = workloads[homes[index]];
    const held = box.map(([from, to], axis) => {
      const stride = product(counts.slice(axis + 1));
      const place = Math.floor(index / stride) % counts[axis];
      const ring = grid.axes[axis].low === 'periodic' && counts[axis] > 1;
      const neighbours = [place - 1, place + 1]
        .map((other) => (ring ? (other + counts[axis]) % counts[axis] : other))
        .filter((other) => other >= 0 && other < counts[axis]);
      for (const other of neighbours)
        if (homes[index + (other - place) * stride] !== homes[index]) workload.faces += volumeOf(box) / (to - from);
      return to - from + neighbours.length * haloOf(grid, scheme, depth);
    });
    workload.cells += product(held);
  });
  return workloads;
}

export function divideWaves(scope: WaveScope, resources: WaveResources, speeds: number[]): Division | string {
  const { grid, scheme, macrocells } = resources;
  const cells = cellCount(grid);
  const cellSpeeds = speeds.map((speed) => speed * cells);
  const cuts = macrocells ? askedPartition(resources, macrocells, cellSpeeds) : slabsOf(resources, cellSpeeds);
  if (!cuts) return macrocells ? `it has ${plural(product(macrocells), 'macrocell')}` : 'the grid is too small to cut';
  const workloads = workloadsOf(resources, cuts, speeds.length);
  // A halo carries the field and its rate, for each component.
  const values = 2 * (scheme.dg ? (grid.axes.length + 1) * (scheme.dg.degree + 1) ** grid.axes.length : 1);
  const layerBytes = values * VALUE_BYTES[scope.settings.precision] * stencilRadiusOf(scheme) * substepsOf(scheme);
  return {
    cuts,
    description: plural(cuts.homes.length, 'macrocell'),
    isExplicit: macrocells !== undefined,
    loads: workloads.map((workload) => workload.cells / cells),
    launches: speeds.map((_, rank) => cuts.homes.filter((other) => other === rank).length),
    exchangeInterval: cuts.depth / substepsOf(scheme),
    bytes: layerBytes * Math.max(...workloads.map(({ faces }) => faces)),
  };
}
