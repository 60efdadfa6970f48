/** Takes a 1D grid through many steps in each dispatch. */
import { samplesIn } from '../../../../core/experiment/timing';
import type { WavePlan } from '../../../../core/wave/plan';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import type { CommandList } from '../../method/commands';
import type { ExchangeInterval } from '../../method/method';
import type { SampleRow } from '../../method/samples';
import type { WeightTables } from '../../method/weight-tables';
import { codeKeyOf, type FdLayout } from '../layout';
import type { LineTiling } from './line-tiling';
import { bindPass, pairsOf, PASS_BINDINGS, type BoundBuffers } from './passes';
import { printResident } from './resident';

const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];

export interface LineKernel extends Program<'advance'> {
  tiling: LineTiling;
}

export async function lineKernelOf(
  backend: GpuBackend,
  layout: FdLayout,
  tiling: LineTiling,
  driven: boolean,
): Promise<LineKernel> {
  const key = codeKeyOf(layout, [driven, tiling.halo, tiling.passed, tiling.overhang]);
  const print = (): string => printResident(layout, tiling, driven, backend.adapter);
  return { ...(await backend.compile(key, print, PASS_BINDINGS, ['advance'])), tiling };
}

/** An interval begins and ends in the first pressure buffer. */
export class LineSteps {
  private readonly spare: GPUBuffer;
  private sampled = false;
  private row: SampleRow = { partials: 0, firstPartial: 0 };
  private passes: GPUBindGroup[] = [];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: LineKernel,
    layout: FdLayout,
    private readonly members: number,
  ) {
    this.spare = backend.storage(kernel.tiling.tiles > 1 ? 4 * members * layout.lengths.state : 0, 'The grid');
  }

  /** Returns the words that this kernel adds to the block's tables. */
  setWeights({ probes }: WeightTables): number[] {
    this.sampled = probes.key.length > 0;
    return this.kernel.tiling.halos.flat().flatMap(([place, sign]) => [place, bitsOf(sign)]);
  }

  bindBatch(bound: BoundBuffers, row: SampleRow): void {
    const { backend, spare } = this;
    const { layout, tiling } = this.kernel;
    this.passes =
      tiling.tiles > 1
        ? pairsOf(backend, layout, bound, spare)
        : [bindPass(backend, layout, { ...bound, pressures: bound.pressures.toReversed() }, spare)];
    this.row = row;
  }

  advance(commands: CommandList, plan: WavePlan, { start, from, to }: ExchangeInterval): void {
    const { depth } = this.kernel.tiling;
    for (let step = from; step < to;) {
      for (const bindings of this.passes)
        this.pass(commands, plan, bindings, { start, from: step, to: (step = Math.min(step + depth, to)) });
    }
  }

  dispose(): void {
    this.spare.destroy();
  }

  /** Records one pass. Its record is `ExchangeInterval` in kernels/wave/fd/resident.wgsl. */
  private pass(
    commands: CommandList,
    plan: WavePlan,
    bindings: GPUBindGroup,
    { start, from, to }: ExchangeInterval,
  ): void {
    const { channels, sampleEvery, steps, window } = plan;
    const { sampled, row, kernel } = this;
    const record = commands.record([
      ...[from, to, channels.length, sampled ? row.partials : 0, sampled ? sampleEvery : steps, steps, ...window],
      ...[start, row.firstPartial + row.partials * samplesIn(plan, start, from).count],
    ]);
    const { pass } = commands;
    const { tiles, groupSize } = kernel.tiling;
    pass.setBindGroup(0, bindings, [record]);
    this.backend.dispatch(pass, kernel.pipelines.advance, this.members * tiles * groupSize, groupSize);
  }
}
