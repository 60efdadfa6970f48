import { present } from '../../../../core/assert';
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/range';
import { stageFractionAt } from '../../../../core/wave/dg/runge-kutta';
import { volumeOf } from '../../../../core/wave/grid/boxes';
import { sharesMedium, type WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt } from '../../../../core/wave/scheme/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../../backend/gpu/backend';
import { membersOf, type GridBlock } from '../../method/block';
import type { CommandList } from '../../method/commands';
import { uploadTables } from '../../method/gpu-tables';
import { lengthOf, type Hyperslab } from '../../method/hyperslab';
import type { BatchBuffers, CellArray, ExchangeInterval, GpuBlockSolver, PlacedBuffer } from '../../method/method';
import { sampleSlot, type SampleRow } from '../../method/samples';
import { weightTablesOf } from '../../method/weight-tables';
import { addressingOf, cellArraysOf, layoutOf, levelAt, levelCount, type DgBuffers, type DgLayout } from '../layout';
import { initialPieces, mediumPieces } from '../rasterise';
import { SELECTION_KEYS, selectionsOf } from '../selections';
import { groupOf, shaderOf, shapeOf, type DgShader } from './shader';
import { upload } from './uploads';

/** The words of a `Selection` in kernels/wave/dg/common.wgsl. The records are that file's `Substep`. */
const SELECTION_WORDS = 16;

/** One block on a GPU: its buffers, and the dispatches that work on them. */
export class DgGpuBlock implements GpuBlockSolver {
  readonly grain = 1;
  private readonly buffers: DgBuffers<PlacedBuffer<GPUBuffer>>;
  private readonly shape: GPUBuffer;
  private tables: GPUBuffer | undefined;
  private rows = { injections: 0, probes: 0 };
  private row: SampleRow = { partials: 0, firstPartial: 0 };
  /** The bind group of each stage. The last stage writes the level that holds whole steps. */
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, plan: WavePlan, block: GridBlock): Promise<DgGpuBlock> {
    const layout = layoutOf(plan, 'gpu', block);
    return new DgGpuBlock(backend, plan, block, layout, await shaderOf(backend, layout));
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: WavePlan,
    readonly block: GridBlock,
    private readonly layout: DgLayout,
    private readonly shader: DgShader,
  ) {
    const { lengths, stages } = layout;
    const make = (length: number, step = length): PlacedBuffer<GPUBuffer> => {
      return { buffer: backend.storage(4 * (length + step * (block.members - 1)), 'The grid'), start: 0, step };
    };
    this.buffers = {
      levels: range(levelCount(stages)).map(() => make(lengths.level)),
      medium: make(lengths.medium, sharesMedium(plan) ? 0 : lengths.medium),
      maps: make(lengths.maps),
    };
    const shape = shapeOf(layout, block.members, this.buffers.medium.step);
    this.shape = backend.uniform(shape.byteLength);
    backend.device.queue.writeBuffer(this.shape, 0, shape);
  }

  private get elements(): number {
    return this.block.members * volumeOf(this.block.held);
  }

  arrays(substep: number): CellArray<GPUBuffer>[] {
    return cellArraysOf(this.plan, this.layout, this.buffers, substep);
  }

  *rasteriseMedia(plan: WavePlan): Generator<number> {
    const { backend, layout, block, buffers } = this;
    for (const [i, member] of membersOf(plan, block).entries())
      if (i === 0 || buffers.medium.step > 0)
        yield* upload(backend, buffers.medium, layout.medium, i, mediumPieces(plan, layout, member));
  }

  *rasteriseInitial(plan: WavePlan): Generator<number> {
    const { backend, layout, block, buffers } = this;
    for (const [i, member] of membersOf(plan, block).entries())
      yield* upload(backend, buffers.levels[0], layout.values, i, initialPieces(plan, layout, member));
  }

  setWeights(plan: WavePlan): Int32Array {
    const addressing = addressingOf(this.layout, () => 0);
    const { injections, probes, positionOfPartial } = weightTablesOf(plan, this.block, addressing);
    this.tables?.destroy();
    this.tables = uploadTables(this.backend, [injections, probes]);
    this.plan = plan;
    this.rows = { injections: injections.key.length, probes: probes.key.length };
    return positionOfPartial;
  }

  bindBatch({ signals, samples, ...row }: BatchBuffers<GPUBuffer>, records: GPUBuffer): void {
    const { stages } = this.layout;
    const { levels, medium, maps } = this.buffers;
    this.row = row;
    this.bindings = range(stages).map((stage) => {
      const [now, next] = [stage, stage + 1].map((substep) => levels[levelAt(stages, substep)].buffer);
      // A buffer that is written cannot be bound to be read as well.
      const base = stage < stages - 1 ? levels[0].buffer : now;
      return this.backend.bind(this.shader.layout, [
        ...[{ buffer: records, size: RECORD_BYTES }, this.shape, now, base, next],
        ...[medium.buffer, maps.buffer, present(this.tables, 'the tables'), signals, samples],
      ]);
    });
  }

  clearSolids(commands: CommandList): void {
    this.backend.dispatch(this.select(commands, commands.record([])), this.shader.pipelines.clearSolids, this.elements);
  }

  advance(commands: CommandList, { start, from, to }: ExchangeInterval): void {
    const { backend, plan, row, rows } = this;
    const { innerStage, lastStage, inject, probe } = this.shader.pipelines;
    const { stages } = this.layout;
    const { lines, elements } = groupOf(this.layout);
    const firstSample = samplesIn(plan, start, start).first;
    if (from === 0)
      backend.dispatch(this.select(commands, commands.record([0, 0, 0, row.firstPartial])), probe, rows.probes);
    for (let substep = from; substep < to; substep++) {
      const stage = substep % stages;
      const step = Math.floor(substep / stages);
      const last = stage === stages - 1;
      const slot = last ? sampleSlot(plan, firstSample, step + 1) : -1;
      const record = commands.record(
        [0, 0, (substep - start * stages) * plan.channels.length, row.firstPartial + slot * row.partials],
        [stageFractionAt(stages, stage), stage === 0 ? mapWeightAt(plan.window, step) : 0],
      );
      const pass = this.select(commands, record, stage);
      backend.dispatch(pass, last ? lastStage : innerStage, lines * this.elements, lines * elements);
      backend.dispatch(pass, inject, rows.injections);
      if (slot >= 0) backend.dispatch(pass, probe, rows.probes);
    }
  }

  hyperslab(commands: CommandList, hyperslab: Hyperslab, _tick: number, at: number): void {
    const words = new Int32Array(8 + 3 * SELECTION_WORDS + 2);
    words.set([at, this.layout.mapNames.indexOf(hyperslab.field) + 1], 3);
    for (const [axis, selection] of selectionsOf(this.plan.grid, hyperslab, this.block).entries())
      for (const [i, key] of SELECTION_KEYS.entries()) words[8 + axis * SELECTION_WORDS + i] = selection[key];
    words.set([hyperslab.firstMember - this.block.firstMember, hyperslab.members], 8 + 3 * SELECTION_WORDS);
    const pass = this.select(commands, commands.record(words));
    this.backend.dispatch(pass, this.shader.pipelines.hyperslab, lengthOf(hyperslab));
  }

  dispose(): void {
    const { levels, medium, maps } = this.buffers;
    for (const { buffer } of [...levels, medium, maps]) buffer.destroy();
    for (const buffer of [this.shape, this.tables]) buffer?.destroy();
  }

  /** The dispatches that follow use this record, and write what this stage does. */
  private select({ pass }: CommandList, record: number, stage = this.layout.stages - 1): GPUComputePassEncoder {
    pass.setBindGroup(0, this.bindings[stage], [record]);
    return pass;
  }
}
