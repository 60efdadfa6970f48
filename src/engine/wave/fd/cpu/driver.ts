/** The time loop that each CPU thread runs: it takes slices through their steps, with their sides, sources and probes. */
import type { Precision } from '../../../../core/experiment/experiment';
import { samplesIn, type Timing } from '../../../../core/experiment/timing';
import { mapWeightAt, strideAt } from '../../../../core/wave/scheme';
import type { Functions } from '../../../backend/cpu/tasks';
import { sampleSlot } from '../../batch';
import type { Placement } from '../arrays';
import { fieldsIn, type Layout } from '../layout';
import { mirrorsOf, type Mirror } from '../mirrors';
import type { Floats } from '../../floats';
import type { TapTable } from '../tap-tables';
import { BAND, WHOLE, type Tiling } from './tiling';

/** All that a thread needs. The pressure at step n is in `pressures[n % 2]`. */
export interface Workplace extends Timing {
  precision: Precision;
  window: [number, number];
  layout: Layout;
  tiling: Tiling;
  lanes: number;
  pressures: Placement[];
  state: Placement;
  medium: Placement;
  drives: TapTable;
  probes: TapTable;
  channels: number;
  parts: number;
  signals: Float64Array;
  samples: Float64Array;
}

interface Slice {
  /** Its cells along each span, from and up to. */
  bounds: number[][];
  /** Each with the six bounds that its kernel takes. */
  boxes: { full: Functions[string]; light: Functions[string]; bounds: number[] }[];
  mirrors: Mirror[];
}

/** See kernels/wave/light.eq. */
const FULL_EVERY = 4;

export const valuesOf = (memory: WebAssembly.Memory, precision: Precision): Floats =>
  precision === 'f64' ? new Float64Array(memory.buffer) : new Float32Array(memory.buffer);

function slicesOf({ layout, tiling }: Workplace, kernels: Functions): Slice[] {
  const { spans, outer } = layout;
  const mirrors = mirrorsOf(layout);
  const last = tiling.slices.length - 2;
  return tiling.slices.slice(0, -1).map((from, slice) => {
    const bounds = spans.map(({ extent }, span) =>
      span !== outer ? [0, extent] : [from, slice < last ? tiling.slices[slice + 1] : extent],
    );
    let boxes = [{ layers: 0, bounds: [] as number[] }];
    spans.forEach(({ open, extent }, span) => {
      const edges = [0, ...open, extent].map((edge) => Math.min(Math.max(edge, bounds[span][0]), bounds[span][1]));
      const stretches = [0, 1, 2].filter((i) => edges[i] < edges[i + 1]);
      boxes = boxes.flatMap((box) =>
        stretches.map((i) => ({
          layers: box.layers | (Number(i !== 1) << span),
          bounds: [...box.bounds, edges[i], edges[i + 1]],
        })),
      );
    });
    return {
      bounds,
      boxes: boxes.map((box) => {
        const paired = (box.bounds[1] - box.bounds[0]) % 2 === 0 && `box${box.layers}x2` in kernels;
        const [full, light] = ['box', 'light'].map((name) => `${name}${box.layers}x${paired ? 2 : 1}`);
        return { full: kernels[full], light: kernels[light in kernels ? light : full], bounds: box.bounds };
      }),
      mirrors: mirrors.filter(({ span, high }) => span !== outer || slice === (high ? last : 0)),
    };
  });
}

/** The first row of a table for each slice of each lane. */
function firstRows({ key }: TapTable, { tiling, lanes }: Workplace): Int32Array {
  const count = tiling.slices.length - 1;
  let row = 0;
  return new Int32Array(lanes * count + 1).map((_, i) => {
    const first = Math.floor(i / count) * tiling.slices[count] + tiling.slices[i % count];
    while (row < key.length && key[row] < first) row++;
    return row;
  });
}

class Driver {
  private readonly values: Floats;
  private readonly slices: Slice[];
  private readonly firstDrives: Int32Array;
  private readonly firstProbes: Int32Array;
  private readonly origin: number;
  /** For each of `DRIVEN`. */
  private readonly sums = new Float64Array(2);
  /** Where each relaxation's memory begins in the state. */
  private readonly memories: number[];
  /** The first step and first sample of the batch. */
  private start = 0;
  private firstSample = 0;

  constructor(
    kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly place: Workplace,
  ) {
    this.values = valuesOf(memory, place.precision);
    this.slices = slicesOf(place, kernels);
    this.firstDrives = firstRows(place.drives, place);
    this.firstProbes = firstRows(place.probes, place);
    const { layout } = place;
    this.memories = fieldsIn(layout).flatMap(({ kind, name }) =>
      kind === 'memory' ? [layout.sheets[name].start] : [],
    );
    this.origin = place.layout.sheets.pressure.origin;
  }

  advance(part: number, lane: number, band: number, start: number, from: number, to: number): void {
    const { depth } = this.place.tiling;
    this.start = start;
    this.firstSample = samplesIn(this.place, start, to).first;
    if (part === BAND) this.band(lane, band, from, to - from);
    else if (part !== WHOLE) this.wedge(lane, band, from, to - from);
    for (let step = from; part === WHOLE && step < to; step += depth) {
      this.band(lane, 0, step, Math.min(depth, to - step));
      this.wedge(lane, 0, step, Math.min(depth, to - step));
    }
  }

  /** Takes the samples of time 0. */
  begin(): void {
    const { pressures, probes, layout } = this.place;
    for (let row = 0; row < probes.key.length; row++) {
      const lane = Math.floor(probes.key[row] / layout.spans[layout.outer].count);
      this.sample(pressures[0].start + lane * pressures[0].step + this.origin, row, 0);
    }
  }

  /** A front runs along the band, with each later step one slice behind. */
  private band(lane: number, band: number, step: number, depth: number): void {
    const { bands } = this.place.tiling;
    for (let front = bands[band]; front < bands[band + 1]; front++)
      for (let level = 0; level < depth && front - level >= bands[band] + level; level++)
        this.step(lane, front - level, step + level);
  }

  private wedge(lane: number, band: number, step: number, depth: number): void {
    const [edge, count] = [this.place.tiling.bands[band], this.slices.length];
    for (let front = 0; front < 2 * (depth - 1); front++)
      for (let level = (front >> 1) + 1; level < depth; level++)
        this.step(lane, (edge + front - level + count) % count, step + level);
  }

  private step(lane: number, index: number, step: number): void {
    const { place, origin } = this;
    const { boxes, mirrors, bounds } = this.slices[index];
    const word = this.values.BYTES_PER_ELEMENT;
    const now = place.pressures[step & 1].start + lane * place.pressures[0].step;
    const next = place.pressures[~step & 1].start + lane * place.pressures[0].step;
    const state = place.state.start + lane * place.state.step;
    const medium = place.medium.start + lane * place.medium.step;

    for (const mirror of mirrors) this.reflect(now + origin, mirror, bounds);
    const [stride, weight] = [strideAt(step), mapWeightAt(place.window, step)];
    for (const { full, light, bounds: b } of boxes) {
      const run = step % FULL_EVERY === 0 ? full : light;
      run(b[0], b[1], b[2], b[3], b[4], b[5], now * word, next * word, state * word, medium * word, stride, weight);
    }

    const own = lane * this.slices.length + index;
    for (let row = this.firstDrives[own]; row < this.firstDrives[own + 1]; row++)
      this.drive(next + origin, state + origin, row, step);
    if (this.firstProbes[own] === this.firstProbes[own + 1]) return;
    const slot = sampleSlot(place, this.firstSample, step + 1);
    if (slot >= 0)
      for (let row = this.firstProbes[own]; row < this.firstProbes[own + 1]; row++)
        this.sample(next + origin, row, slot);
  }

  private reflect(origin: number, { span, images }: Mirror, bounds: number[][]): void {
    const { values } = this;
    const { steps } = this.place.layout.sheets.pressure;
    // The inner loop goes along the longer of the other two spans.
    const inner = span === 2 ? Number(bounds[1][1] > 1) : 2;
    const middle = 3 - span - inner;
    const step = steps[inner];
    for (const { to, from, sign } of images) {
      const shift = (from - to) * steps[span];
      for (let a = bounds[middle][0]; a < bounds[middle][1]; a++) {
        const first = origin + to * steps[span] + a * steps[middle];
        for (let at = first + bounds[inner][0] * step, end = first + bounds[inner][1] * step; at < end; at += step)
          values[at] = sign * values[at + shift];
      }
    }
  }

  private drive(pressure: number, state: number, row: number, step: number): void {
    const { values, sums } = this;
    const { drives, signals, channels } = this.place;
    const now = (step - this.start) * channels;
    sums[0] = sums[1] = 0;
    for (let entry = drives.start[row]; entry < drives.start[row + 1]; entry++)
      sums[drives.index[entry] & 3] += drives.weight[entry] * signals[now + (drives.index[entry] >> 2)];
    values[pressure + drives.target[row]] += sums[0];
    values[state + drives.target[row]] += sums[1];
    for (const start of this.memories) values[state + start + drives.target[row]] += sums[0];
  }

  private sample(pressure: number, row: number, slot: number): void {
    const { probes, samples, parts } = this.place;
    let sum = 0;
    for (let entry = probes.start[row]; entry < probes.start[row + 1]; entry++)
      sum += probes.weight[entry] * this.values[pressure + probes.index[entry]];
    samples[slot * parts + probes.target[row]] = sum;
  }
}

export function waveDriver(kernels: Functions, memory: WebAssembly.Memory, place: Workplace): Functions {
  const driver = new Driver(kernels, memory, place);
  return { begin: driver.begin.bind(driver), advance: driver.advance.bind(driver) };
}
