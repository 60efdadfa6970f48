/** Adds spikes to the delay buffer, as kernels/neuron/spike-delivery.wgsl does on a GPU. */
import type { ProjectionPlan } from '../../../core/neuron/network/projections';
import { sharedIntegers } from '../../system/shared-arrays';
import type { DelayRing } from '../delay-buffer';

export interface DeliveryPlan {
  /** Each ring is addressed in words from the start of memory. */
  projections: (ProjectionPlan & { ring: DelayRing })[];
  /** The number of cells in each population, and in each zone, at one point. */
  sizes: number[];
  zoneSizes: number[];
  /** Each job has a pair of send buffers, which epochs fill in turn. The list is empty unless jobs are synchronised. */
  sendBuffers: Int32Array[][];
  /** The range of cells that each job owns in each zone. Cells are numbered across all points. */
  owned: number[][][];
}

/** A send buffer has a count, and then each spike's population, cell, step and fraction of a step. */
const SPIKE_WORDS = 4;
/** A fraction of a step is sent in fixed point, as a multiple of this. */
const PART = 2 ** -30;

/** A cell spikes at most every other step. Memory that is never written is never taken. */
export const newSendBuffer = (cells: number, epoch: number): Int32Array =>
  sharedIntegers(1 + SPIKE_WORDS * cells * Math.ceil(epoch / 2));

/** Finds the first of some ascending values that is at least `wanted`, by binary search. */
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

/**
 * Only a cell's owner adds to its sums, since atomic additions from other threads would cost more than the threads
 * gain.
 */
export class SpikeDelivery {
  private readonly leaving: DeliveryPlan['projections'][];
  private sendBuffer: Int32Array | undefined;

  constructor(
    private readonly network: DeliveryPlan,
    private readonly words: Int32Array,
  ) {
    this.leaving = network.sizes.map((_, population) => network.projections.filter(({ from }) => from === population));
  }

  /** Starts a job's `epoch`-th epoch of a batch, by delivering the spikes of all jobs from the previous epoch. */
  beginEpoch(job: number, epoch: number): void {
    const { sendBuffers, owned } = this.network;
    if (epoch > 0) {
      for (const pair of sendBuffers) {
        const buffer = pair[(epoch - 1) % 2];
        for (let at = 1, end = 1 + SPIKE_WORDS * buffer[0]; at < end; at += SPIKE_WORDS)
          this.deliver(buffer[at], buffer[at + 1], buffer[at + 2], buffer[at + 3] * PART, owned[job]);
      }
    }
    this.sendBuffer = sendBuffers[job][epoch % 2];
    this.sendBuffer[0] = 0;
  }

  send(population: number, cell: number, step: number, part: number): void {
    const { sendBuffer } = this;
    const parts = Math.round(part / PART);
    if (!sendBuffer) {
      this.deliver(population, cell, step, parts * PART);
      return;
    }
    const at = 1 + SPIKE_WORDS * sendBuffer[0]++;
    sendBuffer[at] = population;
    sendBuffer[at + 1] = cell;
    sendBuffer[at + 2] = step;
    sendBuffer[at + 3] = parts;
  }

  /** A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later. */
  private deliver(population: number, source: number, step: number, part: number, owned?: number[][]): void {
    const { words } = this;
    const { sizes, zoneSizes } = this.network;
    const point = Math.floor(source / sizes[population]);
    const cell = source - point * sizes[population];
    for (const { routes, to, ports, ring } of this.leaving[population]) {
      const { wiring, delays, fixedScale } = routes[point];
      const { starts, targets, strengths } = wiring;
      const first = point * zoneSizes[to] * ports;
      let i = starts[cell];
      let end = starts[cell + 1];
      if (owned) {
        if (owned[to][0] >= owned[to][1]) continue;
        i = firstFrom(targets, i, end, owned[to][0] * ports - first);
        end = firstFrom(targets, i, end, owned[to][1] * ports - first);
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
