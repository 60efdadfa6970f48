/** Copies of strips between a GPU's buffers, in as few dispatches as their bindings allow. */
import source from '../../../../kernels/wave/copy.wgsl?raw';
import { range } from '../../../core/wave/grid';
import { WORKGROUP_SIZE, type BindingKind, type GpuBackend, type Program } from '../../gpu/backend';
import { loopsOf, stripLength, type Copy } from '../strips';

const SOURCES = 6;
const RUN = 4 * WORKGROUP_SIZE;
const BINDINGS: BindingKind[] = [
  'read-only-storage',
  'storage',
  ...range(SOURCES).map(() => 'read-only-storage' as const),
];

export type CopyKernel = Program<'copy'>;

export const copyKernel = (backend: GpuBackend): Promise<CopyKernel> =>
  backend.compile('copy', () => source, BINDINGS, ['copy']);

interface Round {
  target: GPUBuffer;
  sources: GPUBuffer[];
  copies: Copy<GPUBuffer>[];
}

function roundsOf(copies: Copy<GPUBuffer>[]): Round[] {
  const rounds = new Map<GPUBuffer, Round[]>();
  for (const copy of copies) {
    const [from, target] = [copy.from.buffer, copy.to.buffer];
    const own = rounds.get(target) ?? [];
    const has = ({ sources }: Round): boolean => from === target || sources.includes(from);
    const round = own.find(has) ??
      own.find(({ sources }) => sources.length < SOURCES) ?? { target, sources: [], copies: [] };
    if (round.copies.push(copy) === 1) rounds.set(target, [...own, round]);
    if (!has(round)) round.sources.push(from);
  }
  return [...rounds.values()].flat();
}

function tableOf({ sources, copies }: Round): Uint32Array<ArrayBuffer> {
  const runs = copies.map(({ from }) => Math.ceil(stripLength(from) / RUN));
  const strips = copies.map((copy) => {
    const { from, to } = copy;
    const loops = loopsOf(copy).reverse();
    const head = [sources.indexOf(from.buffer), stripLength(from), from.offset, to.offset, loops.length];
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
  private readonly rounds: { table: GPUBuffer; binding: GPUBindGroup; groups: number }[];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: CopyKernel,
    copies: Copy<GPUBuffer>[],
  ) {
    this.rounds = roundsOf(copies).map((round) => {
      const words = tableOf(round);
      const table = backend.storage(words.byteLength, 'The edges of the macrocells');
      backend.device.queue.writeBuffer(table, 0, words);
      const sources = range(SOURCES).map((i) => round.sources.at(i) ?? table);
      return { table, binding: backend.bind(kernel.layout, [table, round.target, ...sources]), groups: words[0] };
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
    for (const { table } of this.rounds) table.destroy();
  }
}
