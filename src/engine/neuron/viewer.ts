import { present } from '../../core/assert';
import type { Scope } from '../../core/experiment/scope';
import { stepOfSample, timingOf } from '../../core/experiment/timing';
import type { Failure, NeuronView, NeuronWatch } from '../../core/messages';
import { LARGEST_STEP, planNeurons, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronSettings } from '../../core/neuron/schema';
import { variablesOf } from '../../core/neuron/variables';
import type { Viewer } from '../solver';
import { firstLanesOf, snapshotLayout, type NeuronBatch } from './batch';
import { EventReader, SPIKE_WIDTH } from './events';

/** Samples across a trace; at 200 ms they are still 0.05 ms apart, which keeps the tip of a spike. */
const TRACE_SAMPLES = 4000;
const RASTER_CELLS = 150;

/** The latest samples of one cell, in a ring. */
interface History {
  /** Says whose samples they are. */
  key: string;
  variables: string[];
  ring: Float32Array;
  first: number;
  end: number;
}

/** Keeps the recent past of one cell's variables, and of some cells' spikes. */
export class NeuronViewer implements Viewer<NeuronPlan, NeuronBatch> {
  failure: Failure | undefined;
  private current: { plan: NeuronPlan; events: EventReader; rasterStride: number } | undefined;
  private history: History | undefined;
  /** Pairs of time and row, in order of time. */
  private spikes: number[];

  constructor(
    private readonly watch: NeuronWatch,
    previous?: NeuronViewer,
  ) {
    this.history = previous?.history;
    this.spikes = previous?.spikes ?? [];
  }

  plan(scope: Scope<NeuronSettings>): NeuronPlan {
    const populations = [...scope.settings.populations];
    const [target, population] = populations.find(([name]) => name === this.watch.population) ?? populations[0];
    const cell = Math.min(this.watch.cell, scope.shared(population.size) - 1);
    const variables = variablesOf(population).map(({ name }) => name);
    const every = Math.ceil(this.watch.span / timingOf(scope, LARGEST_STEP).dt / TRACE_SAMPLES - 1e-9);
    const key = [target, cell, every, variables].join();
    if (this.history?.key !== key) {
      this.history = {
        key,
        variables,
        ring: new Float32Array((TRACE_SAMPLES + 1) * variables.length),
        first: 0,
        end: -1,
      };
    }
    const rasterStride = Math.ceil(
      populations.reduce((sum, [, { size }]) => sum + scope.shared(size), 0) / RASTER_CELLS,
    );
    const probes = variables.map((variable) => ({ target, cell, variable }));
    const plan = planNeurons(scope, {
      probes,
      spikeStride: () => rasterStride,
      sampling: { every, tail: TRACE_SAMPLES + 1 },
    });
    this.current = { plan, events: new EventReader(plan), rasterStride };
    return plan;
  }

  take(batch: NeuronBatch): (() => NeuronView) | undefined {
    const { plan, events } = present(this.current, 'the plan');
    const oldest = batch.end * plan.dt - this.watch.span;
    this.keepSamples(batch);

    // A live run is one point, so its lanes are its cells.
    const firstRows = firstLanesOf(plan);
    const rows = events.spikes(batch.events, oldest / plan.dt - 1);
    let stale = 0;
    while (this.spikes[stale] < oldest) stale += 2;
    this.spikes.splice(0, stale);
    for (let at = 0; at < rows.length; at += SPIKE_WIDTH)
      this.spikes.push(rows[at + 3], firstRows[rows[at + 1]] + rows[at + 2]);
    const lost = events.diverged.get(0);
    if (lost) this.failure = { point: 0, status: 'diverged', time: lost.time, cause: lost.cause };

    const { snapshot } = batch;
    return snapshot && (() => this.view(snapshot));
  }

  private view(snapshot: Float32Array): NeuronView {
    const { plan, rasterStride } = present(this.current, 'the plan');
    const populations = snapshotLayout(plan).parts.map(({ rows: names, stride, cells, offset }, i) => {
      const values = names.map(
        (name, row) => [name, snapshot.slice(offset + row * cells, offset + (row + 1) * cells)] as const,
      );
      return { name: plan.groups[i].name, size: plan.groups[i].size, stride, values: Object.fromEntries(values) };
    });
    const [time, row] = [0, 1].map((part) =>
      new Float64Array(this.spikes.length / 2).map((_, i) => this.spikes[2 * i + part]),
    );
    const cells = plan.groups.reduce((sum, { size }) => sum + Math.ceil(size / rasterStride), 0);
    return { model: 'neuron', populations, traces: this.traces(plan), raster: { time, row, cells } };
  }

  private keepSamples({ firstSample, sampleCount, samples }: NeuronBatch): void {
    const history = present(this.history, 'the history');
    const width = history.variables.length;
    if (firstSample > history.end) history.first = firstSample;
    for (let i = 0; i < sampleCount; i++) {
      const to = ((firstSample + i) % (TRACE_SAMPLES + 1)) * width;
      for (let variable = 0; variable < width; variable++) history.ring[to + variable] = samples[i * width + variable];
    }
    history.end = firstSample + sampleCount;
    history.first = Math.max(history.first, history.end - TRACE_SAMPLES - 1);
  }

  private traces(plan: NeuronPlan): NeuronView['traces'] {
    const { variables, ring, first, end: sampled } = present(this.history, 'the history');
    // Nothing is shown from after a divergence.
    const sound = present(this.current, 'the plan').events.diverged.get(0)?.step ?? Infinity;
    const end = Math.max(Math.min(sampled, Math.floor(sound / plan.sampleEvery) + 1), first);
    const time = new Float64Array(end - first).map((_, i) => stepOfSample(plan, first + i) * plan.dt);
    const values = variables.map((name, variable) => {
      const trace = new Float32Array(time.length);
      for (let i = 0; i < trace.length; i++)
        trace[i] = ring[((first + i) % (TRACE_SAMPLES + 1)) * variables.length + variable];
      return [name, trace] as const;
    });
    return { time, values: Object.fromEntries(values) };
  }
}
