import { pick, type Scope } from '../../core/experiment/scope';
import { clock, stepOfSample } from '../../core/experiment/timing';
import type { Failure } from '../../core/messages';
import { ProbeMeasures, spectrumSamples, spectrumStride, type Gathered } from '../../core/wave/measures';
import type { WavePlan } from '../../core/wave/plan';
import type { WaveSettings } from '../../core/wave/schema/experiment';
import { probeTables, type ProbeTable } from '../../core/wave/tables';
import { present } from '../../core/assert';
import type { Output, Recorder } from '../solver';
import type { WaveBatch, WaveSolver } from './batch';
import { FieldWriter } from './fields';
import { overflowAt, overflows } from './overflow';
import type { WaveState } from './state';

interface Positions {
  from: number;
  to: number;
}

interface SavedLane {
  diverged: number | undefined;
  probes: Gathered[];
}

/** A point's rows stop where it diverged. */
export class WaveRecorder implements Recorder<WavePlan, WaveBatch, WaveState> {
  private readonly diverged = new Map<number, number>();
  private readonly positions = new Map<string, Positions>();
  private readonly tables: ProbeTable[];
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
    this.measured = plan.lanes.map((_, lane) => {
      const spectrumEvery = spectrumStride(scope, lane, plan.grid, plan.dt * plan.sampleEvery);
      return [...this.positions.values()].map((positions) => ({
        ...positions,
        measures: new ProbeMeasures(
          spectrumSamples(probes.size, plan.steps, plan.sampleEvery * spectrumEvery),
          pick(scope.perPoint(record.arrivalLevel), lane),
          plan.sampleEvery,
          spectrumEvery,
        ),
      }));
    });
    this.fields = new FieldWriter(scope, plan, this.tables.length, (lane, step) => this.diverge(lane, step));
    this.timeOf = clock(plan.dt);
  }

  get failures(): Failure[] {
    return [...this.diverged].map(([lane, step]) => overflowAt(this.scope.points[lane], this.timeOf(step)));
  }

  get exhausted(): boolean {
    return this.diverged.size === this.plan.lanes.length;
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
    const sound = plan.lanes.map((_, lane) => {
      const count = this.measure(batch, lane, steps, times);
      return count === steps.length ? written : written.filter((sample) => sample < count);
    });
    return this.tables.map(({ columns, probes, byPosition }) => {
      const positions = probes.map((name) => present(this.positions.get(name), name));
      const count = positions[0].to - positions[0].from;
      const rows = new Float64Array(sound.reduce((sum, samples) => sum + samples.length, 0) * count * columns.length);
      let at = 0;
      this.scope.points.forEach((point, lane) => {
        for (const sample of sound[lane]) {
          const base = (sample * plan.lanes.length + lane) * width;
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

  *save(): Generator<SavedLane> {
    for (const [lane, probes] of this.measured.entries())
      yield { diverged: this.diverged.get(lane), probes: probes.map(({ measures }) => measures.save()) };
  }

  restore(lanes: Iterable<SavedLane>): void {
    let lane = 0;
    for (const { diverged, probes } of lanes) {
      if (diverged !== undefined) this.diverge(lane, diverged);
      this.measured[lane++].forEach(({ measures }, i) => measures.restore(probes[i]));
    }
  }

  private diverge(lane: number, step: number): void {
    if (!this.diverged.has(lane)) this.diverged.set(lane, step);
  }

  /** Returns how many of the lane's samples came before it diverged. */
  private measure({ samples }: WaveBatch, lane: number, steps: number[], times: number[]): number {
    if (this.diverged.has(lane)) return 0;
    const { lanes, window } = this.plan;
    for (let sample = 0; sample < steps.length; sample++) {
      const base = (sample * lanes.length + lane) * this.width;
      if (overflows(samples, base, base + this.width)) {
        this.diverge(lane, steps[sample]);
        return sample;
      }
      if (steps[sample] < window[0] || steps[sample] > window[1]) continue;
      for (const { from, to, measures } of this.measured[lane])
        measures.add(times[sample], samples, base + from, base + to);
    }
    return steps.length;
  }
}
