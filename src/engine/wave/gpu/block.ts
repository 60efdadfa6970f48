/** One block on a GPU: its buffers, and the dispatches that work on them. */
import { product } from '../../../core/product';
import { range } from '../../../core/wave/grid';
import type { WavePlan } from '../../../core/wave/plan';
import { RECORD_BYTES, type GpuBackend, type Program } from '../../gpu/backend';
import { savedPieces, sharesMedium } from '../batch';
import type { BufferName, Sheet } from '../layout';
import type { Floats } from '../floats';
import { initialPieces, mediumPieces, type Piece } from '../paint';
import type { Block, TapTable } from '../tap-tables';
import { drivesByVector, printResident, residenceOf } from './resident';
import { BINDINGS, printSparse, SPARSE_ENTRIES } from './shaders';
import { invocationsOf, printStencil, zonesOf } from './stencil';
import { haloWords, packTables, sidesOf } from './tables';

/** The buffers that all blocks of a solver use. */
export interface Common {
  records: GPUBuffer;
  signals: GPUBuffer;
  samples: GPUBuffer;
}

interface Kernels {
  sparse: Program<(typeof SPARSE_ENTRIES)[number]>['pipelines'];
  layout: GPUBindGroupLayout;
  /** Together they take the block through a step. */
  main: { pipeline: GPUComputePipeline; invocations: number; groupSize: number }[];
  /** The main kernel takes a whole batch, and leaves the pressure in the buffer where it found it. */
  resident: boolean;
  edges: number[];
  sideCells: number;
}

async function compile(backend: GpuBackend, block: Block, driven: boolean): Promise<Kernels> {
  const { layout, lanes } = block;
  const residence = residenceOf(layout);
  const sides = residence ? { words: haloWords(residence), cells: 0 } : sidesOf(layout);
  const compiled = async (variant: unknown, print: () => string, invocations: number, groupSize: number) => {
    const { pipelines } = await backend.compile(JSON.stringify([layout, variant]), print, BINDINGS, ['advance']);
    return { pipeline: pipelines.advance, invocations, groupSize };
  };
  const [sparse, ...main] = await Promise.all([
    backend.compile(JSON.stringify(layout), () => printSparse(layout, sides.cells), BINDINGS, [...SPARSE_ENTRIES]),
    ...(residence
      ? [
          compiled(
            driven,
            () => printResident(layout, residence, driven),
            lanes * residence.groupSize,
            residence.groupSize,
          ),
        ]
      : zonesOf(block).map((zone) =>
          compiled(zone, () => printStencil(layout, zone), invocationsOf(zone, lanes), product(zone.tile)),
        )),
  ]);
  return {
    sparse: sparse.pipelines,
    layout: sparse.layout,
    main,
    resident: residence !== undefined,
    edges: sides.words,
    sideCells: sides.cells,
  };
}

export class GpuBlock {
  readonly pressures: GPUBuffer[];
  private readonly state: GPUBuffer;
  private readonly medium: GPUBuffer;
  private tables: GPUBuffer | undefined;
  private rows = { drives: 0, probes: 0 };
  private bindings: GPUBindGroup[] = [];

  static async create(backend: GpuBackend, block: Block, plan: WavePlan): Promise<GpuBlock> {
    const kernels = await compile(backend, block, plan.channels.length > 0);
    return new GpuBlock(backend, block, kernels, sharesMedium(plan) ? 0 : block.layout.lengths.medium);
  }

  private constructor(
    private readonly backend: GpuBackend,
    readonly block: Block,
    private readonly kernels: Kernels,
    private readonly mediumStep: number,
  ) {
    const { lanes, layout } = block;
    const make = (buffer: BufferName, copies: number): GPUBuffer =>
      backend.storage(4 * copies * layout.lengths[buffer], 'The grid');
    this.pressures = [make('pressure', lanes), make('pressure', lanes)];
    this.state = make('state', lanes);
    this.medium = make('medium', mediumStep > 0 ? lanes : 1);
  }

  get resident(): boolean {
    return this.kernels.resident;
  }

  /** Uploads the media, and yields the bytes of each piece, so that the caller can wait for the GPU to take them. */
  *paintMedia(plan: WavePlan): Generator<number> {
    const { layout, firstLane, lanes } = this.block;
    for (const lane of range(this.mediumStep > 0 ? lanes : 1))
      yield* this.upload(lane, 0, mediumPieces(plan, layout, plan.lanes[firstLane + lane]));
  }

  *paintInitial(plan: WavePlan): Generator<number> {
    const { layout, firstLane, lanes } = this.block;
    for (const lane of range(lanes))
      yield* this.upload(lane, 0, initialPieces(plan, layout, plan.lanes[firstLane + lane].initial));
  }

  *restore(parity: number, lanes: Map<string, Floats>[]): Generator<number> {
    for (const [lane, saved] of lanes.entries())
      yield* this.upload(lane, parity, savedPieces(this.block.layout, saved));
  }

  /** Where a sheet of the first lane lies, and how far apart those of the lanes are, in values. */
  locate({ buffer, start }: Sheet, parity: number): { buffer: GPUBuffer; start: number; step: number } {
    const step = buffer === 'medium' ? this.mediumStep : this.block.layout.lengths[buffer];
    return { buffer: this.bufferOf(buffer, parity), start, step };
  }

  connect({ records, signals, samples }: Common, drives: TapTable, probes: TapTable): void {
    const { backend, pressures, state, medium } = this;
    const words = packTables(
      this.block.lanes,
      this.mediumStep,
      [this.resident ? drivesByVector(drives) : drives, probes],
      this.kernels.edges,
    );
    this.tables?.destroy();
    const tables = (this.tables = backend.storage(words.byteLength, 'The sources and probes'));
    backend.device.queue.writeBuffer(tables, 0, words);
    this.rows = { drives: drives.key.length, probes: probes.key.length };
    const record = { buffer: records, size: RECORD_BYTES };
    this.bindings = [0, 1].map((written) =>
      backend.bind(this.kernels.layout, [
        record,
        pressures[1 - written],
        pressures[written],
        state,
        medium,
        tables,
        signals,
        samples,
      ]),
    );
  }

  /** The dispatches that follow use this record, and write this pressure buffer. */
  select(pass: GPUComputePassEncoder, parity: number, record: number): void {
    pass.setBindGroup(0, this.bindings[parity], [record * RECORD_BYTES]);
  }

  advance(pass: GPUComputePassEncoder): void {
    const { main, sparse, resident } = this.kernels;
    for (const { pipeline, invocations, groupSize } of main)
      this.backend.dispatch(pass, pipeline, invocations, groupSize);
    if (!resident) this.backend.dispatch(pass, sparse.drive, this.rows.drives);
  }

  /** Fills the margins, and takes the record's sample. */
  edges(pass: GPUComputePassEncoder, sampled: boolean): void {
    const { sparse, sideCells } = this.kernels;
    if (sampled || sideCells > 0)
      this.backend.dispatch(pass, sparse.edges, this.rows.probes + sideCells * this.block.lanes);
  }

  still(pass: GPUComputePassEncoder): void {
    this.backend.dispatch(pass, this.kernels.sparse.still, this.block.lanes * this.block.layout.lengths.pressure);
  }

  excerpt(pass: GPUComputePassEncoder, length: number): void {
    this.backend.dispatch(pass, this.kernels.sparse.excerpt, length);
  }

  destroy(): void {
    for (const buffer of [...this.pressures, this.state, this.medium, this.tables]) buffer?.destroy();
  }

  private bufferOf(name: BufferName, parity: number): GPUBuffer {
    return name === 'pressure' ? this.pressures[parity] : this[name];
  }

  private *upload(lane: number, parity: number, pieces: Iterable<Piece>): Generator<number> {
    for (const { buffer, offset, values } of pieces) {
      const at = 4 * (lane * this.block.layout.lengths[buffer] + offset);
      this.backend.device.queue.writeBuffer(this.bufferOf(buffer, parity), at, values as Float32Array<ArrayBuffer>);
      yield values.byteLength;
    }
  }
}
