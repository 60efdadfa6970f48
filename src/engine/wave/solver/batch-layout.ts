/** How the signals and samples of a device's blocks lie in a batch. */
import { samplesIn } from '../../../core/experiment/timing';
import { product } from '../../../core/product';
import { nodeCountsOf } from '../../../core/wave/grid/grid';
import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import { substepsOf } from '../../../core/wave/scheme/scheme';
import { HYPERSLAB_LENGTH, hyperslabsOf, lengthOf } from '../method/hyperslab';
import type { BlockSolver } from '../method/method';
import { widthOf } from '../method/samples';
import type { WaveBatch } from './solver';

/** The most values of signals, and of samples, that a host handles in one batch. */
export const BATCH_VALUES = 2 ** 20;

export interface BatchLayout {
  /** For each value in a row of samples, the position that it adds to. */
  positionOfPartial: Int32Array;
  /** Where each block's values begin in that row. */
  firstPartials: number[];
  capacity: ReturnType<typeof capacityOf>;
}

/** The most steps of a batch, and the lengths of its signals, its samples and any hyperslabs. */
function capacityOf(plan: WavePlan, partials: number, mostSteps: number, mostPartials: number) {
  const { channels, sampleEvery, grid, members } = plan;
  const signals = channels.length * substepsOf(plan.scheme);
  const bounds = [mostSteps, BATCH_VALUES / signals, (mostPartials / partials) * sampleEvery];
  const steps = Math.max(Math.floor(Math.min(...bounds)), 1);
  const pictures = hyperslabsOf(plan).reduce((sum, hyperslab) => sum + lengthOf(hyperslab), 0);
  const sampleCount = Math.ceil(steps / sampleEvery) + 2;
  return {
    steps,
    sampleCount,
    signals: steps * signals,
    samples: sampleCount * partials,
    pictures,
    hyperslab: Math.min(HYPERSLAB_LENGTH, members.length * product(nodeCountsOf(grid))),
  };
}

export function batchLayoutOf(
  plan: WavePlan,
  solvers: BlockSolver<unknown>[],
  mostSteps: number,
  mostPartials = BATCH_VALUES,
): BatchLayout {
  const lists = solvers.map((solver) => solver.setWeights(plan));
  let length = 0;
  const firstPartials = lists.map((list) => (length += list.length) - list.length);
  const positionOfPartial = new Int32Array(length);
  lists.forEach((list, i) => positionOfPartial.set(list, firstPartials[i]));
  return {
    positionOfPartial,
    firstPartials,
    capacity: capacityOf(plan, length, Math.min(mostSteps, plan.steps), mostPartials),
  };
}

/** Makes a batch on the host, by adding up the partial sums of each position. */
export function batchOf(
  plan: WavePlan,
  positionOfPartial: Int32Array,
  start: number,
  end: number,
  partials: Floats,
): WaveBatch {
  const { first, count } = samplesIn(plan, start, end);
  const width = widthOf(plan);
  const batch = { end, firstSample: first, sampleCount: count };
  const sums = new Float64Array(count * width);
  for (let sample = 0, at = 0; sample < count; sample++)
    for (const position of positionOfPartial) sums[sample * width + position] += partials[at++];
  return { ...batch, samples: plan.precision === 'f32' ? new Float32Array(sums) : sums };
}
