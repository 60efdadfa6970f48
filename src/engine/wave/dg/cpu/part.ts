import { present } from '../../../../core/assert';
import { VALUE_BYTES } from '../../../../core/experiment/experiment';
import { eachCombination, range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import type { CpuBackend, Crew } from '../../../backend/cpu/backend';
import type { Excerpt } from '../../batch';
import type { Floats } from '../../floats';
import { sharesMedium } from '../../media';
import type { Block, CellArray, CpuPart, Leg, Shared } from '../../method';
import { addressOf, arraysOf, layoutOf, levelCount } from '../layout';
import type { Buffers, Layout, Placement, Sheet } from '../layout';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import { tapTablesOf, type TapTables } from '../tap-tables';
import { valuesOf } from './driver';
import { readExcerpt } from './excerpt';
import { printCpuKernel } from './kernel';
import { CALL_WIDTH, callsOf, pieceOf, piecesOf, threadsFor } from './pieces';

/** Buffers begin this many values apart within a page, so that their rows do not contend for the same cache sets. */
const STAGGER = 272;

/** A block of every lane in one shared memory. */
export class DgCpuPart implements CpuPart {
  readonly grain = 1;
  private readonly places: Buffers<undefined>;
  private readonly buffers: Buffers<Floats>;
  private readonly memory: WebAssembly.Memory;
  private readonly threads: number;
  private taps: TapTables | undefined;
  private crew: Crew | undefined;

  static async create(backend: CpuBackend, plan: WavePlan, block: Block): Promise<DgCpuPart> {
    const layout = layoutOf(plan, 'cpu', block);
    const key = JSON.stringify(['dg', { ...layout, spans: layout.spans.length }, plan.precision]);
    return new DgCpuPart(
      backend,
      plan,
      block,
      layout,
      await backend.compile(key, () => printCpuKernel(layout, plan.precision)),
    );
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: WavePlan,
    readonly block: Block,
    private readonly layout: Layout,
    private readonly module: WebAssembly.Module,
  ) {
    const { lengths, stages } = layout;
    this.threads = threadsFor(layout, block.lanes, backend.threads);
    backend.warm(this.threads);
    let [end, placed] = [0, 0];
    const place = (length: number, step = length): Placement<undefined> => {
      const start = 1024 * Math.ceil(end / 1024) + STAGGER * placed++;
      end = start + length + step * (block.lanes - 1);
      return { buffer: undefined, start, step };
    };
    const { levels, medium, maps } = (this.places = {
      levels: range(levelCount(stages)).map(() => place(lengths.level)),
      medium: place(lengths.medium, sharesMedium(plan) ? 0 : lengths.medium),
      maps: place(lengths.maps),
    });
    this.memory = backend.allocate(end * VALUE_BYTES[plan.precision]);
    const buffer = valuesOf(this.memory, plan.precision).fill(0, 0, end);
    // The cells that pad a row divide by the sum of their impedances too.
    for (const lane of range(medium.step > 0 ? block.lanes : 1)) {
      const { components, step } = layout.medium;
      const first = medium.start + lane * medium.step;
      for (let at = first + 2 * step; at < first + lengths.medium; at += components * step)
        buffer.fill(1, at, at + step);
    }
    const within = (placement: Placement<undefined>): Placement<Floats> => ({ ...placement, buffer });
    this.buffers = { levels: levels.map(within), medium: within(medium), maps: within(maps) };
  }

  arrays(tick: number): CellArray<Floats>[] {
    return arraysOf(this.plan, this.layout, this.buffers, tick);
  }

  paintInitial(plan: WavePlan): void {
    const { layout, block, buffers } = this;
    for (const lane of range(block.lanes))
      write(buffers.levels[0], layout.values, lane, initialPieces(plan, layout, plan.lanes[block.firstLane + lane]));
  }

  paintMedia(plan: WavePlan): void {
    const { layout, block, buffers } = this;
    const { components, step } = layout.values;
    const [{ buffer, ...level }, { medium }] = [buffers.levels[0], buffers];
    for (const lane of range(block.lanes)) {
      if (lane === 0 || medium.step > 0)
        write(medium, layout.medium, lane, mediumPieces(plan, layout, plan.lanes[block.firstLane + lane]));
      eachCombination(
        layout.spans.map(({ count }) => range(count)),
        (place) => {
          if (buffer[medium.start + lane * medium.step + addressOf(layout.medium, place)] !== 0) return;
          const first = level.start + lane * level.step + addressOf(layout.values, place);
          for (let i = 0; i < components; i++) buffer[first + i * step] = 0;
        },
      );
    }
  }

  wire(plan: WavePlan): Int32Array {
    const { layout } = this;
    const pieces = piecesOf(layout);
    this.plan = plan;
    this.taps = tapTablesOf(plan, this.block, layout, (lane, place) => pieceOf(layout, pieces, lane, place));
    return this.taps.positionOfPart;
  }

  connect({ signals, samples, parts, firstPart }: Shared<Float64Array>): void {
    const { plan, layout, memory, module } = this;
    const { dt, steps, sampleEvery, precision, window } = plan;
    const { drives, probes } = present(this.taps, 'the taps');
    const data = {
      ...{ dt, steps, sampleEvery, precision, window, layout, drives, probes, signals, parts },
      samples: samples.subarray(firstPart),
      lanes: this.block.lanes,
      buffers: this.places,
      channels: plan.channels.length,
    };
    this.crew?.dismiss(false);
    const kernels = [{ module, addresses: {}, firstLane: 0, lanes: 0 }];
    this.crew = this.backend.crew({ memory, kernels, driver: { name: 'elements', data } });
  }

  async advance(leg: Leg): Promise<void> {
    const crew = present(this.crew, 'the threads');
    if (leg.from === 0) await crew.run('begin', Int32Array.of(0), 1, 1);
    const { calls, after } = callsOf(this.layout, this.block.lanes, this.threads, leg);
    await crew.run('advance', calls, CALL_WIDTH, this.threads, after);
  }

  excerpt(excerpt: Excerpt, _tick: number, into: Floats): void {
    readExcerpt(this.plan.grid, this.block, this.layout, this.buffers, excerpt, into);
  }

  dispose(): void {
    this.crew?.dismiss(true);
  }
}

function write({ buffer, start, step }: Placement<Floats>, sheet: Sheet, lane: number, pieces: Iterable<Piece>): void {
  for (const { place, width, values } of pieces) {
    const first = start + lane * step + addressOf(sheet, place);
    for (let i = 0; i < width; i++)
      for (let from = i, to = first + i * sheet.step; from < values.length; from += width) buffer[to++] = values[from];
  }
}
