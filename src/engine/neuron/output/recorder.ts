import { clock, stepOfSample } from '../../../core/experiment/timing';
import type { Failure } from '../../../core/messages';
import { sizeOf } from '../../../core/neuron/cells';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { planProbe, sampleIndex } from '../../../core/neuron/probes';
import type { NeuronScope } from '../../../core/neuron/schema';
import { probeTables, type NeuronProbeTable } from '../../../core/neuron/tables';
import type { Recorder } from '../../solver';
import type { NeuronBatch, NeuronSolver, NeuronState } from '../batch';
import { EventReader, SPIKE_WIDTH, type Divergence } from './events';
import { listings } from './listings';
import { measure, MEASURED_VARIABLES } from './measures';

/** Turns batches into the rows of the result tables. A point's rows stop where it diverged. */
export class NeuronRecorder implements Recorder<NeuronPlan, NeuronBatch, NeuronState> {
  private readonly events: EventReader;
  private readonly samplers: ((batch: NeuronBatch) => Float64Array)[];
  /** The rows that are known before the run. They are emptied once they have been given. */
  private listed: Float64Array[];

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

  nextStop(): number {
    return Infinity;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }

  rows(batch: NeuronBatch): Float64Array[] {
    const spikes = this.events.spikes(batch.events);
    for (let at = 0; at < spikes.length; at += SPIKE_WIDTH) spikes[at] = this.scope.points[spikes[at]];
    const { listed } = this;
    this.listed = listed.map(() => new Float64Array());
    return [
      ...(this.scope.settings.record.spikes ? [spikes] : []),
      ...this.samplers.map((sample) => sample(batch)),
      ...listed,
    ];
  }

  async measures(solver: NeuronSolver): Promise<Float64Array> {
    return measure(this.scope, this.plan, await solver.save(MEASURED_VARIABLES));
  }

  save(): Iterable<[number, Divergence][]> {
    return [[...this.events.diverged]];
  }

  restore([diverged]: Iterable<[number, Divergence][]>): void {
    for (const [point, divergence] of diverged) this.events.diverged.set(point, divergence);
    this.listed = this.listed.map(() => new Float64Array());
  }

  private sampler({ columns, probes, byCell }: NeuronProbeTable): (batch: NeuronBatch) => Float64Array {
    const { plan, scope } = this;

    const sampled = probes.map((probe) => planProbe(scope, ...probe));
    const [{ cells: listed, target }] = sampled;
    const cells = { count: listed?.length ?? sizeOf(scope, target), at: (i: number) => listed?.[i] ?? i };
    const indices = sampled.map((probe) => sampleIndex(plan.populations, probe));
    const timeOf = clock(plan.dt);
    return ({ firstSample, sampleCount, samples }) => {
      const rows = new Float64Array(scope.points.length * sampleCount * cells.count * columns.length);
      let at = 0;
      scope.points.forEach((point, i) => {
        const lastStep = this.events.diverged.get(i)?.step ?? Infinity;
        for (let sample = 0; sample < sampleCount; sample++) {
          const step = stepOfSample(plan, firstSample + sample);
          if (step > lastStep) break;
          const time = timeOf(step);
          for (let cell = 0; cell < cells.count; cell++) {
            rows[at++] = point;
            rows[at++] = time;
            if (byCell) rows[at++] = cells.at(cell);
            for (const index of indices) rows[at++] = samples[sample * plan.sampleWidth + index(i, cell)];
          }
        }
      });
      return rows.subarray(0, at);
    };
  }
}
