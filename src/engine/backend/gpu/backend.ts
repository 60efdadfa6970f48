import { setImmediate } from 'node:timers/promises';
import { formatScaled } from '../../../core/format';
import { Memo } from '../../../core/memo';
import { freeHostMemory } from '../../system/memory';
import type { Adapter } from './adapter';
import { gpuClock, type GpuClock } from '../../trace/gpu-clock';
import { Timeline, type Activity } from '../../trace/timeline';
import { noteSubmission } from './polling';
import { sharesMainMemory } from './shared-memory';

/** A `record` is one of many in a uniform buffer, chosen by its offset at each dispatch. */
export type BindingKind = GPUBufferBindingType | 'record';

export interface Program<Entry extends string> {
  layout: GPUBindGroupLayout;
  pipelines: Record<Entry, GPUComputePipeline>;
}

/** Every shader is given this constant. */
export const WORKGROUP_SIZE = 64;
/** WebGPU's default limit along one dimension of a dispatch. */
const MAX_WORKGROUPS = 65_535;
export const RECORD_BYTES = 256;
/** Free memory is probed by allocating buffers of this size. */
const PROBE_BYTES = 2 ** 28;

/** One open GPU, with the adapter's own limits. */
export class GpuBackend {
  readonly kind = 'gpu';
  readonly timeline = new Timeline();
  readonly clock: GpuClock;
  /** The number of dispatches since the last submission. `breadth` is the invocations of the widest of them. */
  private launches = 0;
  private breadth = 0;
  private readonly programs = new Memo<Promise<Program<string>>>(128);
  private fault: Error | undefined;
  /** The bytes of the storage buffers that are alive. */
  private storedBytes = 0;
  private sharesMemory: Promise<boolean> | undefined;

  /** `instance` is kept only to keep it alive, since Dawn frees the device along with it. */
  constructor(
    readonly device: GPUDevice,
    readonly instance: GPU,
    readonly adapter: Adapter,
  ) {
    this.timeline.clock = this.clock = gpuClock(device, this.timeline);
    device.addEventListener(
      'uncapturederror',
      ({ error }) => (this.fault ??= new Error(`The GPU reported: ${error.message.split('\n')[0]}`)),
    );
  }

  get software(): boolean {
    return this.adapter.software;
  }

  /** Throws if any command has failed, since what was read back would then be stale. */
  check(): void {
    const { fault } = this;
    this.fault = undefined;
    if (fault) throw fault;
  }

  /** The most bytes that a shader can bind as one buffer. */
  get maxBytes(): number {
    const { maxStorageBufferBindingSize, maxBufferSize } = this.device.limits;
    return Math.min(maxStorageBufferBindingSize, maxBufferSize, Number(process.env.SPIKEWAVE_GPU_BINDING) || Infinity);
  }

  /**
   * Returns how many of these bytes a solver can have, where `held` bytes will be freed first. A GPU that shares main
   * memory would promise more than there is, so all its buffers must fit in `hostBytes`.
   */
  async availableBytes(bytes: number, held = 0, hostBytes = freeHostMemory()): Promise<number> {
    const free = Math.max(hostBytes - Math.max(this.storedBytes - held, 0), 0);
    const size = Math.min(PROBE_BYTES, this.maxBytes);
    const shared = bytes > free && (await (this.sharesMemory ??= sharesMainMemory(this.device, this.adapter, size)));
    const wanted = shared ? free : bytes;
    return this.software || wanted <= held ? wanted : this.probeMemory(wanted, held, size);
  }

  /**
   * WebGPU does not say how much memory is free, so this allocates buffers of `size` until one fails, and frees them.
   */
  private async probeMemory(bytes: number, held: number, size: number): Promise<number> {
    const { device } = this;
    const taken: GPUBuffer[] = [];
    // One more buffer is asked for, as a margin for padding and readback.
    while ((taken.length - 1) * size < bytes - held) {
      device.pushErrorScope('out-of-memory');
      const buffer = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE });
      if (await device.popErrorScope()) break;
      taken.push(buffer);
    }
    for (const buffer of taken) buffer.destroy();
    await this.reclaim();
    return Math.min(bytes, held + Math.max(taken.length - 1, 0) * size);
  }

  /**
   * Waits until the memory of disposed solvers is free. A solver destroys its buffers a moment later, and Dawn frees
   * them with its next work.
   */
  async reclaim(): Promise<void> {
    await setImmediate();
    this.device.queue.submit([]);
    await this.device.queue.onSubmittedWorkDone();
  }

  storage(bytes: number, what: string): GPUBuffer {
    if (bytes > this.maxBytes) {
      const [needed, limit] = [bytes, this.maxBytes].map((size) => formatScaled(size, 'B'));
      throw new Error(
        `${what} would take ${needed} in one buffer, and this GPU's limit is ${limit}. Make the run smaller, or use the CPU.`,
      );
    }
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = this.device.createBuffer({ size: Math.max(bytes, 32), usage });
    const destroy = buffer.destroy.bind(buffer);
    let counted = bytes;
    this.storedBytes += counted;
    buffer.destroy = () => {
      this.storedBytes -= counted;
      counted = 0;
      destroy();
    };
    return buffer;
  }

  uniform(bytes: number): GPUBuffer {
    return this.device.createBuffer({ size: bytes, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  }

  compile<Entry extends string>(
    key: string,
    print: () => string,
    bindings: BindingKind[],
    entries: Entry[],
  ): Promise<Program<Entry>> {
    return this.programs.get(key, async () => {
      const { device } = this;
      const module = device.createShaderModule({
        code: `const WORKGROUP_SIZE = ${WORKGROUP_SIZE}u;\n${print()}`,
      });
      const layout = device.createBindGroupLayout({
        entries: bindings.map((type, binding) => ({
          binding,
          visibility: GPUShaderStage.COMPUTE,
          buffer: type === 'record' ? { type: 'uniform', hasDynamicOffset: true } : { type },
        })),
      });
      const shared = device.createPipelineLayout({ bindGroupLayouts: [layout] });
      const pipelines = entries.map(async (entryPoint) => {
        const compute = { module, entryPoint };
        return [entryPoint, await device.createComputePipelineAsync({ layout: shared, compute })] as const;
      });
      // The pipelines are begun before any wait, so that the driver builds them while the caller does other work.
      const built = Promise.all(pipelines);
      const [info] = await Promise.all([module.getCompilationInfo(), built.catch(() => undefined)]);
      const error = info.messages.find(({ type }) => type === 'error');
      if (error) throw new Error(`The GPU could not compile the model: ${error.message}`);
      return { layout, pipelines: Object.fromEntries(await built) };
    });
  }

  /** Begins a compute pass that may be timed. Its encoder must be submitted through `submit`. */
  beginPass(encoder: GPUCommandEncoder, activity: Activity): GPUComputePassEncoder {
    const timestampWrites = this.clock.writes(encoder, activity);
    return encoder.beginComputePass(timestampWrites && { timestampWrites });
  }

  submit(encoder: GPUCommandEncoder): void {
    if (this.launches > 0) this.timeline.launched(this.launches);
    this.clock.submit(encoder, this.breadth);
    noteSubmission();
    this.launches = this.breadth = 0;
  }

  bind(layout: GPUBindGroupLayout, buffers: (GPUBuffer | GPUBufferBinding)[]): GPUBindGroup {
    return this.device.createBindGroup({
      layout,
      entries: buffers.map((buffer, binding) => ({ binding, resource: 'buffer' in buffer ? buffer : { buffer } })),
    });
  }

  /** Dispatches this many invocations. The grid is folded into two dimensions where one would pass the limit. */
  dispatch(
    pass: GPUComputePassEncoder,
    pipeline: GPUComputePipeline,
    invocations: number,
    groupSize = WORKGROUP_SIZE,
    times = 1,
  ): void {
    if (invocations === 0) return;
    const groups = Math.ceil(invocations / groupSize);
    const rows = Math.ceil(groups / MAX_WORKGROUPS);
    this.launches += times;
    this.breadth = Math.max(this.breadth, invocations);
    pass.setPipeline(pipeline);
    for (let i = 0; i < times; i++) pass.dispatchWorkgroups(Math.ceil(groups / rows), rows);
  }
}
