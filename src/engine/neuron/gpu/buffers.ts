/** The buffers and pipelines that a neuron solver keeps on a GPU. */
import batchSource from '../../../../kernels/neuron/batch.wgsl?raw';
import copySource from '../../../../kernels/neuron/copy-state.wgsl?raw';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend, Program } from '../../backend/gpu/backend';
import { sampleCapacity, snapshotLayout } from '../batch';
import { DelayBuffer } from '../delay-buffer';
import { addRoutes, WordTable } from './tables';
import { designKernels, type KernelDesign } from './kernel-designs';

export const COUNTS_BYTES = 8;
const EVENT_BYTES = 12;
const BATCH_BYTES = 80;
const FIRST_EVENT_CAPACITY = 1024;
/** An overflow of the event list costs two batches, so the first overflow enlarges it generously. */
const SECOND_EVENT_CAPACITY = 2 ** 16;
const ENTRIES = ['initialise', 'advance', 'snapshot'] as const;
/** A queue makes a staging copy of what it is given, so large tables are uploaded in several writes. */
const UPLOAD_WORDS = 2 ** 24;

export interface GpuKernel extends KernelDesign {
  program: Program<(typeof ENTRIES)[number] | 'fillSamples'>;
  /**
   * A batch of parity p reads state p and writes the other, so that it can run again. The rings are double-buffered
   * too.
   */
  states: GPUBuffer[];
  varying: GPUBuffer;
  /** Only an epoch kernel has these buffers. */
  epoch?: { sharedSlots: GPUBuffer; dispatchCounts: GPUBuffer; scratch: GPUBuffer };
  /** Each part has a `Batch` of kernels/neuron/batch.wgsl, and a bind group with it for each parity. */
  batches: GPUBuffer[];
  bound: GPUBindGroup[][];
}

export class NeuronBuffers {
  readonly samples: GPUBuffer;
  readonly rings: GPUBuffer[];
  events: GPUBuffer;
  eventCapacity = FIRST_EVENT_CAPACITY;
  /** The double buffers that a batch copies before it updates them in place. */
  copied: { words: number; bound: GPUBindGroup[] }[] = [];
  private readonly tables: GPUBuffer;

  static async create(
    backend: GpuBackend,
    plan: NeuronPlan,
    pending?: Map<string, Float64Array>,
  ): Promise<NeuronBuffers> {
    const table = new WordTable();
    const delayBuffer = new DelayBuffer(plan, pending);
    const designs = designKernels(backend, plan, addRoutes(plan, delayBuffer, table), table);
    const [copyState, ...programs] = await Promise.all([
      backend.compile(
        'copyState',
        () => batchSource + copySource,
        ['uniform', 'storage', 'storage', 'read-only-storage'],
        ['copyState'],
      ),
      ...designs.map(({ key, print, bindings, keyframedLanes }) =>
        backend.compile(key, print, bindings, keyframedLanes ? [...ENTRIES, 'fillSamples'] : [...ENTRIES]),
      ),
    ]);
    const kernels = designs.map((design, i): GpuKernel => {
      const { name } = plan.zones[design.parts[0].zone];
      const { varying, shared } = design.slots(plan);
      return {
        ...design,
        program: programs[i],
        states: [0, 1].map(() => backend.storage(4 * design.stateWords, `The state of ${name}`)),
        varying: backend.storage(varying.byteLength, `The values of ${name}`),
        epoch: shared && {
          sharedSlots: backend.uniform(shared.byteLength),
          dispatchCounts: backend.storage(
            (4 * design.invocations) / (design.threads ?? 1),
            `The dispatch counts of ${name}`,
          ),
          scratch: backend.storage(design.scratchBytes ?? 0, `The equations of ${name}`),
        },
        batches: design.parts.map(() => backend.uniform(BATCH_BYTES)),
        bound: [],
      };
    });
    return new NeuronBuffers(backend, plan, table, delayBuffer, kernels, copyState);
  }

  private constructor(
    private readonly backend: GpuBackend,
    plan: NeuronPlan,
    table: WordTable,
    readonly delayBuffer: DelayBuffer,
    readonly kernels: GpuKernel[],
    readonly copyState: Program<'copyState'>,
  ) {
    this.samples = backend.storage(
      4 * (sampleCapacity(plan) + snapshotLayout(plan).length),
      'The samples of the probes',
    );
    this.events = backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes');
    this.rings = [0, 1].map(() => backend.storage(4 * delayBuffer.ringWords, 'The spikes on their way'));
    this.tables = backend.storage(4 * table.length, 'The connections');
    for (const [array, at] of table.placed) {
      for (let from = 0; from < array.length; from += UPLOAD_WORDS)
        backend.device.queue.writeBuffer(this.tables, 4 * (at + from), array.slice(from, from + UPLOAD_WORDS));
    }
    this.load(plan);
  }

  /** Takes the values of a plan with the same layout. */
  load(plan: NeuronPlan): void {
    const { backend } = this;
    for (const kernel of this.kernels) {
      const { varying, shared } = kernel.slots(plan);
      if (kernel.varying.size < varying.byteLength) {
        kernel.varying.destroy();
        kernel.varying = backend.storage(varying.byteLength, `The values of ${plan.zones[kernel.parts[0].zone].name}`);
      }
      backend.device.queue.writeBuffer(kernel.varying, 0, varying);
      if (shared && kernel.epoch) backend.device.queue.writeBuffer(kernel.epoch.sharedSlots, 0, shared);
    }
    this.bind();
  }

  growEvents(count: number): void {
    const most = Math.floor((this.backend.maxBytes - COUNTS_BYTES) / EVENT_BYTES);
    this.eventCapacity = Math.max(count, Math.min(Math.max(2 * count, SECOND_EVENT_CAPACITY), most));
    this.events.destroy();
    this.events = this.backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes of one moment');
    this.bind();
  }

  destroy(): void {
    const own = this.kernels.flatMap(({ states, varying, epoch, batches }) => [
      ...states,
      varying,
      ...Object.values(epoch ?? {}),
      ...batches,
    ]);
    for (const buffer of [...own, ...this.rings, this.samples, this.events, this.tables]) buffer.destroy();
  }

  private bind(): void {
    const { backend, events, samples, tables, rings } = this;
    for (const kernel of this.kernels) {
      const { program, states, varying, epoch, batches } = kernel;
      kernel.bound = batches.map((batch) =>
        [0, 1].map((p) => {
          const rest = epoch
            ? [tables, rings[1 - p], epoch.sharedSlots, epoch.dispatchCounts, epoch.scratch]
            : [states[p]];
          return backend.bind(program.layout, [batch, events, states[1 - p], varying, samples, ...rest]);
        }),
      );
    }
    const [batch] = this.kernels[0].batches;
    const pairs = [
      ...this.kernels.flatMap(({ epoch, states }) => (epoch ? [states] : [])),
      ...(this.delayBuffer.ringWords > 0 ? [rings] : []),
    ];
    this.copied = pairs.map((pair) => ({
      words: pair[0].size / 4,
      bound: [0, 1].map((p) => backend.bind(this.copyState.layout, [batch, events, pair[1 - p], pair[p]])),
    }));
  }
}
