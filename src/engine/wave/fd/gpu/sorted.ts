/**
 * Sorts the tiles of a 3D block by the physics in them, so that each pays only for its own. A tile of one density has a
 * kernel that reads no densities, a tile without loss leaves its memory variables alone, and cells that no wave has
 * reached are skipped. The arithmetic is the same, so no result changes.
 */
import source from '../../../../../kernels/wave/fd/classify.wgsl?raw';
import zoneSource from '../../../../../kernels/wave/fd/zone.wgsl?raw';
import { product } from '../../../../core/product';
import type { WavePlan } from '../../../../core/wave/plan';
import { RECORD_BYTES, WORKGROUP_SIZE, type GpuBackend, type Program } from '../../../backend/gpu/backend';
import { Staging } from '../../../backend/gpu/staging';
import { repeatLines } from '../../../compiler/wgsl';
import { CommandList } from '../../method/commands';
import { codeKeyOf, type FdLayout } from '../layout';
import { bindPass, wantsPasses, type BoundBuffers } from './passes';
import { EVERYWHERE } from './reach';
import { printLayout } from './shaders';
import { isLarge, stencilOf, zonesOf, type Zone } from './stencil';

/** The words of a `Tile` of kernels/wave/fd/zone.wgsl, and the number that marks no tile. */
const TILE_WORDS = 4;
const NO_TILE = 0xffffffff;

export interface SortedKernels {
  classify: Program<'classify'>;
  /** Each zone has a kernel for tiles of one density, and one for the rest if the density varies. */
  zones: { zone: Zone; even: Program<'advance'>; uneven?: Program<'advance'> }[];
}

interface TileList {
  kernel: Program<'advance'>;
  groupSize: number;
  count: number;
  tiles: GPUBuffer;
  /** The bindings for each parity of the step. */
  bindings: GPUBindGroup[];
}

/** A medium that may change is not sorted, since a cell that becomes lossy needs its memory variables. */
export const isSorted = (
  { fixedMedium, scheme, grid, channels }: WavePlan,
  layout: FdLayout,
  members: number,
): boolean =>
  fixedMedium &&
  grid.axes.length === 3 &&
  (scheme.density || scheme.relaxations > 0 || channels.length > 0) &&
  wantsPasses(isLarge(layout, members));

export async function sortedKernelsOf(backend: GpuBackend, layout: FdLayout, members: number): Promise<SortedKernels> {
  const print = (): string =>
    [printLayout(layout, {}), zoneSource, repeatLines(source, layout.scheme.relaxations)].join('\n');
  const [classify, ...zones] = await Promise.all([
    backend.compile(codeKeyOf(layout, 'classify'), print, ['record', 'read-only-storage', 'storage'], ['classify']),
    ...zonesOf(layout, members).map(async (zone) => {
      const [even, uneven] = await Promise.all([
        stencilOf(backend, layout, zone, 'even'),
        layout.scheme.density ? stencilOf(backend, layout, zone, 'uneven') : undefined,
      ]);
      return { zone, even, uneven };
    }),
  ]);
  return { classify, zones };
}

/** Steps a block by its lists of tiles. */
export class SortedSteps {
  private lists: TileList[] = [];
  private bound: BoundBuffers | undefined;
  private readonly reaches: GPUBuffer[];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernels: SortedKernels,
    private readonly members: number,
  ) {
    this.reaches = [0, 1].map(() => backend.storage(EVERYWHERE.byteLength, 'The tiles'));
    this.setReach(EVERYWHERE);
  }

  /** Declares that all values outside a box are 0, and that no source or halo writes there. */
  setReach(reach: typeof EVERYWHERE): void {
    for (const buffer of this.reaches) this.backend.device.queue.writeBuffer(buffer, 0, reach);
  }

  /** Makes the lists, in which tiles keep their order. The members' media lie `mediumStep` values apart. */
  async sort(medium: GPUBuffer, mediumStep: number): Promise<void> {
    const words = new Uint32Array(await this.classify(medium, mediumStep));
    const floats = new Float32Array(words.buffer);
    let end = 0;
    for (const { zone, even, uneven = even } of this.kernels.zones) {
      const evens: number[] = [];
      const unevens: number[] = [];
      const start = end;
      end += TILE_WORDS * this.countOf(zone);
      for (let at = start; at < end; at += TILE_WORDS)
        if (words[at] !== NO_TILE) (floats[at + 1] > 0 ? evens : unevens).push(at);
      this.addList(even, zone, evens, words);
      this.addList(uneven, zone, unevens, words);
    }
    if (this.bound) this.bindBatch(this.bound);
  }

  bindBatch(bound: BoundBuffers): void {
    this.bound = bound;
    for (const list of this.lists)
      list.bindings = [bound.pressures.toReversed(), bound.pressures].map((pressures, parity) => {
        const reaches = { signals: this.reaches[parity], samples: this.reaches[1 - parity] };
        return bindPass(this.backend, list.kernel.layout, { ...bound, ...reaches, pressures }, list.tiles);
      });
  }

  /** Records one step, which writes the pressure of this parity. */
  advance(pass: GPUComputePassEncoder, parity: number, record: number): void {
    for (const { kernel, groupSize, count, bindings } of this.lists) {
      pass.setBindGroup(0, bindings[parity], [record]);
      this.backend.dispatch(pass, kernel.pipelines.advance, count * groupSize, groupSize);
    }
  }

  dispose(): void {
    for (const buffer of [...this.reaches, ...this.lists.map(({ tiles }) => tiles)]) buffer.destroy();
    this.lists = [];
  }

  private countOf({ tiles }: Zone): number {
    return this.members * product(tiles);
  }

  /** Adds a list of the tiles that begin at these words, unless there are none. */
  private addList(kernel: Program<'advance'>, zone: Zone, starts: number[], words: Uint32Array): void {
    if (starts.length === 0) return;
    const list = new Uint32Array(TILE_WORDS * (starts.length + 1)).fill(NO_TILE, -TILE_WORDS);
    starts.forEach((start, i) => list.set(words.subarray(start, start + TILE_WORDS), TILE_WORDS * i));
    const tiles = this.backend.storage(list.byteLength, 'The tiles');
    this.backend.device.queue.writeBuffer(tiles, 0, list);
    this.lists.push({ kernel, groupSize: product(zone.tile), count: starts.length, tiles, bindings: [] });
  }

  /** Gives a `Tile` for each tile of each zone. */
  private async classify(medium: GPUBuffer, mediumStep: number): Promise<ArrayBuffer> {
    const { backend } = this;
    const { classify, zones } = this.kernels;
    const bytes = 4 * TILE_WORDS * zones.reduce((sum, { zone }) => sum + this.countOf(zone), 0);
    const found = backend.storage(bytes, 'The tiles');
    const commands = new CommandList(backend, zones.length);
    const staging = new Staging(backend);
    const bindings = backend.bind(classify.layout, [{ buffer: commands.records, size: RECORD_BYTES }, medium, found]);
    let first = 0;
    for (const { zone } of zones) {
      const count = this.countOf(zone);
      // Each vector of three words is padded to four, and the band fills the last padding.
      const vectors = [zone.size, zone.gapAt, zone.gap, zone.tile].flatMap((vector) => [...vector, 0]);
      const record = commands.record([...vectors, ...zone.tiles, zone.band, first, count, mediumStep]);
      commands.pass.setBindGroup(0, bindings, [record]);
      backend.dispatch(commands.pass, classify.pipelines.classify, count * WORKGROUP_SIZE);
      first += count;
    }
    try {
      staging.submit(commands.end(), [{ buffer: found, offset: 0, bytes }]);
      return await staging.read();
    } finally {
      for (const owned of [found, commands, staging]) owned.destroy();
    }
  }
}
