/** Puts a batch's events in the order of the result files, whatever order the device logged them in. */
import { clock } from '../../../core/experiment/timing';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { firstLanesOf } from '../batch';
import { DIVERGED } from '../program/spikes';

/** A spike is a row of point, population, cell and time. Points are numbered within the launch. */
export const SPIKE_WIDTH = 4;

export interface Divergence {
  /** The last step before any cell of the point diverged. */
  step: number;
  time: number;
  lane: number;
  cause: string;
}

/** Buckets up to this size are sorted by insertion. */
const SMALL_BUCKET = 12;

/** Sorts row indices by point, time and lane, with a bucket sort that has about one bucket for each row. */
function sortedOrder(count: number, points: Uint32Array, times: Float64Array, lanes: Uint32Array): Uint32Array {
  let earliest = Infinity;
  let latest = 0;
  let lastPoint = 0;
  for (let i = 0; i < count; i++) {
    earliest = Math.min(earliest, times[i]);
    latest = Math.max(latest, times[i]);
    lastPoint = Math.max(lastPoint, points[i]);
  }
  const each = Math.ceil(count / (lastPoint + 1));
  const scale = (each - 1) / (latest - earliest || 1);
  const buckets = new Uint32Array(count);
  const ends = new Uint32Array(each * (lastPoint + 1) + 1);
  for (let i = 0; i < count; i++)
    ends[(buckets[i] = points[i] * each + Math.floor((times[i] - earliest) * scale)) + 1]++;
  for (let bucket = 1; bucket < ends.length; bucket++) ends[bucket] += ends[bucket - 1];
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[ends[buckets[i]]++] = i;

  const compare = (a: number, b: number): number => times[a] - times[b] || lanes[a] - lanes[b];
  for (let bucket = 0, from = 0; from < count; from = ends[bucket++]) {
    if (ends[bucket] - from > SMALL_BUCKET) {
      order.subarray(from, ends[bucket]).sort(compare);
      continue;
    }
    for (let i = from + 1; i < ends[bucket]; i++) {
      const row = order[i];
      let k = i;
      for (; k > from && compare(order[k - 1], row) > 0; k--) order[k] = order[k - 1];
      order[k] = row;
    }
  }
  return order;
}

export class EventReader {
  /** The divergence of each point that has one. */
  readonly diverged = new Map<number, Divergence>();
  private readonly firstLanes: number[];
  /** A float32 spike time keeps the decimals that resolve 1e-7 of a step, which is all that it was computed with. */
  private readonly timeScale: number;

  constructor(private readonly plan: NeuronPlan) {
    this.firstLanes = firstLanesOf(plan);
    this.timeScale = 10 ** Math.ceil(7 - Math.log10(plan.dt));
  }

  /** Notes divergence, and returns the spikes between `fromStep` and it, sorted. */
  spikes(events: Float64Array, fromStep = 0): Float64Array {
    const { populations, dt, precision } = this.plan;
    const { diverged, timeScale } = this;
    for (let at = 0; at < events.length; at += 3)
      if (events[at + 2] === DIVERGED) this.noteDivergence(events[at], events[at + 1]);

    const most = events.length / 3;
    const lanes = new Uint32Array(most);
    const points = new Uint32Array(most);
    const times = new Float64Array(most);
    let count = 0;
    for (let at = 0; at < events.length; at += 3) {
      if (events[at + 1] < fromStep) continue;
      const lane = events[at];
      const population = this.populationOf(lane);
      const point = Math.floor(this.cellOf(lane, population) / populations[population].size);
      if (diverged.size > 0 && events[at + 1] >= (diverged.get(point)?.step ?? Infinity)) continue;
      const time = (events[at + 1] + events[at + 2]) * dt;
      lanes[count] = lane;
      points[count] = point;
      times[count++] = precision === 'f32' ? Math.round(time * timeScale) / timeScale : time;
    }

    const order = sortedOrder(count, points, times, lanes);
    const rows = new Float64Array(SPIKE_WIDTH * count);
    for (let i = 0, at = 0; i < count; i++) {
      const from = order[i];
      const population = this.populationOf(lanes[from]);
      rows[at++] = points[from];
      rows[at++] = population;
      rows[at++] = this.cellOf(lanes[from], population) % populations[population].size;
      rows[at++] = times[from];
    }
    return rows;
  }

  private populationOf(lane: number): number {
    let population = this.firstLanes.length - 1;
    while (this.firstLanes[population] > lane) population--;
    return population;
  }

  /** Gives a lane's cell, numbered across all points. */
  private cellOf(lane: number, population: number): number {
    return Math.floor((lane - this.firstLanes[population]) / this.plan.populations[population].compartments);
  }

  private noteDivergence(lane: number, step: number): void {
    const population = this.populationOf(lane);
    const { name, size, clamped } = this.plan.populations[population];
    const inPopulation = this.cellOf(lane, population);
    const point = Math.floor(inPopulation / size);
    const known = this.diverged.get(point);
    if (known && (known.step < step || (known.step === step && known.lane < lane))) return;
    const left = `the voltage of cell ${inPopulation % size} in ${name} left the range of -${VOLTAGE_BOUND} to ${VOLTAGE_BOUND} mV`;
    const cause = clamped ? `${left}, or a gate's formula is undefined at the clamp's level` : left;
    this.diverged.set(point, { step, lane, cause, time: clock(this.plan.dt)(step + 1) });
  }
}
