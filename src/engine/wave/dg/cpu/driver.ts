/** The time loop that each CPU thread runs: it takes pieces through their stages, with their sources and probes. */
import type { Precision } from '../../../../core/experiment/experiment';
import { samplesIn, type Timing } from '../../../../core/experiment/timing';
import { shareAt } from '../../../../core/wave/dg/stages';
import { range } from '../../../../core/wave/grid';
import { mapWeightAt } from '../../../../core/wave/scheme';
import type { Functions } from '../../../backend/cpu/tasks';
import { sampleSlot } from '../../batch';
import type { Floats } from '../../floats';
import { addressOf, levelAt, type Buffers, type Layout } from '../layout';
import type { TapTable } from '../tap-tables';
import { piecesOf } from './pieces';

/** All that a thread needs. */
export interface ElementWorkplace extends Timing {
  precision: Precision;
  window: [number, number];
  layout: Layout;
  lanes: number;
  buffers: Buffers<undefined>;
  drives: TapTable;
  probes: TapTable;
  channels: number;
  parts: number;
  signals: Float64Array;
  samples: Float64Array;
}

/** A call of a kernel. Its addresses are in bytes from a lane's start, but `part` from `at`. */
type Call = { run: Functions[string] } & Record<'at' | 'low' | 'high' | 'part' | 'medium' | 'bytes', number>;

interface Piece {
  calls: Call[];
  at: number;
  maps: number;
  bytes: number;
  /** Cells at an end of a periodic row, and the margins that take their values. */
  wraps: { from: number; to: number }[];
}

export const valuesOf = (memory: WebAssembly.Memory, precision: Precision): Floats =>
  precision === 'f64' ? new Float64Array(memory.buffer) : new Float32Array(memory.buffer);

function pieceAt(layout: Layout, kernels: Functions, word: number, place: number[], end: number): Piece {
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

/** The first row of a table for each piece of each lane. */
function firstRows({ key }: TapTable, pieces: number): Int32Array {
  let row = 0;
  return new Int32Array(pieces + 1).map((_, piece) => {
    while (row < key.length && key[row] < piece) row++;
    return row;
  });
}

class Driver {
  private readonly values: Floats;
  private readonly pieces: Piece[];
  private readonly firstDrives: Int32Array;
  private readonly firstProbes: Int32Array;

  constructor(
    private readonly kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly place: ElementWorkplace,
  ) {
    const { layout, lanes } = place;
    const [{ cells, inRow, count }, counts] = [piecesOf(layout), layout.spans.map((span) => span.count)];
    this.values = valuesOf(memory, place.precision);
    this.pieces = range(count).map((piece) => {
      const [row, from] = [Math.floor(piece / inRow), cells * (piece % inRow)];
      const first = [Math.floor(row / counts[counts.length - 2]), row % counts[counts.length - 2], from].slice(
        -counts.length,
      );
      return pieceAt(
        layout,
        kernels,
        this.values.BYTES_PER_ELEMENT,
        first,
        Math.min(from + cells, counts[counts.length - 1]),
      );
    });
    this.firstDrives = firstRows(place.drives, lanes * count);
    this.firstProbes = firstRows(place.probes, lanes * count);
  }

  /** Takes the samples of time 0. */
  begin(): void {
    this.sample(0, this.place.probes.key.length, 0);
  }

  /** Takes some pieces through some ticks of the batch that began at step `start`. */
  advance(first: number, end: number, start: number, from: number, to: number): void {
    const { place, firstDrives, firstProbes } = this;
    const { stages } = place.layout;
    const firstSample = samplesIn(place, start, start).first;
    for (let tick = from; tick < to; tick++) {
      const [stage, step] = [tick % stages, start + Math.floor(tick / stages)];
      const weight = stage === 0 && place.layout.mapNames.length > 0 ? mapWeightAt(place.window, step) : 0;
      for (let piece = first; piece < end; piece++) this.stage(piece, stage, weight);
      this.drive(firstDrives[first], firstDrives[end], tick);
      const slot = stage === stages - 1 ? sampleSlot(place, firstSample, step + 1) : -1;
      if (slot >= 0) this.sample(firstProbes[first], firstProbes[end], slot);
    }
  }

  private stage(index: number, stage: number, weight: number): void {
    const { values, pieces } = this;
    const { layout, buffers } = this.place;
    const { levels, medium, maps } = buffers;
    const [word, lane] = [values.BYTES_PER_ELEMENT, Math.floor(index / pieces.length)];
    const piece = pieces[index % pieces.length];
    const shift = lane * layout.lengths.level;
    const now = word * (levels[levelAt(layout.stages, stage)].start + shift);
    const next = word * (levels[levelAt(layout.stages, stage + 1)].start + shift);
    const base = word * (levels[0].start + shift);
    const matter = word * (medium.start + lane * medium.step);
    const share = shareAt(layout.stages, stage);

    for (const { from, to } of piece.wraps) {
      const { components, step } = layout.values;
      for (let i = 0, at = now / word; i < components; i++, at += step) values[at + to] = values[at + from];
    }
    if (weight > 0)
      this.kernels.maps(
        now + piece.at,
        0,
        0,
        0,
        word * (maps.start + lane * maps.step) + piece.maps,
        0,
        0,
        piece.bytes,
        weight,
      );
    for (const call of piece.calls) {
      const { at } = call;
      call.run(
        now + at,
        now + call.low,
        now + call.high,
        base + at,
        next + at,
        call.part,
        matter + call.medium,
        call.bytes,
        share,
      );
    }
  }

  private drive(first: number, end: number, tick: number): void {
    const { drives, signals, channels, buffers, layout } = this.place;
    const next = buffers.levels[levelAt(layout.stages, tick + 1)].start;
    for (let row = first; row < end; row++) {
      let sum = 0;
      for (let entry = drives.start[row]; entry < drives.start[row + 1]; entry++)
        sum += drives.weight[entry] * signals[tick * channels + drives.index[entry]];
      this.values[next + drives.target[row]] += sum;
    }
  }

  private sample(first: number, end: number, slot: number): void {
    const { probes, samples, parts, buffers } = this.place;
    for (let row = first; row < end; row++) {
      let sum = 0;
      for (let entry = probes.start[row]; entry < probes.start[row + 1]; entry++)
        sum += probes.weight[entry] * this.values[buffers.levels[0].start + probes.index[entry]];
      samples[slot * parts + probes.target[row]] = sum;
    }
  }
}

export function elementDriver(kernels: Functions, memory: WebAssembly.Memory, place: ElementWorkplace): Functions {
  const driver = new Driver(kernels, memory, place);
  return { begin: driver.begin.bind(driver), advance: driver.advance.bind(driver) };
}
