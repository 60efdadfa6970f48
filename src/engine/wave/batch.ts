/** What the wave solvers of both back ends take and give. */
import { samplesIn } from '../../core/experiment/timing';
import type { Lattice, WaveField } from '../../core/wave/live';
import { product } from '../../core/product';
import { pointsOf } from '../../core/wave/grid';
import type { WavePlan } from '../../core/wave/plan';
import { ticksOf } from '../../core/wave/scheme';
import type { Solver } from '../solver';
import type { Floats } from './floats';
import type { WaveState } from './state';

export interface WaveBatch {
  end: number;
  firstSample: number;
  sampleCount: number;
  /** For each sample, the positions of the first lane, then those of the next. */
  samples: Floats;
  /** The plan's pictures, one after another. */
  snapshot?: Floats;
}

/** Some points of some lanes. */
export interface Excerpt {
  field: WaveField;
  lattice: Lattice;
  firstLane: number;
  lanes: number;
}

export interface WaveSolver extends Solver<WavePlan, WaveBatch, WaveState> {
  /** At most `EXCERPT_LENGTH` values, while no batch is under way. For RMS they are still squared. */
  read(excerpt: Excerpt): Promise<Floats>;
  /** `only` names the arrays to give, which may be of the medium too. With `piece`, only that bounded part. */
  save(only?: string[], piece?: number): Promise<WaveState>;
  /** Takes back the arrays of a state that was saved at the present step. */
  restore(state: WaveState): void;
}

export const EXCERPT_LENGTH = 2 ** 20;
/** The most values of signals, and of samples, in one batch. */
const BATCH_VALUES = 2 ** 20;

export const lengthOf = ({ lattice, lanes }: Excerpt): number => lanes * product(lattice.count);
export const excerptsOf = ({ pictures }: WavePlan): Excerpt[] =>
  pictures.map((picture) => ({ ...picture, firstLane: 0, lanes: 1 }));

/** How long a batch may be, and the room that its signals, its samples and any excerpts need. */
export function capacityOf(plan: WavePlan, parts: number, mostSteps: number) {
  const { channels, sampleEvery, grid, lanes } = plan;
  const signals = channels.length * ticksOf(plan.scheme);
  const bounds = [mostSteps, BATCH_VALUES / signals, (BATCH_VALUES / parts) * sampleEvery];
  const steps = Math.max(Math.floor(Math.min(...bounds)), 1);
  const pictures = excerptsOf(plan).reduce((sum, excerpt) => sum + lengthOf(excerpt), 0);
  return {
    steps,
    signals: steps * signals,
    samples: (Math.ceil(steps / sampleEvery) + 2) * parts,
    pictures,
    excerpt: Math.min(EXCERPT_LENGTH, lanes.length * product(pointsOf(grid))),
  };
}

/** Where the sample at a step lies among those of a batch, or -1 if there is none. */
export function sampleSlot(
  { steps, sampleEvery }: Pick<WavePlan, 'steps' | 'sampleEvery'>,
  firstSample: number,
  step: number,
): number {
  return step % sampleEvery === 0 || step === steps ? Math.ceil(step / sampleEvery) - firstSample : -1;
}

/** Adds up the parts in which positions were sampled. */
export function batchOf(
  plan: WavePlan,
  positionOfPart: Int32Array,
  start: number,
  end: number,
  parts: Floats,
): WaveBatch {
  const { first, count } = samplesIn(plan, start, end);
  const width = plan.lanes.length * plan.lanes[0].positions.length;
  const sums = new Float64Array(count * width);
  for (let sample = 0, at = 0; sample < count; sample++)
    for (const position of positionOfPart) sums[sample * width + position] += parts[at++];
  return {
    end,
    firstSample: first,
    sampleCount: count,
    samples: plan.precision === 'f32' ? new Float32Array(sums) : sums,
  };
}
