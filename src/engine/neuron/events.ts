/** Puts a batch's events in the order of the result files, whatever order the device logged them in. */
import { clock } from '../../core/experiment/timing';
import type { NeuronPlan } from '../../core/neuron/plan';
import { VOLTAGE_BOUND } from '../../core/neuron/schema';
import { firstLanesOf } from './batch';
import { DIVERGED } from './program/spikes';

/** Rows of point, group, cell and time. Points count within the launch. */
export const SPIKE_WIDTH = 4;

export interface Divergence {
  /** The last step at which every cell of the point was sound. */
  step: number;
  time: number;
  lane: number;
  cause: string;
}

/** Stable least-significant-digit radix sort of row indices by 32-bit keys, the most significant key last. */
function sortedOrder(count: number, keys: Uint32Array[]): Uint32Array {
  const bits = count < 20_000 ? 8 : 16;
  const mask = 2 ** bits - 1;
  const starts = new Uint32Array(mask + 2);
  let order = new Uint32Array(count).map((_, i) => i);
  let spare = new Uint32Array(count);
  for (const key of keys) {
    let differing = 0;
    for (let i = 1; i < count; i++) differing |= key[i] ^ key[0];
    for (let shift = 0; shift < 32; shift += bits) {
      if (((differing >>> shift) & mask) === 0) continue;
      starts.fill(0);
      for (let i = 0; i < count; i++) starts[((key[i] >>> shift) & mask) + 1]++;
      for (let digit = 0; digit <= mask; digit++) starts[digit + 1] += starts[digit];
      for (let i = 0; i < count; i++) spare[starts[(key[order[i]] >>> shift) & mask]++] = order[i];
      [order, spare] = [spare, order];
    }
  }
  return order;
}

export class EventReader {
  /** By point. */
  readonly diverged = new Map<number, Divergence>();
  private readonly firstLanes: number[];
  /** A float32 spike time keeps the decimals that resolve 1e-7 of a step, which is all that it was computed with. */
  private readonly grain: number;

  constructor(private readonly plan: NeuronPlan) {
    this.firstLanes = firstLanesOf(plan);
    this.grain = 10 ** Math.ceil(7 - Math.log10(plan.dt));
  }

  /** Notes divergence, and returns the spikes between `fromStep` and it, sorted. */
  spikes(events: Float64Array, fromStep = 0): Float64Array {
    const { groups, dt, precision } = this.plan;
    const { diverged, grain } = this;
    for (let at = 0; at < events.length; at += 3)
      if (events[at + 2] === DIVERGED) this.noteDivergence(events[at], events[at + 1]);

    const most = events.length / 3;
    const [lanes, points] = [new Uint32Array(most), new Uint32Array(most)];
    const times = new Float64Array(most);
    let count = 0;
    for (let at = 0; at < events.length; at += 3) {
      if (events[at + 1] < fromStep) continue;
      const lane = events[at];
      const group = this.groupOf(lane);
      const point = Math.floor(this.cellOf(lane, group) / groups[group].size);
      if (diverged.size > 0 && events[at + 1] >= (diverged.get(point)?.step ?? Infinity)) continue;
      const time = (events[at + 1] + events[at + 2]) * dt;
      lanes[count] = lane;
      points[count] = point;
      times[count++] = precision === 'f32' ? Math.round(time * grain) / grain : time;
    }

    // Positive floats sort as their bits do.
    const words = new Uint32Array(times.buffer);
    const [low, high] = [0, 1].map((half) => new Uint32Array(count).map((_, i) => words[2 * i + half]));
    const order = sortedOrder(count, [lanes, low, high, points]);
    const rows = new Float64Array(SPIKE_WIDTH * count);
    for (let i = 0, at = 0; i < count; i++) {
      const from = order[i];
      const group = this.groupOf(lanes[from]);
      rows[at++] = points[from];
      rows[at++] = group;
      rows[at++] = this.cellOf(lanes[from], group) % groups[group].size;
      rows[at++] = times[from];
    }
    return rows;
  }

  private groupOf(lane: number): number {
    let group = this.firstLanes.length - 1;
    while (this.firstLanes[group] > lane) group--;
    return group;
  }

  /** Counted on through the points. */
  private cellOf(lane: number, group: number): number {
    return Math.floor((lane - this.firstLanes[group]) / this.plan.groups[group].compartments);
  }

  private noteDivergence(lane: number, step: number): void {
    const group = this.groupOf(lane);
    const { name, size } = this.plan.groups[group];
    const inGroup = this.cellOf(lane, group);
    const point = Math.floor(inGroup / size);
    const known = this.diverged.get(point);
    if (known && (known.step < step || (known.step === step && known.lane < lane))) return;
    const cause = `the voltage of cell ${inGroup % size} in ${name} left the range of -${VOLTAGE_BOUND} to ${VOLTAGE_BOUND} mV`;
    this.diverged.set(point, { step, lane, cause, time: clock(this.plan.dt)(step + 1) });
  }
}
