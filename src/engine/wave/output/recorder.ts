import { present } from '../../../core/assert';
import { pick, type Scope } from '../../../core/experiment/scope';
import { clock, stepOfSample } from '../../../core/experiment/timing';
import type { Failure } from '../../../core/messages';
import { range } from '../../../core/range';
import { ProbeMeasures, spectrumSamples, spectrumStride, type MeasureState } from '../../../core/wave/outputs/measures';
import { probeTables, type WaveProbeTable } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { WaveSettings } from '../../../core/wave/schema/experiment';
import { CODES, recordBytes, type PackedRows, type RowPacking } from '../../rows';
import type { Output, Recorder } from '../../solver';
import { Scratch } from '../../system/scratch';
import type { WaveState } from '../decomposition/state';
import type { WaveBatch, WaveSolver } from '../solver/solver';
import { FieldWriter } from './fields';
import { isBounded, overflowAt, overflows } from './overflow';

interface Positions {
  from: number;
  to: number;
}

/** A table of probes. Each of its records holds the samples of one member at one time. */
interface ProbeOutput {
  packing: RowPacking;
  /** The places of a record's values among a member's samples. */
  places: Int32Array;
  scratch: Scratch;
}

interface SavedMember {
  diverged: number | undefined;
  probes: MeasureState[];
}

const NEGATIVE_ZERO = 1 << 31;

/**
 * Copies samples into a record, and gives the place after them. A float32 is copied as its bits. It may come straight
 * from a GPU, so its zero is given the sign that a sum of parts would have.
 */
function copySamples(
  samples: Int32Array | Float64Array,
  base: number,
  places: Int32Array,
  view: DataView,
  at: number,
): number {
  const { length } = places;
  if (samples instanceof Float64Array) {
    for (let i = 0; i < length; i++, at += 8) view.setFloat64(at, samples[base + places[i]], true);
    return at;
  }
  for (let i = 0; i < length; i++, at += 4) {
    const bits = samples[base + places[i]];
    view.setInt32(at, bits === NEGATIVE_ZERO ? 0 : bits, true);
  }
  return at;
}

/** Records the probes, measures and fields of a launch. A point's rows stop where it diverged. */
export class WaveRecorder implements Recorder<WavePlan, WaveBatch, WaveState> {
  private readonly diverged = new Map<number, number>();
  private readonly positions = new Map<string, Positions>();
  private readonly tables: ProbeOutput[];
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
    this.tables = probeTables(scope.settings).map((table) => this.outputOf(table));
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

  rows(batch: WaveBatch): PackedRows[] {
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
    const { samples } = batch;
    const source =
      samples instanceof Float32Array ? new Int32Array(samples.buffer, samples.byteOffset, samples.length) : samples;
    const records = finite.reduce((sum, { length }) => sum + length, 0);
    return this.tables.map(({ packing, places, scratch }) => {
      const length = records * recordBytes(packing);
      const view = new DataView(scratch.take(length));
      let at = 0;
      this.scope.points.forEach((point, member) => {
        for (const sample of finite[member]) {
          view.setUint32(at, point, true);
          view.setFloat64(at + 4, times[sample], true);
          at = copySamples(source, (sample * plan.members.length + member) * width, places, view, at + 12);
        }
      });
      return { packing, bytes: new Uint8Array(view.buffer, 0, length) };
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

  private outputOf({ probes, byPosition }: WaveProbeTable): ProbeOutput {
    const positions = probes.map((name) => present(this.positions.get(name), name));
    const places = Int32Array.from(positions.flatMap(({ from, to }) => range(to - from, from)));
    const codes =
      CODES.u32 + CODES.f64 + (byPosition ? CODES.index : '') + CODES[this.plan.precision].repeat(probes.length);
    return { packing: { codes, shared: 2, group: places.length / probes.length }, places, scratch: new Scratch() };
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
      const measured = steps[sample] >= window[0] && steps[sample] <= window[1];
      let finite = measured || !overflows(samples, base, base + this.width);
      for (const { from, to, measures } of measured ? this.measured[member] : [])
        finite &&= isBounded(measures.add(times[sample], samples, base + from, base + to));
      if (!finite) {
        this.diverge(member, steps[sample]);
        return sample;
      }
    }
    return steps.length;
  }
}
