/** The time loop that each CPU thread runs: it takes pieces through their stages, with their sources and probes. */
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/range';
import { shareAt } from '../../../../core/wave/dg/runge-kutta';
import type { Floats } from '../../../../core/wave/math/floats';
import { mapWeightAt } from '../../../../core/wave/scheme/scheme';
import type { Functions } from '../../../backend/cpu/tasks';
import { sampleSlot } from '../../method/batch';
import { firstRows, sampleRow, valuesOf, type DriverData } from '../../method/cpu-driver';
import type { BufferOffsets } from '../../method/method';
import { addressOf, levelAt, type DgBuffers, type DgLayout } from '../layout';
import { segmentsOf } from './segments';

export interface DgDriverData extends DriverData<DgLayout> {
  buffers: DgBuffers<BufferOffsets>;
}

/** A call of a kernel. Its addresses are in bytes from a lane's start, but `part` from `at`. */
type Call = { run: Functions[string] } & Record<'at' | 'low' | 'high' | 'part' | 'medium' | 'bytes', number>;

interface Segment {
  calls: Call[];
  at: number;
  maps: number;
  bytes: number;
  /** Cells at an end of a periodic row, and the margins that take their values. */
  wraps: { from: number; to: number }[];
}

function segmentAt(layout: DgLayout, kernels: Functions, word: number, place: number[], end: number): Segment {
  const { spans, values, parts, medium, maps } = layout;
  const last = spans.length - 1;
  const calls = spans.flatMap(({ count, wraps, open }, axis) => {
    const edges = [place[last], ...(axis === last ? open.filter((edge) => edge > place[last] && edge < end) : []), end];
    return edges.slice(1).map((to, i): Call => {
      const first = place.with(last, edges[i]);
      const [cell, at, step] = [first[axis], addressOf(values, first), values.steps[axis]];
      const around = wraps && axis < last ? count * step : 0;
      const part = addressOf(parts[axis], first.with(axis, cell < open[1] ? cell : cell - open[1] + open[0]));
      return {
        run: kernels[`${cell >= open[0] && cell < open[1] ? 'open' : 'layer'}${axis}`],
        at: word * at,
        low: word * (at - step + (cell === 0 ? around : 0)),
        high: word * (at + step - (cell === count - 1 ? around : 0)),
        part: word * (part - at),
        medium: word * (addressOf(medium, first) - medium.steps[axis]),
        bytes: word * (to - edges[i]),
      };
    });
  });
  const [row, { count, wraps }] = [addressOf(values, place.with(last, 0)), spans[last]];
  return {
    calls,
    at: word * addressOf(values, place),
    maps: word * addressOf(maps, place),
    bytes: word * (end - place[last]),
    wraps: [
      ...(wraps && place[last] === 0 ? [{ from: row + count - 1, to: row - 1 }] : []),
      ...(wraps && end === count ? [{ from: row, to: row + count }] : []),
    ],
  };
}

class DgDriver {
  private readonly values: Floats;
  private readonly segments: Segment[];
  private readonly firstDrives: Int32Array;
  private readonly firstProbes: Int32Array;

  constructor(
    private readonly kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly data: DgDriverData,
  ) {
    const { layout, members } = data;
    const [{ cells, inRow, count }, counts] = [segmentsOf(layout), layout.spans.map((span) => span.count)];
    this.values = valuesOf(memory, data.precision);
    this.segments = range(count).map((segment) => {
      const row = Math.floor(segment / inRow);
      const from = cells * (segment % inRow);
      const rows = counts[counts.length - 2];
      const first = [Math.floor(row / rows), row % rows, from].slice(-counts.length);
      const end = Math.min(from + cells, counts[counts.length - 1]);
      return segmentAt(layout, kernels, this.values.BYTES_PER_ELEMENT, first, end);
    });
    this.firstDrives = firstRows(data.drives, range(members * count + 1));
    this.firstProbes = firstRows(data.probes, range(members * count + 1));
  }

  /** Takes the samples of time 0. */
  begin(): void {
    this.sample(0, this.data.probes.key.length, 0);
  }

  /** Takes some pieces through some ticks of the batch that began at step `start`. */
  advance(first: number, end: number, start: number, from: number, to: number): void {
    const { data, firstDrives, firstProbes } = this;
    const { stages } = data.layout;
    const firstSample = samplesIn(data, start, start).first;
    for (let tick = from; tick < to; tick++) {
      const [stage, step] = [tick % stages, start + Math.floor(tick / stages)];
      const weight = stage === 0 && data.layout.mapNames.length > 0 ? mapWeightAt(data.window, step) : 0;
      for (let segment = first; segment < end; segment++) this.stage(segment, stage, weight);
      this.drive(firstDrives[first], firstDrives[end], tick);
      const slot = stage === stages - 1 ? sampleSlot(data, firstSample, step + 1) : -1;
      if (slot >= 0) this.sample(firstProbes[first], firstProbes[end], slot);
    }
  }

  private stage(index: number, stage: number, weight: number): void {
    const { values, segments } = this;
    const { layout, buffers } = this.data;
    const { levels, medium, maps } = buffers;
    const [word, member] = [values.BYTES_PER_ELEMENT, Math.floor(index / segments.length)];
    const segment = segments[index % segments.length];
    const shift = member * layout.lengths.level;
    const now = word * (levels[levelAt(layout.stages, stage)].start + shift);
    const next = word * (levels[levelAt(layout.stages, stage + 1)].start + shift);
    const base = word * (levels[0].start + shift);
    const matter = word * (medium.start + member * medium.step);
    const share = shareAt(layout.stages, stage);

    for (const { from, to } of segment.wraps) {
      const { components, step } = layout.values;
      for (let i = 0, at = now / word; i < components; i++, at += step) values[at + to] = values[at + from];
    }
    const mapsAt = word * (maps.start + member * maps.step) + segment.maps;
    if (weight > 0) this.kernels.maps(now + segment.at, 0, 0, 0, mapsAt, 0, 0, segment.bytes, weight);
    for (const { run, at, low, high, part, medium, bytes } of segment.calls)
      run(now + at, now + low, now + high, base + at, next + at, part, matter + medium, bytes, share);
  }

  private drive(first: number, end: number, tick: number): void {
    const { drives, signals, channels, buffers, layout } = this.data;
    const next = buffers.levels[levelAt(layout.stages, tick + 1)].start;
    for (let row = first; row < end; row++) {
      let sum = 0;
      for (let entry = drives.start[row]; entry < drives.start[row + 1]; entry++)
        sum += drives.weight[entry] * signals[tick * channels + (drives.index[entry] >> 2)];
      this.values[next + drives.target[row]] += sum;
    }
  }

  private sample(first: number, end: number, slot: number): void {
    const origin = this.data.buffers.levels[0].start;
    for (let row = first; row < end; row++) sampleRow(this.data, this.values, origin, row, slot);
  }
}

export function dgDriver(kernels: Functions, memory: WebAssembly.Memory, data: DgDriverData): Functions {
  const driver = new DgDriver(kernels, memory, data);
  return { begin: driver.begin.bind(driver), advance: driver.advance.bind(driver) };
}
