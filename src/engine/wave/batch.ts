/** What the wave solvers of both back ends take and give. */
import { samplesIn } from '../../core/experiment/timing';
import type { Lattice, WaveField } from '../../core/messages';
import { product } from '../../core/product';
import { pointsOf } from '../../core/wave/grid';
import type { WavePlan } from '../../core/wave/plan';
import type { Solver } from '../solver';
import type { Layout } from './layout';
import type { Floats } from './floats';
import type { Piece } from './paint';
import type { Block } from './tap-tables';

export interface WaveBatch {
  end: number;
  firstSample: number;
  sampleCount: number;
  /** For each sample, the positions of the first lane, then those of the next. */
  samples: Floats;
  /** The plan's pictures, one after another. */
  snapshot?: Floats;
}

export interface WaveState {
  step: number;
  /** For each block, its cells along the outer span, and the sheets of its lanes by name. */
  blocks: { cut: [number, number]; firstLane: number; lanes: Map<string, Floats>[] }[];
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
  /** `only` names the sheets to give, which may be of the medium too. */
  save(only?: string[]): Promise<WaveState>;
  /** Takes back the sheets of the state that were saved at the present step. */
  restore(state: WaveState): void;
}

export const EXCERPT_LENGTH = 2 ** 20;
/** The most values of signals, and of samples, in one batch. */
const BATCH_VALUES = 2 ** 20;

export const SHEET_OF_FIELD: Record<WaveField, string> = { pressure: 'pressure', peak: 'peak', rms: 'meanSquare' };

export const lengthOf = ({ lattice, lanes }: Excerpt): number => lanes * product(lattice.count);
export const excerptsOf = ({ pictures }: WavePlan): Excerpt[] =>
  pictures.map((picture) => ({ ...picture, firstLane: 0, lanes: 1 }));

/** How long a batch may be, and the room that its signals, its samples and any excerpts need. */
export function capacityOf(plan: WavePlan, parts: number, mostSteps: number) {
  const { channels, sampleEvery, grid, lanes } = plan;
  const bounds = [mostSteps, BATCH_VALUES / channels.length, (BATCH_VALUES / parts) * sampleEvery];
  const steps = Math.max(Math.floor(Math.min(...bounds)), 1);
  const pictures = excerptsOf(plan).reduce((sum, excerpt) => sum + lengthOf(excerpt), 0);
  return {
    steps,
    signals: steps * channels.length,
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

/** One axis of an excerpt within a block: entry i is cell `(first + i·stride) % period - offset`, if that is below `limit`. */
export type Walk = Record<'count' | 'first' | 'stride' | 'period' | 'offset' | 'limit' | 'step', number>;

/** The lanes, then three axes with the last fastest. */
export function walksOf({ field, lattice, firstLane, lanes }: Excerpt, block: Block): Walk[] {
  const { sheets, spans, lengths } = block.layout;
  const { buffer, steps } = sheets[SHEET_OF_FIELD[field]];
  const still = { count: 1, first: 0, stride: 1, period: 2 ** 30, offset: 0, limit: 1, step: 0 };
  const axes = lattice.count.map((count, axis): Walk => {
    const span = spans.findIndex(({ index }) => index === axis);
    const { first: offset, count: limit, axis: { before = 0, cells = 1 } = {} } = spans[span];
    return {
      count,
      first: lattice.first[axis] + before,
      stride: lattice.stride[axis],
      period: cells,
      offset,
      limit,
      step: steps[span],
    };
  });
  const acrossLanes = {
    ...still,
    count: lanes,
    first: firstLane,
    offset: block.firstLane,
    limit: block.lanes,
    step: lengths[buffer],
  };
  return [acrossLanes, ...[still, still, ...axes].slice(-3)];
}

/** The sheets that make up the state, as opposed to the medium, or else the named ones. */
export const stateSheets = ({ sheets }: Layout, only?: string[]) =>
  Object.entries(sheets).filter(([name, { buffer }]) => only?.includes(name) ?? buffer !== 'medium');

/** Those of a lane's saved sheets that a layout's state has. */
export const savedPieces = (layout: Layout, saved: Map<string, Floats>): Piece[] =>
  stateSheets(layout).flatMap(([name, { buffer, start }]) => {
    const values = saved.get(name);
    return values ? [{ buffer, offset: start, values }] : [];
  });

export const sharesMedium = ({ lanes }: WavePlan): boolean =>
  lanes.every(({ medium, stretch }) => medium === lanes[0].medium && stretch === lanes[0].stretch);

/** Whether the buffers and kernels of one plan serve the other. */
export const sameBuffers = (a: WavePlan, b: WavePlan): boolean =>
  JSON.stringify([a.scheme, a.sealed, sharesMedium(a)]) === JSON.stringify([b.scheme, b.sealed, sharesMedium(b)]);
