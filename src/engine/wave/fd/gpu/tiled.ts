/** Takes a plane at order 2 through several steps for each pass over its memory. */
import source from '../../../../../kernels/wave/tiled.wgsl?raw';
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt } from '../../../../core/wave/scheme';
import { repeatLines } from '../../../compiler/wgsl';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import { sampleSlot } from '../../batch';
import type { Recording } from '../../gpu/recording';
import type { Leg } from '../../method';
import { codeKeyOf, type Layout } from '../layout';
import { mirrorsOf } from '../mirrors';
import type { TapTables } from '../tap-tables';
import { bindPass, pairsOf, PASS_BINDINGS, wantsPasses, type Bound, type Row } from './passes';
import { printCell, printCommon } from './shaders';
import { NO_SAMPLE } from './tables';
import { HALO, OWN, SIDE, tileTableOf } from './tiles';

/** The steps of a pass, which is as many as the cells of a tile's halo. */
export const TURNS = HALO * OWN;

/** Smaller planes are mostly rim, and gain only while they are so few that launches set the pace. */
const [WIDE_CELLS, FEW_CELLS] = [256, 2 ** 21];

export const isTiled = ({ scheme, spans: [down, middle, across] }: Layout, lanes: number, software: boolean): boolean =>
  scheme.order === 2 &&
  !middle.axis &&
  [down, across].every(({ axis, count }) => axis && axis.low !== 'periodic' && count > OWN) &&
  wantsPasses(
    !software && (Math.min(down.count, across.count) >= WIDE_CELLS || lanes * down.count * across.count <= FEW_CELLS),
  );

export type TiledKernels = Record<'open' | 'rim', Program<'advance' | 'gather'>>;

export async function tiledKernelsOf(backend: GpuBackend, layout: Layout): Promise<TiledKernels> {
  const mirrors = mirrorsOf(layout);
  const RIGID = [0, 2].flatMap((span) =>
    [false, true].map((high) => Number(mirrors.some((side) => side.span === span && side.high === high))),
  );
  const compile = (RIM: boolean) => {
    const constants = {
      SIDE,
      HALO,
      OWN,
      RIM,
      RIGID,
      COUNT: [layout.spans[0].count, layout.spans[2].count],
    };
    const print = (): string =>
      [printCommon(layout, constants), printCell(layout, 'nextState'), repeatLines(source, OWN)].join('\n');
    return backend.compile(codeKeyOf(layout, constants), print, PASS_BINDINGS, ['advance', 'gather']);
  };
  const [open, rim] = await Promise.all([compile(false), compile(true)]);
  return { open, rim };
}

export class TiledSteps {
  private readonly spare: GPUBuffer;
  /** The cells that probes read, at each step of a pass. */
  private watched: GPUBuffer | undefined;
  private counts = { entries: 0, probes: 0, open: 0, rim: 0 };
  private row = { parts: 0, firstPart: 0 };
  /** By the pressure buffer that a pair begins in, and then by its pass. */
  private passes: GPUBindGroup[][] = [];
  private gathering: GPUBindGroup | undefined;

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernels: TiledKernels,
    private readonly layout: Layout,
    private readonly lanes: number,
  ) {
    this.spare = backend.storage(4 * lanes * layout.lengths.state, 'The grid');
  }

  /** Gives its words of the block's tables. */
  wire({ drives, probes }: TapTables): number[] {
    const { words, ...tiles } = tileTableOf(this.layout, this.lanes, drives, probes);
    this.counts = { ...tiles, entries: probes.index.length, probes: probes.key.length };
    return words;
  }

  connect(bound: Bound, row: Row): void {
    const { backend, spare } = this;
    const { layout } = this.kernels.rim;
    this.watched?.destroy();
    const watched = (this.watched = backend.storage(4 * TURNS * this.counts.entries, 'The samples of the probes'));
    this.passes = [bound.pressures, bound.pressures.toReversed()].map((pressures) =>
      pairsOf(backend, layout, { ...bound, pressures, samples: watched }, spare),
    );
    this.gathering = bindPass(backend, layout, { ...bound, pressures: [watched, bound.pressures[0]] }, spare);
    this.row = row;
  }

  /** The leg has an even number of steps, and not the run's first. */
  advance(recording: Recording, plan: WavePlan, { start, from, to }: Leg): void {
    for (let step = from; step < to; step += 2 * TURNS) {
      const turns = Math.min((to - step) / 2, TURNS);
      this.passes[from & 1].forEach((bindings, i) =>
        this.pass(recording, plan, bindings, { start, from: step + i * turns, to: step + (i + 1) * turns }),
      );
    }
  }

  dispose(): void {
    this.spare.destroy();
    this.watched?.destroy();
  }

  /** Its record is `Pass` in the kernel. */
  private pass(recording: Recording, plan: WavePlan, bindings: GPUBindGroup, { start, from, to }: Leg): void {
    const { backend, kernels, counts, row } = this;
    const [steps, firstSample, channels] = [range(TURNS, from), samplesIn(plan, start, to).first, plan.channels.length];
    const slots = steps.map((step) => (step < to ? sampleSlot(plan, firstSample, step + 1) : NO_SAMPLE));
    const record = recording.record(
      [
        ...steps.map(() => 0),
        ...slots.map((slot) => (slot < 0 ? NO_SAMPLE : row.firstPart + slot * row.parts)),
        ...[to - from, (from - start) * channels, channels, counts.entries, counts.open, counts.rim],
      ],
      steps.map((step) => mapWeightAt(plan.window, step)),
    );
    const { pass } = recording;
    pass.setBindGroup(0, bindings, [record]);
    for (const kind of ['open', 'rim'] as const)
      backend.dispatch(pass, kernels[kind].pipelines.advance, counts[kind] * SIDE * SIDE, SIDE * SIDE);
    if (counts.probes === 0 || slots.every((slot) => slot < 0)) return;
    pass.setBindGroup(0, this.gathering, [record]);
    backend.dispatch(pass, kernels.rim.pipelines.gather, counts.probes * (to - from));
  }
}
