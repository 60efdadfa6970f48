/** Puts a batch's events in the order of the result files, whatever order the device logged them in. */
import { clock } from '../../../core/experiment/timing';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import { OVERFLOW, QUEUE_LENGTH } from '../../../core/mechanism/nmodl/self-events';
import type { NeuronPlan } from '../../../core/neuron/plan';
import { range } from '../../../core/range';
import { CODES, recordBytes, unpackRows, type PackedRows } from '../../rows';
import { Scratch } from '../../system/scratch';
import { firstLanesOf } from '../batch';
import { DIVERGED } from '../program/spikes';
import { SpikeSorter, type SortedSpikes, type SpikeList, type UnsortedSpikes } from './spike-sorter';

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
    const list = this.sorter.list(events.length / 3);
    let count = this.gather(events, fromStep, list);
    // A divergence may be logged after spikes that it rules out.
    if (count < events.length / 3 && this.noteDivergences(events)) count = this.gather(events, fromStep, list);
    return this.pack(this.sorter.sorted(list, count, points.length), points);
  }

  /** Lists the spikes that are kept, and returns their number. */
  private gather(events: Float64Array, fromStep: number, { points, times, lanes, span }: UnsortedSpikes): number {
    const { zones, dt } = this.plan;
    const { diverged, timeScale } = this;
    const isSweep = this.plan.points > 1;
    const isSingle = this.plan.precision === 'f32';
    const anyDiverged = diverged.size > 0;
    let count = 0;
    for (let at = 0; at < events.length; at += 3) {
      const lane = events[at] >>> 0;
      const step = events[at + 1];
      const code = events[at + 2];
      if (step < fromStep || code === DIVERGED) continue;
      let point = 0;
      if (isSweep) {
        const zone = this.zoneOf(lane);
        point = Math.floor(this.cellOf(lane, zone) / zones[zone].size);
      }
      if (anyDiverged && step >= (diverged.get(point)?.step ?? Infinity)) continue;
      const exact = (step + code) * dt;
      const time = isSingle ? roundHalfUp(exact * timeScale) / timeScale : exact;
      if (time < span[0]) span[0] = time;
      if (time > span[1]) span[1] = time;
      lanes[count] = lane;
      points[count] = point;
      times[count++] = time;
    }
    return count;
  }

  /** A point or a population that is always the first takes no bytes. */
  private pack(spikes: SortedSpikes, numbers: Uint32Array): PackedRows {
    const hasPoint = numbers[numbers.length - 1] > 0;
    const codes = [hasPoint, this.plan.populations.length > 1].map((has) => (has ? CODES.u32 : CODES.zero)).join('');
    const packing = { codes: codes + CODES.u32 + CODES.f64, shared: 1, group: 1 };
    const size = recordBytes(packing);
    const length = spikes.times.length * size;
    const records = { view: new DataView(this.scratch.take(length)), size, numbers: hasPoint ? numbers : undefined };
    spikes.ends.forEach((to, point) =>
      this.packPoint(spikes, point, point > 0 ? spikes.ends[point - 1] : 0, to, records),
    );
    return { packing, bytes: new Uint8Array(records.view.buffer, 0, length) };
  }

  private packPoint(
    { times, lanes }: SpikeList,
    point: number,
    from: number,
    to: number,
    { view, size, numbers }: { view: DataView; size: number; numbers: Uint32Array | undefined },
  ): void {
    const { populations, zones } = this.plan;
    const hasPopulation = populations.length > 1;
    const isPlain = zones.length === 1 && zones[0].compartments === 1;
    const firstLane = point * zones[0].size;
    for (let i = from, end = (from + 1) * size; i < to; i++, end += size) {
      const lane = lanes[i];
      const zone = isPlain ? 0 : this.zoneOf(lane);
      const cell = isPlain ? lane - firstLane : this.cellOf(lane, zone) - point * zones[zone].size;
      if (numbers) view.setUint32(end - size, numbers[point], true);
      if (hasPopulation) view.setUint32(end - 16, zones[zone].population, true);
      view.setUint32(end - 12, cell, true);
      view.setFloat64(end - 8, times[i], true);
    }
  }

  private zoneOf(lane: number): number {
    let zone = this.firstLanes.length - 1;
    while (this.firstLanes[zone] > lane) zone--;
    return zone;
  }

  /** Gives a lane's cell, numbered across all points. */
  private cellOf(lane: number, zone: number): number {
    const { compartments } = this.plan.zones[zone];
    const own = lane - this.firstLanes[zone];
    return compartments === 1 ? own : Math.floor(own / compartments);
  }

  /** Returns whether any of the events is a divergence. */
  private noteDivergences(events: Float64Array): boolean {
    let found = false;
    for (let at = 0; at < events.length; at += 3) {
      if (events[at + 2] !== DIVERGED) continue;
      this.noteDivergence(events[at], events[at + 1]);
      found = true;
    }
    return found;
  }

  private noteDivergence(lane: number, step: number): void {
    const zone = this.zoneOf(lane);
    const { name, size, clamped } = this.plan.zones[zone];
    const inPopulation = this.cellOf(lane, zone);
    const point = Math.floor(inPopulation / size);
    const known = this.diverged.get(point);
    if (known && (known.step < step || (known.step === step && known.lane < lane))) return;
    const left = `the voltage of cell ${inPopulation % size} in ${name} left the range of -${VOLTAGE_BOUND} to ${VOLTAGE_BOUND} mV`;
    const sendsEvents = this.plan.zones.some(({ mechanisms }) =>
      mechanisms.some(({ updates }) => updates.has(OVERFLOW)),
    );
    const causes = [
      left,
      ...(clamped ? ["a gate's formula is undefined at the clamp's level"] : []),
      ...(sendsEvents ? [`a mechanism had more than ${QUEUE_LENGTH} events from net_send waiting`] : []),
    ];
    const cause = causes.join(', or ');
    this.diverged.set(point, { step, lane, cause, time: clock(this.plan.dt)(step + 1) });
  }
}
