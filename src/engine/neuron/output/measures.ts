/** Computes the measures of summary.csv from the lanes' state variables. */
import { present } from '../../../core/assert';
import { pick, type Values } from '../../../core/experiment/scope';
import { clock } from '../../../core/experiment/timing';
import { compartmentsOf } from '../../../core/neuron/morphology';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { NeuronScope } from '../../../core/neuron/schema';
import { measuresOf, type Measure } from '../../../core/neuron/tables';
import type { NeuronState, StateArray } from '../batch';
import { meanWeights } from './weights';

export const MEASURED_VARIABLES = [
  ...['count', 'latency', 'isi_mean', 'isiSquares'],
  ...['shapes', 'spike_peak', 'spike_height', 'spike_width'],
  ...['clamp:least', 'clamp:most', 'clamp:last'],
];

/** The shares of the trunk between which a spike is timed for its velocity. */
const VELOCITY_MARKS = [0.25, 0.75];

/** Gives a lane's value, or NaN where it has none. */
type OfLane = (lane: number, point: number) => number;

function byLane(scope: NeuronScope, { dt, zones, populations }: NeuronPlan, state: NeuronState, zone: number) {
  const { name, compartments, population } = zones[zone];
  const at = (variable: string, lane: number, of = zone): number =>
    present(state.zones[of].get(variable), variable)[lane];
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
      const { zoneOf, positionOf } = populations[population];
      const cell = Math.floor(lane / compartments);
      const timeAt = (k: number): number =>
        (at('latency', cell * zones[zoneOf[k]].compartments + positionOf[k], zoneOf[k]) || NaN) * dt;
      const time = timeAt(far) - timeAt(near);
      // A spike that starts between the marks passes them in two directions. A fibre fires only at its nodes.
      const nodes = tree.sheath && tree.groups.get('node')?.();
      for (let k = far, last = far; k !== near && tree.parent[k] >= 0;) {
        k = tree.parent[k];
        if (nodes?.has(k) === false) continue;
        if (!((timeAt(last) - timeAt(k)) * time >= 0)) return NaN;
        last = k;
      }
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

function addSpikes(totals: Float64Array, counts: StateArray, origins: Values, lanes: number): void {
  for (let point = 0; origins !== 0 && point < totals.length; point++)
    for (let lane = point * lanes; lane < (point + 1) * lanes; lane++)
      if (pick(origins, lane)) totals[point] += counts[lane];
}

/**
 * Gives the measures of the first point, and then of the next. All but the count are means over the cells that have
 * them.
 */
export function measure(scope: NeuronScope, plan: NeuronPlan, state: NeuronState): Float64Array {
  const end = clock(plan.dt)(plan.steps);
  const [from, to] = scope.settings.record.window?.map((edge) => scope.perPoint(edge)) ?? [0, end];
  const ofCells = plan.populations.flatMap(({ name, size }, population) => {
    const zones = plan.zones.flatMap((zone, i) =>
      zone.population === population && !zone.connections
        ? [{ ...zone, values: byLane(scope, plan, state, i), counts: state.zones[i].get('count') }]
        : [],
    );
    const total = (
      point: number,
      mask: string,
      key: keyof ReturnType<typeof byLane>,
    ): { sum: number; cells: number } => {
      const found = { sum: 0, cells: 0 };
      for (const { slots, compartments, values } of zones) {
        const wanted = present(slots.get(mask), mask).values;
        for (let lane = point * size * compartments; wanted !== 0 && lane < (point + 1) * size * compartments; lane++) {
          const amount = pick(wanted, lane) ? values[key](lane, point) : NaN;
          if (Number.isNaN(amount)) continue;
          found.sum += amount;
          found.cells++;
        }
      }
      return found;
    };
    const totals = new Float64Array(plan.points);
    for (const { counts, slots, compartments } of zones)
      addSpikes(
        totals,
        present(counts, 'the spike counts'),
        present(slots.get('origin'), 'origin').values,
        size * compartments,
      );
    return measuresOf(scope.settings, name).map((key) => (point: number): number => {
      if (key === 'spike_count') return totals[point];
      if (key === 'rate') return (1000 * totals[point]) / (size * (Math.min(pick(to, point), end) - pick(from, point)));
      const { sum, cells } = total(point, key.startsWith('clamp') ? 'clamp:held' : 'origin', key);
      return plan.precision === 'f32' ? Number((sum / cells).toPrecision(9)) : sum / cells;
    });
  });
  const columns = [...ofCells, ...meanWeights(scope, plan, state)];
  return new Float64Array(columns.length * plan.points).map((_, i) =>
    columns[i % columns.length](Math.floor(i / columns.length)),
  );
}
