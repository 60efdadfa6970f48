/** Code that the CPU time loops of both methods share. Each thread runs one such loop. */
import type { Precision } from '../../../core/experiment/experiment';
import type { Timing } from '../../../core/experiment/timing';
import type { Floats } from '../../../core/wave/math/floats';
import type { BatchBuffers } from './method';
import type { WeightTable } from './weight-tables';

/** All that a thread needs to step a block. */
export interface DriverData<Layout> extends Timing, Omit<BatchBuffers<Float64Array>, 'firstPartial'> {
  precision: Precision;
  window: [number, number];
  layout: Layout;
  members: number;
  injections: WeightTable;
  probes: WeightTable;
  channels: number;
}

export const valuesOf = (memory: WebAssembly.Memory, precision: Precision): Floats =>
  precision === 'f64' ? new Float64Array(memory.buffer) : new Float32Array(memory.buffer);

/** For each of some ascending keys, the first row of a table whose key is no less. */
export function firstRows({ key }: WeightTable, keys: number[]): Int32Array {
  let row = 0;
  return Int32Array.from(keys, (first) => {
    while (row < key.length && key[row] < first) row++;
    return row;
  });
}

/** Writes one partial sum of a probe. The addresses in its table count from `origin`. */
export function sampleRow(data: DriverData<unknown>, values: Floats, origin: number, row: number, slot: number): void {
  const { probes, samples, partials } = data;
  let sum = 0;
  for (let entry = probes.start[row]; entry < probes.start[row + 1]; entry++)
    sum += probes.weight[entry] * values[origin + probes.index[entry]];
  samples[slot * partials + probes.target[row]] = sum;
}
