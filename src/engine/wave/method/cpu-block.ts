import { present } from '../../../core/assert';
import { VALUE_BYTES } from '../../../core/experiment/experiment';
import { roundUp } from '../../../core/range';
import type { Floats } from '../../../core/wave/math/floats';
import { sharesMedium, type WavePlan } from '../../../core/wave/plan';
import type { CpuBackend, WorkerPool } from '../../backend/cpu/backend';
import type { KernelSet } from '../../backend/cpu/tasks';
import type { GridBlock } from './block';
import { valuesOf, type DriverData } from './cpu-driver';
import type { BatchBuffers, BufferOffsets, ExchangeInterval } from './method';
import { weightTablesOf, type Addressing, type WeightTables } from './weight-tables';

/** Buffers begin this many values apart within a page, so that their rows do not contend for the same cache sets. */
const STAGGER = 272;

/** A driver's calls for an interval, each of `width` integers, and how many calls must have ended before each starts. */
export interface DriverCalls {
  calls: Int32Array;
  width: number;
  after?: Int32Array;
}

/** The base of both methods' CPU blocks: one shared memory for all members, and the threads that work on it. */
export abstract class CpuBlock<Name extends string, Layout extends { lengths: Record<Name, number> }> {
  /** The offsets of each buffer, in the order given to the constructor. */
  protected readonly offsets: BufferOffsets[];
  protected readonly values: Floats;
  private readonly memory: WebAssembly.Memory;
  private tables: WeightTables | undefined;
  private pool: WorkerPool | undefined;

  protected constructor(
    private readonly backend: CpuBackend,
    protected plan: WavePlan,
    readonly block: GridBlock,
    protected readonly layout: Layout,
    private readonly module: WebAssembly.Module,
    protected readonly threads: number,
    buffers: Name[],
  ) {
    backend.warm(threads);
    let end = 0;
    this.offsets = buffers.map((name, i) => {
      const start = roundUp(end, 1024) + i * STAGGER;
      const step = name === 'medium' && sharesMedium(plan) ? 0 : layout.lengths[name];
      end = start + layout.lengths[name] + step * (block.members - 1);
      return { start, step };
    });
    this.memory = backend.allocate(end * VALUE_BYTES[plan.precision]);
    this.values = valuesOf(this.memory, plan.precision).fill(0, 0, end);
  }

  setWeights(plan: WavePlan): Int32Array {
    this.plan = plan;
    this.tables = weightTablesOf(plan, this.block, this.addressing());
    return this.tables.positionOfPartial;
  }

  bindBatch({ signals, samples, partials, firstPartial }: BatchBuffers<Float64Array>): void {
    const { plan, layout, memory, module } = this;
    const { dt, steps, sampleEvery, precision, window } = plan;
    const { injections, probes } = present(this.tables, 'the weight tables');
    const timing = { dt, steps, sampleEvery, window };
    const batch = { signals, samples: samples.subarray(firstPartial), partials, channels: plan.channels.length };
    const driver = this.driverOf({
      ...timing,
      ...batch,
      precision,
      layout,
      injections,
      probes,
      members: this.block.members,
    });
    this.pool?.release(false);
    const kernels = [{ module, addresses: {}, firstLane: 0, lanes: 0 }];
    this.pool = this.backend.workerPool({ memory, kernels, driver });
  }

  async advance(interval: ExchangeInterval): Promise<void> {
    const pool = present(this.pool, 'the threads');
    if (interval.from === 0) await pool.run('begin', Int32Array.of(0), 1, 1);
    const { calls, width, after } = this.callsOf(interval);
    await pool.run('advance', calls, width, this.threads, after);
  }

  dispose(): void {
    this.pool?.release(true);
  }

  protected abstract addressing(): Addressing;
  protected abstract driverOf(data: DriverData<Layout>): KernelSet['driver'];
  protected abstract callsOf(interval: ExchangeInterval): DriverCalls;
}
