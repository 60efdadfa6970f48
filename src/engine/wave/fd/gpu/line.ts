/** Takes a line through many steps for each dispatch. */
import { samplesIn } from '../../../../core/experiment/timing';
import type { WavePlan } from '../../../../core/wave/plan';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import type { Recording } from '../../gpu/recording';
import type { Leg } from '../../method';
import { codeKeyOf, type Layout } from '../layout';
import type { TapTables } from '../tap-tables';
import { bindPass, pairsOf, PASS_BINDINGS, type Bound, type Row } from './passes';
import type { Residence } from './residence';
import { printResident } from './resident';
import { bitsOf } from './tables';

export interface LineKernel extends Program<'advance'> {
  residence: Residence;
}

export async function lineKernelOf(
  backend: GpuBackend,
  layout: Layout,
  residence: Residence,
  driven: boolean,
): Promise<LineKernel> {
  const key = codeKeyOf(layout, [driven, residence.halo, residence.passed, residence.overhang]);
  const print = (): string => printResident(layout, residence, driven, backend.adapter);
  return { ...(await backend.compile(key, print, PASS_BINDINGS, ['advance'])), residence };
}

/** A leg begins and ends in the first pressure buffer. */
export class LineSteps {
  private readonly spare: GPUBuffer;
  private sampled = false;
  private row: Row = { parts: 0, firstPart: 0 };
  private passes: GPUBindGroup[] = [];

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: LineKernel,
    layout: Layout,
    private readonly lanes: number,
  ) {
    this.spare = backend.storage(kernel.residence.tiles > 1 ? 4 * lanes * layout.lengths.state : 0, 'The grid');
  }

  /** Gives its words of the block's tables. */
  wire({ probes }: TapTables): number[] {
    this.sampled = probes.key.length > 0;
    return this.kernel.residence.halos.flat().flatMap(([place, sign]) => [place, bitsOf(sign)]);
  }

  connect(bound: Bound, row: Row): void {
    const { backend, spare } = this;
    const { layout, residence } = this.kernel;
    this.passes =
      residence.tiles > 1
        ? pairsOf(backend, layout, bound, spare)
        : [bindPass(backend, layout, { ...bound, pressures: bound.pressures.toReversed() }, spare)];
    this.row = row;
  }

  advance(recording: Recording, plan: WavePlan, { start, from, to }: Leg): void {
    const { depth } = this.kernel.residence;
    for (let step = from; step < to;) {
      for (const bindings of this.passes)
        this.pass(recording, plan, bindings, { start, from: step, to: (step = Math.min(step + depth, to)) });
    }
  }

  dispose(): void {
    this.spare.destroy();
  }

  /** Its record is `Leg` in kernels/wave/resident.wgsl. */
  private pass(recording: Recording, plan: WavePlan, bindings: GPUBindGroup, { start, from, to }: Leg): void {
    const { channels, sampleEvery, steps, window } = plan;
    const { sampled, row, kernel } = this;
    const record = recording.record([
      ...[from, to, channels.length, sampled ? row.parts : 0, sampled ? sampleEvery : steps, steps, ...window],
      ...[start, row.firstPart + row.parts * samplesIn(plan, start, from).count],
    ]);
    const [{ pass }, { tiles, groupSize }] = [recording, kernel.residence];
    pass.setBindGroup(0, bindings, [record]);
    this.backend.dispatch(pass, kernel.pipelines.advance, this.lanes * tiles * groupSize, groupSize);
  }
}
