import { present } from '../../../core/assert';
import { stepOfSample, timingOf } from '../../../core/experiment/timing';
import type { Failure } from '../../../core/messages';
import type { NeuronView, NeuronWatch } from '../../../core/neuron/live';
import { compartmentsOf, siteOf } from '../../../core/neuron/morphology';
import { planNeurons, type NeuronPlan } from '../../../core/neuron/plan';
import { planProbe, probeReader, type ProbePlan, type SampleReader } from '../../../core/neuron/probes';
import type { NeuronScope } from '../../../core/neuron/schema';
import { clampOf, largestStepOf, livePotentials, variablesOf } from '../../../core/neuron/variables';
import type { Viewer } from '../../solver';
import type { NeuronBatch } from '../batch';
import { EventReader } from './events';
import { populationViews } from './population-views';
import { RecentSpikes } from './recent-spikes';

/** A trace has this many samples. Over 200 ms they are still 0.05 ms apart, which keeps the tip of a spike. */
const TRACE_SAMPLES = 4000;
/** The spikes of this many cells are logged. A network gets more, for its population rate. */
const LOGGED_CELLS = { alone: 150, network: 4000 };
const FAMILY_CELLS = 24;

/**
 * A ring buffer of the latest samples: the watched cell's variables, and then the voltage and current of each cell in
 * `family`.
 */
interface SampleHistory {
  /** Identifies the probes and the rate that the samples were taken with. */
  key: string;
  variables: string[];
  family: number[];
  ring: Float32Array;
  first: number;
  end: number;
}

/** Keeps the recent past of one cell's variables, and of some cells' spikes. */
export class NeuronViewer implements Viewer<NeuronPlan, NeuronBatch> {
  failure: Failure | undefined;
  private current: { plan: NeuronPlan; events: EventReader; stride: number; readers: SampleReader[] } | undefined;
  private history: SampleHistory | undefined;
  private readonly spikes: RecentSpikes;

  constructor(
    private readonly watch: NeuronWatch,
    previous?: NeuronViewer,
  ) {
    this.history = previous?.history;
    this.spikes = previous?.spikes ?? new RecentSpikes();
  }

  plan(scope: NeuronScope): NeuronPlan {
    const populations = [...scope.settings.populations];
    const [target, population] = populations.find(([name]) => name === this.watch.population) ?? populations[0];
    const size = scope.shared(population.size);
    const cell = Math.min(this.watch.cell, size - 1);
    const tree = compartmentsOf(scope, target);
    const compartment = tree ? Math.min(this.watch.compartment ?? tree.soma, tree.count - 1) : 0;
    const known = variablesOf(scope.settings, target);
    const potentials = livePotentials(scope, target);
    const variables = [...known.map(({ name }) => name), ...potentials.map(({ name }) => name)];
    const clamp = clampOf(scope.settings, target);
    const familySize = clamp ? Math.min(size, FAMILY_CELLS) : 0;
    const family = Array.from({ length: familySize }, (_, i) =>
      Math.round((i * (size - 1)) / Math.max(familySize - 1, 1)),
    );
    const held = clamp ? siteOf(scope, target, clamp) : 0;
    const probes: ProbePlan[] = [
      ...known.map(({ name: variable, location }) => ({
        target,
        cells: [cell],
        compartment: location ? siteOf(scope, target, location) : compartment,
        variable,
      })),
      ...potentials.map(({ probe, keys }) => planProbe(scope, probe, keys)),
      ...family.flatMap((other) =>
        ['v', 'clamp'].map((variable) => ({ target, cells: [other], compartment: held, variable })),
      ),
    ];
    const every = Math.ceil(this.watch.span / timingOf(scope, largestStepOf(scope.settings)).dt / TRACE_SAMPLES - 1e-9);
    const key = JSON.stringify([every, probes.map((probe) => ({ ...probe, electrode: undefined }))]);
    if (this.history?.key !== key)
      this.history = {
        key,
        variables,
        family,
        ring: new Float32Array((TRACE_SAMPLES + 1) * probes.length),
        first: 0,
        end: -1,
      };

    const cells = populations.reduce((sum, [, other]) => sum + scope.shared(other.size), 0);
    const stride = Math.ceil(cells / LOGGED_CELLS[scope.settings.projections.size > 0 ? 'network' : 'alone']);
    const plan = planNeurons(scope, { probes, spikeStride: stride, sampling: { every, tail: TRACE_SAMPLES + 1 } });

    this.current = {
      plan,
      events: new EventReader(plan),
      stride,
      readers: plan.taps.map((taps) => probeReader(plan.zones, taps)(0)),
    };
    return plan;
  }

  take(batch: NeuronBatch): (() => NeuronView) | undefined {
    const { plan, events } = present(this.current, 'the plan');
    const oldest = batch.end * plan.dt - this.watch.span;
    this.keepSamples(batch);

    this.spikes.add(events.spikes(batch.events, oldest / plan.dt - 1), oldest);
    const divergence = events.diverged.get(0);
    if (divergence) this.failure = { point: 0, status: 'diverged', time: divergence.time, cause: divergence.cause };

    const { snapshot } = batch;
    return snapshot && (() => this.view(snapshot, batch.end));
  }

  private view(snapshot: Float32Array, end: number): NeuronView {
    const { plan, stride } = present(this.current, 'the plan');
    const populations = populationViews(plan, snapshot);
    const spikes = this.spikes.view(plan.populations, stride, end * plan.dt, this.watch.span);
    return { model: 'neuron', populations, ...this.traces(plan), ...spikes };
  }

  private keepSamples({ firstSample, sampleCount, samples }: NeuronBatch): void {
    const history = present(this.history, 'the history');
    const { plan, readers } = present(this.current, 'the plan');
    const width = readers.length;
    if (firstSample > history.end) history.first = firstSample;
    for (let i = 0; i < sampleCount; i++) {
      const to = ((firstSample + i) % (TRACE_SAMPLES + 1)) * width;
      for (let k = 0; k < width; k++) history.ring[to + k] = readers[k](samples, i * plan.sampleWidth, 0);
    }
    history.end = firstSample + sampleCount;
    history.first = Math.max(history.first, history.end - TRACE_SAMPLES - 1);
  }

  private traces(plan: NeuronPlan): Pick<NeuronView, 'time' | 'traces' | 'family'> {
    const { variables, family, ring, first, end: sampled } = present(this.history, 'the history');
    // Nothing is shown from after a divergence.
    const lastGoodStep = present(this.current, 'the plan').events.diverged.get(0)?.step ?? Infinity;
    const end = Math.max(Math.min(sampled, Math.floor(lastGoodStep / plan.sampleEvery) + 1), first);
    const time = new Float64Array(end - first).map((_, i) => stepOfSample(plan, first + i) * plan.dt);
    const width = variables.length + 2 * family.length;
    const trace = (k: number): Float32Array =>
      new Float32Array(time.length).map((_, i) => ring[((first + i) % (TRACE_SAMPLES + 1)) * width + k]);
    const familyTraces = family.map((cell, i) => ({
      cell,
      v: trace(variables.length + 2 * i),
      clamp: trace(variables.length + 2 * i + 1),
    }));
    return {
      time,
      traces: { values: Object.fromEntries(variables.map((name, k) => [name, trace(k)])) },
      ...(familyTraces.length > 0 && { family: familyTraces }),
    };
  }
}
