/**
 * The time loop that each CPU thread runs. It takes slices through their steps, with their sides, sources and probes.
 */
import { samplesIn } from '../../../../core/experiment/timing';
import { range } from '../../../../core/range';
import type { Floats } from '../../../../core/wave/math/floats';
import { mapWeightAt, stepFractionAt } from '../../../../core/wave/scheme/scheme';
import type { Functions } from '../../../backend/cpu/tasks';
import { firstRows, sampleRow, valuesOf, type DriverData } from '../../method/cpu-driver';
import type { BufferOffsets } from '../../method/method';
import { sampleSlot } from '../../method/samples';
import { fieldsIn, type FdLayout } from '../layout';
import { mirrorsOf, type Mirror } from '../mirrors';
import { BAND, WHOLE, type Tiling } from './tiling';

/** The pressure at step n is in `pressures[n % 2]`. */
export interface FdDriverData extends DriverData<FdLayout> {
  tiling: Tiling;
  pressures: readonly BufferOffsets[];
  state: BufferOffsets;
  medium: BufferOffsets;
}

interface Slice {
  /** The slice's half-open range of cells along each dimension. */
  bounds: number[][];
  /** The boxes that make up the slice, each with its kernels and their six bounds. */
  boxes: { full: Functions[string]; light: Functions[string]; bounds: number[] }[];
  mirrors: Mirror[];
}

/** Every so many steps use the full equations. See kernels/wave/fd/light.eq. */
const FULL_EVERY = 4;

function slicesOf({ layout, tiling }: FdDriverData, kernels: Functions): Slice[] {
  const { dims, outer } = layout;
  const mirrors = mirrorsOf(layout);
  const last = tiling.slices.length - 2;
  return tiling.slices.slice(0, -1).map((from, slice) => {
    const bounds = dims.map(({ extent }, dim) =>
      dim !== outer ? [0, extent] : [from, slice < last ? tiling.slices[slice + 1] : extent],
    );
    let boxes = [{ layers: 0, bounds: [] as number[] }];
    dims.forEach(({ open, extent }, dim) => {
      const edges = [0, ...open, extent].map((edge) => Math.min(Math.max(edge, bounds[dim][0]), bounds[dim][1]));
      const cellRanges = [0, 1, 2].filter((i) => edges[i] < edges[i + 1]);
      boxes = boxes.flatMap((box) =>
        cellRanges.map((i) => ({
          layers: box.layers | (Number(i !== 1) << dim),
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
      mirrors: mirrors.filter(({ dim, high }) => dim !== outer || slice === (high ? last : 0)),
    };
  });
}

class FdDriver {
  private readonly values: Floats;
  private readonly slices: Slice[];
  private readonly firstInjections: Int32Array;
  private readonly firstProbes: Int32Array;
  private readonly origin: number;
  /** One sum for each of `SOURCE_TARGETS`. */
  private readonly sums = new Float64Array(2);
  /** Where each memory variable begins in the state. */
  private readonly memories: number[];
  /** The first step and first sample of the batch. */
  private start = 0;
  private firstSample = 0;

  constructor(
    kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly data: FdDriverData,
  ) {
    this.values = valuesOf(memory, data.precision);
    this.slices = slicesOf(data, kernels);
    const { layout, tiling, members } = data;
    const count = this.slices.length;
    const keys = range(members * count + 1).map(
      (i) => Math.floor(i / count) * tiling.slices[count] + tiling.slices[i % count],
    );
    this.firstInjections = firstRows(data.injections, keys);
    this.firstProbes = firstRows(data.probes, keys);
    this.memories = fieldsIn(layout).flatMap(({ kind, name }) =>
      kind === 'memory' ? [layout.arrays[name].start] : [],
    );
    this.origin = layout.arrays.pressure.origin;
  }

  advance(kind: number, member: number, band: number, start: number, from: number, to: number): void {
    const { depth } = this.data.tiling;
    this.start = start;
    this.firstSample = samplesIn(this.data, start, to).first;
    if (kind === BAND) this.band(member, band, from, to - from);
    else if (kind !== WHOLE) this.wedge(member, band, from, to - from);
    for (let step = from; kind === WHOLE && step < to; step += depth) {
      this.band(member, 0, step, Math.min(depth, to - step));
      this.wedge(member, 0, step, Math.min(depth, to - step));
    }
  }

  /** Takes the samples of time 0. */
  begin(): void {
    const { pressures, probes, layout } = this.data;
    for (let row = 0; row < probes.key.length; row++) {
      const member = Math.floor(probes.key[row] / layout.dims[layout.outer].count);
      sampleRow(this.data, this.values, pressures[0].start + member * pressures[0].step + this.origin, row, 0);
    }
  }

  /** Steps a band as a skewed wavefront: each later step runs one slice behind the step before it. */
  private band(member: number, band: number, step: number, depth: number): void {
    const { bands } = this.data.tiling;
    for (let front = bands[band]; front < bands[band + 1]; front++)
      for (let level = 0; level < depth && front - level >= bands[band] + level; level++)
        this.step(member, front - level, step + level);
  }

  private wedge(member: number, band: number, step: number, depth: number): void {
    const edge = this.data.tiling.bands[band];
    const count = this.slices.length;
    for (let front = 0; front < 2 * (depth - 1); front++)
      for (let level = (front >> 1) + 1; level < depth; level++)
        this.step(member, (edge + front - level + count) % count, step + level);
  }

  private step(member: number, index: number, step: number): void {
    const { data, origin } = this;
    const { boxes, mirrors, bounds } = this.slices[index];
    const word = this.values.BYTES_PER_ELEMENT;
    const now = data.pressures[step & 1].start + member * data.pressures[0].step;
    const next = data.pressures[~step & 1].start + member * data.pressures[0].step;
    const state = data.state.start + member * data.state.step;
    const medium = data.medium.start + member * data.medium.step;

    for (const mirror of mirrors) this.reflect(now + origin, mirror, bounds);
    const stepFraction = stepFractionAt(step);
    const weight = mapWeightAt(data.window, step);
    for (const { full, light, bounds: b } of boxes) {
      const run = step % FULL_EVERY === 0 ? full : light;
      run(
        b[0],
        b[1],
        b[2],
        b[3],
        b[4],
        b[5],
        now * word,
        next * word,
        state * word,
        medium * word,
        stepFraction,
        weight,
      );
    }

    const unit = member * this.slices.length + index;
    for (let row = this.firstInjections[unit]; row < this.firstInjections[unit + 1]; row++)
      this.inject(next + origin, state + origin, row, step);
    if (this.firstProbes[unit] === this.firstProbes[unit + 1]) return;
    const slot = sampleSlot(data, this.firstSample, step + 1);
    if (slot >= 0)
      for (let row = this.firstProbes[unit]; row < this.firstProbes[unit + 1]; row++)
        sampleRow(data, this.values, next + origin, row, slot);
  }

  private reflect(origin: number, { dim, images }: Mirror, bounds: number[][]): void {
    const { values } = this;
    const { steps } = this.data.layout.arrays.pressure;
    // The inner loop goes along the longer of the other two dimensions.
    const inner = dim === 2 ? Number(bounds[1][1] > 1) : 2;
    const middle = 3 - dim - inner;
    const step = steps[inner];
    for (const { to, from, sign } of images) {
      const shift = (from - to) * steps[dim];
      for (let a = bounds[middle][0]; a < bounds[middle][1]; a++) {
        const first = origin + to * steps[dim] + a * steps[middle];
        for (let at = first + bounds[inner][0] * step, end = first + bounds[inner][1] * step; at < end; at += step)
          values[at] = sign * values[at + shift];
      }
    }
  }

  private inject(pressure: number, state: number, row: number, step: number): void {
    const { values, sums } = this;
    const { injections, signals, channels } = this.data;
    const now = (step - this.start) * channels;
    sums[0] = sums[1] = 0;
    for (let entry = injections.start[row]; entry < injections.start[row + 1]; entry++)
      sums[injections.index[entry] & 3] += injections.weight[entry] * signals[now + (injections.index[entry] >> 2)];
    values[pressure + injections.target[row]] += sums[0];
    values[state + injections.target[row]] += sums[1];
    for (const start of this.memories) values[state + start + injections.target[row]] += sums[0];
  }
}

export function fdDriver(kernels: Functions, memory: WebAssembly.Memory, data: FdDriverData): Functions {
  const driver = new FdDriver(kernels, memory, data);
  return { begin: driver.begin.bind(driver), advance: driver.advance.bind(driver) };
}
