/** Cuts a 2D grid into the tiles of kernels/wave/fd/tiled.wgsl, and lists each invocation's sources and probes. */
import { range } from '../../../../core/range';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { WeightTable } from '../../method/weight-tables';
import type { FdDim, FdLayout } from '../layout';

/** A tile has `SIDE` invocations each way, and each invocation has a square of `OWN` cells each way. */
export const SIDE = 16;
export const OWN = VECTOR;
/** The invocations across a tile's halo. */
export const HALO = 2;
const STORED = (SIDE - 2 * HALO) * OWN;
const PROBE_BIT = 16;

export interface TileTable {
  /**
   * The interior tiles and then the boundary tiles. Each is its member, its first row, its first vector, and where its
   * lists begin or 0.
   */
  words: number[];
  interior: number;
  boundary: number;
}

const tilesAlong = ({ extent }: FdDim): number => Math.ceil(extent / STORED);
const firstCell = (tile: number): number => tile * STORED - HALO * OWN;

/** Whether a tile lies clear of the PMLs along one dimension. */
const isOpen = ({ open, extent }: FdDim, tile: number): boolean =>
  Math.max(firstCell(tile), 0) >= open[0] && Math.min(firstCell(tile) + SIDE * OWN, extent) <= open[1];

function tilesHolding(dim: FdDim, cell: number, storing: boolean): number[] {
  const own = Math.min(Math.max(Math.floor(cell / STORED), 0), tilesAlong(dim) - 1);
  const holds = (tile: number): boolean =>
    tile >= 0 && tile < tilesAlong(dim) && cell >= firstCell(tile) && cell < firstCell(tile) + SIDE * OWN;
  return storing ? [own] : [own - 1, own, own + 1].filter(holds);
}

/**
 * Lists the source and probe sites of each invocation, for each tile that has any. A source is injected into every copy
 * of its cell.
 */
function sitesByTile(
  { dims, arrays }: FdLayout,
  injections: WeightTable,
  probes: WeightTable,
): Map<number, number[][]> {
  const [down, , across] = dims;
  const [pitch] = arrays.pressure.steps;
  const tiles = new Map<number, number[][]>();
  const add = (key: number, offset: number, number: number, isProbe: boolean): void => {
    const member = Math.floor(key / down.count);
    const row = Math.floor((offset + VECTOR) / pitch);
    const column = offset - row * pitch;
    for (const i of tilesHolding(down, row, isProbe)) {
      for (const k of tilesHolding(across, column, isProbe)) {
        const tile = (member * tilesAlong(down) + i) * tilesAlong(across) + k;
        const lists = tiles.get(tile) ?? range(SIDE * SIDE).map((): number[] => []);
        tiles.set(tile, lists);
        const y = row - firstCell(i);
        const x = column - firstCell(k);
        const site = 2 * PROBE_BIT * number + (isProbe ? PROBE_BIT : 0) + OWN * (y % OWN) + (x % OWN);
        lists[SIDE * Math.floor(y / OWN) + Math.floor(x / OWN)].push(site);
      }
    }
  };
  injections.key.forEach((key, row) => add(key, injections.target[row], row, false));
  probes.key.forEach((key, row) => {
    for (let entry = probes.start[row]; entry < probes.start[row + 1]; entry++)
      add(key, probes.index[entry], entry, true);
  });
  return tiles;
}

export function tileTableOf(
  layout: FdLayout,
  members: number,
  injections: WeightTable,
  probes: WeightTable,
): TileTable {
  const [down, , across] = layout.dims;
  const [rows, columns] = [down, across].map(tilesAlong);
  const sites = sitesByTile(layout, injections, probes);
  const listsAt = 4 * members * rows * columns;
  const interior: number[] = [];
  const boundary: number[] = [];
  const lists: number[] = [];
  for (let tile = 0; tile < members * rows * columns; tile++) {
    const member = Math.floor(tile / columns / rows);
    const i = Math.floor(tile / columns) % rows;
    const k = tile % columns;
    const own = sites.get(tile);
    const kind = !own && isOpen(down, i) && isOpen(across, k) ? interior : boundary;
    kind.push(member, firstCell(i), firstCell(k) / VECTOR, own ? listsAt + lists.length : 0);
    if (!own) continue;
    // A tile's lists are the start of each invocation's sites, the end of the last, and then the sites.
    let at = listsAt + lists.length + own.length + 1;
    lists.push(at, ...own.map(({ length }) => (at += length)));
    for (const site of own.flat()) lists.push(site);
  }
  return { words: interior.concat(boundary, lists), interior: interior.length / 4, boundary: boundary.length / 4 };
}
