/** Raw little-endian numbers. The file states neither type nor shape, so the reader looks for likely mistakes. */
import { formatCount, formatNumber, plural } from '../../format';
import { product } from '../../product';
import { latin1, NUMBER_TYPES, numbersFromBytes } from '../binary/numbers';
import { FileError } from '../error';
import { formatShape, type ShapedArray } from '../binary/shape';
import { LIMITS } from '../limits';
import { RAW_TYPES, type ArrayFormat, type RawType } from './layout';
import { checkedOrder } from './transposed';

const LONGEST_LIKELY_HEADER = 4096;
const SAMPLE_BYTES = 65_536;

function looksLikeText(bytes: Uint8Array): boolean {
  const end = latin1(bytes.subarray(-256));
  return end.length >= 8 && /^[\d\s.,;eEdD+-]+$/.test(end) && /\d[\s,;]/.test(end);
}

function sizeAdvice(size: number, count: number, type: RawType): string {
  const fitting = RAW_TYPES.find((other) => NUMBER_TYPES[other].size * count === size);
  if (fitting) return `Its size fits ${fitting}. If that is what it holds, set "type" to "${fitting}".`;
  const extra = size - count * NUMBER_TYPES[type].size;
  return extra > 0 && extra <= LONGEST_LIKELY_HEADER
    ? `If it has a header of ${plural(extra, 'byte')}, remove that. Otherwise check "shape" and "type".`
    : 'Check "shape" and "type", or save it as .npy, which records both.';
}

function absurdShare(values: ArrayLike<number>): number {
  const sizes = Array.from(values, Math.abs).filter((size) => size !== 0);
  return sizes.filter((size) => !(size > 1e-25 && size < 1e25)).length / sizes.length;
}

function checkByteOrder(bytes: Uint8Array, type: RawType): void {
  // Zeros are the same in both orders, so the sample starts after them.
  let first = 0;
  while (first < bytes.length && bytes[first] === 0) first++;
  const start = first - (first % NUMBER_TYPES[type].size);
  const sample = bytes.subarray(start, start + SAMPLE_BYTES);
  const [little, big] = [false, true].map((bigEndian) => numbersFromBytes(sample, NUMBER_TYPES[type], bigEndian));
  if (absurdShare(little) > 0.1 && absurdShare(big) === 0) {
    throw new FileError(
      `The file seems to be big-endian: it gives ${formatNumber(little[0])} where swapped bytes give ${formatNumber(big[0])}. Save it little-endian, or as .npy.`,
    );
  }
}

function readRaw(bytes: Uint8Array, shape: number[], type: RawType): ShapedArray {
  const count = product(shape);
  const found = bytes.length / NUMBER_TYPES[type].size;
  // Any bytes are valid as uint8, so such a file is only suspected of being text if its size is wrong.
  if ((type !== 'uint8' || found !== count) && looksLikeText(bytes)) {
    throw new FileError('The file holds text, not raw numbers. End its name in .csv or .txt to read it as a table.');
  }
  if (found !== count) {
    const rest = bytes.length % NUMBER_TYPES[type].size;
    const has = plural(Math.floor(found), `${type} value`) + (rest ? ` and ${plural(rest, 'byte')} more` : '');
    throw new FileError(
      `The file has ${has}, but shape ${formatShape(shape)} takes ${formatCount(count)}. ${sizeAdvice(bytes.length, count, type)}`,
    );
  }
  if (type === 'float32' || type === 'float64') checkByteOrder(bytes, type);
  return { shape, values: numbersFromBytes(bytes, NUMBER_TYPES[type]) };
}

/** An array file whose name and first bytes show no other format is raw too. */
export const RAW: ArrayFormat = {
  extensions: ['bin', 'raw', 'dat'],
  limit: LIMITS.array,
  read: (bytes, { layout, gridShape }) =>
    checkedOrder(readRaw(bytes, layout.shape ?? gridShape, layout.type ?? 'float32'), layout),
};
