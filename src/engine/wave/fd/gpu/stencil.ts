/** The kernel that takes a block through one step, and how its invocations cover the block. */
import source from '../../../../../kernels/wave/fd/stencil.wgsl?raw';
import { product } from '../../../../core/product';
import { roundUp } from '../../../../core/range';
import { fillTemplate } from '../../../compiler/wat';
import { VECTOR, type FdLayout } from '../layout';
import { extentOf, offsetsOf, printCell, printCommon } from './shaders';
import { printSides } from './sides';

const GROUP_SIZE = 256;
/** The most vectors along a tile's row, and those in a cache line. */
const [TILE_WIDTH, LINE_VECTORS] = [32, 8];
/** Two planes share most of what they read. Thin layers do better with one. */
const TILE_PLANES = 2;
/** The vectors in one plane of a band: a dozen such planes fit an H100's cache. */
const BAND_VECTORS = 75_000;
/** Cells from which a 3D block is worth four dispatches: the layers' code would slow the open part by half. */
const ZONED_CELLS = 2 ** 22;

/** Which cells of a span a zone has. */
type ZoneCells = 'all' | 'open' | 'layers';

/** Cells that one dispatch takes. Along each span they are `size`, and skip `gap` from `gapAt` on. Rows count in vectors. */
export interface Zone {
  parts: ZoneCells[];
  size: number[];
  gapAt: number[];
  gap: number[];
  /** What one workgroup takes along each span, and how many of them cover the zone. */
  tile: number[];
  tiles: number[];
  /** The tiles across a band of rows. */
  band: number;
}

const ZONES: ZoneCells[][] = [
  ['open', 'open', 'open'],
  ['open', 'open', 'layers'],
  ['open', 'layers', 'all'],
  ['layers', 'all', 'all'],
];

/** The length of the fewest equal parts of an extent, none longer than `most`. */
const evened = (extent: number, most: number): number =>
  Math.ceil(extent / Math.ceil(extent / Math.max(Math.floor(most), 1)));

/** The widest tile of whole cache lines that leaves few invocations idle, so that odd sizes are as fast as round ones. */
function widthOf(vectors: number, most: number): number {
  if (vectors <= most) return vectors;
  let width = most;
  while (width > LINE_VECTORS && roundUp(vectors, width) > 1.04 * vectors) width /= 2;
  return width;
}

function zoneOf(layout: FdLayout, parts: ZoneCells[]): Zone {
  const stretches = extentOf(layout).map((extent, span) => {
    const [from, to] = layout.spans[span].open.map((cell) => (span === 2 ? cell / VECTOR : cell));
    return { all: [extent, 0, 0], open: [to - from, 0, from], layers: [extent - to + from, from, to - from] }[
      parts[span]
    ];
  });
  const [size, gapAt, gap] = [0, 1, 2].map((i) => stretches.map((stretch) => stretch[i]));
  const [planes, rows, vectors] = size;
  // A stencil of five points has little to share, and long rows suit the memory best.
  const across = widthOf(
    vectors,
    planes * rows === 1 || (rows === 1 && layout.scheme.order === 2) ? GROUP_SIZE : TILE_WIDTH,
  );
  const down = evened(rows, GROUP_SIZE / across / Math.min(planes, parts.includes('layers') ? 1 : TILE_PLANES));
  const tile = [evened(planes, GROUP_SIZE / across / down), down, across];
  const tiles = size.map((extent, span) => Math.ceil(extent / tile[span]));
  const band = evened(tiles[1], BAND_VECTORS / (down * vectors));
  return { parts, size, gapAt, gap, tile, band, tiles: tiles.with(1, roundUp(tiles[1], band)) };
}

export function zonesOf(layout: FdLayout, members: number): Zone[] {
  const { spans } = layout;
  const large = spans[1].axis && members * product(spans.map(({ count }) => count)) >= ZONED_CELLS;
  const zones: ZoneCells[][] = large ? ZONES : [['all', 'all', 'all']];
  return zones.map((parts) => zoneOf(layout, parts)).filter(({ size }) => product(size) > 0);
}

export const invocationsOf = ({ tile, tiles }: Zone, members: number): number =>
  members * product(tiles) * product(tile);

export function printStencil(layout: FdLayout, zone: Zone): string {
  const densities = offsetsOf(layout.scheme).map(
    (offset) => `densityAt(span, at ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}u * apart)`,
  );
  const parts = { ...printSides(layout), densitiesAlong: densities.join(', ') };
  const constants = {
    GROUP_SIZE: product(zone.tile),
    ZONE: zone.size,
    GAP_AT: zone.gapAt,
    GAP: zone.gap,
    TILE: zone.tile,
    TILES: zone.tiles,
    BAND: zone.band,
    MAY_ABSORB: zone.parts.map((part) => Number(part !== 'open')),
    MAY_BEND: zone.parts.map((part) => Number(part !== 'layers')),
  };
  return [printCommon(layout, constants), printCell(layout), fillTemplate(source, parts)].join('\n');
}
