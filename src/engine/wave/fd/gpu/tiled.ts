/** Takes a plane at order 2 through several steps for each pass over its memory. */
import source from '../../../../../kernels/wave/tiled.wgsl?raw';
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/wave/grid';
import type { WavePlan } from '../../../../core/wave/plan';
import { mapWeightAt } from '../../../../core/wave/scheme';
import type { GpuBackend, Program } from '../../../gpu/backend';
import { sampleSlot } from '../../batch';
import type { Recording } from '../../gpu/recording';
import type { Leg, Shared } from '../../method';
import { codeKeyOf, type Layout } from '../layout';
import { mirrorsOf } from '../mirrors';
import type { TapTables } from '../tap-tables';
import { BINDINGS, printCell, printCommon, repeatLines, type Bound } from './shaders';
import { NO_SAMPLE } from './tables';
import { OWN, SIDE, tileTableOf } from './tiles';

/** The steps of a pass, which is as many as the cells of a tile's halo. */
export const TURNS = OWN;

export const isTiled = ({ scheme, spans: [down, middle, across] }: Layout): boolean =>
  process.env.SPIKEWAVE_TILES === 'on' &&
  scheme.order === 2 &&
  !middle.axis &&
  [down, across].every(({ axis, count }) => axis && axis.low !== 'periodic' && count > OWN);

export type TiledKernels = Record<'open' | 'rim', Program<'advance' | 'gather'>>;

export async function tiledKernelsOf(backend: GpuBackend, layout: Layout): Promise<TiledKernels> {
  const mirrors = mirrorsOf(layout);
  const RIGID = [0, 2].flatMap((span) =>
    [false, true].map((high) => Number(mirrors.some((side) => side.span === span && side.high === high))),
  );
  const compile = (RIM: boolean) => {
    const constants = { SIDE, OWN, RIM, RIGID, COUNT: [layout.spans[0].count, layout.spans[2].count] };
    const print = (): string =>
      [printCommon(layout, constants), printCell(layout, 'nextState'), repeatLines(source, OWN)].join('\n');
    return backend.compile(codeKeyOf(layout, constants), print, [...BINDINGS, 'storage'], ['advance', 'gather']);
  };
  const [open, rim] = await Promise.all([compile(false), compile(true)]);
  return { open, rim };
}

/**
 * A tile reads its neighbours' cells as they were, so a pass cannot work in place. Passes come in pairs, out to a
 * second copy of the state and back, and leave everything where single steps would.
 */
export class TiledSteps {
  private readonly spare: GPUBuffer;
  /** The cells that probes read, at each step of a pass. */
  private watched: GPUBuffer | undefined;
  private counts = { entries: 0, probes: 0, at: 0, open: 0, rim: 0 };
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

  /** Gives the words that must lie from `at` on in the block's tables. */
  wire({ drives, probes }: TapTables, at: number): number[] {
    const { words, ...tiles } = tileTableOf(this.layout, this.lanes, drives, probes);
    this.counts = { ...tiles, at, entries: probes.index.length, probes: probes.key.length };
    return words;
  }

  connect({ record, pressures, state, medium, tables }: Bound, { signals, samples, ...row }: Shared<GPUBuffer>): void {
    const { backend, spare } = this;
    this.watched?.destroy();
    const watched = (this.watched = backend.storage(4 * TURNS * this.counts.entries, 'The samples of the probes'));
    const bind = (now: GPUBuffer, next: GPUBuffer, [from, to]: GPUBuffer[], into: GPUBuffer): GPUBindGroup =>
      backend.bind(this.kernels.rim.layout, [record, now, next, from, medium, tables, signals, into, to]);
    this.passes = [pressures, pressures.toReversed()].map(([home, away]) => [
      bind(home, away, [state, spare], watched),
      bind(away, home, [spare, state], watched),
    ]);
    this.gathering = bind(watched, pressures[0], [state, spare], samples);
    this.row = row;
  }

  /** The leg has an even number of steps, and not the run's first. It leaves the margins out of date. */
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
        ...[to - from, (from - start) * channels, channels, counts.entries, counts.at, counts.open, counts.rim],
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
