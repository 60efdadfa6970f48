/** How the signals and samples of a device's blocks lie in a batch. */
import { samplesIn } from '../../../core/experiment/timing';
import { product } from '../../../core/product';
import { pointsOf } from '../../../core/wave/grid/grid';
import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import { ticksOf } from '../../../core/wave/scheme/scheme';
import { EXCERPT_LENGTH, excerptsOf, lengthOf } from '../method/batch';
import type { BlockSolver } from '../method/method';
import type { WaveBatch } from './solver';

/** The most values of signals, and of samples, in one batch. */
const BATCH_VALUES = 2 ** 20;

export interface SampleWiring {
  /** For each value in a row of samples, the position that it adds to. */
  positionOfPartial: Int32Array;
  /** Where each block's values begin in that row. */
  firstPartials: number[];
  capacity: ReturnType<typeof capacityOf>;
}

/** How long a batch may be, and the room that its signals, its samples and any excerpts need. */
function capacityOf(plan: WavePlan, partials: number, mostSteps: number) {
  const { channels, sampleEvery, grid, members } = plan;
  const signals = channels.length * ticksOf(plan.scheme);
  const bounds = [mostSteps, BATCH_VALUES / signals, (BATCH_VALUES / partials) * sampleEvery];
  const steps = Math.max(Math.floor(Math.min(...bounds)), 1);
  const pictures = excerptsOf(plan).reduce((sum, excerpt) => sum + lengthOf(excerpt), 0);
  return {
    steps,
    signals: steps * signals,
    samples: (Math.ceil(steps / sampleEvery) + 2) * partials,
    pictures,
    excerpt: Math.min(EXCERPT_LENGTH, members.length * product(pointsOf(grid))),
  };
}

export function wire(plan: WavePlan, solvers: BlockSolver<unknown>[], mostSteps: number): SampleWiring {
  const lists = solvers.map((solver) => solver.wire(plan));
  let length = 0;
  const firstPartials = lists.map((list) => (length += list.length) - list.length);
  const positionOfPartial = new Int32Array(length);
  lists.forEach((list, i) => positionOfPartial.set(list, firstPartials[i]));
  return { positionOfPartial, firstPartials, capacity: capacityOf(plan, length, Math.min(mostSteps, plan.steps)) };
}

/** Adds up the parts in which positions were sampled. */
export function batchOf(
  plan: WavePlan,
  positionOfPartial: Int32Array,
  start: number,
  end: number,
  partials: Floats,
): WaveBatch {
  const { first, count } = samplesIn(plan, start, end);
  const width = plan.members.length * plan.members[0].positions.length;
  const sums = new Float64Array(count * width);
  for (let sample = 0, at = 0; sample < count; sample++)
    for (const position of positionOfPartial) sums[sample * width + position] += partials[at++];
  return {
    end,
    firstSample: first,
    sampleCount: count,
    samples: plan.precision === 'f32' ? new Float32Array(sums) : sums,
  };
}
