import { present } from '../../../../core/assert';
import { samplesIn } from '../../../../core/experiment/timing';
import { volumeOf } from '../../../../core/wave/boxes';
import { shareAt } from '../../../../core/wave/dg/stages';
import { range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt } from '../../../../core/wave/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../../backend/gpu/backend';
import { lengthOf, sampleSlot, type Excerpt } from '../../batch';
import type { Recording } from '../../gpu/recording';
import { sharesMedium } from '../../media';
import type { Block, CellArray, GpuPart, Leg, Shared } from '../../method';
import { arraysOf, layoutOf, levelAt, levelCount, type Buffers, type Layout, type Placement } from '../layout';
import { initialPieces, mediumPieces } from '../paint';
import { tapTablesOf } from '../tap-tables';
import { WALK_KEYS, walksOf } from '../walks';
import { groupOf, shaderOf, shapeOf, type Shader } from './shader';
import { packTables, upload } from './uploads';

/** Of a `Walk` in kernels/wave/dg/common.wgsl, whose `Tick` the records are. */
const WALK_WORDS = 16;

/** One block on a GPU: its buffers, and the dispatches that work on them. */
export class DgGpuPart implements GpuPart {
  readonly grain = 1;
  private readonly buffers: Buffers<GPUBuffer>;
  private readonly shape: GPUBuffer;
  private tables: GPUBuffer | undefined;
  private rows = { drives: 0, probes: 0 };
  private row = { parts: 0, firstPart: 0 };
  /** For each stage. The last writes the level that holds whole steps. */
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, plan: WavePlan, block: Block): Promise<DgGpuPart> {
    const layout = layoutOf(plan, 'gpu', block);
    return new DgGpuPart(backend, plan, block, layout, await shaderOf(backend, layout));
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: WavePlan,
    readonly block: Block,
    private readonly layout: Layout,
    private readonly shader: Shader,
  ) {
    const { lengths, stages } = layout;
    const make = (length: number, step = length): Placement<GPUBuffer> => {
      return { buffer: backend.storage(4 * (length + step * (block.lanes - 1)), 'The grid'), start: 0, step };
    };
    this.buffers = {
      levels: range(levelCount(stages)).map(() => make(lengths.level)),
      medium: make(lengths.medium, sharesMedium(plan) ? 0 : lengths.medium),
      maps: make(lengths.maps),
    };
    const shape = shapeOf(layout, block.lanes, this.buffers.medium.step);
    this.shape = backend.uniform(shape.byteLength);
    backend.device.queue.writeBuffer(this.shape, 0, shape);
  }

  private get elements(): number {
    return this.block.lanes * volumeOf(this.block.held);
  }

  arrays(tick: number): CellArray<GPUBuffer>[] {
    return arraysOf(this.plan, this.layout, this.buffers, tick);
  }

  *paintMedia(plan: WavePlan): Generator<number> {
    const { backend, layout, block, buffers } = this;
    for (const lane of range(buffers.medium.step > 0 ? block.lanes : 1))
      yield* upload(
        backend,
        buffers.medium,
        layout.medium,
        lane,
        mediumPieces(plan, layout, plan.lanes[block.firstLane + lane]),
      );
  }

  *paintInitial(plan: WavePlan): Generator<number> {
    const { backend, layout, block, buffers } = this;
    for (const lane of range(block.lanes))
      yield* upload(
        backend,
        buffers.levels[0],
        layout.values,
        lane,
        initialPieces(plan, layout, plan.lanes[block.firstLane + lane]),
      );
  }

  wire(plan: WavePlan): Int32Array {
    const { backend } = this;
    const { drives, probes, positionOfPart } = tapTablesOf(plan, this.block, this.layout, () => 0);
    const words = packTables([drives, probes]);
    this.tables?.destroy();
    this.tables = backend.storage(words.byteLength, 'The sources and probes');
    backend.device.queue.writeBuffer(this.tables, 0, words);
    [this.plan, this.rows] = [plan, { drives: drives.key.length, probes: probes.key.length }];
    return positionOfPart;
  }

  connect({ signals, samples, ...row }: Shared<GPUBuffer>, records: GPUBuffer): void {
    const [{ stages }, { levels, medium, maps }] = [this.layout, this.buffers];
    this.row = row;
    this.bindings = range(stages).map((stage) => {
      const [now, next] = [stage, stage + 1].map((tick) => levels[levelAt(stages, tick)].buffer);
      // A buffer that is written cannot be bound to be read as well.
      const base = stage < stages - 1 ? levels[0].buffer : now;
      return this.backend.bind(this.shader.layout, [
        ...[{ buffer: records, size: RECORD_BYTES }, this.shape, now, base, next],
        ...[medium.buffer, maps.buffer, present(this.tables, 'the tables'), signals, samples],
      ]);
    });
  }

  settle(recording: Recording): void {
    this.backend.dispatch(this.select(recording, recording.record([])), this.shader.pipelines.still, this.elements);
  }

  advance(recording: Recording, { start, from, to }: Leg): void {
    const { backend, plan, row, rows } = this;
    const [{ early, closing, drive, probe }, { stages }] = [this.shader.pipelines, this.layout];
    const { lines, elements } = groupOf(this.layout);
    const firstSample = samplesIn(plan, start, start).first;
    if (from === 0)
      backend.dispatch(this.select(recording, recording.record([0, 0, 0, row.firstPart])), probe, rows.probes);
    for (let tick = from; tick < to; tick++) {
      const [stage, step] = [tick % stages, Math.floor(tick / stages)];
      const last = stage === stages - 1;
      const slot = last ? sampleSlot(plan, firstSample, step + 1) : -1;
      const record = recording.record(
        [0, 0, (tick - start * stages) * plan.channels.length, row.firstPart + slot * row.parts],
        [shareAt(stages, stage), stage === 0 ? mapWeightAt(plan.window, step) : 0],
      );
      const pass = this.select(recording, record, stage);
      backend.dispatch(pass, last ? closing : early, lines * this.elements, lines * elements);
      backend.dispatch(pass, drive, rows.drives);
      if (slot >= 0) backend.dispatch(pass, probe, rows.probes);
    }
  }

  excerpt(recording: Recording, excerpt: Excerpt, _tick: number, at: number): void {
    const words = new Int32Array(8 + 3 * WALK_WORDS + 2);
    words.set([at, this.layout.mapNames.indexOf(excerpt.field) + 1], 3);
    walksOf(this.plan.grid, excerpt, this.block).forEach((walk, axis) =>
      words.set(
        WALK_KEYS.map((key) => walk[key]),
        8 + axis * WALK_WORDS,
      ),
    );
    words.set([excerpt.firstLane - this.block.firstLane, excerpt.lanes], 8 + 3 * WALK_WORDS);
    this.backend.dispatch(
      this.select(recording, recording.record(words)),
      this.shader.pipelines.excerpt,
      lengthOf(excerpt),
    );
  }

  dispose(): void {
    const { levels, medium, maps } = this.buffers;
    for (const { buffer } of [...levels, medium, maps]) buffer.destroy();
    for (const buffer of [this.shape, this.tables]) buffer?.destroy();
  }

  /** The dispatches that follow use this record, and write what this stage does. */
  private select({ pass }: Recording, record: number, stage = this.layout.stages - 1): GPUComputePassEncoder {
    pass.setBindGroup(0, this.bindings[stage], [record]);
    return pass;
  }
}
