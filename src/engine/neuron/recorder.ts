import { present } from '../../core/assert';
import { pick, type Scope } from '../../core/experiment/scope';
import { clock, stepOfSample } from '../../core/experiment/timing';
import type { Failure } from '../../core/messages';
import { probedCells, sampleIndex, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronSettings } from '../../core/neuron/schema';
import { probeTables, type ProbeTable } from '../../core/neuron/tables';
import type { Recorder } from '../solver';
import type { NeuronBatch, NeuronSolver, NeuronState } from './batch';
import { EventReader, SPIKE_WIDTH } from './events';

/** A point's rows stop where it diverged. */
export class NeuronRecorder implements Recorder<NeuronPlan, NeuronBatch, NeuronState> {
  private readonly events: EventReader;
  private readonly samplers: ((batch: NeuronBatch) => Float64Array)[];

  constructor(
    private readonly scope: Scope<NeuronSettings>,
    private readonly plan: NeuronPlan,
  ) {
    this.events = new EventReader(plan);
    this.samplers = probeTables(scope.settings).map((table) => this.sampler(table));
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
    return [...(this.scope.settings.record.spikes ? [spikes] : []), ...this.samplers.map((sample) => sample(batch))];
  }

  async measures(solver: NeuronSolver): Promise<Float64Array> {
    const { scope, plan } = this;
    const state = await solver.save('count');
    const end = clock(plan.dt)(plan.steps);
    const [from, to] = scope.settings.record.window?.map((edge) => scope.perPoint(edge)) ?? [0, end];
    const width = 2 * plan.groups.length;
    const measures = new Float64Array(width * scope.points.length);
    plan.groups.forEach(({ size }, group) => {
      const counts = present(state.groups[group].get('count'), 'the spike counts');
      for (let point = 0; point < scope.points.length; point++) {
        let count = 0;
        for (let lane = point * size; lane < (point + 1) * size; lane++) count += counts[lane];
        measures[point * width + 2 * group] = count;
        measures[point * width + 2 * group + 1] =
          (1000 * count) / (size * (Math.min(pick(to, point), end) - pick(from, point)));
      }
    });
    return measures;
  }

  private sampler({ columns, probes, byCell }: ProbeTable): (batch: NeuronBatch) => Float64Array {
    const { plan, scope } = this;
    const [[, first]] = probes;
    const cells = probedCells(
      first,
      present(
        plan.groups.find(({ name }) => name === first.target),
        first.target,
      ).size,
    );
    const indices = probes.map(([, probe]) => sampleIndex(plan, probe));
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
