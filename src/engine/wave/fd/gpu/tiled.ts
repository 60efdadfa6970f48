/** Takes a 2D grid at order 2 through several steps in each pass over its memory, by overlapped tiling in time. */
import source from '../../../../../kernels/wave/fd/tiled.wgsl?raw';
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/range';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt } from '../../../../core/wave/scheme/scheme';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import { repeatLines } from '../../../compiler/wgsl';
import type { CommandList } from '../../method/commands';
import type { ExchangeInterval } from '../../method/method';
import { sampleSlot, type SampleRow } from '../../method/samples';
import type { WeightTables } from '../../method/weight-tables';
import { codeKeyOf, type FdLayout } from '../layout';
import { mirrorsOf } from '../mirrors';
import { bindPass, pairsOf, PASS_BINDINGS, wantsPasses, type BoundBuffers } from './passes';
import { printCell, printCommon } from './shaders';
import { HALO, OWN, SIDE, tileTableOf } from './tiles';

/** The steps of a pass, which is as many as the cells of a tile's halo. */
export const PASS_STEPS = HALO * OWN;

/** In a record, this marks a step that takes no sample. */
const NO_SAMPLE = -1;

/**
 * Grids narrower than this have mostly boundary tiles. They gain only up to `FEW_CELLS` in all, where the cost of
 * dispatches dominates.
 */
const WIDE_CELLS = 256;
const FEW_CELLS = 2 ** 21;

export const isTiled = (
  { scheme, dims: [down, middle, across] }: FdLayout,
  members: number,
  software: boolean,
): boolean =>
  scheme.order === 2 &&
  !middle.axis &&
  [down, across].every(({ axis, count }) => axis && axis.low !== 'periodic' && count > OWN) &&
  wantsPasses(
    !software && (Math.min(down.count, across.count) >= WIDE_CELLS || members * down.count * across.count <= FEW_CELLS),
  );

export type TiledKernels = Record<'interior' | 'boundary', Program<'advance' | 'gather'>>;

export async function tiledKernelsOf(backend: GpuBackend, layout: FdLayout): Promise<TiledKernels> {
  const mirrors = mirrorsOf(layout);
  const RIGID = [0, 2].flatMap((dim) =>
    [false, true].map((high) => Number(mirrors.some((side) => side.dim === dim && side.high === high))),
  );
  const compile = (BOUNDARY: boolean) => {
    const constants = {
      SIDE,
      HALO,
      OWN,
      BOUNDARY,
      RIGID,
      COUNT: [layout.dims[0].count, layout.dims[2].count],
    };
    const print = (): string =>
      [printCommon(layout, constants), printCell(layout, 'nextState'), repeatLines(source, OWN)].join('\n');
    return backend.compile(codeKeyOf(layout, constants), print, PASS_BINDINGS, ['advance', 'gather']);
  };
  const [interior, boundary] = await Promise.all([compile(false), compile(true)]);
  return { interior, boundary };
}

export class TiledSteps {
  private readonly spare: GPUBuffer;
  /** The pressures that probes read, at each step of a pass. */
  private watched: GPUBuffer | undefined;
  private counts = { entries: 0, probes: 0, interior: 0, boundary: 0 };
  private row: SampleRow = { partials: 0, firstPartial: 0 };
  /** The bind groups, by the pressure buffer that a pair of passes begins in, and then by the pass. */
  private passes: GPUBindGroup[][] = [];
  private gathering: GPUBindGroup | undefined;

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernels: TiledKernels,
    private readonly layout: FdLayout,
    private readonly members: number,
  ) {
    this.spare = backend.storage(4 * members * layout.lengths.state, 'The grid');
  }

  /** Returns the words that this kernel adds to the block's tables. */
  setWeights({ injections, probes }: WeightTables): number[] {
    const { words, ...tiles } = tileTableOf(this.layout, this.members, injections, probes);
    this.counts = { ...tiles, entries: probes.index.length, probes: probes.key.length };
    return words;
  }

  bindBatch(bound: BoundBuffers, row: SampleRow): void {
    const { backend, spare } = this;
    const { layout } = this.kernels.boundary;
    this.watched?.destroy();
    const watched = (this.watched = backend.storage(4 * PASS_STEPS * this.counts.entries, 'The samples of the probes'));
    this.passes = [bound.pressures, bound.pressures.toReversed()].map((pressures) =>
      pairsOf(backend, layout, { ...bound, pressures, samples: watched }, spare),
    );
    this.gathering = bindPass(backend, layout, { ...bound, pressures: [watched, bound.pressures[0]] }, spare);
    this.row = row;
  }

  /** The interval must have an even number of steps, and must not include the run's first. */
  advance(commands: CommandList, plan: WavePlan, { start, from, to }: ExchangeInterval): void {
    for (let step = from; step < to; step += 2 * PASS_STEPS) {
      const count = Math.min((to - step) / 2, PASS_STEPS);
      this.passes[from & 1].forEach((bindings, i) =>
        this.pass(commands, plan, bindings, { start, from: step + i * count, to: step + (i + 1) * count }),
      );
    }
  }

  dispose(): void {
    this.spare.destroy();
    this.watched?.destroy();
  }

  /** Records one pass. Its record is `Pass` in kernels/wave/fd/tiled.wgsl. */
  private pass(
    commands: CommandList,
    plan: WavePlan,
    bindings: GPUBindGroup,
    { start, from, to }: ExchangeInterval,
  ): void {
    const { backend, kernels, counts, row } = this;
    const steps = range(PASS_STEPS, from);
    const firstSample = samplesIn(plan, start, to).first;
    const channels = plan.channels.length;
    const slots = steps.map((step) => (step < to ? sampleSlot(plan, firstSample, step + 1) : NO_SAMPLE));
    const record = commands.record(
      [
        ...steps.map(() => 0),
        ...slots.map((slot) => (slot < 0 ? NO_SAMPLE : row.firstPartial + slot * row.partials)),
        ...[to - from, (from - start) * channels, channels, counts.entries, counts.interior, counts.boundary],
      ],
      steps.map((step) => mapWeightAt(plan.window, step)),
    );
    const { pass } = commands;
    pass.setBindGroup(0, bindings, [record]);
    for (const kind of ['interior', 'boundary'] as const)
      backend.dispatch(pass, kernels[kind].pipelines.advance, counts[kind] * SIDE * SIDE, SIDE * SIDE);
    if (counts.probes === 0 || slots.every((slot) => slot < 0)) return;
    pass.setBindGroup(0, this.gathering, [record]);
    backend.dispatch(pass, kernels.boundary.pipelines.gather, counts.probes * (to - from));
  }
}
