/** The weights of plastic connections: the rows of weights.csv, and their means for the summary. */
import { present } from '../../../core/assert';
import { clock } from '../../../core/experiment/timing';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { NeuronScope } from '../../../core/neuron/schema';
import { keyOf, plasticInputs, weightStateOf } from '../../../core/neuron/synaptic-inputs';
import { weightFactorOf } from '../../../core/neuron/synapses/plan';
import { plainRows, type PackedRows } from '../../rows';
import type { NeuronState } from '../batch';

/** Gives the first step from this one on at which weights are written, or Infinity. */
export function nextWeightStep(scope: NeuronScope, { dt, steps }: NeuronPlan, step: number): number {
  const { weightInterval } = scope.settings.record;
  if (step > steps || plasticInputs(scope.settings).length === 0) return Infinity;
  const every = weightInterval ? Math.max(Math.round(scope.shared(weightInterval) / dt), 1) : steps;
  return Math.min(every * Math.max(Math.ceil(step / every), 1), steps);
}

export const weightVariables = ({ settings }: NeuronScope): string[] =>
  plasticInputs(settings).map((input) => `${keyOf(input)}:${weightStateOf(input) ?? ''}`);

type PlasticConnection = [source: number, target: number, weight: number];

/** Gives, for each plastic input, a function that lists its connections at a point of the launch. */
function connectionsByInput(
  scope: NeuronScope,
  plan: NeuronPlan,
  state: NeuronState,
): ((point: number) => PlasticConnection[])[] {
  const variables = weightVariables(scope);
  return plasticInputs(scope.settings).map((input, i) => {
    const zone = plan.zones.findIndex(({ connections }) => connections?.path === input.path);
    const { lanes, connections } = plan.zones[zone];
    const { sources, targets } = present(connections, input.path);
    const weights = present(state.zones[zone].get(variables[i]), variables[i]);
    const factor = weightFactorOf(input);
    return (point) => {
      const found: PlasticConnection[] = [];
      for (let lane = (point * lanes) / plan.points; lane < ((point + 1) * lanes) / plan.points; lane++)
        if (targets[lane] >= 0) found.push([sources[lane], targets[lane], weights[lane] / factor]);
      return found;
    };
  });
}

export const meanWeights = (scope: NeuronScope, plan: NeuronPlan, state: NeuronState): ((point: number) => number)[] =>
  connectionsByInput(scope, plan, state).map((connectionsAt) => (point) => {
    const connections = connectionsAt(point);
    const mean = connections.reduce((sum, [, , weight]) => sum + weight, 0) / connections.length;
    return plan.precision === 'f32' ? Number(mean.toPrecision(7)) : mean;
  });

/** `isKept` says whether a point of the launch still has results. */
export function weightRows(
  scope: NeuronScope,
  plan: NeuronPlan,
  state: NeuronState,
  step: number,
  isKept: (point: number) => boolean,
): PackedRows {
  const inputs = connectionsByInput(scope, plan, state);
  const time = clock(plan.dt)(step);
  const rows: number[] = [];
  scope.points.forEach((number, point) => {
    for (const [label, connectionsAt] of isKept(point) ? inputs.entries() : [])
      for (const connection of connectionsAt(point)) rows.push(number, time, label, ...connection);
  });
  return plainRows(Float64Array.from(rows), 6);
}
