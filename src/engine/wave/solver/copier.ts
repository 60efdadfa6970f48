/** Copies strided views between a GPU's buffers, in as few dispatches as their bindings allow. */
import source from '../../../../kernels/wave/copy.wgsl?raw';
import { range } from '../../../core/range';
import { WORKGROUP_SIZE, type BindingKind, type GpuBackend, type Program } from '../../backend/gpu/backend';
import { repeatLines } from '../../compiler/wgsl';
import { loopsOf, viewLength, type Copy } from '../decomposition/strided-views';

const RUN = 4 * WORKGROUP_SIZE;
const MOST_BUFFERS = 16;

export type CopyKernel = Program<'copy'>;

/** The buffers that one dispatch can bind, besides its table. */
const maxBuffersOf = ({ device }: GpuBackend): number =>
  Math.min(device.limits.maxStorageBuffersPerShaderStage - 1, MOST_BUFFERS);

export function copyKernel(backend: GpuBackend): Promise<CopyKernel> {
  const bindings = range(maxBuffersOf(backend)).map((): BindingKind => 'storage');
  return backend.compile(
    'copy',
    () => repeatLines(source, bindings.length),
    ['read-only-storage', ...bindings],
    ['copy'],
  );
}

interface CopyDispatch {
  buffers: GPUBuffer[];
  copies: Copy<GPUBuffer>[];
}

function dispatchesOf(copies: Copy<GPUBuffer>[], maxBuffers: number): CopyDispatch[] {
  const dispatches: CopyDispatch[] = [];
  const latest = new Map<GPUBuffer, CopyDispatch>();
  for (const copy of copies) {
    const ends = [...new Set([copy.from.buffer, copy.to.buffer])];
    const lacking = ({ buffers }: CopyDispatch): GPUBuffer[] => ends.filter((buffer) => !buffers.includes(buffer));
    const near = [dispatches.at(-1), ...ends.map((buffer) => latest.get(buffer))].filter(
      (dispatch) => dispatch !== undefined,
    );
    const dispatch = near
      .filter((each) => each.buffers.length + lacking(each).length <= maxBuffers)
      .sort((a, b) => lacking(a).length - lacking(b).length)
      .at(0) ?? { buffers: [], copies: [] };
    if (dispatch.copies.push(copy) === 1) dispatches.push(dispatch);
    for (const buffer of lacking(dispatch)) {
      dispatch.buffers.push(buffer);
      latest.set(buffer, dispatch);
    }
  }
  return dispatches;
}

function tableOf({ buffers, copies }: CopyDispatch): Uint32Array<ArrayBuffer> {
  const runs = copies.map(({ from }) => Math.ceil(viewLength(from) / RUN));
  const views = copies.map((copy) => {
    const { from, to } = copy;
    const loops = loopsOf(copy).reverse();
    const ends = [from, to].map(({ buffer }) => buffers.indexOf(buffer));
    const head = [...ends, viewLength(from), from.offset, to.offset, loops.length];
    return [...head, ...loops.flatMap((loop) => [loop.count, loop.from, loop.to])];
  });
  const groups = runs.reduce((sum, count) => sum + count);
  const table = new Uint32Array(1 + 2 * groups + views.flat().length);
  table[0] = groups;
  let group = 1;
  let at = 1 + 2 * groups;
  views.forEach((view, i) => {
    for (let run = 0; run < runs[i]; run++) {
      table[group++] = at;
      table[group++] = run * RUN;
    }
    table.set(view, at);
    at += view.length;
  });
  return table;
}

export class Copier {
  /** No buffer may be bound twice for writing, so each unused binding has one of these. */
  private readonly fillers: GPUBuffer[] = [];
  private readonly dispatches: { table: GPUBuffer; binding: GPUBindGroup; groups: number }[];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: CopyKernel,
    copies: Copy<GPUBuffer>[],
  ) {
    this.dispatches = dispatchesOf(copies, maxBuffersOf(backend)).map((dispatch) => {
      const words = tableOf(dispatch);
      const table = backend.storage(words.byteLength, 'The edges of the macrocells');
      backend.device.queue.writeBuffer(table, 0, words);
      const unused = range(maxBuffersOf(backend) - dispatch.buffers.length).map(
        (i) => (this.fillers[i] ??= backend.storage(0, 'The edges of the macrocells')),
      );
      return { table, binding: backend.bind(kernel.layout, [table, ...dispatch.buffers, ...unused]), groups: words[0] };
    });
  }

  get empty(): boolean {
    return this.dispatches.length === 0;
  }

  run(pass: GPUComputePassEncoder): void {
    for (const { binding, groups } of this.dispatches) {
      pass.setBindGroup(0, binding);
      this.backend.dispatch(pass, this.kernel.pipelines.copy, groups * WORKGROUP_SIZE);
    }
  }

  destroy(): void {
    for (const buffer of [...this.dispatches.map(({ table }) => table), ...this.fillers]) buffer.destroy();
  }
}
