/**
 * What a numerical method gives the wave solvers: one block on each back end. Batches, exchanges between blocks,
 * saving and restoring are the same for every method.
 *
 * Time is counted in substeps. A substep is one pass over the cells, in which each reads its neighbours up to `stencilRadiusOf`
 * cells away along the axes; a step has `substepsOf` of them. A block updates every cell that it holds, and must give a
 * cell the same bits whichever block holds it.
 */
import type { RooflineCost } from '../../../core/profile/record';
import type { CellBox } from '../../../core/wave/grid/boxes';
import type { Grid } from '../../../core/wave/grid/grid';
import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import type { CpuBackend } from '../../backend/cpu/backend';
import type { GpuBackend } from '../../backend/gpu/backend';
import type { Backend } from '../../solver';
import type { GridBlock } from './block';
import type { CommandList } from './commands';
import type { Hyperslab } from './hyperslab';
import type { SampleRow } from './samples';

/** Where a buffer's first member begins, and how far apart its members are, in values. */
export interface BufferOffsets {
  start: number;
  step: number;
}

export type PlacedBuffer<Buffer> = BufferOffsets & { buffer: Buffer };

/** Where a block keeps some values of each cell. */
export interface CellArray<Buffer> {
  /** With `region`, the same in every block and on both back ends. */
  name: string;
  /** Neighbours read a `field`, so it has margins. A `map` is only added to, so only own cells material. */
  role: 'field' | 'state' | 'map' | 'medium';
  /** The cells of the grid that have it, if not all. */
  region?: CellBox;
  components: number;
  buffer: Buffer;
  /** Where the first value of the first held cell lies, or would lie, in values. */
  origin: number;
  /** From one member to the next, from one component to the next, and then along each axis of the grid. */
  steps: number[];
}

/** Substeps of a batch that began at step `start`. Its signals, and its samples, are counted from there. */
export interface ExchangeInterval {
  start: number;
  from: number;
  to: number;
}

export interface BlockSolver<Buffer> {
  readonly block: GridBlock;
  /** It is fastest in intervals of a multiple of this many substeps. */
  readonly grain: number;
  /** All that the next substeps depend on, as it stands after this many. It repeats every two steps. */
  arrays(substep: number): CellArray<Buffer>[];
  /**
   * Takes a plan's sources and probes. It drives every held cell, and samples the positions that `positionsOf` gives
   * it. A position may be sampled in parts; the result says to which of all the members' positions each belongs.
   */
  setWeights(plan: WavePlan): Int32Array;
  dispose(): void;
}

/** What the blocks of one solver share. A row of `samples` has `partials` values, of which a block's begin at `firstPartial`. */
export interface BatchBuffers<Buffer> extends SampleRow {
  /** For each substep of the batch, a value for each channel. */
  signals: Buffer;
  samples: Buffer;
}

export interface CpuBlockSolver extends BlockSolver<Floats> {
  rasteriseInitial(plan: WavePlan): void;
  /** Also stills whatever now lies in a solid. */
  rasteriseMedia(plan: WavePlan, substep: number): void;
  /** Follows `setWeights`. The arrays are on shared memory. */
  bindBatch(shared: BatchBuffers<Float64Array>): void;
  /** An interval from substep 0 first takes the samples of time 0, even if it is empty. */
  advance(interval: ExchangeInterval): Promise<void>;
  /** Writes the nodes that it owns, and leaves the others. */
  hyperslab(hyperslab: Hyperslab, substep: number, into: Floats): void;
}

export interface GpuBlockSolver extends BlockSolver<GPUBuffer> {
  /** The most steps of a batch, if one dispatch takes many. */
  readonly maxBatchSteps?: number;
  /** A faster way to step that needs so much more memory. It is taken up before `setWeights`, or never. */
  readonly fastPath?: { bytes: number; take: () => void };
  /** These yield the bytes of each upload, so that the solver can wait for the GPU to take them. */
  rasteriseInitial(plan: WavePlan): Iterable<number>;
  rasteriseMedia(plan: WavePlan): Iterable<number>;
  /** Follows `setWeights`. */
  bindBatch(shared: BatchBuffers<GPUBuffer>, records: GPUBuffer): void;
  /** After a new medium or a restored state: stills what lies in a solid, and mends whatever follows from the state. */
  clearSolids(commands: CommandList, substep: number): void;
  /** As on the CPU. Cells that it holds and does not own may have been written since the last interval. */
  advance(commands: CommandList, interval: ExchangeInterval): void;
  /** Writes the nodes that it owns into `samples` from `at` on, with one record. */
  hyperslab(commands: CommandList, hyperslab: Hyperslab, substep: number, at: number): void;
}

export interface Method {
  /** For each axis, the multiple of cells at which a held box must begin and end, unless it meets a side. */
  alignment(grid: Grid): number[];
  /** The largest buffer that a GPU needs for one member of these cells. */
  largestBytes(plan: WavePlan, held: CellBox): number;
  /** Whether the blocks of one plan serve the other, given the same scheme. */
  canReuse(before: WavePlan, after: WavePlan): boolean;
  /** What a step of the whole plan costs. */
  rooflineCost(plan: WavePlan, backend: Backend): RooflineCost;
  cpu(backend: CpuBackend, plan: WavePlan, block: GridBlock): Promise<CpuBlockSolver>;
  gpu(backend: GpuBackend, plan: WavePlan, block: GridBlock): Promise<GpuBlockSolver>;
}
