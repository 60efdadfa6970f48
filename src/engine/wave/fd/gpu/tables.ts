/** Packs the `tables` buffer that kernels/wave/common.wgsl describes. */
import type { TapTable } from '../tap-tables';

/** As in the kernels. */
const HEADER = 6;
/** In a record, for the place of a step's sample. */
export const NO_SAMPLE = -1;
export const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];

export function packTables(
  lanes: number,
  mediumStep: number,
  taps: TapTable[],
  own: number[],
): Int32Array<ArrayBuffer> {
  const lengthOf = ({ key, index }: TapTable): number => 3 * (key.length + 1) + 2 * index.length;
  const words = new Int32Array(taps.reduce((sum, table) => sum + lengthOf(table), HEADER + own.length));
  const floats = new Float32Array(words.buffer);
  let at = HEADER + own.length;
  const places = taps.flatMap((table) => {
    const { key, target, start, index, weight } = table;
    const [rows, entries] = [at, at + 3 * start.length];
    start.forEach((first, row) => {
      words[rows + 3 * row] = key[row];
      words[rows + 3 * row + 1] = target[row];
      words[rows + 3 * row + 2] = entries + 2 * first;
    });
    index.forEach((value, entry) => {
      words[entries + 2 * entry] = value;
      floats[entries + 2 * entry + 1] = weight[entry];
    });
    at += lengthOf(table);
    return [key.length, rows];
  });
  words.set([lanes, mediumStep, ...places]);
  words.set(own, HEADER);
  return words;
}
