/** Puts the snapshots of a population's zones together, in the order of its compartments. */
import type { PopulationView } from '../../../core/neuron/live';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { snapshotLayout } from '../batch';

/** A variable is 0 where a compartment lacks it. In a thinned snapshot, a lane takes the nearest that its zone shows. */
export function populationViews(plan: NeuronPlan, snapshot: Float32Array): PopulationView[] {
  const { parts } = snapshotLayout(plan);
  return plan.populations.map(({ name, size, compartments, zoneOf, positionOf }) => {
    const own = [...new Set(zoneOf)];
    const { stride } = parts[own[0]];
    const valuesOf = (variable: string): Float32Array => {
      const starts = parts.map(({ variables, offset, lanes }) =>
        variables.includes(variable) ? offset + variables.indexOf(variable) * lanes : -1,
      );
      const values = new Float32Array(Math.ceil((size * compartments) / stride));
      if (compartments === 1) return snapshot.slice(starts[own[0]], starts[own[0]] + values.length);
      for (let shown = 0; shown < values.length; shown++) {
        const k = (shown * stride) % compartments;
        const zone = zoneOf[k];
        const lane = Math.floor((shown * stride) / compartments) * plan.zones[zone].compartments + positionOf[k];
        if (starts[zone] >= 0)
          values[shown] = snapshot[starts[zone] + Math.min(Math.round(lane / stride), parts[zone].lanes - 1)];
      }
      return values;
    };
    const variables = new Set(own.flatMap((zone) => parts[zone].variables));
    return {
      name,
      size,
      compartments,
      stride,
      values: Object.fromEntries([...variables].map((variable) => [variable, valuesOf(variable)])),
    };
  });
}
