/** Packs the `tables` buffer that kernels/wave/common.wgsl describes. */
import { range } from '../../../../core/wave/grid';
import type { Layout } from '../layout';
import { mirrorsOf } from '../mirrors';
import type { TapTable } from '../tap-tables';
import type { Residence } from './resident';

/** The words before those of the edges. */
export const HEADER = 7;
/** In a record, for the place of a step's sample. */
export const NO_SAMPLE = -1;
const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];

/** The records from which the `edges` kernel fills the margins, and the cells of all their faces. */
export function sidesOf(layout: Layout): { words: number[]; cells: number } {
  const { steps } = layout.sheets.pressure;
  const sides = mirrorsOf(layout).map(({ span, images }) => {
    const [a, b] = range(3).filter((other) => other !== span);
    const face = [layout.spans[a].count * layout.spans[b].count, layout.spans[b].count, steps[a], steps[b]];
    return [...face, ...images.flatMap(({ to, from, sign }) => [to * steps[span], from * steps[span], bitsOf(sign)])];
  });
  return { words: sides.flat(), cells: sides.reduce((sum, [cells]) => sum + cells, 0) };
}

export const haloWords = ({ halos }: Residence): number[] =>
  halos.flat().flatMap(([place, sign]) => [place, bitsOf(sign)]);

export function packTables(
  lanes: number,
  mediumStep: number,
  taps: TapTable[],
  edges: number[],
): Int32Array<ArrayBuffer> {
  const lengthOf = ({ key, index }: TapTable): number => 3 * (key.length + 1) + 2 * index.length;
  const words = new Int32Array(taps.reduce((sum, table) => sum + lengthOf(table), HEADER + edges.length));
  const floats = new Float32Array(words.buffer);
  let at = HEADER + edges.length;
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
  words.set([lanes, mediumStep, ...places, HEADER, ...edges]);
  return words;
}
