import { eachCombination, range } from '../../../../core/range';
import type { Floats } from '../../../../core/wave/math/floats';
import type { WavePlan } from '../../../../core/wave/plan';
import type { CpuBackend } from '../../../backend/cpu/backend';
import type { Hyperslab } from '../../method/hyperslab';
import type { GridBlock } from '../../method/block';
import { CpuBlock, type DriverCalls } from '../../method/cpu-block';
import type { DriverData } from '../../method/cpu-driver';
import type { CellArray, CpuBlockSolver, ExchangeInterval, PlacedBuffer } from '../../method/method';
import type { Addressing } from '../../method/weight-tables';
import {
  addressingOf,
  addressOf,
  cellArraysOf,
  layoutOf,
  levelCount,
  type DgArray,
  type DgBuffers,
  type DgLayout,
} from '../layout';
import { initialPieces, mediumPieces, type DgPiece } from '../rasterise';
import { readHyperslab } from './hyperslab';
import { printCpuKernel } from './kernel';
import { callsOf, segmentOf, segmentsOf, threadsFor } from './segments';

/** One block of elements on the CPU. */
export class DgCpuBlock extends CpuBlock<keyof DgLayout['lengths'], DgLayout> implements CpuBlockSolver {
  readonly grain = 1;
  private readonly buffers: DgBuffers<PlacedBuffer<Floats>>;

  static async create(backend: CpuBackend, plan: WavePlan, block: GridBlock): Promise<DgCpuBlock> {
    const layout = layoutOf(plan, 'cpu', block);
    const key = JSON.stringify(['dg', { ...layout, dims: layout.dims.length }, plan.precision]);
    const module = await backend.compile(key, () => printCpuKernel(layout, plan.precision));
    return new DgCpuBlock(backend, plan, block, layout, module);
  }

  private constructor(
    backend: CpuBackend,
    plan: WavePlan,
    block: GridBlock,
    layout: DgLayout,
    module: WebAssembly.Module,
  ) {
    const levels = range(levelCount(layout.stages)).map(() => 'level' as const);
    const threads = threadsFor(layout, block.members, backend.threads);
    super(backend, plan, block, layout, module, threads, [...levels, 'medium', 'maps']);
    this.buffers = named(this.offsets.map((offsets) => ({ ...offsets, buffer: this.values })));
    // The kernel divides by the impedances of the cells that pad a row too, so those must not be 0.
    const { medium } = this.buffers;
    const { components, step } = layout.medium;
    for (const member of range(medium.step > 0 ? block.members : 1)) {
      const first = medium.start + member * medium.step;
      for (let at = first + 2 * step; at < first + layout.lengths.medium; at += components * step)
        this.values.fill(1, at, at + step);
    }
  }

  arrays(substep: number): CellArray<Floats>[] {
    return cellArraysOf(this.plan, this.layout, this.buffers, substep);
  }

  rasteriseInitial(plan: WavePlan): void {
    const { layout, block, buffers } = this;
    for (const member of range(block.members))
      write(
        buffers.levels[0],
        layout.values,
        member,
        initialPieces(plan, layout, plan.members[block.firstMember + member]),
      );
  }

  rasteriseMedia(plan: WavePlan): void {
    const { layout, block, buffers } = this;
    const { components, step } = layout.values;
    const { buffer, ...level } = buffers.levels[0];
    const { medium } = buffers;
    for (const member of range(block.members)) {
      if (member === 0 || medium.step > 0)
        write(medium, layout.medium, member, mediumPieces(plan, layout, plan.members[block.firstMember + member]));
      eachCombination(
        layout.dims.map(({ count }) => range(count)),
        (place) => {
          if (buffer[medium.start + member * medium.step + addressOf(layout.medium, place)] !== 0) return;
          const first = level.start + member * level.step + addressOf(layout.values, place);
          for (let i = 0; i < components; i++) buffer[first + i * step] = 0;
        },
      );
    }
  }

  hyperslab(hyperslab: Hyperslab, _tick: number, into: Floats): void {
    readHyperslab(this.plan.grid, this.block, this.layout, this.buffers, hyperslab, into);
  }

  protected addressing(): Addressing {
    const segments = segmentsOf(this.layout);
    return addressingOf(this.layout, (member, place) => segmentOf(this.layout, segments, member, place));
  }

  protected driverOf(data: DriverData<DgLayout>) {
    return { name: 'elements', data: { ...data, buffers: named(this.offsets) } } as const;
  }

  protected callsOf(interval: ExchangeInterval): DriverCalls {
    return callsOf(this.layout, this.block.members, this.threads, interval);
  }
}

function named<Placed>(buffers: Placed[]): DgBuffers<Placed> {
  const [medium, maps] = buffers.slice(-2);
  return { levels: buffers.slice(0, -2), medium, maps };
}

function write(
  { buffer, start, step }: PlacedBuffer<Floats>,
  array: DgArray,
  member: number,
  pieces: Iterable<DgPiece>,
): void {
  for (const { place, width, values } of pieces) {
    const first = start + member * step + addressOf(array, place);
    for (let i = 0; i < width; i++)
      for (let from = i, to = first + i * array.step; from < values.length; from += width) buffer[to++] = values[from];
  }
}
