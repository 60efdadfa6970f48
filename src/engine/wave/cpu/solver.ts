import { VALUE_BYTES } from '../../../core/experiment/experiment';
import { range } from '../../../core/wave/grid';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { CpuBackend, Crew } from '../../cpu/backend';
import {
  batchOf,
  capacityOf,
  excerptsOf,
  lengthOf,
  sameBuffers,
  savedPieces,
  sharesMedium,
  SHEET_OF_FIELD,
  stateSheets,
  walksOf,
} from '../batch';
import type { Excerpt, WaveBatch, WaveSolver, WaveState } from '../batch';
import { layoutOf, roundUp, type BufferName, type Layout } from '../layout';
import { floats, type Floats } from '../floats';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import { tapTablesOf, type Block } from '../tap-tables';
import { valuesOf, type Placement } from './driver';
import { printCpuKernel } from './kernel';
import { CALL_WIDTH, callsOf, tilingOf, type Tiling } from './tiling';

const MAX_BATCH_STEPS = 2 ** 20;
/** Buffers begin this many values apart within a page, so that their rows do not contend for the same cache sets. */
const STAGGER = 272;

const sharedFloats = (length: number): Float64Array => new Float64Array(new SharedArrayBuffer(8 * length));

/** What follows from a plan's sources and probes. */
interface Staffing {
  crew: Crew;
  maxSteps: number;
  positionOfPart: Int32Array;
  signals: Float64Array;
  samples: Float64Array;
}

/** The whole grid of every lane lies in one shared memory, on which the threads work tile by tile. */
export class CpuSolver implements WaveSolver {
  readonly stepsAlone = Infinity;
  private readonly block: Block;
  private readonly placements: Placement[];
  private readonly memory: WebAssembly.Memory;
  private readonly values: Floats;
  private readonly tiling: Tiling;
  private staffing: Staffing;
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;

  static async create(backend: CpuBackend, plan: WavePlan, state?: WaveState): Promise<CpuSolver> {
    const layout = layoutOf(plan.grid, plan.scheme);
    const module = await backend.compile(JSON.stringify([layout, plan.precision]), () =>
      printCpuKernel(layout, plan.precision),
    );
    return new CpuSolver(backend, plan, layout, module, state);
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: WavePlan,
    layout: Layout,
    private readonly module: WebAssembly.Module,
    state: WaveState | undefined,
  ) {
    const [lanes, word] = [plan.lanes.length, VALUE_BYTES[plan.precision]];
    this.block = { layout, firstLane: 0, lanes };
    this.tiling = tilingOf(layout, word, lanes, backend.threads);
    backend.warm(this.tiling.threads);
    let end = 0;
    this.placements = (['pressure', 'pressure', 'state', 'medium'] as const).map((buffer, i) => {
      const [start, length] = [roundUp(end, 1024) + i * STAGGER, layout.lengths[buffer]];
      const step = buffer === 'medium' && sharesMedium(plan) ? 0 : length;
      end = start + length + step * (lanes - 1);
      return { start, step };
    });
    this.memory = backend.allocate(end * word);
    this.values = valuesOf(this.memory, plan.precision).fill(0, 0, end);

    this.step = state?.step ?? 0;
    if (state) this.restore(state);
    else plan.lanes.forEach(({ initial }, lane) => this.write(lane, initialPieces(plan, layout, initial)));
    this.paintMedia();
    this.staffing = this.staff();
  }

  get grain(): number {
    return this.tiling.depth;
  }

  get maxSteps(): number {
    return this.staffing.maxSteps;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const batch = this.queue.then(() => this.run(steps, withSnapshot));
    this.queue = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!sameBuffers(plan, this.plan)) return false;
    const repaint = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    if (repaint) this.paintMedia();
    this.staffing.crew.dismiss(false);
    this.staffing = this.staff();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    return Promise.resolve(this.gather([excerpt]));
  }

  restore({ blocks: [{ lanes }] }: WaveState): void {
    lanes.forEach((saved, lane) => this.write(lane, savedPieces(this.block.layout, saved)));
  }

  save(only?: string[]): Promise<WaveState> {
    const { layout, lanes } = this.block;
    const sheetsOf = (lane: number) =>
      stateSheets(layout, only).map(([name, { buffer, start, length }]): [string, Floats] => {
        const from = this.startOf(buffer, lane) + start;
        return [name, this.values.slice(from, from + length)];
      });
    const cut: [number, number] = [0, layout.spans[layout.outer].count];
    return Promise.resolve({
      step: this.step,
      blocks: [{ cut, firstLane: 0, lanes: range(lanes).map((lane) => new Map(sheetsOf(lane))) }],
    });
  }

  dispose(): void {
    const dismiss = (): void => this.staffing.crew.dismiss(true);
    this.queue.then(dismiss, dismiss);
  }

  private startOf(buffer: BufferName, lane: number): number {
    const { start, step } = this.placements[{ pressure: this.step & 1, state: 2, medium: 3 }[buffer]];
    return start + lane * step;
  }

  private write(lane: number, pieces: Iterable<Piece>): void {
    for (const { buffer, offset, values } of pieces) this.values.set(values, this.startOf(buffer, lane) + offset);
  }

  /** Also stills whatever now lies in a solid. */
  private paintMedia(): void {
    const { plan, values } = this;
    const { layout } = this.block;
    const moving = stateSheets(layout, ['pressure', 'rate', 'memory']);
    plan.lanes.forEach((own, lane) => {
      if (lane === 0 || this.placements[3].step > 0) this.write(lane, mediumPieces(plan, layout, own));
      const stiffness = this.startOf('medium', lane);
      for (const [, { buffer, start, length }] of moving) {
        const first = this.startOf(buffer, lane) + start;
        for (let i = 0; i < length; i++) if (values[stiffness + i] === 0) values[first + i] = 0;
      }
    });
  }

  private staff(): Staffing {
    const { plan, block, tiling, memory, module } = this;
    const { drives, probes, positionOfPart } = tapTablesOf(plan, [block]);
    const capacity = capacityOf(plan, positionOfPart.length, Math.min(MAX_BATCH_STEPS, plan.steps));
    const [signals, samples] = [sharedFloats(capacity.signals), sharedFloats(capacity.samples)];
    const { dt, steps, sampleEvery, precision, window } = plan;
    const data = {
      ...{ dt, steps, sampleEvery, precision, window, tiling, signals, samples },
      layout: block.layout,
      lanes: block.lanes,
      pressures: this.placements.slice(0, 2),
      state: this.placements[2],
      medium: this.placements[3],
      drives: drives[0],
      probes: probes[0],
      channels: plan.channels.length,
      parts: positionOfPart.length,
    };
    const kernels = [{ module, addresses: {}, firstLane: 0, lanes: 0 }];
    const crew = this.backend.crew({ memory, kernels, driver: { name: 'wave', data } });
    return { crew, maxSteps: capacity.steps, positionOfPart, signals, samples };
  }

  private async run(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, tiling } = this;
    const { crew, signals, samples, positionOfPart } = this.staffing;
    const [start, end] = [this.step, this.step + steps];
    if (start === 0) await crew.run('begin', Int32Array.of(0), 1, 1);
    emit(plan, start, end, signals);
    const { calls, after } = callsOf(tiling, this.block.lanes, start, end);
    await crew.run('advance', calls, CALL_WIDTH, tiling.threads, after);
    this.step = end;
    const batch = batchOf(plan, positionOfPart, start, end, samples);
    return withSnapshot ? { ...batch, snapshot: this.gather(excerptsOf(plan)) } : batch;
  }

  private gather(excerpts: Excerpt[]): Floats {
    const length = excerpts.reduce((sum, excerpt) => sum + lengthOf(excerpt), 0);
    const into = floats(this.plan, length);
    let at = 0;
    for (const excerpt of excerpts) {
      const { buffer, origin } = this.block.layout.sheets[SHEET_OF_FIELD[excerpt.field]];
      const [lanes, planes, rows, cells] = walksOf(excerpt, this.block).map(({ count, first, stride, period, step }) =>
        new Int32Array(count).map((_, i) => ((first + i * stride) % period) * step),
      );
      const first = this.startOf(buffer, 0) + origin;
      for (const lane of lanes)
        for (const plane of planes)
          for (const row of rows) for (const cell of cells) into[at++] = this.values[first + lane + plane + row + cell];
    }
    return into;
  }
}
