/** Takes spikes to the rings of their targets, as kernels/neuron/send.wgsl does on a GPU. */
import type { ProjectionPlan } from '../../../core/neuron/network/projections';
import type { Ring } from '../delay-buffer';

export interface Network {
  /** Each ring's place counts in words from the start of memory. */
  projections: (ProjectionPlan & { ring: Ring })[];
  /** The cells of each population, in one point. */
  sizes: number[];
  /** Where jobs are in step: for each, a pair of outboxes that epochs fill in turn. Otherwise empty. */
  outboxes: Int32Array[][];
  /** For each job and population, its cells from and up to, counted on through the points. */
  owned: number[][][];
}

/** An outbox has a count, and then for each spike its population, cell, step and part. */
const SPIKE_WORDS = 4;
/** Parts of a step travel as whole numbers of this size. */
const PART = 2 ** -30;

/** A cell spikes at most every other step. Memory that is never written is never taken. */
export const newOutbox = (cells: number, epoch: number): Int32Array =>
  new Int32Array(new SharedArrayBuffer(4 * (1 + SPIKE_WORDS * cells * Math.ceil(epoch / 2))));

/** The first of some ascending values that is at least `wanted`. */
function firstFrom(values: Uint32Array, low: number, high: number, wanted: number): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each `| 0` keeps the loop in 32-bit integers. */
function addToRows(
  words: Int32Array,
  targets: Uint32Array,
  from: number,
  to: number,
  earlyRow: number,
  early: number,
  lateRow: number,
  late: number,
): void {
  for (let i = from | 0; i < (to | 0); i++) {
    const earlyWord = ((earlyRow | 0) + targets[i]) | 0;
    const lateWord = ((lateRow | 0) + targets[i]) | 0;
    words[earlyWord] = (words[earlyWord] + (early | 0)) | 0;
    words[lateWord] = (words[lateWord] + (late | 0)) | 0;
  }
}

/** Only a ring's owner adds to it: atomic additions from other threads would cost more than the threads gain. */
export class Courier {
  private readonly leaving: Network['projections'][];
  private outbox: Int32Array | undefined;

  constructor(
    private readonly network: Network,
    private readonly words: Int32Array,
  ) {
    this.leaving = network.sizes.map((_, population) => network.projections.filter(({ from }) => from === population));
  }

  /** Starts a job's `turn`-th epoch of a batch, with the spikes of all jobs in the epoch before. */
  beginEpoch(job: number, turn: number): void {
    const { outboxes, owned } = this.network;
    if (turn > 0) {
      for (const pair of outboxes) {
        const box = pair[(turn - 1) % 2];
        for (let at = 1, end = 1 + SPIKE_WORDS * box[0]; at < end; at += SPIKE_WORDS)
          this.deliver(box[at], box[at + 1], box[at + 2], box[at + 3] * PART, owned[job]);
      }
    }
    this.outbox = outboxes[job][turn % 2];
    this.outbox[0] = 0;
  }

  send(population: number, cell: number, step: number, part: number): void {
    const { outbox } = this;
    const parts = Math.round(part / PART);
    if (!outbox) {
      this.deliver(population, cell, step, parts * PART);
      return;
    }
    const at = 1 + SPIKE_WORDS * outbox[0]++;
    outbox[at] = population;
    outbox[at + 1] = cell;
    outbox[at + 2] = step;
    outbox[at + 3] = parts;
  }

  /** A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later. */
  private deliver(population: number, source: number, step: number, part: number, owned?: number[][]): void {
    const { words } = this;
    const { sizes } = this.network;
    const point = Math.floor(source / sizes[population]);
    const cell = source - point * sizes[population];
    for (const { routes, to, ring } of this.leaving[population]) {
      const { wiring, delays, fixedScale } = routes[point];
      const { starts, targets, strengths } = wiring;
      const first = point * sizes[to];
      let i = starts[cell];
      let end = starts[cell + 1];
      if (owned) {
        if (owned[to][0] >= owned[to][1]) continue;
        i = firstFrom(targets, i, end, owned[to][0] - first);
        end = firstFrom(targets, i, end, owned[to][1] - first);
      }
      const run = strengths || typeof delays !== 'number' ? 1 : end - i;
      while (i < end) {
        const delay = typeof delays === 'number' ? delays : delays[i];
        const strength = strengths ? Math.round(fixedScale * strengths[i]) : fixedScale;
        const late = (delay === 0 ? strength : strength * part) | 0;
        const early = (strength - late) | 0;
        const row = ((step + delay) | 0) % (ring.rows | 0);
        const earlyRow = ring.at + first + row * ring.pitch;
        const lateRow = row + 1 === ring.rows ? ring.at + first : earlyRow + ring.pitch;
        addToRows(words, targets, i, (i += run), earlyRow, early, lateRow, late);
      }
    }
  }
}
