import { present } from '../../assert';
import type { Scope } from '../../experiment/scope';
import type { Problem } from '../../problem';
import type { NeuronSettings } from '../schema';
import { commonValue, MAX_EPOCH } from './projections';
import { surveyWiring } from './wiring';

/** In squid cells' steps: a synaptic conductance, and a gap junction at a usual count of iterations. */
const WORK = { conductance: 0.1, junction: 2 };
/** Both ends of a junction, on the host and on the device. */
const JUNCTION_BYTES = 40;
const CSV_ROW_BYTES = 32;

/** What the projections add to one point. */
export function surveyNetwork(scope: Scope<NeuronSettings>, dt: number) {
  const { populations, projections, record } = scope.settings;
  const total = { work: 0, bytes: 0, csvBytes: 0, warnings: [] as Problem[] };
  for (const [name, { to, synapse, delay }] of projections) {
    const { count, bytes, longestDelay, warnings } = surveyWiring(scope, name);
    const size = scope.shared(present(populations.get(to), to).size);
    const common = commonValue(scope, delay, 0);
    const steps = (longestDelay + (typeof common === 'number' ? common : common.reduce((a, b) => Math.max(a, b)))) / dt;
    const waiting = 8 * size * (steps + Math.min(steps, MAX_EPOCH) + 4);
    total.work += synapse.kind === 'gap' ? WORK.junction * count : WORK.conductance * size;
    total.bytes += bytes + (synapse.kind === 'gap' ? JUNCTION_BYTES * count : waiting);
    total.csvBytes += record.connections ? CSV_ROW_BYTES * count : 0;
    total.warnings.push(...warnings);
  }
  return total;
}
