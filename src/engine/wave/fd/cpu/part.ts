import { present } from '../../../../core/assert';
import { VALUE_BYTES } from '../../../../core/experiment/experiment';
import type { WavePlan } from '../../../../core/wave/plan';
import type { CpuBackend, Crew } from '../../../backend/cpu/backend';
import type { Excerpt } from '../../batch';
import type { Floats } from '../../floats';
import type { Block, CellArray, CpuPart, Leg, Shared } from '../../method';
import { sharesMedium } from '../../media';
import { arraysOf, walksOf, type Placement } from '../arrays';
import { codeKeyOf, fieldsIn, layoutOf, roundUp, type BufferName, type Layout } from '../layout';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import { tapTablesOf, type TapTables } from '../tap-tables';
import { valuesOf } from './driver';
import { printCpuKernel } from './kernel';
import { CALL_WIDTH, callsOf, tilingOf, type Tiling } from './tiling';

/** Buffers begin this many values apart within a page, so that their rows do not contend for the same cache sets. */
const STAGGER = 272;

/** A block of every lane in one shared memory, on which the threads work tile by tile. */
export class FdCpuPart implements CpuPart {
  private readonly placements: Placement[];
  private readonly memory: WebAssembly.Memory;
  private readonly values: Floats;
  private readonly tiling: Tiling;
  private taps: TapTables | undefined;
  private crew: Crew | undefined;

  static async create(backend: CpuBackend, plan: WavePlan, block: Block): Promise<FdCpuPart> {
    const layout = layoutOf(plan.grid, plan.scheme, block);
    const module = await backend.compile(codeKeyOf(layout, plan.precision), () =>
      printCpuKernel(layout, plan.precision),
    );
    return new FdCpuPart(backend, plan, block, layout, module);
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: WavePlan,
    readonly block: Block,
    private readonly layout: Layout,
    private readonly module: WebAssembly.Module,
  ) {
    const word = VALUE_BYTES[plan.precision];
    this.tiling = tilingOf(layout, word, block.lanes, backend.threads);
    backend.warm(this.tiling.threads);
    let end = 0;
    this.placements = (['pressure', 'pressure', 'state', 'medium'] as const).map((buffer, i) => {
      const [start, length] = [roundUp(end, 1024) + i * STAGGER, layout.lengths[buffer]];
      const step = buffer === 'medium' && sharesMedium(plan) ? 0 : length;
      end = start + length + step * (block.lanes - 1);
      return { start, step };
    });
    this.memory = backend.allocate(end * word);
    this.values = valuesOf(this.memory, plan.precision).fill(0, 0, end);
  }

  get grain(): number {
    return this.tiling.depth;
  }

  arrays(tick: number): CellArray<Floats>[] {
    return arraysOf(this.plan.grid, this.layout, (name) => ({ buffer: this.values, ...this.placementOf(name, tick) }));
  }

  paintInitial(plan: WavePlan): void {
    this.lanesOf(plan).forEach(({ initial }, lane) => this.write(lane, initialPieces(plan, this.layout, initial)));
  }

  paintMedia(plan: WavePlan, tick: number): void {
    const { layout, values } = this;
    const moving = fieldsIn(layout, 'field', 'state').map(({ name }) => layout.sheets[name]);
    this.lanesOf(plan).forEach((own, lane) => {
      if (lane === 0 || this.placements[3].step > 0) this.write(lane, mediumPieces(plan, layout, own));
      const stiffness = this.startOf('medium', lane, tick);
      for (const { buffer, start, length } of moving) {
        const first = this.startOf(buffer, lane, tick) + start;
        for (let i = 0; i < length; i++) if (values[stiffness + i] === 0) values[first + i] = 0;
      }
    });
  }

  wire(plan: WavePlan): Int32Array {
    this.plan = plan;
    this.taps = tapTablesOf(plan, this.block, this.layout);
    return this.taps.positionOfPart;
  }

  connect({ signals, samples, parts, firstPart }: Shared<Float64Array>): void {
    const { plan, layout, tiling, memory, module } = this;
    const { dt, steps, sampleEvery, precision, window } = plan;
    const { drives, probes } = present(this.taps, 'the taps');
    const data = {
      ...{ dt, steps, sampleEvery, precision, window, layout, tiling, drives, probes, signals, parts },
      samples: samples.subarray(firstPart),
      lanes: this.block.lanes,
      pressures: this.placements.slice(0, 2),
      state: this.placements[2],
      medium: this.placements[3],
      channels: plan.channels.length,
    };
    this.crew?.dismiss(false);
    const kernels = [{ module, addresses: {}, firstLane: 0, lanes: 0 }];
    this.crew = this.backend.crew({ memory, kernels, driver: { name: 'wave', data } });
  }

  async advance(leg: Leg): Promise<void> {
    const crew = present(this.crew, 'the threads');
    if (leg.from === 0) await crew.run('begin', Int32Array.of(0), 1, 1);
    const { calls, after } = callsOf(this.tiling, this.block.lanes, leg);
    await crew.run('advance', calls, CALL_WIDTH, this.tiling.threads, after);
  }

  excerpt(excerpt: Excerpt, tick: number, into: Floats): void {
    const { buffer, origin, walks } = walksOf(excerpt, this.layout, this.block);
    // For each axis, the entries that the block has: where each goes, and where it lies.
    const [lanes, planes, rows, cells] = walks.map(({ count, first, stride, period, offset, limit, step }, axis) => {
      const apart = walks.slice(axis + 1).reduce((all, walk) => all * walk.count, 1);
      const entries: { to: number; from: number }[] = [];
      for (let i = 0; i < count; i++) {
        const cell = ((first + i * stride) % period) - offset;
        if (cell >= 0 && cell < limit) entries.push({ to: i * apart, from: cell * step });
      }
      return entries;
    });
    const [first, { values }] = [this.startOf(buffer, 0, tick) + origin, this];
    for (const lane of lanes) {
      for (const plane of planes) {
        for (const row of rows) {
          const [to, from] = [lane.to + plane.to + row.to, first + lane.from + plane.from + row.from];
          for (const cell of cells) into[to + cell.to] = values[from + cell.from];
        }
      }
    }
  }

  dispose(): void {
    this.crew?.dismiss(true);
  }

  private lanesOf({ lanes }: WavePlan): WavePlan['lanes'] {
    return lanes.slice(this.block.firstLane, this.block.firstLane + this.block.lanes);
  }

  private placementOf(buffer: BufferName, tick: number): Placement {
    return this.placements[{ pressure: tick & 1, state: 2, medium: 3 }[buffer]];
  }

  private startOf(buffer: BufferName, lane: number, tick: number): number {
    const { start, step } = this.placementOf(buffer, tick);
    return start + lane * step;
  }

  private write(lane: number, pieces: Iterable<Piece>): void {
    for (const { buffer, offset, values } of pieces) this.values.set(values, this.startOf(buffer, lane, 0) + offset);
  }
}
