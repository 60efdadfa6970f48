/** Puts a batch's events in the order of the result files, whatever order the device logged them in. */
import { clock } from '../../../core/experiment/timing';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { range } from '../../../core/range';
import { CODES, recordBytes, unpackRows, type PackedRows } from '../../rows';
import { Scratch } from '../../system/scratch';
import { firstLanesOf } from '../batch';
import { DIVERGED } from '../program/spikes';
import { SpikeSorter, type SpikeList } from './spike-sorter';

/** A spike is a row of point, population, cell and time. Points are numbered within the launch. */
export const SPIKE_WIDTH = 4;

export interface Divergence {
  /** The last step before any cell of the point diverged. */
  step: number;
  time: number;
  lane: number;
  cause: string;
}

/** Does what `Math.round` does, without its branch, which a processor cannot predict. */
function roundHalfUp(value: number): number {
  return value >= 1 && value < 2 ** 52 ? Math.floor(value + 0.5) : Math.round(value);
}

export class EventReader {
  /** The divergence of each point that has one. */
  readonly diverged = new Map<number, Divergence>();
  private readonly firstLanes: number[];
  /** A float32 spike time keeps the decimals that resolve 1e-7 of a step, which is all that it was computed with. */
  private readonly timeScale: number;
  private readonly sorter = new SpikeSorter();
  private readonly scratch = new Scratch();

  constructor(private readonly plan: NeuronPlan) {
    this.firstLanes = firstLanesOf(plan);
    this.timeScale = 10 ** Math.ceil(7 - Math.log10(plan.dt));
  }

  /** Notes divergence, and returns the spikes between `fromStep` and it, sorted. */
  spikes(events: Float64Array, fromStep = 0): Float64Array {
    return unpackRows(this.packed(events, Uint32Array.from(range(this.plan.points)), fromStep));
  }

  /** The same as packed rows, which are valid until the next call. `points` has the numbers to give the launch's points. */
  packed(events: Float64Array, points: Uint32Array, fromStep = 0): PackedRows {
    for (let at = 0; at < events.length; at += 3)
      if (events[at + 2] === DIVERGED) this.noteDivergence(events[at], events[at + 1]);
    const list = this.sorter.list(events.length / 3);
    const count = this.gather(events, fromStep, list);
    return this.pack(this.sorter.sorted(list, count, points.length), count, points);
  }

  /** Lists the spikes that are kept, and returns their number. */
  private gather(events: Float64Array, fromStep: number, { points, times, lanes }: SpikeList): number {
    const { populations, dt } = this.plan;
    const { diverged, timeScale } = this;
    const isSweep = this.plan.points > 1;
    const isSingle = this.plan.precision === 'f32';
    const anyDiverged = diverged.size > 0;
    let count = 0;
    for (let at = 0; at < events.length; at += 3) {
      const lane = events[at] >>> 0;
      const step = events[at + 1];
      if (step < fromStep) continue;
      let point = 0;
      if (isSweep) {
        const population = this.populationOf(lane);
        point = Math.floor(this.cellOf(lane, population) / populations[population].size);
      }
      if (anyDiverged && step >= (diverged.get(point)?.step ?? Infinity)) continue;
      const time = (step + events[at + 2]) * dt;
      lanes[count] = lane;
      points[count] = point;
      times[count++] = isSingle ? roundHalfUp(time * timeScale) / timeScale : time;
    }
    return count;
  }

  /** A point or a population that is always the first takes no bytes. */
  private pack({ points, times, lanes }: SpikeList, count: number, numbers: Uint32Array): PackedRows {
    const { populations } = this.plan;
    const hasPoint = numbers[numbers.length - 1] > 0;
    const hasPopulation = populations.length > 1;
    const codes = [hasPoint, hasPopulation].map((has) => (has ? CODES.u32 : CODES.zero)).join('');
    const packing = { codes: codes + CODES.u32 + CODES.f64, shared: 1, group: 1 };
    const size = recordBytes(packing);
    const view = new DataView(this.scratch.take(count * size));
    for (let i = 0, end = size; i < count; i++, end += size) {
      const population = hasPopulation ? this.populationOf(lanes[i]) : 0;
      if (hasPoint) view.setUint32(end - size, numbers[points[i]], true);
      if (hasPopulation) view.setUint32(end - 16, population, true);
      view.setUint32(end - 12, this.cellOf(lanes[i], population) - points[i] * populations[population].size, true);
      view.setFloat64(end - 8, times[i], true);
    }
    return { packing, bytes: new Uint8Array(view.buffer, 0, count * size) };
  }

  private populationOf(lane: number): number {
    let population = this.firstLanes.length - 1;
    while (this.firstLanes[population] > lane) population--;
    return population;
  }

  /** Gives a lane's cell, numbered across all points. */
  private cellOf(lane: number, population: number): number {
    const { compartments } = this.plan.populations[population];
    const own = lane - this.firstLanes[population];
    return compartments === 1 ? own : Math.floor(own / compartments);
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
