import { VALUE_BYTES } from '../../../../core/experiment/experiment';
import { range } from '../../../../core/range';
import { isZero } from '../../../../core/wave/grid/spatial-profile';
import type { Floats } from '../../../../core/wave/math/floats';
import type { WavePlan } from '../../../../core/wave/plan';
import type { CpuBackend } from '../../../backend/cpu/backend';
import type { Hyperslab } from '../../method/hyperslab';
import { membersOf, type GridBlock } from '../../method/block';
import { CpuBlock, type DriverCalls } from '../../method/cpu-block';
import type { DriverData } from '../../method/cpu-driver';
import type { BufferOffsets, CellArray, CpuBlockSolver, ExchangeInterval } from '../../method/method';
import type { Addressing } from '../../method/weight-tables';
import { addressingOf, cellArraysOf, selectionsOf } from '../arrays';
import { codeKeyOf, fieldsIn, isWhole, layoutOf, type BufferName, type FdLayout } from '../layout';
import { initialPieces, mediumPieces, type FdPiece } from '../rasterise';
import { boxTableOf, type BoxTable } from './boxes';
import { printCpuKernel } from './kernel';
import { allocateWakeSteps, NEVER } from './rest';
import { callsOf, tilingOf, type Tiling } from './tiling';
import { zoneReader } from './zones';

/** One block of finite differences on the CPU, whose threads work on it tile by tile. */
export class FdCpuBlock extends CpuBlock<BufferName, FdLayout> implements CpuBlockSolver {
  private readonly tiling: Tiling;
  private readonly wakeSteps: Uint32Array;
  /** The boxes of the present media, once they have been sought. */
  private table: BoxTable | undefined;

  static async create(backend: CpuBackend, plan: WavePlan, block: GridBlock): Promise<FdCpuBlock> {
    const layout = layoutOf(plan.grid, plan.scheme, block);
    const print = (): string => printCpuKernel(layout, plan.precision);
    return new FdCpuBlock(
      backend,
      plan,
      block,
      layout,
      await backend.compile(codeKeyOf(layout, plan.precision), print),
    );
  }

  private constructor(
    backend: CpuBackend,
    plan: WavePlan,
    block: GridBlock,
    layout: FdLayout,
    module: WebAssembly.Module,
  ) {
    const tiling = tilingOf(layout, VALUE_BYTES[plan.precision], block.members, backend.threads);
    super(backend, plan, block, layout, module, tiling.threads, ['pressure', 'pressure', 'state', 'medium']);
    this.tiling = tiling;
    this.wakeSteps = allocateWakeSteps(block.members * (tiling.slices.length - 1));
  }

  get grain(): number {
    return this.tiling.depth;
  }

  arrays(substep: number): CellArray<Floats>[] {
    return cellArraysOf(this.plan.grid, this.layout, (name) => ({
      buffer: this.values,
      ...this.offsetsOf(name, substep),
    }));
  }

  rasteriseInitial(plan: WavePlan): void {
    const slices = this.tiling.slices.length - 1;
    membersOf(plan, this.block).forEach(({ initial, injections }, member) => {
      this.write(member, initialPieces(plan, this.layout, initial));
      if (isWhole(this.layout) && isZero(initial) && injections.length > 0)
        this.wakeSteps.fill(NEVER, member * slices, (member + 1) * slices);
    });
  }

  markRestored(): void {
    this.wakeSteps.fill(0);
  }

  rasteriseMedia(plan: WavePlan, substep: number): void {
    const { layout, values } = this;
    this.table = undefined;
    const moving = fieldsIn(layout, 'field', 'state').map(({ name }) => layout.arrays[name]);
    membersOf(plan, this.block).forEach((own, member) => {
      if (member === 0 || this.offsets[3].step > 0) this.write(member, mediumPieces(plan, layout, own));
      const stiffness = this.startOf('medium', member, substep);
      for (const { buffer, start, length } of moving) {
        const first = this.startOf(buffer, member, substep) + start;
        for (let i = 0; i < length; i++) if (values[stiffness + i] === 0) values[first + i] = 0;
      }
    });
  }

  hyperslab(hyperslab: Hyperslab, substep: number, into: Floats): void {
    const { buffer, origin, selections } = selectionsOf(hyperslab, this.layout, this.block);
    // For each axis, the entries that the block has: where each goes, and where it lies.
    const [members, planes, rows, cells] = selections.map(
      ({ count, first, stride, period, offset, limit, step }, axis) => {
        const apart = selections.slice(axis + 1).reduce((all, selection) => all * selection.count, 1);
        const entries: { to: number; from: number }[] = [];
        for (let i = 0; i < count; i++) {
          const cell = ((first + i * stride) % period) - offset;
          if (cell >= 0 && cell < limit) entries.push({ to: i * apart, from: cell * step });
        }
        return entries;
      },
    );
    const first = this.startOf(buffer, 0, substep) + origin;
    const { values } = this;
    for (const member of members) {
      for (const plane of planes) {
        for (const row of rows) {
          const to = member.to + plane.to + row.to;
          const from = first + member.from + plane.from + row.from;
          for (const cell of cells) into[to + cell.to] = values[from + cell.from];
        }
      }
    }
  }

  protected addressing(): Addressing {
    return addressingOf(this.plan.grid, this.layout);
  }

  protected driverOf(data: DriverData<FdLayout>) {
    const [even, odd, state, medium] = this.offsets;
    const { layout, tiling, values, plan, wakeSteps } = this;
    const table = (this.table ??= boxTableOf(
      layout,
      tiling,
      range(medium.step > 0 ? data.members : 1).map((member) =>
        zoneReader(layout, values.subarray(this.startOf('medium', member, 0)), plan.fixedMedium),
      ),
    ));
    return {
      name: 'wave',
      data: { ...data, tiling, table, wakeSteps, pressures: [even, odd], state, medium },
    } as const;
  }

  protected callsOf(interval: ExchangeInterval): DriverCalls {
    return callsOf(this.tiling, this.block.members, interval);
  }

  private offsetsOf(buffer: BufferName, substep: number): BufferOffsets {
    return this.offsets[{ pressure: substep & 1, state: 2, medium: 3 }[buffer]];
  }

  private startOf(buffer: BufferName, member: number, substep: number): number {
    const { start, step } = this.offsetsOf(buffer, substep);
    return start + member * step;
  }

  private write(member: number, pieces: Iterable<FdPiece>): void {
    for (const piece of pieces) {
      const start = this.startOf(piece.buffer, member, 0) + piece.offset;
      if ('values' in piece) this.values.set(piece.values, start);
      else
        for (let at = start; at < start + piece.length; at += piece.period)
          this.values.copyWithin(at, start - piece.period, start);
    }
  }
}
