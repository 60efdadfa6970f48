/**
 * A least-significant-digit radix sort in short slices of time, so that the window answers while it sorts a million
 * rows.
 */
import { timeSliced } from './time-slicing';

const DIGIT = 2 ** 16;

/** The rows in order of their keys. Equal keys keep their order, and rows without one (NaN) come last. */
export async function sortedRows(count: number, keyOf: (row: number) => number, descending = false) {
  let rows = new Uint32Array(count);
  let inOrder = 0;
  await timeSliced(count, (from, to) => {
    for (let row = from; row < to; row++) rows[row] = row;
    while (inOrder >= from && inOrder < to && !descending && keyOf(inOrder) >= keyOf(Math.max(inOrder - 1, 0)))
      inOrder++;
  });
  if (inOrder === count) return rows;
  // A double sorts as its bits do, once the sign bit is flipped, and for a negative one all the others too.
  const keys = new Float64Array(count);
  const words = new Uint32Array(keys.buffer);
  const digits = new Uint16Array(keys.buffer);
  const starts = new Uint32Array(4 * DIGIT);
  let next = new Uint32Array(count);
  await timeSliced(count, (from, to) => {
    for (let row = from; row < to; row++) {
      const key = keyOf(row);
      keys[row] = (descending ? -key : key) + 0;
      const flip = words[2 * row + 1] >> 31;
      words[2 * row] = Number.isNaN(key) ? -1 : words[2 * row] ^ flip;
      words[2 * row + 1] = Number.isNaN(key) ? -1 : words[2 * row + 1] ^ (flip | 0x80000000);
      for (let place = 0; place < 4; place++) starts[place * DIGIT + digits[4 * row + place]]++;
    }
  });
  for (let place = 0; place < 4; place++) {
    const start = starts.subarray(place * DIGIT, (place + 1) * DIGIT);
    if (start[digits[place]] === count) continue;
    for (let digit = 0, sum = 0; digit < DIGIT; digit++) start[digit] = (sum += start[digit]) - start[digit];
    const source = rows;
    const target = next;
    await timeSliced(count, (from, to) => {
      for (let i = from; i < to; i++) target[start[digits[4 * source[i] + place]]++] = source[i];
    });
    [rows, next] = [next, rows];
  }
  return rows;
}
