/** The kernel that takes a block through one step, and how its invocations cover the block. */
import listedSource from '../../../../../kernels/wave/fd/listed.wgsl?raw';
import source from '../../../../../kernels/wave/fd/stencil.wgsl?raw';
import zoneSource from '../../../../../kernels/wave/fd/zone.wgsl?raw';
import { product } from '../../../../core/product';
import { roundUp } from '../../../../core/range';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { BindingKind, GpuBackend, Program } from '../../../backend/gpu/backend';
import { fillTemplate } from '../../../compiler/wat';
import { codeKeyOf, type FdLayout } from '../layout';
import { mirrorsOf } from '../mirrors';
import { BINDINGS, extentOf, literal, offsetsOf, printCell, printCommon } from './shaders';
import { printSides } from './sides';

const GROUP_SIZE = 256;
/** The most vectors along a tile's row, and the vectors in a cache line. */
const TILE_WIDTH = 32;
const LINE_VECTORS = 8;
/** A tile has this many planes, which share most of what they read. Thin PMLs do better with one. */
const TILE_PLANES = 2;
/** The vectors in one plane of a band: a dozen such planes fit an H100's cache. */
const BAND_VECTORS = 75_000;
/**
 * From this many cells on, a 3D block is split into four zones, since the PML's code would halve the speed of the open
 * part.
 */
const ZONED_CELLS = 2 ** 22;

/** Which cells of a dimension a zone has. */
type ZoneCells = 'all' | 'open' | 'layers';

/**
 * The cells that one dispatch steps. Along each dimension there are `size` of them, and `gap` cells are skipped from
 * `gapAt` on. Rows count in vectors.
 */
export interface Zone {
  parts: ZoneCells[];
  size: number[];
  gapAt: number[];
  gap: number[];
  /** The extent of one workgroup along each dimension, and how many workgroups cover the zone. */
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
const equalPartLength = (extent: number, most: number): number =>
  Math.ceil(extent / Math.ceil(extent / Math.max(Math.floor(most), 1)));

/** The widest tile of whole cache lines that leaves few invocations idle, so that odd sizes are as fast as round ones. */
function widthOf(vectors: number, most: number): number {
  if (vectors <= most) return vectors;
  let width = most;
  while (width > LINE_VECTORS && roundUp(vectors, width) > 1.04 * vectors) width /= 2;
  return width;
}

function zoneOf(layout: FdLayout, parts: ZoneCells[]): Zone {
  const cellRanges = extentOf(layout).map((extent, dim) => {
    const [from, to] = layout.dims[dim].open.map((cell) => (dim === 2 ? cell / VECTOR : cell));
    return { all: [extent, 0, 0], open: [to - from, 0, from], layers: [extent - to + from, from, to - from] }[
      parts[dim]
    ];
  });
  const [size, gapAt, gap] = [0, 1, 2].map((i) => cellRanges.map((cellRange) => cellRange[i]));
  const [planes, rows, vectors] = size;
  // A stencil of five nodes has little to share, and long rows suit the memory best.
  const across = widthOf(
    vectors,
    planes * rows === 1 || (rows === 1 && layout.scheme.order === 2) ? GROUP_SIZE : TILE_WIDTH,
  );
  const down = equalPartLength(
    rows,
    GROUP_SIZE / across / Math.min(planes, parts.includes('layers') ? 1 : TILE_PLANES),
  );
  const tile = [equalPartLength(planes, GROUP_SIZE / across / down), down, across];
  const tiles = size.map((extent, dim) => Math.ceil(extent / tile[dim]));
  const band = equalPartLength(tiles[1], BAND_VECTORS / (down * vectors));
  return { parts, size, gapAt, gap, tile, band, tiles: tiles.with(1, roundUp(tiles[1], band)) };
}

export const isLarge = ({ dims }: FdLayout, members: number): boolean =>
  dims[1].axis !== undefined && members * product(dims.map(({ count }) => count)) >= ZONED_CELLS;

export function zonesOf(layout: FdLayout, members: number): Zone[] {
  const zones: ZoneCells[][] = isLarge(layout, members) ? ZONES : [['all', 'all', 'all']];
  return zones.map((parts) => zoneOf(layout, parts)).filter(({ size }) => product(size) > 0);
}

export const invocationsOf = ({ tile, tiles }: Zone, members: number): number =>
  members * product(tiles) * product(tile);

/** Which tiles of a zone a kernel steps: all, or a list of those that have one density, or a list of the rest. */
type TileKind = 'all' | 'even' | 'uneven';

const EVERY_TILE = `fn tileAt(group: u32) -> Tile {
  return Tile(select(NO_TILE, group, memberOf(ZONE, group) < tables[MEMBERS]), 0, 0, 1u);
}
fn carryReach() {}
fn isAtRest(place: vec3u) -> bool { return false; }
fn spread(place: vec3u, pressure: vec4f) {}`;

function printStencil(layout: FdLayout, zone: Zone, kind: TileKind): string {
  const densities = offsetsOf(layout.scheme).map(
    (offset) => `densityAt(dim, at ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}u * apart)`,
  );
  const tileAt = kind === 'all' ? EVERY_TILE : listedSource;
  const evenDensities = densities.map((_, link) => `evenDensity(tile, ${link})`).join(', ');
  const parts = { ...printSides(layout), densitiesAlong: densities.join(', '), evenDensities, tileAt };
  const constants = {
    GROUP_SIZE: product(zone.tile),
    ZONE: `Zone(${[zone.size, zone.gapAt, zone.gap, zone.tile, zone.tiles, zone.band].map(literal).join(', ')})`,
    LISTED: kind !== 'all',
    EVEN: kind === 'even',
    MAY_ABSORB: zone.parts.map((part) => Number(part !== 'open')),
    MAY_BE_OPEN: zone.parts.map((part) => Number(part !== 'layers')),
  };
  return [printCommon(layout, constants), zoneSource, printCell(layout), fillTemplate(source, parts)].join('\n');
}

export function stencilOf(
  backend: GpuBackend,
  layout: FdLayout,
  zone: Zone,
  kind: TileKind,
): Promise<Program<'advance'>> {
  const key = codeKeyOf(layout, [zone, kind, mirrorsOf(layout), layout.dims.map(({ axis }) => axis?.low)]);
  const bindings: BindingKind[] = kind === 'all' ? BINDINGS : [...BINDINGS, 'read-only-storage'];
  return backend.compile(key, () => printStencil(layout, zone, kind), bindings, ['advance']);
}
