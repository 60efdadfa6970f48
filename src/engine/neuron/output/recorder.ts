import { clock, stepOfSample } from '../../../core/experiment/timing';
import type { Failure } from '../../../core/messages';
import { sizeOf } from '../../../core/neuron/cells';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { planProbe, probeReader } from '../../../core/neuron/probes';
import type { NeuronScope } from '../../../core/neuron/schema';
import { neuronTables, probeTables, type NeuronProbeTable } from '../../../core/neuron/tables';
import { CODES, NO_ROWS, recordBytes, type PackedRows } from '../../rows';
import type { Output, Recorder } from '../../solver';
import { Scratch } from '../../system/scratch';
import type { NeuronBatch, NeuronSolver, NeuronState } from '../batch';
import { EventReader, type Divergence } from './events';
import { listings } from './listings';
import { measure, MEASURED_VARIABLES } from './measures';
import { nextWeightStep, weightRows, weightVariables } from './weights';

/** Turns batches into the rows of the result tables. A point's rows stop where it diverged. */
export class NeuronRecorder implements Recorder<NeuronPlan, NeuronBatch, NeuronState> {
  private readonly events: EventReader;
  private readonly samplers: ((batch: NeuronBatch) => PackedRows)[];
  /** The rows that are known before the run. They are emptied once they have been given. */
  private listed: PackedRows[];

  constructor(
    private readonly scope: NeuronScope,
    private readonly plan: NeuronPlan,
  ) {
    this.events = new EventReader(plan);
    this.samplers = probeTables(scope.settings).map((table) => this.sampler(table));
    this.listed = listings(scope, plan);
  }

  get failures(): Failure[] {
    return [...this.events.diverged].map(([i, { time, cause }]) => ({
      point: this.scope.points[i],
      status: 'diverged',
      time,
      cause,
    }));
  }

  get exhausted(): boolean {
    return this.events.diverged.size === this.scope.points.length;
  }

  nextStop(step: number): number {
    return nextWeightStep(this.scope, this.plan, step);
  }

  /** The weights are the last table. */
  async stop(solver: NeuronSolver, step: number, output: Output): Promise<void> {
    const state = await solver.save(weightVariables(this.scope));
    const rows = weightRows(this.scope, this.plan, state, step, (point) => !this.events.diverged.has(point));
    output.rows([
      ...neuronTables(this.scope.settings)
        .slice(1)
        .map(() => NO_ROWS),
      rows,
    ]);
  }

  rows(batch: NeuronBatch): PackedRows[] {
    const spikes = this.events.packed(batch.events, this.scope.points);
    const { listed } = this;
    this.listed = listed.map(() => NO_ROWS);
    return [
      ...(this.scope.settings.record.spikes ? [spikes] : []),
      ...this.samplers.map((sample) => sample(batch)),
      ...listed,
      ...(this.nextStop(0) < Infinity ? [NO_ROWS] : []),
    ];
  }

  async measures(solver: NeuronSolver): Promise<Float64Array> {
    return measure(this.scope, this.plan, await solver.save([...MEASURED_VARIABLES, ...weightVariables(this.scope)]));
  }

  save(): Iterable<[number, Divergence][]> {
    return [[...this.events.diverged]];
  }

  restore([diverged]: Iterable<[number, Divergence][]>): void {
    for (const [point, divergence] of diverged) this.events.diverged.set(point, divergence);
    this.listed = this.listed.map(() => NO_ROWS);
  }

  private sampler({ probes, byCell }: NeuronProbeTable): (batch: NeuronBatch) => PackedRows {
    const { plan, scope } = this;

    const { cells: listed, target } = planProbe(scope, ...probes[0]);
    const group = listed?.length ?? sizeOf(scope, target);
    const numbers = byCell ? listed : undefined;
    const cell = byCell ? (listed ? CODES.u32 : CODES.index) : '';
    const packing = {
      codes: CODES.u32 + CODES.f64 + cell + CODES[plan.precision].repeat(probes.length),
      shared: 2,
      group,
    };
    const size = recordBytes(packing);
    const isSingle = plan.precision === 'f32';
    const scratch = new Scratch();
    const names = [...scope.settings.probes.keys()];
    const readersAt = probes.map(([name]) => probeReader(plan.zones, plan.taps[names.indexOf(name)]));
    const timeOf = clock(plan.dt);
    return ({ firstSample, sampleCount, samples }) => {
      const view = new DataView(scratch.take(scope.points.length * sampleCount * size));
      let at = 0;
      scope.points.forEach((point, i) => {
        const lastStep = this.events.diverged.get(i)?.step ?? Infinity;
        const readers = readersAt.map((readerAt) => readerAt(i));
        for (let sample = 0; sample < sampleCount; sample++) {
          const step = stepOfSample(plan, firstSample + sample);
          if (step > lastStep) break;
          view.setUint32(at, point, true);
          view.setFloat64(at + 4, timeOf(step), true);
          at += 12;
          for (let row = 0; row < group; row++) {
            if (numbers) {
              view.setUint32(at, numbers[row], true);
              at += 4;
            }
            for (const read of readers) {
              const value = read(samples, sample * plan.sampleWidth, row);
              if (isSingle) view.setFloat32(at, value, true);
              else view.setFloat64(at, value, true);
              at += isSingle ? 4 : 8;
            }
          }
        }
      });
      return { packing, bytes: new Uint8Array(view.buffer, 0, at) };
    };
  }
}
