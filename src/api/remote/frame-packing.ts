/** Makes live frames smaller for a slow link. It knows no model: it packs whichever large float32 arrays a frame holds. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { LiveFrame } from '../../core/live';

/** Shorter arrays, such as a single trace, are always sent as they are. */
const LEAST_LENGTH = 8192;
const MAX_ARRAY_BYTES = 2 ** 26;

/** How large arrays are sent: as they are, compressed without loss, or first rounded to this many bits of their range. */
export type Packing = 'none' | 'lossless' | number;

/** Copies lists and objects, and puts what `replace` gives, if anything, in the place of each part. */
function mapParts(value: unknown, replace: (part: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const replaced = replace(value);
  if (replaced !== undefined || ArrayBuffer.isView(value)) return replaced ?? value;
  if (Array.isArray(value)) return value.map((item) => mapParts(item, replace));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapParts(item, replace)]));
}

/** Rounds to multiples of a power of two, which keeps 0 exact and clears the low bits of each mantissa. */
function rounded(values: Float32Array, bits: number): Float32Array {
  let least = Infinity;
  let most = -Infinity;
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  const step = 2 ** (Math.ceil(Math.log2(most - least)) - bits);
  if (!(step > 0 && step < Infinity)) return values;
  const result = new Float32Array(values.length);
  // Adding 0 turns -0 into 0.
  for (let i = 0; i < values.length; i++) result[i] = Math.round(values[i] / step) * step + 0;
  return result;
}

/** Transposes a matrix of bytes. With 4 columns this is the byte shuffle of HDF5, after which floats compress well. */
function transposed(bytes: Uint8Array, columns: number): Uint8Array {
  const rows = bytes.length / columns;
  const result = new Uint8Array(bytes.length);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++) result[column * rows + row] = bytes[row * columns + column];
  return result;
}

export function packFrame(frame: LiveFrame, packing: Packing): unknown {
  if (packing === 'none') return frame;
  const view = mapParts(frame.view, (part) => {
    if (!(part instanceof Float32Array) || part.length < LEAST_LENGTH) return undefined;
    const { buffer, byteOffset, byteLength } = packing === 'lossless' ? part : rounded(part, packing);
    return {
      packedFloats: deflateRawSync(transposed(new Uint8Array(buffer, byteOffset, byteLength), 4), { level: 1 }),
    };
  });
  return { ...frame, view };
}

export const unpackFrame = (packed: unknown): LiveFrame =>
  mapParts(packed, (part) => {
    if (!('packedFloats' in part && part.packedFloats instanceof Uint8Array)) return undefined;
    const shuffled = inflateRawSync(part.packedFloats, { maxOutputLength: MAX_ARRAY_BYTES });
    return new Float32Array(transposed(shuffled, shuffled.length / 4).buffer);
  }) as LiveFrame;

/** Counts the bytes of the typed arrays in a frame, packed or not, which are nearly all of its size. */
export function arrayBytes(frame: unknown): number {
  let bytes = 0;
  mapParts(frame, (part) => {
    if (ArrayBuffer.isView(part)) bytes += part.byteLength;
  });
  return bytes;
}
