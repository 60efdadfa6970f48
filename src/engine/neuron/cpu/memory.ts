import { present } from '../../../core/assert';
import type { Precision } from '../../../core/experiment/experiment';
import { pick, type Values } from '../../../core/experiment/scope';
import { Memo } from '../../../core/memo';
import type { PopulationPlan } from '../../../core/neuron/plan';
import { VECTORS } from '../../compiler/wat';
import type { StateArray } from '../batch';
import { incomingSynapses } from '../program/state';
import { SOLVE_ARRAYS } from './cluster-solve';
import { buildTable } from './gate-tables';
import { cpuLayout, type CpuLayout } from './kernel';

/** An array with one value for each lane, in vectors that lie `pitch` bytes apart. */
interface StridedArray {
  address: number;
  pitch: number;
  type: 'float' | 'int';
}

const tables = new Memo<Float32Array>(16);

/** The memory of one population in WebAssembly. */
export class PopulationMemory {
  readonly layout: CpuLayout;
  readonly vectors: number;
  readonly addresses: Record<
    'state' | 'varying' | 'shared' | 'table' | 'recordedCurrents' | 'arrivals' | 'exchange' | 'exchangePitch',
    number
  >;
  private readonly table: Float32Array;

  constructor(
    population: PopulationPlan,
    private readonly precision: Precision,
    reserve: (bytes: number) => number,
  ) {
    const layout = (this.layout = cpuLayout(population, precision));
    this.vectors = Math.ceil(population.lanes / VECTORS[precision].lanes);
    this.table = tables.get(JSON.stringify(layout.tabled), () => buildTable(layout.tabled));
    this.addresses = {
      state: reserve(16 * layout.state.length * this.vectors),
      varying: reserve(16 * layout.varying.length * this.vectors),
      shared: reserve(16 * (layout.shared.length + 1)),
      table: reserve(this.table.byteLength),
      recordedCurrents: reserve(VECTORS[precision].bytes * population.recordedCurrents.length),
      arrivals: reserve(12 * incomingSynapses(population).length),
      exchange: reserve(population.coupled ? 16 * SOLVE_ARRAYS.length * this.vectors : 0),
      exchangePitch: 16 * this.vectors,
    };
  }

  /** Lanes that pad the last vector copy the last real one, but are never sampled. */
  writeValues(buffer: ArrayBufferLike, { slots, lanes, recordedCurrents }: PopulationPlan): void {
    const { varying, shared } = this.layout;
    const { lanes: width } = VECTORS[this.precision];
    varying.forEach((name, i) => {
      const { type, values } = present(slots.get(name), name);
      const array = { address: this.addresses.varying + 16 * i, pitch: 16 * varying.length, type };
      this.write(buffer, array, lanes, this.vectors * width, name.startsWith('probes:') ? -1 : pick(values, lanes - 1));
      this.write(buffer, array, 0, lanes, values);
    });
    [
      ...shared.map((name) => present(slots.get(name), name)),
      { type: 'int', values: this.addresses.table } as const,
    ].forEach(({ type, values }, i) =>
      this.write(buffer, { address: this.addresses.shared + 16 * i, pitch: 0, type }, 0, width, values),
    );
    new Float32Array(buffer, this.addresses.table).set(this.table);
    new (this.precision === 'f32' ? Float32Array : Float64Array)(
      buffer as ArrayBuffer,
      this.addresses.recordedCurrents,
    ).set(recordedCurrents);
  }

  writeVariable(buffer: ArrayBufferLike, name: string, values: StateArray): void {
    this.write(buffer, this.arrayOf(name), 0, values.length, Float64Array.from(values));
  }

  /** Fills `into` from every `stride`-th lane. */
  readVariable<Into extends StateArray>(buffer: ArrayBufferLike, name: string, into: Into, stride = 1): Into {
    const { view, index } = this.access(buffer, this.arrayOf(name));
    for (let i = 0; i < into.length; i++) into[i] = view[index(i * stride)];
    return into;
  }

  private arrayOf(name: string): StridedArray {
    const { state } = this.layout;
    const index = state.findIndex((candidate) => candidate.name === name);
    return { address: this.addresses.state + 16 * index, pitch: 16 * state.length, type: state[index].type };
  }

  private write(buffer: ArrayBufferLike, array: StridedArray, first: number, end: number, values: Values): void {
    const { view, index } = this.access(buffer, array);
    // An integer fills a 64-bit lane twice over, so that -1 is all ones.
    const twice = array.type === 'int' && this.precision === 'f64';
    for (let lane = first; lane < end; lane++) {
      view[index(lane)] = pick(values, lane);
      if (twice) view[index(lane) + 1] = pick(values, lane);
    }
  }

  private access(
    buffer: ArrayBufferLike,
    { address, pitch, type }: StridedArray,
  ): { view: StateArray; index: (lane: number) => number } {
    const { lanes, bytes } = VECTORS[this.precision];
    const view =
      type === 'int' ? new Int32Array(buffer) : bytes === 4 ? new Float32Array(buffer) : new Float64Array(buffer);
    const [start, perVector, perLane] = [address, pitch, bytes].map((size) => size / view.BYTES_PER_ELEMENT);
    const shift = Math.log2(lanes) | 0;
    return { view, index: (lane) => start + (lane >> shift) * perVector + (lane & (lanes - 1)) * perLane };
  }
}
