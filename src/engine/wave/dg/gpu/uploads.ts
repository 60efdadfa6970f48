import type { GpuBackend } from '../../../backend/gpu/backend';
import { addressOf, type Placement, type Sheet } from '../layout';
import type { Piece } from '../paint';
import type { TapTable } from '../tap-tables';

/** Pieces that lie within this many values go up together. */
const UPLOAD_LENGTH = 2 ** 20;

/** Writes pieces in ascending order, with zeros for what lies between, and yields the bytes of each upload. */
export function* upload(
  { device }: GpuBackend,
  { buffer, step }: Placement<GPUBuffer>,
  sheet: Sheet,
  lane: number,
  pieces: Iterable<Piece>,
): Generator<number> {
  let [room, first, length] = [new Float32Array(0), 0, 0];
  const flush = (): number => {
    const bytes = 4 * length;
    if (length > 0) device.queue.writeBuffer(buffer, 4 * (lane * step + first), room, 0, length);
    room.fill(0, 0, length);
    length = 0;
    return bytes;
  };
  for (const { place, width, values } of pieces) {
    const [at, needed] = [addressOf(sheet, place), (values.length / width) * sheet.components];
    if (at + needed > first + room.length) yield flush();
    if (length === 0) first = at;
    if (needed > room.length)
      room = new Float32Array(Math.max(needed, Math.min(UPLOAD_LENGTH, step || buffer.size / 4)));
    for (let from = 0, to = at - first; from < values.length; to += sheet.components)
      for (let i = 0; i < width; i++) room[to + i] = values[from++];
    length = at - first + needed;
  }
  yield flush();
}

/** `tables` in kernels/wave/dg/sparse.wgsl. */
export function packTables(tables: TapTable[]): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(
    tables.reduce((sum, { start, index }) => sum + 2 * (1 + start.length + index.length), 0),
  );
  const floats = new Float32Array(words.buffer);
  let at = 2 * tables.length;
  tables.forEach(({ target, start, index, weight }, table) => {
    words.set([target.length, at], 2 * table);
    const entries = at + 2 * start.length;
    start.forEach((entry, row) => ([words[at++], words[at++]] = [target.at(row) ?? 0, entries + 2 * entry]));
    index.forEach((value, entry) => ([words[at++], floats[at++]] = [value, weight[entry]]));
  });
  return words;
}
