/**
 * The contract between a numerical method and the wave solvers. A method steps one block on each back end. Batches,
 * halo exchanges, saving and restoring are the same for every method.
 *
 * Time is counted in substeps. A substep is one pass over the cells, in which each cell reads its neighbours up to
 * `stencilRadiusOf` cells away along the axes. A step has `substepsOf` substeps. A block updates every cell that it
 * holds, and a cell must get the same bits whichever block holds it.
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
  /** The name and `region` identify the array in every block and on both back ends. Checkpoints store them. */
  name: string;
  /** Neighbours read a `field`, so it has margins. A `map` is only accumulated, so only its owned cells matter. */
  role: 'field' | 'state' | 'map' | 'medium';
  /** The cells of the grid that the array covers, if not all. */
  region?: CellBox;
  components: number;
  buffer: Buffer;
  /** Where the first value of the first held cell lies, or would lie, in values. */
  origin: number;
  /** The strides from one member to the next, from one component to the next, and then along each axis of the grid. */
  steps: number[];
}

/**
 * The substeps between two halo exchanges, within a batch that began at step `start`. Signals and samples are counted
 * from that step.
 */
export interface ExchangeInterval {
  start: number;
  from: number;
  to: number;
}

export interface BlockSolver<Buffer> {
  readonly block: GridBlock;
  /** The block is fastest when an interval is a multiple of this many substeps. */
  readonly grain: number;
  /** The arrays that hold the block's state after so many substeps. Their places repeat every two steps. */
  arrays(substep: number): CellArray<Buffer>[];
  /**
   * Takes a plan's sources and probes. The block injects into every held cell, and samples the positions that
   * `positionsOf` gives it. It may sample a position as several partial sums. The result has the position, among all
   * members', of each partial sum.
   */
  setWeights(plan: WavePlan): Int32Array;
  /** Call this after writing a state into the block's arrays. */
  markRestored?(): void;
  dispose(): void;
}

/** The buffers of signals and samples that all the blocks of one solver share. */
export interface BatchBuffers<Buffer> extends SampleRow {
  /** For each substep of the batch, a value for each channel. */
  signals: Buffer;
  samples: Buffer;
}

export interface CpuBlockSolver extends BlockSolver<Floats> {
  rasteriseInitial(plan: WavePlan): void;
  /** Rasterises the media, and sets the state to 0 wherever it now lies in a solid. */
  rasteriseMedia(plan: WavePlan, substep: number): void;
  /** Call this after `setWeights`. The arrays must be on shared memory. */
  bindBatch(shared: BatchBuffers<Float64Array>): void;
  /** Steps the block. An interval from substep 0 first takes the samples of time 0, even if it is empty. */
  advance(interval: ExchangeInterval): Promise<void>;
  /** Writes the nodes of a hyperslab that the block owns, and leaves the others. */
  hyperslab(hyperslab: Hyperslab, substep: number, into: Floats): void;
}

export interface GpuBlockSolver extends BlockSolver<GPUBuffer> {
  /** The most steps of a batch, if one dispatch takes many. */
  readonly maxBatchSteps?: number;
  /** A faster way to step that needs this much more memory. `take` must be called before `setWeights`, or never. */
  readonly fastPath?: { bytes: number; take: () => void };
  /** These yield the bytes of each upload, so that the solver can wait for the GPU to take them. */
  rasteriseInitial(plan: WavePlan): Iterable<number>;
  rasteriseMedia(plan: WavePlan): Iterable<number>;
  /** Prepares whatever depends on a medium that never changes. Call this once, after the first `rasteriseMedia`. */
  studyMedia?(): Promise<void>;
  /** Call this after `setWeights`. */
  bindBatch(shared: BatchBuffers<GPUBuffer>, records: GPUBuffer): void;
  /** Sets the state to 0 in solids. Call this after a new medium or a restored state. */
  clearSolids(commands: CommandList, substep: number): void;
  /** Records the steps of an interval, as on the CPU. The halo may have been written since the last interval. */
  advance(commands: CommandList, interval: ExchangeInterval): void;
  /** Writes the nodes of a hyperslab that the block owns into `samples` from `at` on, using one record. */
  hyperslab(commands: CommandList, hyperslab: Hyperslab, substep: number, at: number): void;
}

export interface Method {
  /** For each axis, the multiple of cells at which a held box must begin and end, unless it meets a side. */
  alignment(grid: Grid): number[];
  /** The largest buffer that a GPU needs for one member of these cells. */
  largestBytes(plan: WavePlan, held: CellBox): number;
  /** Whether the blocks made for one plan can run the other, given the same scheme. */
  canReuse(before: WavePlan, after: WavePlan): boolean;
  /** The bytes and operations of one step of the whole plan. */
  rooflineCost(plan: WavePlan, backend: Backend): RooflineCost;
  cpu(backend: CpuBackend, plan: WavePlan, block: GridBlock): Promise<CpuBlockSolver>;
  gpu(backend: GpuBackend, plan: WavePlan, block: GridBlock): Promise<GpuBlockSolver>;
}
