import { present } from '../../../core/assert';
import { pick, type Scope } from '../../../core/experiment/scope';
import { clock, stepOfSample } from '../../../core/experiment/timing';
import { WAV } from '../../../core/files/wav';
import type { Failure } from '../../../core/messages';
import { range } from '../../../core/range';
import type { Floats } from '../../../core/wave/math/floats';
import { AUDIO_RATE, AudioTrack, type AudioState } from '../../../core/wave/outputs/audio';
import {
  DIGEST,
  ProbeMeasures,
  spectrumSamples,
  spectrumStride,
  type MeasureState,
} from '../../../core/wave/outputs/measures';
import { probeTables, soundFilesOf, type WaveProbeTable } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { WaveSettings } from '../../../core/wave/schema/experiment';
import { CODES, recordBytes, type PackedRows, type RowPacking } from '../../rows';
import type { Output, Recorder } from '../../solver';
import { Scratch } from '../../system/scratch';
import type { WaveState } from '../decomposition/state';
import { rowsAmong } from '../method/samples';
import { digest } from '../solver/digest';
import type { WaveBatch, WaveSolver } from '../solver/solver';
import { FieldWriter } from './fields';
import { isBounded, overflowAt } from './overflow';

interface Positions {
  from: number;
  to: number;
}

/** A table of probes. Each of its records holds the samples of one member at one time. */
interface ProbeOutput {
  packing: RowPacking;
  /** The places of a record's values among a member's samples. */
  places: Int32Array;
  /** Whether the places follow one another. */
  isRun: boolean;
  scratch: Scratch;
}

interface SavedMember {
  diverged: number | undefined;
  probes: MeasureState[];
  sounds: (AudioState | undefined)[];
}

/** A run of fewer samples is copied faster by a loop than through views. */
const LEAST_RUN = 32;

/** Copies a member's samples into a record, and gives the place after them. */
function copySamples(
  samples: Floats,
  base: number,
  { places, isRun }: ProbeOutput,
  view: DataView,
  at: number,
): number {
  const { length } = places;
  const size = samples.BYTES_PER_ELEMENT;
  if (isRun && length >= LEAST_RUN) {
    const run = new Uint8Array(samples.buffer, samples.byteOffset + size * (base + places[0]), size * length);
    new Uint8Array(view.buffer, at).set(run);
  } else if (size === 4) for (let i = 0; i < length; i++) view.setFloat32(at + 4 * i, samples[base + places[i]], true);
  else for (let i = 0; i < length; i++) view.setFloat64(at + 8 * i, samples[base + places[i]], true);
  return at + size * length;
}

/** Records the probes, measures and fields of a launch. A point's rows stop where it diverged. */
export class WaveRecorder implements Recorder<WavePlan, WaveBatch, WaveState> {
  private readonly diverged = new Map<number, number>();
  private readonly positions = new Map<string, Positions>();
  private readonly tables: ProbeOutput[];
  private readonly measured: (Positions & { measures: ProbeMeasures; sound?: AudioTrack })[][];
  private readonly fields: FieldWriter;
  private readonly timeOf: (step: number) => number;
  private readonly width: number;
  private readonly digest = new Float64Array(DIGEST.length);

  constructor(
    private readonly scope: Scope<WaveSettings>,
    private readonly plan: WavePlan,
  ) {
    const { probes, record } = scope.settings;
    let width = 0;
    for (const [i, name] of [...probes.keys()].entries())
      this.positions.set(name, { from: width, to: (width += plan.probeWidths[i]) });
    this.width = width;
    this.tables = probeTables(scope.settings).map((table) => this.outputOf(table));
    this.measured = plan.members.map((_, member) => {
      const spectrumEvery = spectrumStride(scope, member, plan.grid, plan.dt * plan.sampleEvery);
      return [...this.positions.values()].map((positions) => ({
        ...positions,
        sound: record.audio ? new AudioTrack(plan.dt * plan.steps) : undefined,
        measures: new ProbeMeasures(
          positions.to - positions.from,
          spectrumSamples(probes.size, plan.tone?.length ?? plan.steps, plan.sampleEvery * spectrumEvery),
          pick(scope.perPoint(record.arrivalLevel), member),
          plan.sampleEvery,
          spectrumEvery,
          record.reverberation ? Math.ceil((plan.window[1] - plan.window[0] + 1) / plan.sampleEvery) + 1 : undefined,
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
    const { steps } = this.plan;
    return Math.min(this.fields.nextStop(step), this.scope.settings.record.audio && step <= steps ? steps : Infinity);
  }

  stop(solver: WaveSolver, step: number, output: Output): Promise<void> {
    if (step === this.plan.steps) this.writeSounds(output);
    return this.fields.write(solver, step, output);
  }

  rows(batch: WaveBatch): PackedRows[] {
    const { plan, width } = this;
    const steps = Array.from({ length: width > 0 ? batch.sampleCount : 0 }, (_, i) =>
      stepOfSample(plan, batch.firstSample + i),
    );
    const times = steps.map(this.timeOf);
    const written = rowsAmong(plan, batch.firstSample, steps.length);
    const finite = plan.members.map((_, member) => {
      const count = this.measure(batch, member, steps, times);
      return count === steps.length ? written : written.filter((sample) => sample < count);
    });
    const records = finite.reduce((sum, { length }) => sum + length, 0);
    return this.tables.map((table) => {
      const { packing, scratch } = table;
      const length = records * recordBytes(packing);
      const view = new DataView(scratch.take(length));
      let at = 0;
      this.scope.points.forEach((point, member) => {
        finite[member].forEach((sample, row) => {
          const base = ((batch.digests ? row : sample) * plan.members.length + member) * width;
          view.setUint32(at, point, true);
          view.setFloat64(at + 4, times[sample], true);
          at = copySamples(batch.samples, base, table, view, at + 12);
        });
      });
      return { packing, bytes: new Uint8Array(view.buffer, 0, length) };
    });
  }

  measures(): Promise<Float64Array> {
    const { dt, sampleEvery } = this.plan;
    return Promise.resolve(
      Float64Array.from(
        this.measured.flatMap((probes, member) => [
          ...probes.flatMap(({ measures }) => measures.finish(dt * sampleEvery)),
          ...this.fields.measuresOf(member),
        ]),
      ),
    );
  }

  *save(): Generator<SavedMember> {
    for (const [member, probes] of this.measured.entries())
      yield {
        diverged: this.diverged.get(member),
        probes: probes.map(({ measures }) => measures.save()),
        sounds: probes.map(({ sound }) => sound?.save()),
      };
  }

  restore(members: Iterable<SavedMember>): void {
    let member = 0;
    for (const { diverged, probes, sounds } of members) {
      if (diverged !== undefined) this.diverge(member, diverged);
      this.measured[member++].forEach(({ measures, sound }, i) => {
        measures.restore(probes[i]);
        if (sounds[i]) sound?.restore(sounds[i]);
      });
    }
  }

  private writeSounds(output: Output): void {
    this.scope.points.forEach((point, member) => {
      const files = soundFilesOf(this.scope.experiment, point);
      for (const [i, { sound }] of this.measured[member].entries())
        if (sound) output.bytes(files[i], WAV.write(AUDIO_RATE, sound.finish()));
    });
  }

  private outputOf({ probes, byPosition }: WaveProbeTable): ProbeOutput {
    const positions = probes.map((name) => present(this.positions.get(name), name));
    const places = Int32Array.from(positions.flatMap(({ from, to }) => range(to - from, from)));
    const codes =
      CODES.u32 + CODES.f64 + (byPosition ? CODES.index : '') + CODES[this.plan.precision].repeat(probes.length);
    const packing = { codes, shared: 2, group: places.length / probes.length };
    return { packing, places, isRun: places.every((place, i) => place === places[0] + i), scratch: new Scratch() };
  }

  private diverge(member: number, step: number): void {
    if (!this.diverged.has(member)) this.diverged.set(member, step);
  }

  /** Returns how many of the member's samples came before it diverged. */
  private measure({ samples, digests }: WaveBatch, member: number, steps: number[], times: number[]): number {
    if (this.diverged.has(member)) return 0;
    const { members, window } = this.plan;
    const probes = this.measured[member];
    const from = digests ?? this.digest;
    for (let sample = 0; sample < steps.length; sample++) {
      const index = sample * members.length + member;
      const measured = steps[sample] >= window[0] && steps[sample] <= window[1];
      let finite = true;
      for (let i = 0; finite && i < probes.length; i++) {
        const probe = probes[i];
        const at = digests ? (index * probes.length + i) * DIGEST.length : 0;
        if (!digests) digest(samples, index * this.width + probe.from, index * this.width + probe.to, from);
        finite = isBounded(from[at + DIGEST.level]);
        if (measured) probe.measures.add(times[sample], from, at);
        probe.sound?.add(times[sample], from[at + DIGEST.middle]);
      }
      if (!finite) {
        this.diverge(member, steps[sample]);
        return sample;
      }
    }
    return steps.length;
  }
}
