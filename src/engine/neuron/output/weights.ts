/** The rows of weights.csv, which has the weight of each plastic connection at some moments. */
import { present } from '../../../core/assert';
import { clock } from '../../../core/experiment/timing';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { NeuronScope } from '../../../core/neuron/schema';
import { keyOf, plasticInputs, weightStateOf } from '../../../core/neuron/synaptic-inputs';
import { weightFactorOf } from '../../../core/neuron/synapses/plan';
import { plainRows, type PackedRows } from '../../rows';
import type { NeuronSolver } from '../batch';

/** Gives the first step from this one on at which weights are written, or Infinity. */
export function nextWeightStep(scope: NeuronScope, { dt, steps }: NeuronPlan, step: number): number {
  const { weightInterval } = scope.settings.record;
  if (step > steps || plasticInputs(scope.settings).length === 0) return Infinity;
  const every = weightInterval ? Math.max(Math.round(scope.shared(weightInterval) / dt), 1) : steps;
  return Math.min(every * Math.max(Math.ceil(step / every), 1), steps);
}

/** `isKept` says whether a point of the launch still has results. */
export async function weightRows(
  scope: NeuronScope,
  plan: NeuronPlan,
  solver: NeuronSolver,
  step: number,
  isKept: (point: number) => boolean,
): Promise<PackedRows> {
  const inputs = plasticInputs(scope.settings);
  const variables = inputs.map((input) => `${keyOf(input)}:${weightStateOf(input) ?? ''}`);
  const state = await solver.save(variables);
  const time = clock(plan.dt)(step);
  const rows: number[] = [];
  scope.points.forEach((number, point) => {
    inputs.forEach((input, label) => {
      const zone = plan.zones.findIndex(({ connections }) => connections?.path === input.path);
      const { lanes, connections } = plan.zones[zone];
      const { sources, targets } = present(connections, input.path);
      const weights = present(state.zones[zone].get(variables[label]), variables[label]);
      for (
        let lane = (point * lanes) / plan.points;
        isKept(point) && lane < ((point + 1) * lanes) / plan.points;
        lane++
      )
        if (targets[lane] >= 0)
          rows.push(number, time, label, sources[lane], targets[lane], weights[lane] / weightFactorOf(input));
    });
  });
  return plainRows(Float64Array.from(rows), 6);
}
