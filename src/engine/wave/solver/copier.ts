/** Copies of strips between a GPU's buffers, in as few dispatches as their bindings allow. */
import source from '../../../../kernels/wave/copy.wgsl?raw';
import { range } from '../../../core/range';
import { WORKGROUP_SIZE, type BindingKind, type GpuBackend, type Program } from '../../backend/gpu/backend';
import { repeatLines } from '../../compiler/wgsl';
import { loopsOf, stripLength, type Copy } from '../decomposition/strips';

const RUN = 4 * WORKGROUP_SIZE;
const MOST_BUFFERS = 16;

export type CopyKernel = Program<'copy'>;

/** The buffers that one dispatch can bind, besides its table. */
const reachOf = ({ device }: GpuBackend): number =>
  Math.min(device.limits.maxStorageBuffersPerShaderStage - 1, MOST_BUFFERS);

export function copyKernel(backend: GpuBackend): Promise<CopyKernel> {
  const bindings = range(reachOf(backend)).map((): BindingKind => 'storage');
  return backend.compile(
    'copy',
    () => repeatLines(source, bindings.length),
    ['read-only-storage', ...bindings],
    ['copy'],
  );
}

interface Round {
  buffers: GPUBuffer[];
  copies: Copy<GPUBuffer>[];
}

function roundsOf(copies: Copy<GPUBuffer>[], reach: number): Round[] {
  const rounds: Round[] = [];
  const latest = new Map<GPUBuffer, Round>();
  for (const copy of copies) {
    const ends = [...new Set([copy.from.buffer, copy.to.buffer])];
    const lacking = ({ buffers }: Round): GPUBuffer[] => ends.filter((buffer) => !buffers.includes(buffer));
    const near = [rounds.at(-1), ...ends.map((buffer) => latest.get(buffer))].filter((round) => round !== undefined);
    const round = near
      .filter((each) => each.buffers.length + lacking(each).length <= reach)
      .sort((a, b) => lacking(a).length - lacking(b).length)
      .at(0) ?? { buffers: [], copies: [] };
    if (round.copies.push(copy) === 1) rounds.push(round);
    for (const buffer of lacking(round)) {
      round.buffers.push(buffer);
      latest.set(buffer, round);
    }
  }
  return rounds;
}

function tableOf({ buffers, copies }: Round): Uint32Array<ArrayBuffer> {
  const runs = copies.map(({ from }) => Math.ceil(stripLength(from) / RUN));
  const strips = copies.map((copy) => {
    const { from, to } = copy;
    const loops = loopsOf(copy).reverse();
    const ends = [from, to].map(({ buffer }) => buffers.indexOf(buffer));
    const head = [...ends, stripLength(from), from.offset, to.offset, loops.length];
    return [...head, ...loops.flatMap((loop) => [loop.count, loop.from, loop.to])];
  });
  const groups = runs.reduce((sum, count) => sum + count);
  const table = new Uint32Array(1 + 2 * groups + strips.flat().length);
  table[0] = groups;
  let [group, at] = [1, 1 + 2 * groups];
  strips.forEach((strip, i) => {
    for (let run = 0; run < runs[i]; run++) [table[group++], table[group++]] = [at, run * RUN];
    table.set(strip, at);
    at += strip.length;
  });
  return table;
}

export class Copier {
  /** No buffer may be bound twice for writing, so each unused binding has one of these. */
  private readonly fillers: GPUBuffer[] = [];
  private readonly rounds: { table: GPUBuffer; binding: GPUBindGroup; groups: number }[];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: CopyKernel,
    copies: Copy<GPUBuffer>[],
  ) {
    this.rounds = roundsOf(copies, reachOf(backend)).map((round) => {
      const words = tableOf(round);
      const table = backend.storage(words.byteLength, 'The edges of the macrocells');
      backend.device.queue.writeBuffer(table, 0, words);
      const unused = range(reachOf(backend) - round.buffers.length).map(
        (i) => (this.fillers[i] ??= backend.storage(0, 'The edges of the macrocells')),
      );
      return { table, binding: backend.bind(kernel.layout, [table, ...round.buffers, ...unused]), groups: words[0] };
    });
  }

  get empty(): boolean {
    return this.rounds.length === 0;
  }

  run(pass: GPUComputePassEncoder): void {
    for (const { binding, groups } of this.rounds) {
      pass.setBindGroup(0, binding);
      this.backend.dispatch(pass, this.kernel.pipelines.copy, groups * WORKGROUP_SIZE);
    }
  }

  destroy(): void {
    for (const buffer of [...this.rounds.map(({ table }) => table), ...this.fillers]) buffer.destroy();
  }
}
