import { present } from '../../../core/assert';
import type { Precision } from '../../../core/experiment/experiment';
import { pick, type Values } from '../../../core/experiment/scope';
import { Memo } from '../../../core/memo';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import { VECTORS } from '../../compiler/wat';
import type { StateArray } from '../batch';
import { incomingSynapses } from '../program/state';
import { cpuLayout, type CpuLayout } from './kernel';
import { laneAt, positionOf, vectorsOf, type LaneMap } from './lane-map';
import { buildTable } from './voltage-tables';

/** An array with one value for each lane, in vectors that lie `pitch` bytes apart. */
interface StridedArray {
  address: number;
  pitch: number;
  type: 'float' | 'int';
}

const tables = new Memo<Float32Array>(16);

/** The memory of one zone in WebAssembly. */
export class ZoneMemory {
  readonly layout: CpuLayout;
  readonly vectors: number;
  readonly addresses: Record<'state' | 'varying' | 'shared' | 'table' | 'recordedCurrents' | 'arrivals', number>;
  private readonly table: Float32Array;

  constructor(
    zone: ZonePlan,
    private readonly precision: Precision,
    private readonly map: LaneMap,
    reserve: (bytes: number) => number,
  ) {
    const layout = (this.layout = cpuLayout(zone, precision));
    this.vectors = vectorsOf(map);
    this.table = tables.get(layout.tabled.map(({ key }) => key).join(), () => buildTable(layout.tabled));
    this.addresses = {
      state: reserve(16 * layout.state.length * this.vectors),
      varying: reserve(16 * layout.varying.length * this.vectors),
      shared: reserve(16 * (layout.shared.length + 1)),
      table: reserve(this.table.byteLength),
      recordedCurrents: reserve(VECTORS[precision].bytes * zone.recordedCurrents.length),
      arrivals: reserve(12 * incomingSynapses(zone).length),
    };
  }

  /** Lanes that pad a vector copy a real one, but are never sampled. */
  writeValues(buffer: ArrayBufferLike, { slots, recordedCurrents }: ZonePlan): void {
    const { varying, shared } = this.layout;
    const { lanes: width } = VECTORS[this.precision];
    varying.forEach((name, i) => {
      const { type, values } = present(slots.get(name), name);
      const array = { address: this.addresses.varying + 16 * i, pitch: 16 * varying.length, type };
      this.write(buffer, array, this.vectors * width, values, name.startsWith('probes:') ? -1 : undefined);
    });
    [
      ...shared.map((name) => present(slots.get(name), name)),
      { type: 'int', values: this.addresses.table } as const,
    ].forEach(({ type, values }, i) =>
      this.write(buffer, { address: this.addresses.shared + 16 * i, pitch: 0, type }, width, values),
    );
    new Float32Array(buffer, this.addresses.table).set(this.table);
    new (this.precision === 'f32' ? Float32Array : Float64Array)(
      buffer as ArrayBuffer,
      this.addresses.recordedCurrents,
    ).set(recordedCurrents);
  }

  writeVariable(buffer: ArrayBufferLike, name: string, values: StateArray): void {
    this.write(buffer, this.arrayOf(name), this.vectors * this.map.width, Float64Array.from(values));
  }

  /** Fills `into` from every `stride`-th lane. */
  readVariable<Into extends StateArray>(buffer: ArrayBufferLike, name: string, into: Into, stride = 1): Into {
    const { view, index } = this.access(buffer, this.arrayOf(name));
    for (let i = 0; i < into.length; i++) into[i] = view[index(positionOf(this.map, i * stride))];
    return into;
  }

  private arrayOf(name: string): StridedArray {
    const { state } = this.layout;
    const index = state.findIndex((candidate) => candidate.name === name);
    return { address: this.addresses.state + 16 * index, pitch: 16 * state.length, type: state[index].type };
  }

  private write(
    buffer: ArrayBufferLike,
    array: StridedArray,
    positions: number,
    values: Values,
    padding?: number,
  ): void {
    const { view, index } = this.access(buffer, array);
    const { map } = this;
    const plain = map.systems === 1 && !map.interleaved ? map.count : 0;
    // An integer fills a 64-bit lane twice over, so that -1 is all ones.
    const twice = array.type === 'int' && this.precision === 'f64';
    for (let position = 0; position < positions; position++) {
      const lane = position < plain ? position : laneAt(map, position);
      const value = lane >= 0 ? pick(values, lane) : (padding ?? pick(values, ~lane));
      view[index(position)] = value;
      if (twice) view[index(position) + 1] = value;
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
