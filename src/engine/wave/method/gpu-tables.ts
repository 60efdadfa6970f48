import type { GpuBackend } from '../../backend/gpu/backend';
import type { WeightTable } from './weight-tables';

/** The words of the header that kernels/wave/tables.wgsl describes. */
const HEADER = 4;

/** Uploads the `tables` buffer that kernels/wave/tables.wgsl describes. The method's own words follow the header. */
export function uploadTables(backend: GpuBackend, tables: WeightTable[], extra: number[] = []): GPUBuffer {
  const lengthOf = ({ start, index }: WeightTable): number => 3 * start.length + 2 * index.length;
  let rows = HEADER + extra.length;
  const words = new Int32Array(tables.reduce((sum, table) => sum + lengthOf(table), rows));
  const floats = new Float32Array(words.buffer);
  words.set(extra, HEADER);
  tables.forEach((table, i) => {
    const { key, target, start, index, weight } = table;
    const entries = rows + 3 * start.length;
    words.set([key.length, rows], 2 * i);
    start.forEach((first, row) => {
      words[rows + 3 * row] = key[row];
      words[rows + 3 * row + 1] = target[row];
      words[rows + 3 * row + 2] = entries + 2 * first;
    });
    for (let entry = 0; entry < index.length; entry++) {
      words[entries + 2 * entry] = index[entry];
      floats[entries + 2 * entry + 1] = weight[entry];
    }
    rows += lengthOf(table);
  });
  const buffer = backend.storage(words.byteLength, 'The sources and probes');
  backend.device.queue.writeBuffer(buffer, 0, words);
  return buffer;
}
