/** Computes the measures of summary.csv from the lanes' state variables. */
import { present } from '../../../core/assert';
import { pick, type Values } from '../../../core/experiment/scope';
import { clock } from '../../../core/experiment/timing';
import { compartmentsOf } from '../../../core/neuron/morphology';
import type { NeuronPlan, PopulationPlan } from '../../../core/neuron/plan';
import type { NeuronScope } from '../../../core/neuron/schema';
import { measuresOf, type Measure } from '../../../core/neuron/tables';
import type { NeuronState, StateArray } from '../batch';

export const MEASURED_VARIABLES = [
  ...['count', 'latency', 'isi_mean', 'isiSquares'],
  ...['shapes', 'spike_peak', 'spike_height', 'spike_width'],
  ...['clamp:least', 'clamp:most', 'clamp:last'],
];

/** The shares of the trunk between which a spike is timed for its velocity. */
const VELOCITY_MARKS = [0.25, 0.75];

/** Gives a lane's value, or NaN where it has none. */
type OfLane = (lane: number, point: number) => number;

function byLane(
  scope: NeuronScope,
  dt: number,
  { name, compartments }: PopulationPlan,
  variables: NeuronState['populations'][number],
) {
  const at = (variable: string, lane: number): number => present(variables.get(variable), variable)[lane];
  const latency: OfLane = (lane) => (at('latency', lane) || NaN) * dt;
  const ofShapes =
    (variable: string, scale = 1): OfLane =>
    (lane) =>
      at('shapes', lane) > 0 ? at(variable, lane) * scale : NaN;
  return {
    latency,
    isi_mean: (lane) => (at('count', lane) > 1 ? at('isi_mean', lane) * dt : NaN),
    isi_cv: (lane) => {
      const intervals = at('count', lane) - 1;
      return intervals > 1
        ? Math.sqrt(Math.max(at('isiSquares', lane), 0) / (intervals - 1)) / at('isi_mean', lane)
        : NaN;
    },
    velocity: (lane, point) => {
      const tree = present(compartmentsOf(scope, name, point), 'a morphology');
      const [near, far] = VELOCITY_MARKS.map((share) => tree.at(share));
      const first = lane - (lane % compartments);
      const time = latency(first + far, point) - latency(first + near, point);
      // A spike that starts between the marks passes them in two directions.
      for (let k = far; k !== near && tree.parent[k] >= 0; k = tree.parent[k])
        if (!((latency(first + k, point) - latency(first + tree.parent[k], point)) * time >= 0)) return NaN;
      return time ? Math.abs((tree.distance[far] - tree.distance[near]) / time) / 1000 : NaN;
    },
    spike_peak: ofShapes('spike_peak'),
    spike_height: ofShapes('spike_height'),
    spike_width: ofShapes('spike_width', dt),
    clamp_peak: (lane) => at(-at('clamp:least', lane) > at('clamp:most', lane) ? 'clamp:least' : 'clamp:most', lane),
    clamp_inward: (lane) => at('clamp:least', lane),
    clamp_end: (lane) => at('clamp:last', lane),
  } satisfies Partial<Record<Measure, OfLane>>;
}

function spikesByPoint(counts: StateArray, origins: Values, lanes: number): Float64Array {
  return new Float64Array(counts.length / lanes).map((_, point) => {
    let sum = 0;
    for (let lane = point * lanes; lane < (point + 1) * lanes; lane++) if (pick(origins, lane)) sum += counts[lane];
    return sum;
  });
}

/**
 * Gives the measures of the first point, and then of the next. All but the count are means over the cells that have
 * them.
 */
export function measure(scope: NeuronScope, plan: NeuronPlan, state: NeuronState): Float64Array {
  const end = clock(plan.dt)(plan.steps);
  const [from, to] = scope.settings.record.window?.map((edge) => scope.perPoint(edge)) ?? [0, end];
  const columns = plan.populations.flatMap((population, i) => {
    const { name, size, compartments, slots } = population;
    const counts = present(state.populations[i].get('count'), 'the spike counts');
    const values = byLane(scope, plan.dt, population, state.populations[i]);
    const total = (point: number, mask: string, value: OfLane): { sum: number; cells: number } => {
      const wanted = present(slots.get(mask), mask).values;
      const found = { sum: 0, cells: 0 };
      for (let lane = point * size * compartments; lane < (point + 1) * size * compartments; lane++) {
        const amount = pick(wanted, lane) ? value(lane, point) : NaN;
        if (Number.isNaN(amount)) continue;
        found.sum += amount;
        found.cells++;
      }
      return found;
    };
    const totals = spikesByPoint(counts, present(slots.get('origin'), 'origin').values, size * compartments);
    return measuresOf(scope.settings, name).map((key) => (point: number): number => {
      if (key === 'spike_count') return totals[point];
      if (key === 'rate') return (1000 * totals[point]) / (size * (Math.min(pick(to, point), end) - pick(from, point)));
      const { sum, cells } = total(point, key.startsWith('clamp') ? 'clamp:held' : 'origin', values[key]);
      return plan.precision === 'f32' ? Number((sum / cells).toPrecision(9)) : sum / cells;
    });
  });
  return new Float64Array(columns.length * plan.points).map((_, i) =>
    columns[i % columns.length](Math.floor(i / columns.length)),
  );
}
