/** The kernel that takes a block through one step, and how its invocations cover the block. */
import source from '../../../../kernels/wave/stencil.wgsl?raw';
import { product } from '../../../core/wave/grid';
import { fillTemplate } from '../../compiler/wat';
import type { Layout } from '../layout';
import type { Block } from '../tap-tables';
import { extentOf, offsetsOf, printCell, printCommon } from './shaders';

/** About as many invocations as a large GPU runs at once, twice over. */
const FILLING = Number(process.env.FILL ?? 2 ** 18);

export interface Coverage {
  groupSize: number;
  /** The planes of an invocation's run, then the rows and the vectors of a tile. */
  tile: number[];
  tiles: number[];
  invocations: number;
}

export function coverageOf({ layout, lanes }: Block): Coverage {
  const [planes, rows, vectors] = extentOf(layout);
  const { order } = layout.scheme;
  const [groupSize, width, most] = (process.env.TUNE ?? (rows > 1 ? `256,16,${8 * order}` : `128,0,${2 * order}`))
    .split(',')
    .map(Number);
  // A run rereads its margins, so it is as long as leaves enough invocations.
  const run = Math.max(Math.min(Math.floor((planes * rows * vectors * lanes) / FILLING), most), 1);
  const across = rows > 1 ? (vectors < 2 * width ? width / 2 : width) : vectors;
  const tile = [Math.ceil(planes / Math.ceil(planes / run)), rows > 1 ? groupSize / across : 1, across];
  const tiles = [planes, rows, vectors].map((extent, span) => Math.ceil(extent / tile[span]));
  return { groupSize, tile, tiles, invocations: lanes * product(tiles) * tile[1] * tile[2] };
}

export function printStencil(layout: Layout, { groupSize, tile, tiles }: Coverage): string {
  const offsets = offsetsOf(layout.scheme);
  const along = (read: string): string =>
    offsets.map((offset) => `${read}(at ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}u * apart)`).join(', ');
  const parts = {
    pressuresAlong: along('pressureVector'),
    densitiesAlong: along('densityAt'),
    movedOn: offsets
      .slice(1)
      .map((_, i) => `near[${i + 1}]`)
      .join(', '),
  };
  return [
    printCommon(layout, { GROUP_SIZE: groupSize, TILE: tile, TILES: tiles }),
    printCell(layout),
    fillTemplate(source, parts),
  ].join('\n');
}
