/** Solves one point's independent cells on several devices. */
import { shareOf, type CellCuts, type RankShare } from '../../core/neuron/decomposition';
import type { NeuronPlan } from '../../core/neuron/plan';
import { ProcessGroupSolver } from '../group-solver';
import type { ProcessGroup } from '../solver';
import {
  firstLanesOf,
  samplingOf,
  type NeuronBatch,
  type NeuronSolver,
  type NeuronState,
  type StateArray,
} from './batch';

/** Creates the solver of one rank's share. It takes plans of all cells, and gives the batches and states of its own. */
export async function shareSolver(
  make: (plan: NeuronPlan) => Promise<NeuronSolver>,
  whole: NeuronPlan,
  cuts: CellCuts,
  rank: number,
): Promise<NeuronSolver> {
  const solver = await make(shareOf(whole, cuts, rank).plan);
  return {
    get maxSteps() {
      return solver.maxSteps;
    },
    grain: solver.grain,
    exchangeInterval: solver.exchangeInterval,
    advance: (steps, withSnapshot) => solver.advance(steps, withSnapshot),
    update: (plan) => solver.update(shareOf(plan, cuts, rank).plan),
    save: (only) => solver.save(only),
    dispose: () => solver.dispose(),
  };
}

interface ShareLayout extends Omit<RankShare, 'plan'> {
  sampleWidth: number;
  /** For each zone of the share, its first lane, and what to add to get a lane of the whole plan. */
  lanes: { first: number; shift: number }[];
}

export class NeuronGroupSolver extends ProcessGroupSolver<NeuronPlan, NeuronBatch, NeuronState> {
  private shares: ShareLayout[] = [];

  constructor(
    group: ProcessGroup,
    plan: NeuronPlan,
    private readonly cuts: CellCuts,
    private end: number,
  ) {
    super(group, plan, end);
    this.share(plan);
  }

  override update(plan: NeuronPlan): Promise<boolean> {
    this.share(plan);
    return super.update(plan);
  }

  protected joinBatches(batches: NeuronBatch[]): NeuronBatch {
    const { plan } = this;
    const [{ end }] = batches;
    const { firstSample, sampleCount } = samplingOf(plan, this.end, end);
    this.end = end;
    const samples = new (plan.precision === 'f32' ? Float32Array : Float64Array)(sampleCount * plan.sampleWidth);
    const events = new Float64Array(batches.reduce((sum, batch) => sum + batch.events.length, 0));
    let at = 0;
    batches.forEach((batch, rank) => {
      const { sampleCopies, sampleWidth, lanes } = this.shares[rank];
      for (let sample = 0; sample < batch.sampleCount; sample++) {
        const row = batch.samples.subarray(sample * sampleWidth);
        for (const { from, to, count } of sampleCopies)
          samples.set(row.subarray(from, from + count), sample * plan.sampleWidth + to);
      }
      events.set(batch.events, at);
      for (const last = at + batch.events.length; at < last; at += 3) {
        let zone = lanes.length - 1;
        while (lanes[zone].first > events[at]) zone--;
        events[at] += lanes[zone].shift;
      }
    });
    return { end, firstSample, sampleCount, samples, events };
  }

  protected joinStates(states: NeuronState[]): NeuronState {
    const zones = this.plan.zones.map(() => new Map<string, StateArray>());
    states.forEach((state, rank) =>
      this.shares[rank].origins.forEach(({ zone, firstLane }, i) => {
        for (const [name, values] of state.zones[i]) {
          const { lanes } = this.plan.zones[zone];
          const whole = zones[zone].get(name) ?? new (values instanceof Int32Array ? Int32Array : Float64Array)(lanes);
          zones[zone].set(name, whole);
          whole.set(values, firstLane);
        }
      }),
    );
    return { step: states[0].step, zones, pending: new Map() };
  }

  private share(whole: NeuronPlan): void {
    const firstLanes = firstLanesOf(whole);
    this.shares = Array.from({ length: this.group.size }, (_, rank) => {
      const { plan, origins, sampleCopies } = shareOf(whole, this.cuts, rank);
      const lanes = firstLanesOf(plan).map((first, i) => {
        return { first, shift: firstLanes[origins[i].zone] + origins[i].firstLane - first };
      });
      return { origins, sampleCopies, sampleWidth: plan.sampleWidth, lanes };
    });
  }
}
