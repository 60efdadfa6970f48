import { present } from '../../../core/assert';
import { pick, type Scope } from '../../../core/experiment/scope';
import { clock, stepOfSample } from '../../../core/experiment/timing';
import type { Failure } from '../../../core/messages';
import { ProbeMeasures, spectrumSamples, spectrumStride, type MeasureState } from '../../../core/wave/outputs/measures';
import { probeTables, type WaveProbeTable } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { WaveSettings } from '../../../core/wave/schema/experiment';
import type { Output, Recorder } from '../../solver';
import type { WaveState } from '../decomposition/state';
import type { WaveBatch, WaveSolver } from '../solver/solver';
import { FieldWriter } from './fields';
import { overflowAt, overflows } from './overflow';

interface Positions {
  from: number;
  to: number;
}

interface SavedMember {
  diverged: number | undefined;
  probes: MeasureState[];
}

/** Records the probes, measures and fields of a launch. A point's rows stop where it diverged. */
export class WaveRecorder implements Recorder<WavePlan, WaveBatch, WaveState> {
  private readonly diverged = new Map<number, number>();
  private readonly positions = new Map<string, Positions>();
  private readonly tables: WaveProbeTable[];
  private readonly measured: (Positions & { measures: ProbeMeasures })[][];
  private readonly fields: FieldWriter;
  private readonly timeOf: (step: number) => number;
  private readonly width: number;

  constructor(
    private readonly scope: Scope<WaveSettings>,
    private readonly plan: WavePlan,
  ) {
    const { probes, record } = scope.settings;
    let width = 0;
    for (const [name, probe] of probes)
      this.positions.set(name, { from: width, to: (width += probe.kind === 'line' ? scope.shared(probe.count) : 1) });
    this.width = width;
    this.tables = probeTables(scope.settings);
    this.measured = plan.members.map((_, member) => {
      const spectrumEvery = spectrumStride(scope, member, plan.grid, plan.dt * plan.sampleEvery);
      return [...this.positions.values()].map((positions) => ({
        ...positions,
        measures: new ProbeMeasures(
          spectrumSamples(probes.size, plan.steps, plan.sampleEvery * spectrumEvery),
          pick(scope.perPoint(record.arrivalLevel), member),
          plan.sampleEvery,
          spectrumEvery,
        ),
      }));
    });
    this.fields = new FieldWriter(scope, plan, this.tables.length, (member, step) => this.diverge(member, step));
    this.timeOf = clock(plan.dt);
  }

  get failures(): Failure[] {
    return [...this.diverged].map(([member, step]) => overflowAt(this.scope.points[member], this.timeOf(step)));
  }

  get exhausted(): boolean {
    return this.diverged.size === this.plan.members.length;
  }

  nextStop(step: number): number {
    return this.fields.nextStop(step);
  }

  stop(solver: WaveSolver, step: number, output: Output): Promise<void> {
    return this.fields.write(solver, step, output);
  }

  rows(batch: WaveBatch): Float64Array[] {
    const { plan, width } = this;
    const steps = Array.from({ length: width > 0 ? batch.sampleCount : 0 }, (_, i) =>
      stepOfSample(plan, batch.firstSample + i),
    );
    const times = steps.map(this.timeOf);
    const written = steps.flatMap((step, sample) =>
      step % plan.rowEvery === 0 || step === plan.steps ? [sample] : [],
    );
    const finite = plan.members.map((_, member) => {
      const count = this.measure(batch, member, steps, times);
      return count === steps.length ? written : written.filter((sample) => sample < count);
    });
    return this.tables.map(({ columns, probes, byPosition }) => {
      const positions = probes.map((name) => present(this.positions.get(name), name));
      const count = positions[0].to - positions[0].from;
      const rows = new Float64Array(finite.reduce((sum, samples) => sum + samples.length, 0) * count * columns.length);
      let at = 0;
      this.scope.points.forEach((point, member) => {
        for (const sample of finite[member]) {
          const base = (sample * plan.members.length + member) * width;
          for (let index = 0; index < count; index++) {
            rows[at++] = point;
            rows[at++] = times[sample];
            if (byPosition) rows[at++] = index;
            for (const { from } of positions) rows[at++] = batch.samples[base + from + index];
          }
        }
      });
      return rows;
    });
  }

  measures(): Promise<Float64Array> {
    const { dt, sampleEvery } = this.plan;
    return Promise.resolve(
      Float64Array.from(this.measured.flat().flatMap(({ measures }) => measures.finish(dt * sampleEvery))),
    );
  }

  *save(): Generator<SavedMember> {
    for (const [member, probes] of this.measured.entries())
      yield { diverged: this.diverged.get(member), probes: probes.map(({ measures }) => measures.save()) };
  }

  restore(members: Iterable<SavedMember>): void {
    let member = 0;
    for (const { diverged, probes } of members) {
      if (diverged !== undefined) this.diverge(member, diverged);
      this.measured[member++].forEach(({ measures }, i) => measures.restore(probes[i]));
    }
  }

  private diverge(member: number, step: number): void {
    if (!this.diverged.has(member)) this.diverged.set(member, step);
  }

  /** Returns how many of the member's samples came before it diverged. */
  private measure({ samples }: WaveBatch, member: number, steps: number[], times: number[]): number {
    if (this.diverged.has(member)) return 0;
    const { members, window } = this.plan;
    for (let sample = 0; sample < steps.length; sample++) {
      const base = (sample * members.length + member) * this.width;
      if (overflows(samples, base, base + this.width)) {
        this.diverge(member, steps[sample]);
        return sample;
      }
      if (steps[sample] < window[0] || steps[sample] > window[1]) continue;
      for (const { from, to, measures } of this.measured[member])
        measures.add(times[sample], samples, base + from, base + to);
    }
    return steps.length;
  }
}
