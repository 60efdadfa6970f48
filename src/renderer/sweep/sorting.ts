/** Sorts a million rows in short pieces, so that the window answers meanwhile. */

const DIGIT = 2 ** 16;
const PIECE = 2 ** 17;

/** Unlike a timer, a message is not slowed in a hidden window. */
const pause = (): Promise<void> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });

/** The rows in order of their keys. Equal keys keep their order, and rows without one (NaN) come last. */
export async function sortedRows(count: number, keyOf: (row: number) => number, descending = false) {
  const inPieces = async (work: (from: number, to: number) => void): Promise<void> => {
    for (let from = 0; from < count; from += PIECE) {
      if (count > PIECE) await pause();
      work(from, Math.min(from + PIECE, count));
    }
  };
  // A double sorts as its bits do, once the sign bit is flipped, and for a negative one all the others too.
  const keys = new Float64Array(count);
  const [words, digits] = [new Uint32Array(keys.buffer), new Uint16Array(keys.buffer)];
  const starts = new Uint32Array(4 * DIGIT);
  let [rows, next] = [new Uint32Array(count), new Uint32Array(count)];
  await inPieces((from, to) => {
    for (let row = from; row < to; row++) {
      const key = keyOf(row);
      keys[row] = (descending ? -key : key) + 0;
      const flip = words[2 * row + 1] >> 31;
      words[2 * row] = Number.isNaN(key) ? -1 : words[2 * row] ^ flip;
      words[2 * row + 1] = Number.isNaN(key) ? -1 : words[2 * row + 1] ^ (flip | 0x80000000);
      for (let place = 0; place < 4; place++) starts[place * DIGIT + digits[4 * row + place]]++;
      rows[row] = row;
    }
  });
  for (let place = 0; place < 4; place++) {
    const start = starts.subarray(place * DIGIT, (place + 1) * DIGIT);
    if (start[digits[place]] === count) continue;
    for (let digit = 0, sum = 0; digit < DIGIT; digit++) start[digit] = (sum += start[digit]) - start[digit];
    const [source, target] = [rows, next];
    await inPieces((from, to) => {
      for (let i = from; i < to; i++) target[start[digits[4 * source[i] + place]]++] = source[i];
    });
    [rows, next] = [next, rows];
  }
  return rows;
}
