/** Estimates what projections and morphologies cost one point. */
import type { ResourceEstimate } from '../experiment/model';
import { pick } from '../experiment/scope';
import type { Problem } from '../problem';
import { sizeOf } from './cells';
import { compartmentsOf } from './morphology';
import type { NeuronScope } from './schema';
import { hasOwnLanes, inputNamed, synapticInputs } from './synaptic-inputs';
import { sitesOf } from './synapses/sites';
import { coupledPopulations, gapsOf, isJoined, spansWorkgroups } from './clusters';
import { commonValue, MAX_EPOCH } from './network/projections';
import { estimateWiring, greatest } from './network/wiring/estimate';

/**
 * The work of a synaptic conductance, and of a gap junction at a usual count of iterations, in steps of a squid cell.
 */
const WORK = { conductance: 0.1, junction: 2 };
/** The bytes for both ends of a junction, on the host and on the device. */
const JUNCTION_BYTES = 40;
const CSV_ROW_BYTES = 32;

export function estimateProjections(scope: NeuronScope, dt: number) {
  const { projections, record } = scope.settings;
  const total = { work: 0, bytes: 0, csvBytes: 0, warnings: [] as Problem[] };
  for (const [name, { to, synapse, delay }] of projections) {
    const { count, bytes, longestDelay, warnings } = estimateWiring(scope, name);
    const input = synapse.kind === 'gap' ? undefined : inputNamed(scope.settings, `projections.${name}`);
    const size = !input ? 0 : hasOwnLanes(input) ? count : sizeOf(scope, to) * sitesOf(scope, input).length;
    const steps = (longestDelay + greatest(commonValue(scope, delay, 0))) / dt;
    const delayBufferBytes = 8 * size * (steps + Math.min(steps, MAX_EPOCH) + 4);
    total.work += synapse.kind === 'gap' ? WORK.junction * count : WORK.conductance * size;
    total.bytes += bytes + (synapse.kind === 'gap' ? JUNCTION_BYTES * count : delayBufferBytes);
    total.csvBytes += record.connections ? CSV_ROW_BYTES * count : 0;
    total.warnings.push(...warnings);
  }
  return total;
}

/**
 * The time on an H100 for a dispatch, a round of tree contraction, and a workgroup's pass over 256 nodes, in steps of
 * a lone squid cell.
 */
const LATENCY = { dispatch: 50, round: 1, pass: 2 };
const WORKGROUP = 256;
const USUAL_ITERATIONS = 5;
/** Threads gain much by sharing a network from this many cell-steps for each thread in an epoch. */
const THREAD_WORK = 4000;

/**
 * Estimates how far coupling keeps a device from working on all cells at once. It only guides the choice of a device.
 */
export function estimateSynchronisation(
  scope: NeuronScope,
  lanes: number,
  dt: number,
): Pick<ResourceEstimate, 'latency' | 'threads'> {
  let latency = 0;
  let threads = Infinity;
  for (const names of coupledPopulations(scope.settings)) {
    const joined = isJoined(scope.settings, names[0]);
    const hasGaps = gapsOf(scope.settings).some(({ from }) => names.includes(from));
    const hasConnections = names.some((name) => synapticInputs(scope.settings, name).some(hasOwnLanes));
    const counts = names.map((name) => compartmentsOf(scope, name)?.count ?? 1);
    const nodes = names.reduce((sum, name, i) => sum + counts[i] * (joined ? sizeOf(scope, name) : 1), 0);
    const solve = 2 * LATENCY.round * Math.log2(Math.max(...counts)) + LATENCY.pass * Math.ceil(nodes / WORKGROUP);
    const iteration = spansWorkgroups(nodes, Math.max(...counts) > 1 || hasConnections) ? LATENCY.dispatch : solve;
    latency += iteration * (hasGaps ? USUAL_ITERATIONS : 1);
    threads = Math.min(threads, lanes / nodes);
  }
  const delays = [...scope.settings.projections.values()].flatMap(({ synapse, delay }) =>
    synapse.kind === 'gap' || synapse.kind === 'graded' ? [] : pick(commonValue(scope, delay, 0), 0),
  );
  if (delays.length === 0) return latency > 0 ? { latency, threads } : {};
  const epoch = Math.min(Math.max(Math.min(...delays) / dt, 1), MAX_EPOCH);
  return {
    latency: latency + LATENCY.dispatch / epoch,
    threads: Math.min(threads, Math.max((lanes * epoch) / THREAD_WORK, 1)),
  };
}
