/** How far coupling keeps a device from working on all cells at once. It only guides the choice of a device. */
import { present } from '../../assert';
import type { Scope } from '../../experiment/scope';
import type { ResourceEstimate } from '../../experiment/model';
import type { NeuronSettings } from '../schema';
import { shapeOf } from '../morphology';
import { coupledPopulations, gapsOf, isSpread } from './clusters';
import { commonValue, MAX_EPOCH } from './projections';

/** On an H100, in steps of a lone squid cell: a dispatch, a round of a tree solve, and a workgroup's pass over 256 nodes. */
const LATENCY = { dispatch: 50, round: 1, pass: 2 };
const WORKGROUP = 256;
const USUAL_ITERATIONS = 5;
/** Cell-steps for each thread in an epoch, from which threads gain much by sharing a network. */
const THREAD_WORK = 4000;

export function waitingOf(
  scope: Scope<NeuronSettings>,
  lanes: number,
  dt: number,
): Pick<ResourceEstimate, 'latency' | 'threads'> {
  const { populations, projections } = scope.settings;
  const sizeOf = (name: string): number => scope.shared(present(populations.get(name), name).size);
  let [latency, threads] = [0, Infinity];
  for (const names of coupledPopulations(scope.settings)) {
    const joined = gapsOf(scope.settings).some(({ from }) => names.includes(from));
    const counts = names.map((name) => shapeOf(scope, name)?.count ?? 1);
    const nodes = names.reduce((sum, name, i) => sum + counts[i] * (joined ? sizeOf(name) : 1), 0);
    const solve = 2 * LATENCY.round * Math.log2(Math.max(...counts)) + LATENCY.pass * Math.ceil(nodes / WORKGROUP);
    latency += (isSpread(nodes, Math.max(...counts) > 1) ? LATENCY.dispatch : solve) * (joined ? USUAL_ITERATIONS : 1);
    threads = Math.min(threads, lanes / nodes);
  }
  const delays = [...projections.values()].flatMap(({ synapse, delay }) => {
    const common = commonValue(scope, delay, 0);
    return synapse.kind === 'gap' ? [] : typeof common === 'number' ? common : common[0];
  });
  if (delays.length === 0) return latency > 0 ? { latency, threads } : {};
  const epoch = Math.min(Math.max(Math.min(...delays) / dt, 1), MAX_EPOCH);
  return {
    latency: latency + LATENCY.dispatch / epoch,
    threads: Math.min(threads, Math.max((lanes * epoch) / THREAD_WORK, 1)),
  };
}
