/** Makes a PNG file safe to decode. The decoder inflates whatever it is given, however small the image claims to be. */
import { Unzlib } from 'fflate';
import { formatCount } from '../../format';
import { latin1 } from './numbers';
import { FileError } from '../error';

export const DAMAGED = 'The PNG image is damaged or cut short. Save or copy it again.';

const MAX_CHUNKS = 100_000;
const SIGNATURE_BYTES = 8;
/**
 * The chunks that affect the pixels and may occur once, with their largest sizes. Profiles and text are dropped unread.
 */
const SINGLE = new Map(Object.entries({ IHDR: 13, PLTE: 768, tRNS: 256, IEND: 0 }));
/**
 * Deflate expands a byte to at most 1,032, so the size of a slice bounds how far past its limit the data is inflated.
 */
const SLICE_BYTES = 2 ** 14;
/** A valid deflate stream gives some output before this many bytes of input have passed. */
const MAX_IDLE_BYTES = 2 ** 17;

function* chunksOf(bytes: Uint8Array): Generator<{ type: string; whole: Uint8Array; data: Uint8Array }> {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (let at = SIGNATURE_BYTES, count = 0, type = ''; type !== 'IEND'; count++) {
    if (count === MAX_CHUNKS)
      throw new FileError(`The PNG image has too many chunks. The limit is ${formatCount(MAX_CHUNKS)}. Save it again.`);
    const end = at + 12 > bytes.length ? Infinity : at + 12 + view.getUint32(at);
    if (end > bytes.length) throw new FileError(DAMAGED);
    type = latin1(bytes.subarray(at + 4, at + 8));
    yield { type, whole: bytes.subarray(at, end), data: bytes.subarray(at + 8, end - 4) };
    at = end;
  }
}

/**
 * Gives the file with only the chunks that affect its pixels, and checks that they inflate to between `least` and
 * `most` bytes.
 */
export function pixelChunks(bytes: Uint8Array, least: number, most: number): Uint8Array {
  const kept = new Uint8Array(bytes.length);
  kept.set(bytes.subarray(0, SIGNATURE_BYTES));
  const seen = new Set<string>();
  let length = SIGNATURE_BYTES;
  let inflated = 0;
  let idle = 0;
  const inflator = new Unzlib((piece) => {
    inflated += piece.length;
    if (piece.length > 0) idle = 0;
  });
  for (const { type, whole, data } of chunksOf(bytes)) {
    const maxBytes = SINGLE.get(type);
    if (maxBytes === undefined && type !== 'IDAT') continue;
    if (maxBytes !== undefined && (seen.has(type) || data.length > maxBytes)) throw new FileError(DAMAGED);
    seen.add(type);
    for (let at = 0; type === 'IDAT' && at < data.length; at += SLICE_BYTES) {
      const slice = data.subarray(at, at + SLICE_BYTES);
      idle += slice.length;
      inflator.push(slice);
      if (inflated > most || idle > MAX_IDLE_BYTES)
        throw new FileError('The PNG image holds more data than its width and height allow. Save it again.');
    }
    kept.set(whole, length);
    length += whole.length;
  }
  inflator.push(new Uint8Array(), true);
  if (inflated < least) throw new FileError(DAMAGED);
  return kept.subarray(0, length);
}
