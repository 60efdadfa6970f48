import type { GpuBackend } from '../../../backend/gpu/backend';
import type { PlacedBuffer } from '../../method/method';
import { addressOf, type DgArray } from '../layout';
import type { DgPiece } from '../rasterise';

/** Pieces that lie within this many values are uploaded together. */
const UPLOAD_LENGTH = 2 ** 20;

/** Writes pieces in ascending order, with zeros for what lies between, and yields the bytes of each upload. */
export function* upload(
  { device }: GpuBackend,
  { buffer, step }: PlacedBuffer<GPUBuffer>,
  array: DgArray,
  member: number,
  pieces: Iterable<DgPiece>,
): Generator<number> {
  let workspace = new Float32Array(0);
  let first = 0;
  let length = 0;
  const flush = (): number => {
    const bytes = 4 * length;
    if (length > 0) device.queue.writeBuffer(buffer, 4 * (member * step + first), workspace, 0, length);
    workspace.fill(0, 0, length);
    length = 0;
    return bytes;
  };
  for (const { place, width, values } of pieces) {
    const at = addressOf(array, place);
    const needed = (values.length / width) * array.components;
    if (at + needed > first + workspace.length) yield flush();
    if (length === 0) first = at;
    if (needed > workspace.length)
      workspace = new Float32Array(Math.max(needed, Math.min(UPLOAD_LENGTH, step || buffer.size / 4)));
    for (let from = 0, to = at - first; from < values.length; to += array.components)
      for (let i = 0; i < width; i++) workspace[to + i] = values[from++];
    length = at - first + needed;
  }
  yield flush();
}
