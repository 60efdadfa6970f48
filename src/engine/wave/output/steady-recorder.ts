/** Records a run that has no duration. It waits until the tone is steady, measures some periods, and ends the run. */
import { clock } from '../../../core/experiment/timing';
import { formatQuantity } from '../../../core/format';
import type { Failure } from '../../../core/messages';
import { latticeOf, type Grid } from '../../../core/wave/grid/grid';
import type { Lattice } from '../../../core/wave/live';
import { Settling, type SettlingState } from '../../../core/wave/outputs/settling';
import { probeMeasures } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { ToneSteps } from '../../../core/wave/resolution/tone';
import type { WaveScope } from '../../../core/wave/schema/experiment';
import type { PackedRows } from '../../rows';
import type { Output, Recorder } from '../../solver';
import type { WaveState } from '../decomposition/state';
import type { WaveBatch, WaveSolver } from '../solver/solver';
import { overflowAt, overflows } from './overflow';
import { WaveRecorder } from './recorder';

/** The most nodes along an axis that are watched, for one, two and three axes. */
const WATCHED = [2 ** 16, 256, 48];

/** A thinned lattice lies off the sides, where it could meet only the nodes of a standing wave. */
function watchedLattice(grid: Grid): Lattice {
  const { stride } = latticeOf(grid, WATCHED[grid.axes.length - 1]);
  const first = stride.map((each) => Math.floor(each / 3));
  return { first, stride, count: grid.axes.map(({ nodes }, axis) => Math.ceil((nodes - first[axis]) / stride[axis])) };
}

interface SavedWait {
  settling: SettlingState;
  settled: number | undefined;
  /** The probes' last samples. */
  latest: Float64Array;
}

/** The members of a launch are all alike, so the first one decides. */
export class SteadyRecorder implements Recorder<WavePlan, WaveBatch, WaveState> {
  /** Until the tone is steady, this recorder's window lies after the run's limit. */
  private recorder: WaveRecorder;
  private settling: Settling;
  /** The step after which the window opens. */
  private settled: number | undefined;
  private latest: Float64Array = new Float64Array();
  private ended = false;
  private failure: Omit<Failure, 'point'> | undefined;

  constructor(
    private readonly scope: WaveScope,
    private readonly plan: WavePlan,
    private readonly tone: ToneSteps,
  ) {
    this.recorder = new WaveRecorder(scope, plan);
    this.settling = new Settling(tone);
  }

  get failures(): Failure[] {
    const { failure, recorder, scope } = this;
    return failure && !recorder.exhausted
      ? [...scope.points].map((point) => ({ ...failure, point }))
      : recorder.failures;
  }

  get exhausted(): boolean {
    return this.ended || this.failure !== undefined || this.recorder.exhausted;
  }

  rows(batch: WaveBatch): PackedRows[] {
    const width = this.plan.members[0].positions.length;
    const last = (batch.sampleCount - 1) * this.plan.members.length * width;
    this.latest = Float64Array.from(batch.samples.subarray(last, last + width));
    return this.recorder.rows(batch);
  }

  nextStop(): number {
    const { settled, settling, tone } = this;
    return settled === undefined ? Math.min(settling.nextReading, tone.limit) : settled + tone.length;
  }

  async stop(solver: WaveSolver, step: number, output: Output): Promise<void> {
    const time = clock(this.plan.dt)(step);
    if (this.settled !== undefined) {
      await this.recorder.stop(solver, step, output);
      this.ended = true;
    } else if (step === this.tone.limit) {
      const cause = `the tone had not settled after ${formatQuantity(time, 's')}. Give a duration, or lengthen the ramp, or add some loss`;
      this.failure = { status: 'diverged', time, cause };
    } else {
      const lattice = watchedLattice(this.plan.grid);
      const nodes = await solver.read({ field: 'pressure', lattice, firstMember: 0, members: 1 });
      if (overflows(nodes, 0, nodes.length)) this.failure = overflowAt(0, time);
      else if (this.settling.add(nodes, this.latest)) await this.openWindow(solver, step);
    }
  }

  /** The window sees no arrival. The checks have shown the frequency to be the tone's, and so few periods would blur it. */
  async measures(): Promise<Float64Array> {
    const names = probeMeasures(this.scope.settings);
    const all = await this.recorder.measures();
    const own = [...all.subarray(0, all.length / this.plan.members.length)].map((value, i) => {
      if (i >= this.scope.settings.probes.size * names.length) return value;
      const measure = names[i % names.length];
      if (measure === 'arrival_s' || Number.isNaN(value)) return NaN;
      return measure === 'frequency_Hz' ? this.tone.frequency : value;
    });
    const settled = this.settled === undefined ? NaN : clock(this.plan.dt)(this.settled);
    return Float64Array.from(this.plan.members.flatMap(() => [...own, settled]));
  }

  *save(): Generator {
    yield { settling: this.settling.state, settled: this.settled, latest: this.latest } satisfies SavedWait;
    yield* this.recorder.save();
  }

  async restore(chunks: Iterable<unknown>, solver: WaveSolver): Promise<void> {
    const [{ settling, settled, latest }, ...members] = [...chunks] as [SavedWait, ...never[]];
    this.settling = new Settling(this.tone, settling);
    this.latest = latest;
    if (settled !== undefined) await this.openWindow(solver, settled);
    this.recorder.restore(members);
  }

  private async openWindow(solver: WaveSolver, settled: number): Promise<void> {
    const steps = settled + this.tone.length;
    const window: [number, number] = [settled + 1, steps];
    this.settled = settled;
    this.recorder = new WaveRecorder(this.scope, { ...this.plan, steps, window });
    await solver.setWindow(window);
  }
}
