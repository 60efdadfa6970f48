import { present } from '../../../../core/assert';
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt, strideAt } from '../../../../core/wave/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../../backend/gpu/backend';
import { lengthOf, sampleSlot, type Excerpt } from '../../batch';
import type { Recording } from '../../gpu/recording';
import type { Block, CellArray, GpuPart, Leg, Shared } from '../../method';
import { sharesMedium } from '../../media';
import { arraysOf, walksOf } from '../arrays';
import { layoutOf, type BufferName, type Layout } from '../layout';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import { tapTablesOf } from '../tap-tables';
import { hasEvenRegions, withEvenLines } from './even';
import { kernelsOf, type Kernels } from './kernels';
import { LineSteps } from './line';
import { bindPass, type Row } from './passes';
import { drivesByVector } from './resident';
import { packTables } from './tables';
import { TiledSteps, TURNS } from './tiled';

const RESIDENT_STEPS = 2 ** 18;
/** Some software drivers end an invocation after 65,535 turns of its loops. */
const SOFTWARE_RESIDENT_STEPS = 256;

/** One block on a GPU: its buffers, and the dispatches that work on them. */
export class FdGpuPart implements GpuPart {
  readonly legSteps: number | undefined;
  readonly shortcut: GpuPart['shortcut'];
  private readonly line: LineSteps | undefined;
  private tiled: TiledSteps | undefined;
  private readonly pressures: GPUBuffer[];
  private readonly state: GPUBuffer;
  private readonly medium: GPUBuffer;
  private readonly mediumStep: number;
  private tables: GPUBuffer | undefined;
  private rows = { drives: 0, probes: 0 };
  private row: Row = { parts: 0, firstPart: 0 };
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, plan: WavePlan, block: Block): Promise<FdGpuPart> {
    const layout = layoutOf(plan.grid, plan.scheme, block, hasEvenRegions(plan));
    return new FdGpuPart(backend, plan, block, layout, await kernelsOf(backend, plan, layout, block.lanes));
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: WavePlan,
    readonly block: Block,
    private readonly layout: Layout,
    private readonly kernels: Kernels,
  ) {
    const make = (buffer: BufferName, copies: number): GPUBuffer =>
      backend.storage(4 * copies * layout.lengths[buffer], 'The grid');
    this.mediumStep = sharesMedium(plan) ? 0 : layout.lengths.medium;
    this.pressures = [make('pressure', block.lanes), make('pressure', block.lanes)];
    this.state = make('state', block.lanes);
    this.medium = make('medium', this.mediumStep > 0 ? block.lanes : 1);
    const { line, tiled } = kernels;
    this.line = line && new LineSteps(backend, line, layout, block.lanes);
    if (line) this.legSteps = backend.software ? SOFTWARE_RESIDENT_STEPS : RESIDENT_STEPS;
    this.shortcut = tiled && {
      bytes: this.state.size,
      take: () => (this.tiled = new TiledSteps(backend, tiled, layout, block.lanes)),
    };
  }

  get grain(): number {
    return this.tiled ? 2 * TURNS : 1;
  }

  arrays(tick: number): CellArray<GPUBuffer>[] {
    return arraysOf(this.plan.grid, this.layout, (name) => ({
      buffer: this.bufferOf(name, tick),
      start: 0,
      step: name === 'medium' ? this.mediumStep : this.layout.lengths[name],
    }));
  }

  *paintMedia(plan: WavePlan): Generator<number> {
    const { firstLane, lanes } = this.block;
    for (const lane of range(this.mediumStep > 0 ? lanes : 1))
      yield* this.upload(
        lane,
        withEvenLines(this.layout, mediumPieces(plan, this.layout, plan.lanes[firstLane + lane])),
      );
  }

  *paintInitial(plan: WavePlan): Generator<number> {
    const { firstLane, lanes } = this.block;
    for (const lane of range(lanes))
      yield* this.upload(lane, initialPieces(plan, this.layout, plan.lanes[firstLane + lane].initial));
  }

  wire(plan: WavePlan): Int32Array {
    const { backend, block, line } = this;
    const tables = tapTablesOf(plan, block, this.layout);
    const { drives, probes, positionOfPart } = tables;
    const lanes = plan.lanes.slice(block.firstLane, block.firstLane + block.lanes);
    const taps = [line ? drivesByVector(drives, lanes, this.layout.spans[2].count) : drives, probes];
    const own = (line ?? this.tiled)?.wire(tables) ?? [];
    const words = packTables(block.lanes, this.mediumStep, taps, own);
    this.tables?.destroy();
    this.tables = backend.storage(words.byteLength, 'The sources and probes');
    backend.device.queue.writeBuffer(this.tables, 0, words);
    [this.plan, this.rows] = [plan, { drives: drives.key.length, probes: probes.key.length }];
    return positionOfPart;
  }

  connect(shared: Shared<GPUBuffer>, records: GPUBuffer): void {
    const { signals, samples, ...row } = shared;
    const { backend, pressures, state, medium } = this;
    const [record, tables] = [{ buffer: records, size: RECORD_BYTES }, present(this.tables, 'the tables')];
    const bound = { record, pressures, state, medium, tables, signals, samples };
    this.row = row;
    (this.line ?? this.tiled)?.connect(bound, row);
    this.bindings = [pressures.toReversed(), pressures].map((turned) =>
      bindPass(backend, this.kernels.sparse.layout, { ...bound, pressures: turned }),
    );
  }

  settle(recording: Recording, tick: number): void {
    this.sparse(recording, 'still', tick, [], this.block.lanes * this.layout.lengths.pressure);
  }

  advance(recording: Recording, leg: Leg): void {
    if (leg.from === 0) this.sparse(recording, 'probe', 0, [0, 0, 0, this.row.firstPart], this.rows.probes);
    if (this.line) this.line.advance(recording, this.plan, leg);
    else if (this.tiled) this.advanceTiles(recording, leg, this.tiled);
    else this.advanceSteps(recording, leg);
  }

  excerpt(recording: Recording, excerpt: Excerpt, tick: number, at: number): void {
    const { buffer, origin, walks } = walksOf(excerpt, this.layout, this.block);
    const words = walks.flatMap((w) => [w.count, w.first, w.stride, w.period, w.offset, w.limit, w.step, 0]);
    const record = [0, 0, 0, at, origin, Number(buffer === 'state'), 0, 0, ...words];
    this.sparse(recording, 'excerpt', tick, record, lengthOf(excerpt));
  }

  dispose(): void {
    for (const buffer of [...this.pressures, this.state, this.medium, this.tables]) buffer?.destroy();
    (this.line ?? this.tiled)?.dispose();
  }

  /** The run's first step, and one that would make the rest odd, are taken singly. */
  private advanceTiles(recording: Recording, leg: Leg, tiled: TiledSteps): void {
    const from = leg.to - 2 * Math.max(Math.floor((leg.to - Math.max(leg.from, 1)) / 2), 0);
    this.advanceSteps(recording, { ...leg, to: from });
    tiled.advance(recording, this.plan, { ...leg, from });
  }

  private advanceSteps(recording: Recording, { start, from, to }: Leg): void {
    const { backend, plan, row, rows } = this;
    const { zones, sparse } = this.kernels;
    const firstSample = samplesIn(plan, start, to).first;
    for (let step = from; step < to; step++) {
      const slot = sampleSlot(plan, firstSample, step + 1);
      const record = recording.record(
        [0, 0, (step - start) * plan.channels.length, row.firstPart + slot * row.parts],
        [strideAt(step), mapWeightAt(plan.window, step)],
      );
      const pass = this.select(recording, step + 1, record);
      for (const { pipeline, invocations, groupSize } of zones)
        backend.dispatch(pass, pipeline, invocations, groupSize);
      backend.dispatch(pass, sparse.pipelines.drive, rows.drives);
      if (slot >= 0) backend.dispatch(pass, sparse.pipelines.probe, rows.probes);
    }
  }

  private sparse(
    recording: Recording,
    entry: keyof Kernels['sparse']['pipelines'],
    tick: number,
    words: number[],
    count: number,
  ): void {
    const pass = this.select(recording, tick, recording.record(words));
    this.backend.dispatch(pass, this.kernels.sparse.pipelines[entry], count);
  }

  /** The dispatches that follow use this record, a `Step` of sparse.wgsl, and write the pressure of this tick. */
  private select({ pass }: Recording, tick: number, record: number): GPUComputePassEncoder {
    pass.setBindGroup(0, this.bindings[this.parityOf(tick)], [record]);
    return pass;
  }

  private parityOf(tick: number): number {
    return this.line ? 0 : tick & 1;
  }

  private bufferOf(name: BufferName, tick: number): GPUBuffer {
    return name === 'pressure' ? this.pressures[this.parityOf(tick)] : this[name];
  }

  private *upload(lane: number, pieces: Iterable<Piece>): Generator<number> {
    for (const { buffer, offset, values } of pieces) {
      const at = 4 * (lane * this.layout.lengths[buffer] + offset);
      this.backend.device.queue.writeBuffer(this.bufferOf(buffer, 0), at, values as Float32Array<ArrayBuffer>);
      yield values.byteLength;
    }
  }
}
