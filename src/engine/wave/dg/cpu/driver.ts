/**
 * The time loop that each CPU thread runs. It takes segments of rows through their stages, with their sources and
 * probes.
 */
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/range';
import { stageFractionAt } from '../../../../core/wave/dg/runge-kutta';
import type { Floats } from '../../../../core/wave/math/floats';
import { mapWeightAt } from '../../../../core/wave/scheme/scheme';
import type { Functions } from '../../../backend/cpu/tasks';
import { firstRows, sampleRow, valuesOf, type DriverData } from '../../method/cpu-driver';
import type { BufferOffsets } from '../../method/method';
import { sampleSlot } from '../../method/samples';
import { addressOf, levelAt, type DgBuffers, type DgLayout } from '../layout';
import { segmentsOf } from './segments';

export interface DgDriverData extends DriverData<DgLayout> {
  buffers: DgBuffers<BufferOffsets>;
}

/** One call of a kernel. Its addresses are in bytes from a member's start, except that `part` counts from `at`. */
type Call = { run: Functions[string] } & Record<'at' | 'low' | 'high' | 'part' | 'medium' | 'bytes', number>;

interface RowSegment {
  calls: Call[];
  at: number;
  maps: number;
  bytes: number;
  /** Cells at an end of a periodic row, and the margins that take their values. */
  wraps: { from: number; to: number }[];
}

function segmentAt(layout: DgLayout, kernels: Functions, word: number, place: number[], end: number): RowSegment {
  const { dims, values, parts, medium, maps } = layout;
  const last = dims.length - 1;
  const calls = dims.flatMap(({ count, wraps, open }, axis) => {
    const edges = [place[last], ...(axis === last ? open.filter((edge) => edge > place[last] && edge < end) : []), end];
    return edges.slice(1).map((to, i): Call => {
      const first = place.with(last, edges[i]);
      const cell = first[axis];
      const at = addressOf(values, first);
      const step = values.steps[axis];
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
  const row = addressOf(values, place.with(last, 0));
  const { count, wraps } = dims[last];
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
  private readonly segments: RowSegment[];
  private readonly firstInjections: Int32Array;
  private readonly firstProbes: Int32Array;

  constructor(
    private readonly kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly data: DgDriverData,
  ) {
    const { layout, members } = data;
    const { cells, inRow, count } = segmentsOf(layout);
    const counts = layout.dims.map((dim) => dim.count);
    this.values = valuesOf(memory, data.precision);
    this.segments = range(count).map((segment) => {
      const row = Math.floor(segment / inRow);
      const from = cells * (segment % inRow);
      const rows = counts[counts.length - 2];
      const first = [Math.floor(row / rows), row % rows, from].slice(-counts.length);
      const end = Math.min(from + cells, counts[counts.length - 1]);
      return segmentAt(layout, kernels, this.values.BYTES_PER_ELEMENT, first, end);
    });
    this.firstInjections = firstRows(data.injections, range(members * count + 1));
    this.firstProbes = firstRows(data.probes, range(members * count + 1));
  }

  /** Takes the samples of time 0. */
  begin(): void {
    this.sample(0, this.data.probes.key.length, 0);
  }

  /** Advances some segments through some substeps of the batch that began at step `start`. */
  advance(first: number, end: number, start: number, from: number, to: number): void {
    const { data, firstInjections, firstProbes } = this;
    const { stages } = data.layout;
    const firstSample = samplesIn(data, start, start).first;
    for (let substep = from; substep < to; substep++) {
      const stage = substep % stages;
      const step = start + Math.floor(substep / stages);
      const weight = stage === 0 && data.layout.mapNames.length > 0 ? mapWeightAt(data.window, step) : 0;
      for (let segment = first; segment < end; segment++) this.stage(segment, stage, weight);
      this.inject(firstInjections[first], firstInjections[end], substep);
      const slot = stage === stages - 1 ? sampleSlot(data, firstSample, step + 1) : -1;
      if (slot >= 0) this.sample(firstProbes[first], firstProbes[end], slot);
    }
  }

  private stage(index: number, stage: number, weight: number): void {
    const { values, segments } = this;
    const { layout, buffers } = this.data;
    const { levels, medium, maps } = buffers;
    const word = values.BYTES_PER_ELEMENT;
    const member = Math.floor(index / segments.length);
    const segment = segments[index % segments.length];
    const shift = member * layout.lengths.level;
    const now = word * (levels[levelAt(layout.stages, stage)].start + shift);
    const next = word * (levels[levelAt(layout.stages, stage + 1)].start + shift);
    const base = word * (levels[0].start + shift);
    const material = word * (medium.start + member * medium.step);
    const share = stageFractionAt(layout.stages, stage);

    for (const { from, to } of segment.wraps) {
      const { components, step } = layout.values;
      for (let i = 0, at = now / word; i < components; i++, at += step) values[at + to] = values[at + from];
    }
    const mapsAt = word * (maps.start + member * maps.step) + segment.maps;
    if (weight > 0) this.kernels.maps(now + segment.at, 0, 0, 0, mapsAt, 0, 0, segment.bytes, weight);
    for (const { run, at, low, high, part, medium, bytes } of segment.calls)
      run(now + at, now + low, now + high, base + at, next + at, part, material + medium, bytes, share);
  }

  private inject(first: number, end: number, substep: number): void {
    const { injections, signals, channels, buffers, layout } = this.data;
    const next = buffers.levels[levelAt(layout.stages, substep + 1)].start;
    for (let row = first; row < end; row++) {
      let sum = 0;
      for (let entry = injections.start[row]; entry < injections.start[row + 1]; entry++)
        sum += injections.weight[entry] * signals[substep * channels + (injections.index[entry] >> 2)];
      this.values[next + injections.target[row]] += sum;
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
