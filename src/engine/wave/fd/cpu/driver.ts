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
import { BOX_WIDTH, sliceBounds, type BoxTable } from './boxes';
import { isAllZero, NEVER, staysAtRest } from './rest';
import { BAND, WHOLE, type Tiling } from './tiling';

/** The pressure at step n is in `pressures[n % 2]`. */
export interface FdDriverData extends DriverData<FdLayout> {
  tiling: Tiling;
  table: BoxTable;
  /** See rest.ts. */
  wakeSteps: Uint32Array;
  pressures: readonly BufferOffsets[];
  state: BufferOffsets;
  medium: BufferOffsets;
}

interface Slice {
  /** The slice's half-open range of cells along each dimension. */
  bounds: number[][];
  mirrors: Mirror[];
}

/** Every so many steps use the full equations. See kernels/wave/fd/light.eq. */
const FULL_EVERY = 4;

function slicesOf({ layout, tiling }: FdDriverData): Slice[] {
  const mirrors = mirrorsOf(layout);
  return sliceBounds(layout, tiling).map((bounds, slice, { length }) => ({
    bounds,
    mirrors: mirrors.filter(({ dim, high }) => dim !== layout.outer || slice === (high ? length - 1 : 0)),
  }));
}

class FdDriver {
  private readonly values: Floats;
  private readonly slices: Slice[];
  /** The kernels by their numbers in the table of boxes. */
  private readonly full: Functions[string][];
  private readonly light: Functions[string][];
  private readonly maps: Functions[string] | undefined;
  private readonly firstInjections: Int32Array;
  private readonly firstProbes: Int32Array;
  private readonly origin: number;
  /** One sum for each of `SOURCE_TARGETS`. */
  private readonly sums = new Float64Array(2);
  /** Where each memory variable begins in the state. */
  private readonly memories: number[];
  /** Where the medium's nonlinearity begins, if it has any. */
  private readonly nonlinearity: number | undefined;
  /** The first step and first sample of the batch. */
  private start = 0;
  private firstSample = 0;

  constructor(
    kernels: Functions,
    memory: WebAssembly.Memory,
    private readonly data: FdDriverData,
  ) {
    this.values = valuesOf(memory, data.precision);
    this.slices = slicesOf(data);
    this.full = data.table.kernels.map((name) => kernels[name]);
    this.light = data.table.kernels.map((name) => kernels[`light ${name}` in kernels ? `light ${name}` : name]);
    this.maps = kernels.maps;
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
    this.nonlinearity = layout.scheme.nonlinear ? layout.arrays.nonlinearity.origin : undefined;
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
    const { wakeSteps } = data;
    const { length } = this.slices;
    const unit = member * length + index;
    const next = data.pressures[~step & 1].start + member * data.pressures[0].step + origin;
    const state = data.state.start + member * data.state.step + origin;

    const isDriven = this.firstInjections[unit] < this.firstInjections[unit + 1];
    if (isDriven || !staysAtRest(wakeSteps, unit - index, length, index, step)) {
      this.update(member, index, step);
      for (let row = this.firstInjections[unit]; row < this.firstInjections[unit + 1]; row++)
        this.inject(next, state, data.medium.start + member * data.medium.step, row, step);
      if (wakeSteps[unit] === NEVER && (isDriven || !this.isSilent(next, index))) wakeSteps[unit] = step + 1;
    }

    if (this.firstProbes[unit] === this.firstProbes[unit + 1]) return;
    const slot = sampleSlot(data, this.firstSample, step + 1);
    if (slot >= 0)
      for (let row = this.firstProbes[unit]; row < this.firstProbes[unit + 1]; row++)
        sampleRow(data, this.values, next, row, slot);
  }

  /** Mirrors a slice's sides, adds to its maps, and runs the kernel of each of its boxes. */
  private update(member: number, index: number, step: number): void {
    const { data } = this;
    const { mirrors, bounds } = this.slices[index];
    const word = this.values.BYTES_PER_ELEMENT;
    const now = data.pressures[step & 1].start + member * data.pressures[0].step;
    const next = data.pressures[~step & 1].start + member * data.pressures[0].step;
    const state = data.state.start + member * data.state.step;
    const medium = data.medium.start + member * data.medium.step;

    for (const mirror of mirrors) this.reflect(now + this.origin, mirror, bounds);
    const weight = mapWeightAt(data.window, step);
    if (weight > 0 && this.maps) {
      const [[i0, i1], [j0, j1], [k0, k1]] = bounds;
      this.maps(i0, i1, j0, j1, k0, k1, now * word, next * word, state * word, medium * word, weight);
    }
    const stepFraction = stepFractionAt(step);
    const kernels = step % FULL_EVERY === 0 ? this.full : this.light;
    const { boxes, starts } = data.table;
    // Members that share a medium share its boxes.
    const entry = (member * this.slices.length + index) % (starts.length - 1);
    for (let at = starts[entry]; at < starts[entry + 1]; at += BOX_WIDTH) {
      kernels[boxes[at]](
        boxes[at + 1],
        boxes[at + 2],
        boxes[at + 3],
        boxes[at + 4],
        boxes[at + 5],
        boxes[at + 6],
        now * word,
        next * word,
        state * word,
        medium * word,
        stepFraction,
      );
    }
  }

  /** Whether the pressure is 0 throughout a slice. `origin` is where its member's first cell lies. */
  private isSilent(origin: number, index: number): boolean {
    const { outer, arrays } = this.data.layout;
    const [from, to] = this.slices[index].bounds[outer];
    const stride = arrays.pressure.steps[outer];
    return isAllZero(this.values, origin + from * stride, origin + to * stride);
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

  private inject(pressure: number, state: number, medium: number, row: number, step: number): void {
    const { values, sums, nonlinearity } = this;
    const { injections, signals, channels } = this.data;
    const now = (step - this.start) * channels;
    sums[0] = sums[1] = 0;
    for (let entry = injections.start[row]; entry < injections.start[row + 1]; entry++)
      sums[injections.index[entry] & 3] += injections.weight[entry] * signals[now + (injections.index[entry] >> 2)];
    const at = pressure + injections.target[row];
    // In a nonlinear medium a source adds to q; see `steepenedChange`.
    if (nonlinearity === undefined) values[at] += sums[0];
    else
      values[at] += sums[0] / (1 - values[medium + nonlinearity + injections.target[row]] * (2 * values[at] + sums[0]));
    values[state + injections.target[row]] += sums[1];
    for (const start of this.memories) values[state + start + injections.target[row]] += sums[0];
  }
}

export function fdDriver(kernels: Functions, memory: WebAssembly.Memory, data: FdDriverData): Functions {
  const driver = new FdDriver(kernels, memory, data);
  return { begin: driver.begin.bind(driver), advance: driver.advance.bind(driver) };
}
