import { present } from '../../../../core/assert';
import { samplesIn } from '../../../../core/experiment/timing';
import { volumeOf } from '../../../../core/wave/boxes';
import { range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt, strideAt } from '../../../../core/wave/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../../gpu/backend';
import { lengthOf, sampleSlot, type Excerpt } from '../../batch';
import type { Recording } from '../../gpu/recording';
import type { Block, CellArray, GpuPart, Leg, Shared } from '../../method';
import { arraysOf, sharesMedium, walksOf } from '../arrays';
import { layoutOf, type BufferName, type Layout } from '../layout';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import { tapTablesOf } from '../tap-tables';
import { kernelsOf, type Kernels } from './kernels';
import { drivesByVector } from './resident';
import { HEADER, NO_SAMPLE, packTables } from './tables';
import { TiledSteps, TURNS } from './tiled';

const RESIDENT_STEPS = 2 ** 18;
/** Some software drivers end an invocation after 65,535 turns of its loops. */
const SOFTWARE_RESIDENT_STEPS = 256;

/** One block on a GPU: its buffers, and the dispatches that work on them. */
export class FdGpuPart implements GpuPart {
  readonly legSteps: number | undefined;
  readonly grain: number;
  private readonly tiled: TiledSteps | undefined;
  private readonly pressures: GPUBuffer[];
  private readonly state: GPUBuffer;
  private readonly medium: GPUBuffer;
  private readonly mediumStep: number;
  private tables: GPUBuffer | undefined;
  private rows = { drives: 0, probes: 0 };
  private row = { parts: 0, firstPart: 0 };
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, plan: WavePlan, block: Block): Promise<FdGpuPart> {
    const layout = layoutOf(plan.grid, plan.scheme, block);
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
    this.tiled = kernels.tiled && new TiledSteps(backend, kernels.tiled, layout, block.lanes);
    this.grain = this.tiled ? 2 * TURNS : 1;
    if (kernels.resident) this.legSteps = backend.software ? SOFTWARE_RESIDENT_STEPS : RESIDENT_STEPS;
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
      yield* this.upload(lane, mediumPieces(plan, this.layout, plan.lanes[firstLane + lane]));
  }

  *paintInitial(plan: WavePlan): Generator<number> {
    const { firstLane, lanes } = this.block;
    for (const lane of range(lanes))
      yield* this.upload(lane, initialPieces(plan, this.layout, plan.lanes[firstLane + lane].initial));
  }

  wire(plan: WavePlan): Int32Array {
    const { backend, block, kernels } = this;
    const tables = tapTablesOf(plan, block, this.layout);
    const { drives, probes, positionOfPart } = tables;
    const taps = [kernels.resident ? drivesByVector(drives) : drives, probes];
    const edges = kernels.edges.concat(this.tiled?.wire(tables, HEADER + kernels.edges.length) ?? []);
    const words = packTables(block.lanes, this.mediumStep, taps, edges);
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
    this.row = row;
    this.tiled?.connect({ record, pressures, state, medium, tables }, shared);
    this.bindings = [0, 1].map((written) =>
      backend.bind(this.kernels.layout, [
        ...[record, pressures[1 - written], pressures[written]],
        ...[state, medium, tables, signals, samples],
      ]),
    );
  }

  settle(recording: Recording, tick: number): void {
    const pass = this.select(recording, tick, recording.record([0, 0, 0, NO_SAMPLE]));
    this.backend.dispatch(pass, this.kernels.sparse.still, this.block.lanes * this.layout.lengths.pressure);
    this.edges(pass, false);
  }

  advance(recording: Recording, leg: Leg): void {
    const { own, held } = this.block;
    // The mirror images of cells that a neighbour has just given are out of date.
    if (leg.from === 0 || (this.kernels.sideCells > 0 && volumeOf(held) > volumeOf(own))) {
      const record = recording.record([0, 0, 0, leg.from === 0 ? this.row.firstPart : NO_SAMPLE]);
      this.edges(this.select(recording, leg.from, record), leg.from === 0);
    }
    if (this.kernels.resident) this.advanceWhole(recording, leg);
    else if (this.tiled) this.advanceTiles(recording, leg, this.tiled);
    else this.advanceSteps(recording, leg);
  }

  excerpt(recording: Recording, excerpt: Excerpt, tick: number, at: number): void {
    const { buffer, origin, walks } = walksOf(excerpt, this.layout, this.block);
    const words = walks.flatMap((w) => [w.count, w.first, w.stride, w.period, w.offset, w.limit, w.step, 0]);
    const record = recording.record([0, 0, 0, at, origin, Number(buffer === 'state'), 0, 0, ...words]);
    this.backend.dispatch(this.select(recording, tick, record), this.kernels.sparse.excerpt, lengthOf(excerpt));
  }

  dispose(): void {
    for (const buffer of [...this.pressures, this.state, this.medium, this.tables]) buffer?.destroy();
    this.tiled?.dispose();
  }

  /** Its record is `Leg` in kernels/wave/resident.wgsl. */
  private advanceWhole(recording: Recording, { start, from, to }: Leg): void {
    const { channels, sampleEvery, steps, window } = this.plan;
    const { parts, firstPart } = this.row;
    const sampled = this.rows.probes > 0;
    const record = recording.record([
      ...[from, to, channels.length, sampled ? parts : 0, sampled ? sampleEvery : steps, steps, ...window],
      ...[start, firstPart + parts * samplesIn(this.plan, start, from).count],
    ]);
    this.step(this.select(recording, 0, record));
  }

  /** The run's first step, and one that would make the rest odd, are taken singly. */
  private advanceTiles(recording: Recording, leg: Leg, tiled: TiledSteps): void {
    const from = leg.to - 2 * Math.max(Math.floor((leg.to - Math.max(leg.from, 1)) / 2), 0);
    this.advanceSteps(recording, { ...leg, to: from });
    tiled.advance(recording, this.plan, { ...leg, from });
    if (from < leg.to && this.kernels.sideCells > 0)
      this.edges(this.select(recording, leg.to, recording.record([0, 0, 0, NO_SAMPLE])), false);
  }

  /** Its records are `Step` in kernels/wave/sparse.wgsl. */
  private advanceSteps(recording: Recording, { start, from, to }: Leg): void {
    const { plan, row } = this;
    const firstSample = samplesIn(plan, start, to).first;
    for (let step = from; step < to; step++) {
      const slot = sampleSlot(plan, firstSample, step + 1);
      const record = recording.record(
        [0, 0, (step - start) * plan.channels.length, slot < 0 ? NO_SAMPLE : row.firstPart + slot * row.parts],
        [strideAt(step), mapWeightAt(plan.window, step)],
      );
      const pass = this.select(recording, step + 1, record);
      this.step(pass);
      this.backend.dispatch(pass, this.kernels.sparse.drive, this.rows.drives);
      this.edges(pass, slot >= 0);
    }
  }

  /** The dispatches that follow use this record, and write the pressure of this tick. */
  private select({ pass }: Recording, tick: number, record: number): GPUComputePassEncoder {
    pass.setBindGroup(0, this.bindings[this.parityOf(tick)], [record]);
    return pass;
  }

  private step(pass: GPUComputePassEncoder): void {
    for (const { pipeline, invocations, groupSize } of this.kernels.main)
      this.backend.dispatch(pass, pipeline, invocations, groupSize);
  }

  /** Fills the margins, and takes the record's sample. */
  private edges(pass: GPUComputePassEncoder, sampled: boolean): void {
    const { sparse, sideCells } = this.kernels;
    if (sampled || sideCells > 0)
      this.backend.dispatch(pass, sparse.edges, this.rows.probes + sideCells * this.block.lanes);
  }

  private parityOf(tick: number): number {
    return this.kernels.resident ? 0 : tick & 1;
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
