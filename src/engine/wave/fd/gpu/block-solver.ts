import { present } from '../../../../core/assert';
import { samplesIn } from '../../../../core/experiment/timing';
import { isZero } from '../../../../core/wave/grid/spatial-profile';
import { sharesMedium, type WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt, stepFractionAt } from '../../../../core/wave/scheme/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../../backend/gpu/backend';
import { membersOf, type GridBlock } from '../../method/block';
import type { CommandList } from '../../method/commands';
import { uploadTables } from '../../method/gpu-tables';
import { lengthOf, type Hyperslab } from '../../method/hyperslab';
import type { BatchBuffers, CellArray, ExchangeInterval, GpuBlockSolver } from '../../method/method';
import { sampleSlot, type SampleRow } from '../../method/samples';
import { weightTablesOf } from '../../method/weight-tables';
import { addressingOf, cellArraysOf, selectionsOf } from '../arrays';
import { isWhole, layoutOf, type BufferName, type FdLayout } from '../layout';
import { hasHomogeneousRegions } from './homogeneous';
import { uploadInitial } from './initial';
import { kernelsOf, type FdKernels } from './kernels';
import { LineSteps } from './line';
import { uploadMedia } from './medium';
import { bindPass } from './passes';
import { EVERYWHERE, reachAround } from './reach';
import { injectionsByVector } from './resident';
import { SortedSteps } from './sorted';
import { PASS_STEPS, TiledSteps } from './tiled';

const RESIDENT_STEPS = 2 ** 18;
/** Some software drivers end an invocation after 65,535 iterations of its loops. */
const SOFTWARE_RESIDENT_STEPS = 256;

/** One block on a GPU: its buffers, and the dispatches that work on them. */
export class FdGpuBlock implements GpuBlockSolver {
  readonly maxBatchSteps: number | undefined;
  readonly fastPath: GpuBlockSolver['fastPath'];
  private readonly line: LineSteps | undefined;
  private tiled: TiledSteps | undefined;
  private readonly sorted: SortedSteps | undefined;
  private readonly pressures: GPUBuffer[];
  private readonly state: GPUBuffer;
  private readonly medium: GPUBuffer;
  private readonly mediumStep: number;
  private tables: GPUBuffer | undefined;
  private rows = { injections: 0, probes: 0 };
  private row: SampleRow = { partials: 0, firstPartial: 0 };
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, plan: WavePlan, block: GridBlock): Promise<FdGpuBlock> {
    const layout = layoutOf(plan.grid, plan.scheme, block, hasHomogeneousRegions(plan));
    // The tables are made while the driver compiles, and `setWeights` finds them cached.
    const [kernels] = await Promise.all([
      kernelsOf(backend, plan, layout, block.members),
      Promise.resolve().then(() => weightTablesOf(plan, block, addressingOf(plan.grid, layout))),
    ]);
    return new FdGpuBlock(backend, plan, block, layout, kernels);
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: WavePlan,
    readonly block: GridBlock,
    private readonly layout: FdLayout,
    private readonly kernels: FdKernels,
  ) {
    const make = (buffer: BufferName, copies: number): GPUBuffer =>
      backend.storage(4 * copies * layout.lengths[buffer], 'The grid');
    this.mediumStep = sharesMedium(plan) ? 0 : layout.lengths.medium;
    this.pressures = [make('pressure', block.members), make('pressure', block.members)];
    this.state = make('state', block.members);
    this.medium = make('medium', this.mediumStep > 0 ? block.members : 1);
    const { line, tiled, sorted } = kernels;
    this.sorted = sorted && new SortedSteps(backend, sorted, block.members);
    this.line = line && new LineSteps(backend, line, layout, block.members);
    if (line) this.maxBatchSteps = backend.software ? SOFTWARE_RESIDENT_STEPS : RESIDENT_STEPS;
    this.fastPath = tiled && {
      bytes: this.state.size,
      take: () => (this.tiled = new TiledSteps(backend, tiled, layout, block.members)),
    };
  }

  get grain(): number {
    return this.tiled ? 2 * PASS_STEPS : 1;
  }

  arrays(substep: number): CellArray<GPUBuffer>[] {
    return cellArraysOf(this.plan.grid, this.layout, (name) => ({
      buffer: this.bufferOf(name, substep),
      start: 0,
      step: name === 'medium' ? this.mediumStep : this.layout.lengths[name],
    }));
  }

  rasteriseMedia(plan: WavePlan): Generator<number> {
    const members = membersOf(plan, this.block).slice(0, this.mediumStep > 0 ? undefined : 1);
    return uploadMedia(this.backend, this.kernels.medium, this.medium, this.layout, plan, members);
  }

  async studyMedia(): Promise<void> {
    await this.sorted?.sort(this.medium, this.mediumStep);
  }

  rasteriseInitial(plan: WavePlan): Generator<number> {
    const { backend, kernels, pressures, layout, block } = this;
    const members = membersOf(plan, block);
    if (this.sorted && isWhole(layout) && members.every(({ initial }) => isZero(initial))) {
      const { injections } = weightTablesOf(plan, block, addressingOf(plan.grid, layout));
      this.sorted.setReach(reachAround(layout, injections.target));
    }
    return uploadInitial(backend, kernels.initial, pressures[0], layout, plan, members);
  }

  markRestored(): void {
    this.sorted?.setReach(EVERYWHERE);
  }

  setWeights(plan: WavePlan): Int32Array {
    const { backend, block, layout, line } = this;
    const tables = weightTablesOf(plan, block, addressingOf(plan.grid, layout));
    const { injections, probes, positionOfPartial } = tables;
    const packed = line ? injectionsByVector(injections, membersOf(plan, block), layout.dims[2].count) : injections;
    const extra = (line ?? this.tiled)?.setWeights(tables) ?? [];
    this.tables?.destroy();
    this.tables = uploadTables(backend, [packed, probes], [block.members, this.mediumStep].concat(extra));
    this.plan = plan;
    this.rows = { injections: injections.key.length, probes: probes.key.length };
    return positionOfPartial;
  }

  bindBatch(shared: BatchBuffers<GPUBuffer>, records: GPUBuffer): void {
    const { signals, samples, ...row } = shared;
    const { backend, pressures, state, medium } = this;
    const record = { buffer: records, size: RECORD_BYTES };
    const tables = present(this.tables, 'the tables');
    const bound = { record, pressures, state, medium, tables, signals, samples };
    this.row = row;
    (this.line ?? this.tiled)?.bindBatch(bound, row);
    this.sorted?.bindBatch(bound);
    this.bindings = [pressures.toReversed(), pressures].map((mirrored) =>
      bindPass(backend, this.kernels.sparse.layout, { ...bound, pressures: mirrored }),
    );
  }

  clearSolids(commands: CommandList, substep: number): void {
    this.sparse(commands, 'clearSolids', substep, [], this.block.members * this.layout.lengths.pressure);
  }

  advance(commands: CommandList, interval: ExchangeInterval): void {
    if (interval.from === 0) this.sparse(commands, 'probe', 0, [0, 0, 0, this.row.firstPartial], this.rows.probes);
    if (this.line) this.line.advance(commands, this.plan, interval);
    else if (this.tiled) this.advanceTiles(commands, interval, this.tiled);
    else this.advanceSteps(commands, interval);
  }

  hyperslab(commands: CommandList, hyperslab: Hyperslab, substep: number, at: number): void {
    const { buffer, origin, selections } = selectionsOf(hyperslab, this.layout, this.block);
    const words = selections.flatMap((w) => [w.count, w.first, w.stride, w.period, w.offset, w.limit, w.step, 0]);
    const record = [0, 0, 0, at, origin, Number(buffer === 'state'), 0, 0, ...words];
    this.sparse(commands, 'hyperslab', substep, record, lengthOf(hyperslab));
  }

  dispose(): void {
    for (const buffer of [...this.pressures, this.state, this.medium, this.tables]) buffer?.destroy();
    (this.line ?? this.tiled ?? this.sorted)?.dispose();
  }

  /** Steps by tiles. The run's first step, and one that would leave an odd count, are taken singly. */
  private advanceTiles(commands: CommandList, interval: ExchangeInterval, tiled: TiledSteps): void {
    const from = interval.to - 2 * Math.max(Math.floor((interval.to - Math.max(interval.from, 1)) / 2), 0);
    this.advanceSteps(commands, { ...interval, to: from });
    tiled.advance(commands, this.plan, { ...interval, from });
  }

  private advanceSteps(commands: CommandList, { start, from, to }: ExchangeInterval): void {
    const { backend, plan, row, rows } = this;
    const { zones, sparse } = this.kernels;
    const firstSample = samplesIn(plan, start, to).first;
    for (let step = from; step < to; step++) {
      const slot = sampleSlot(plan, firstSample, step + 1);
      const record = commands.record(
        [0, 0, (step - start) * plan.channels.length, row.firstPartial + slot * row.partials],
        [stepFractionAt(step), mapWeightAt(plan.window, step)],
      );
      this.sorted?.advance(commands.pass, this.parityOf(step + 1), record);
      const pass = this.select(commands, step + 1, record);
      for (const { pipeline, invocations, groupSize } of zones)
        backend.dispatch(pass, pipeline, invocations, groupSize);
      backend.dispatch(pass, sparse.pipelines.inject, rows.injections);
      if (slot >= 0) backend.dispatch(pass, sparse.pipelines.probe, rows.probes);
    }
  }

  private sparse(
    commands: CommandList,
    entry: keyof FdKernels['sparse']['pipelines'],
    substep: number,
    words: number[],
    count: number,
  ): void {
    const pass = this.select(commands, substep, commands.record(words));
    this.backend.dispatch(pass, this.kernels.sparse.pipelines[entry], count);
  }

  /** The dispatches that follow use this record, a `Step` of sparse.wgsl, and write the pressure of this substep. */
  private select({ pass }: CommandList, substep: number, record: number): GPUComputePassEncoder {
    pass.setBindGroup(0, this.bindings[this.parityOf(substep)], [record]);
    return pass;
  }

  private parityOf(substep: number): number {
    return this.line ? 0 : substep & 1;
  }

  private bufferOf(name: BufferName, substep: number): GPUBuffer {
    return name === 'pressure' ? this.pressures[this.parityOf(substep)] : this[name];
  }
}
