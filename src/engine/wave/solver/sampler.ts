/**
 * Makes a batch's samples on a GPU, from their partial sums. Where lines make a sample wide, the GPU digests them too,
 * and only the samples that become rows are read back.
 */
import source from '../../../../kernels/wave/samples.wgsl?raw';
import { samplesIn } from '../../../core/experiment/timing';
import { range } from '../../../core/range';
import { DIGEST } from '../../../core/wave/outputs/measures';
import type { WavePlan } from '../../../core/wave/plan';
import { RECORD_BYTES, type GpuBackend, type Program } from '../../backend/gpu/backend';
import type { Range } from '../../backend/gpu/staging';
import { Scratch } from '../../system/scratch';
import type { CommandList } from '../method/commands';
import { rowsAmong, widthOf } from '../method/samples';
import type { BatchLayout } from './batch-layout';
import { joinSpans, SPAN, SPAN_WORDS } from './digest';
import type { WaveBatch } from './solver';

/** Each row is a copy of its own, which pays from this many positions on. */
const LEAST_DIGESTED = 2 ** 11;

export type SamplerKernel = Program<'add' | 'digest'>;

export const samplerKernel = (backend: GpuBackend): Promise<SamplerKernel> =>
  backend.compile(
    'samples',
    () => source,
    ['record', 'read-only-storage', 'read-only-storage', 'storage', 'storage'],
    ['add', 'digest'],
  );

/** Lists the spans of all members as the kernel's table has them. It is empty if the host is to digest. */
function spansOf(plan: WavePlan): number[][] {
  const { members, probeWidths } = plan;
  let end = 0;
  const spans = members.flatMap(() =>
    probeWidths.flatMap((width) => {
      const from = (end += width) - width;
      return range(Math.ceil(width / SPAN)).map((i) => [
        from + i * SPAN,
        Math.min(width - i * SPAN, SPAN),
        from + (width >> 1),
      ]);
    }),
  );
  return end >= Math.max(LEAST_DIGESTED, 2 * SPAN_WORDS * spans.length) ? spans : [];
}

export class Sampler {
  /** The values that are read back for an average sample. */
  readonly readValues: number;
  private readonly spans: number;
  private readonly partials: number;
  private readonly buffers: Record<'table' | 'samples' | 'digests', GPUBuffer>;
  private readonly binding: GPUBindGroup;
  private readonly joined = [new Scratch(), new Scratch()];

  /** A rank must not digest, since it has only some of a line's positions. The wait for a steady tone needs them all too. */
  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: SamplerKernel,
    private readonly plan: WavePlan,
    { positionOfPartial, capacity }: BatchLayout,
    bound: { partials: GPUBuffer; commands: CommandList },
    isRank: boolean,
  ) {
    const width = widthOf(plan);
    const spans = isRank || plan.tone ? [] : spansOf(plan);
    const words = new Uint32Array(2 * width + 3 * spans.length);
    // The partial sums of a position lie together.
    positionOfPartial.forEach((position, partial) => {
      if (words[2 * position + 1]++ === 0) words[2 * position] = partial;
    });
    words.set(spans.flat(), 2 * width);
    this.spans = spans.length;
    this.partials = positionOfPartial.length;
    this.readValues = spans.length > 0 ? (width * plan.sampleEvery) / plan.rowEvery + SPAN_WORDS * spans.length : width;
    const [table, samples, digests] = [
      words.length,
      capacity.sampleCount * width,
      capacity.sampleCount * SPAN_WORDS * spans.length,
    ].map((length) => backend.storage(4 * length, 'The samples of the probes'));
    backend.device.queue.writeBuffer(table, 0, words);
    this.buffers = { table, samples, digests };
    const record = { buffer: bound.commands.records, size: RECORD_BYTES };
    this.binding = backend.bind(kernel.layout, [record, table, bound.partials, samples, digests]);
  }

  /** Records the work on a batch's samples, and gives what is to be read back. */
  record(commands: CommandList, start: number, end: number): Range[] {
    const { backend, kernel, plan, spans } = this;
    const { samples, digests } = this.buffers;
    const { first, count } = samplesIn(plan, start, end);
    const width = widthOf(plan);
    const record = commands.record([count, this.partials, width, spans]);
    const { pass } = commands;
    pass.setBindGroup(0, this.binding, [record]);
    backend.dispatch(pass, kernel.pipelines.add, count * width);
    backend.dispatch(pass, kernel.pipelines.digest, count * spans);
    const rangeOf = (sample: number, length = 1): Range => ({
      buffer: samples,
      offset: 4 * sample * width,
      bytes: 4 * length * width,
    });
    const isThinned = spans > 0 && plan.rowEvery > plan.sampleEvery;
    return [
      { buffer: digests, offset: 0, bytes: 4 * count * spans * SPAN_WORDS },
      ...(isThinned ? rowsAmong(plan, first, count).map((sample) => rangeOf(sample)) : [rangeOf(0, count)]),
    ];
  }

  /** Makes a batch of what was read back. It is valid until the next but one. */
  batchOf(start: number, end: number, values: Float32Array): WaveBatch {
    const { plan, spans, joined } = this;
    const { first, count } = samplesIn(plan, start, end);
    const length = count * spans * SPAN_WORDS;
    const batch = { end, firstSample: first, sampleCount: count, samples: values.subarray(length) };
    if (spans === 0) return batch;
    const most = DIGEST.length * count * spans;
    const memory = new Float64Array(joined.reverse()[0].take(8 * most), 0, most);
    return { ...batch, digests: joinSpans(values.subarray(0, length), plan.probeWidths, memory) };
  }

  destroy(): void {
    for (const buffer of Object.values(this.buffers)) buffer.destroy();
  }
}
