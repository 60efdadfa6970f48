/** The kernel that takes a block through one step, and how its invocations cover the block. */
import source from '../../../../kernels/wave/stencil.wgsl?raw';
import { product } from '../../../core/wave/grid';
import { fillTemplate } from '../../compiler/wat';
import { roundUp, VECTOR, type Layout } from '../layout';
import type { Block } from '../tap-tables';
import { extentOf, offsetsOf, printCell, printCommon } from './shaders';

const GROUP_SIZE = 256;
/** About this many vectors lie along a tile's row. */
const TILE_WIDTH = 32;
/** Cells from which a 3D block is worth four dispatches: the layers' code would slow the open part by half. */
const ZONED_CELLS = 2 ** 22;

/** Which cells of a span a zone has. */
type Part = 'all' | 'open' | 'layers';

/** Cells that one dispatch takes. Along each span they are `size`, and skip `gap` from `gapAt` on. Rows count in vectors. */
export interface Zone {
  parts: Part[];
  size: number[];
  gapAt: number[];
  gap: number[];
  /** What one workgroup takes along each span, and how many of them cover the zone. */
  tile: number[];
  tiles: number[];
}

const ZONES: Part[][] = [
  ['open', 'open', 'open'],
  ['open', 'open', 'layers'],
  ['open', 'layers', 'all'],
  ['layers', 'all', 'all'],
];

function zoneOf(layout: Layout, parts: Part[]): Zone {
  const stretches = extentOf(layout).map((extent, span) => {
    const [from, to] = layout.spans[span].open.map((cell) => (span === 2 ? cell / VECTOR : cell));
    return { all: [extent, 0, 0], open: [to - from, 0, from], layers: [extent - to + from, from, to - from] }[
      parts[span]
    ];
  });
  const [size, gapAt, gap] = [0, 1, 2].map((i) => stretches.map((stretch) => stretch[i]));
  const [planes, rows, vectors] = size;
  // A stencil of five points has little to share, and long rows suit the memory best.
  const least = rows === 1 && layout.scheme.order === 2 ? GROUP_SIZE : TILE_WIDTH;
  const width = Math.max(least, 2 * Math.floor(GROUP_SIZE / (2 * planes * rows)));
  // Tiles are evened out, so that none is nearly empty at any size.
  const evened = (extent: number, most: number): number =>
    Math.ceil(extent / Math.ceil(extent / Math.max(Math.floor(most), 1)));
  const across = roundUp(evened(vectors, width), 2);
  const down = evened(rows, GROUP_SIZE / across);
  const tile = [evened(planes, GROUP_SIZE / across / down), down, across];
  return { parts, size, gapAt, gap, tile, tiles: size.map((extent, span) => Math.ceil(extent / tile[span])) };
}

export function zonesOf(block: Block): Zone[] {
  const { spans } = block.layout;
  const large = spans[1].axis && block.lanes * product(spans.map(({ count }) => count)) >= ZONED_CELLS;
  const zones: Part[][] = large ? ZONES : [['all', 'all', 'all']];
  return zones.map((parts) => zoneOf(block.layout, parts)).filter(({ size }) => product(size) > 0);
}

export const invocationsOf = ({ tile, tiles }: Zone, lanes: number): number => lanes * product(tiles) * product(tile);

export function printStencil(layout: Layout, zone: Zone): string {
  const offsets = offsetsOf(layout.scheme);
  const along = (read: string): string =>
    offsets.map((offset) => `${read}(at ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}u * apart)`).join(', ');
  const parts = {
    pressuresAlong: along('pressureVector'),
    densitiesAlong: along('densityAt'),
  };
  const constants = {
    GROUP_SIZE: product(zone.tile),
    ZONE: zone.size,
    GAP_AT: zone.gapAt,
    GAP: zone.gap,
    TILE: zone.tile,
    TILES: zone.tiles,
    MAY_ABSORB: zone.parts.map((part) => Number(part !== 'open')),
    MAY_BEND: zone.parts.map((part) => Number(part !== 'layers')),
  };
  return [printCommon(layout, constants), printCell(layout), fillTemplate(source, parts)].join('\n');
}
