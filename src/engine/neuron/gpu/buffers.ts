/** What a neuron solver keeps on a GPU. */
import batchSource from '../../../../kernels/neuron/batch.wgsl?raw';
import carrySource from '../../../../kernels/neuron/copy-state.wgsl?raw';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend, Program } from '../../backend/gpu/backend';
import { sampleCapacity, snapshotLayout } from '../batch';
import { Post } from '../delay-buffer';
import { addRoutes, WordTable } from './tables';
import { designStages, type StageDesign } from './kernel-designs';

export const COUNTS_BYTES = 8;
const EVENT_BYTES = 12;
const BATCH_BYTES = 64;
const FIRST_EVENT_CAPACITY = 1024;
/** Each overflow costs two batches, so the first makes ample room. */
const SECOND_EVENT_CAPACITY = 2 ** 16;
const ENTRIES = ['initialise', 'advance', 'snapshot'] as const;
/** A queue stages what it is given, so large tables go in pieces. */
const UPLOAD_WORDS = 2 ** 24;

export interface Stage extends StageDesign {
  program: Program<(typeof ENTRIES)[number]>;
  /** A batch of parity p starts from state p and ends in the other, so it can be run again. So it is with the rings. */
  states: GPUBuffer[];
  varying: GPUBuffer;
  /** The shared slots, the turns and the scratch of a stage of units. */
  extra: GPUBuffer[];
  /** For each member, its `Batch` of kernels/neuron/batch.wgsl, and the bindings with it for each parity. */
  batches: GPUBuffer[];
  bound: GPUBindGroup[][];
}

export class NeuronBuffers {
  readonly samples: GPUBuffer;
  readonly rings: GPUBuffer[];
  events: GPUBuffer;
  eventCapacity = FIRST_EVENT_CAPACITY;
  /** Pairs that a batch copies before it works in place. */
  carried: { words: number; bound: GPUBindGroup[] }[] = [];
  private readonly circuit: GPUBuffer;

  static async create(
    backend: GpuBackend,
    plan: NeuronPlan,
    pending?: Map<string, Float64Array>,
  ): Promise<NeuronBuffers> {
    const table = new WordTable();
    const post = new Post(plan, pending);
    const designs = designStages(backend, plan, addRoutes(plan, post, table), table);
    const [carry, ...programs] = await Promise.all([
      backend.compile(
        'carry',
        () => batchSource + carrySource,
        ['uniform', 'storage', 'storage', 'read-only-storage'],
        ['carry'],
      ),
      ...designs.map(({ key, print, bindings }) => backend.compile(key, print, bindings, [...ENTRIES])),
    ]);
    const stages = designs.map((design, i): Stage => {
      const { name } = plan.populations[design.members[0].population];
      const { varying, shared } = design.slots(plan);
      return {
        ...design,
        program: programs[i],
        states: [0, 1].map(() => backend.storage(4 * design.stateWords, `The state of ${name}`)),
        varying: backend.storage(varying.byteLength, `The values of ${name}`),
        extra: shared
          ? [
              backend.uniform(shared.byteLength),
              backend.storage((4 * design.invocations) / (design.threads ?? 1), `The turns of ${name}`),
              backend.storage(design.scratchBytes ?? 0, `The equations of ${name}`),
            ]
          : [],
        batches: design.members.map(() => backend.uniform(BATCH_BYTES)),
        bound: [],
      };
    });
    return new NeuronBuffers(backend, plan, table, post, stages, carry);
  }

  private constructor(
    private readonly backend: GpuBackend,
    plan: NeuronPlan,
    table: WordTable,
    readonly post: Post,
    readonly stages: Stage[],
    readonly carry: Program<'carry'>,
  ) {
    this.samples = backend.storage(
      4 * (sampleCapacity(plan) + snapshotLayout(plan).length),
      'The samples of the probes',
    );
    this.events = backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes');
    this.rings = [0, 1].map(() => backend.storage(4 * post.ringWords, 'The spikes on their way'));
    this.circuit = backend.storage(4 * table.length, 'The connections');
    for (const [array, at] of table.placed) {
      for (let from = 0; from < array.length; from += UPLOAD_WORDS)
        backend.device.queue.writeBuffer(this.circuit, 4 * (at + from), array.slice(from, from + UPLOAD_WORDS));
    }
    this.load(plan);
  }

  /** Takes the values of a plan with the same layout. */
  load(plan: NeuronPlan): void {
    const { backend } = this;
    for (const stage of this.stages) {
      const { varying, shared } = stage.slots(plan);
      if (stage.varying.size < varying.byteLength) {
        stage.varying.destroy();
        stage.varying = backend.storage(
          varying.byteLength,
          `The values of ${plan.populations[stage.members[0].population].name}`,
        );
      }
      backend.device.queue.writeBuffer(stage.varying, 0, varying);
      if (shared) backend.device.queue.writeBuffer(stage.extra[0], 0, shared);
    }
    this.bind();
  }

  holdEvents(count: number): void {
    const most = Math.floor((this.backend.maxBytes - COUNTS_BYTES) / EVENT_BYTES);
    this.eventCapacity = Math.max(count, Math.min(Math.max(2 * count, SECOND_EVENT_CAPACITY), most));
    this.events.destroy();
    this.events = this.backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes of one moment');
    this.bind();
  }

  destroy(): void {
    const own = this.stages.flatMap(({ states, varying, extra, batches }) => [
      ...states,
      varying,
      ...extra,
      ...batches,
    ]);
    for (const buffer of [...own, ...this.rings, this.samples, this.events, this.circuit]) buffer.destroy();
  }

  private bind(): void {
    const { backend, events, samples, circuit, rings } = this;
    for (const stage of this.stages) {
      const { program, states, varying, extra, batches } = stage;
      stage.bound = batches.map((batch) =>
        [0, 1].map((p) => {
          const rest = extra.length > 0 ? [circuit, rings[1 - p], ...extra] : [states[p]];
          return backend.bind(program.layout, [batch, events, states[1 - p], varying, samples, ...rest]);
        }),
      );
    }
    const [batch] = this.stages[0].batches;
    const pairs = [
      ...this.stages.flatMap(({ extra, states }) => (extra.length > 0 ? [states] : [])),
      ...(this.post.ringWords > 0 ? [rings] : []),
    ];
    this.carried = pairs.map((pair) => ({
      words: pair[0].size / 4,
      bound: [0, 1].map((p) => backend.bind(this.carry.layout, [batch, events, pair[1 - p], pair[p]])),
    }));
  }
}
