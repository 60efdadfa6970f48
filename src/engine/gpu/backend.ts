import { formatScaled } from '../../core/format';
import { Memo } from '../memo';

export type BindingKind = GPUBufferBindingType;

export interface Program<Entry extends string> {
  layout: GPUBindGroupLayout;
  pipelines: Record<Entry, GPUComputePipeline>;
}

const WORKGROUP_SIZE = 64;

/** One open GPU, with the adapter's own limits. */
export class GpuBackend {
  readonly kind = 'gpu';
  private readonly programs = new Memo<Promise<Program<string>>>(128);
  private fault: Error | undefined;

  /** `instance` is only held: Dawn frees the device along with it. */
  constructor(
    readonly device: GPUDevice,
    readonly instance: GPU,
  ) {
    device.addEventListener(
      'uncapturederror',
      ({ error }) => (this.fault ??= new Error(`The GPU reported: ${error.message.split('\n')[0]}`)),
    );
  }

  /** Throws if any command has failed, since what was read back would then be stale. */
  check(): void {
    const { fault } = this;
    this.fault = undefined;
    if (fault) throw fault;
  }

  /** The most bytes that a shader can bind as one buffer. */
  get maxBytes(): number {
    return Math.min(this.device.limits.maxStorageBufferBindingSize, this.device.limits.maxBufferSize);
  }

  storage(bytes: number, what: string): GPUBuffer {
    if (bytes > this.maxBytes) {
      const [needed, limit] = [bytes, this.maxBytes].map((size) => formatScaled(size, 'B'));
      throw new Error(
        `${what} would take ${needed} in one buffer, and this GPU's limit is ${limit}. Make the run smaller, or use the CPU.`,
      );
    }
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.device.createBuffer({ size: Math.max(bytes, 32), usage });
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
      const module = device.createShaderModule({ code: print() });
      const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === 'error');
      if (error) throw new Error(`The GPU could not compile the model: ${error.message}`);
      const layout = device.createBindGroupLayout({
        entries: bindings.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
      });
      const shared = device.createPipelineLayout({ bindGroupLayouts: [layout] });
      const pipelines = entries.map(async (entryPoint) => {
        const compute = { module, entryPoint, constants: { WORKGROUP_SIZE } };
        return [entryPoint, await device.createComputePipelineAsync({ layout: shared, compute })] as const;
      });
      return { layout, pipelines: Object.fromEntries(await Promise.all(pipelines)) };
    });
  }

  bind(layout: GPUBindGroupLayout, buffers: GPUBuffer[]): GPUBindGroup {
    return this.device.createBindGroup({
      layout,
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
  }

  /** One invocation a lane, folded into two dimensions where one would pass the limit. */
  dispatch(pass: GPUComputePassEncoder, pipeline: GPUComputePipeline, lanes: number): void {
    const groups = Math.ceil(lanes / WORKGROUP_SIZE);
    const rows = Math.ceil(groups / this.device.limits.maxComputeWorkgroupsPerDimension);
    pass.setPipeline(pipeline);
    pass.dispatchWorkgroups(Math.ceil(groups / rows), rows);
  }
}
