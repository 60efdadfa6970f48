/** A PNG image as darkness, indexed [x][y] with y down from the top row. */
import { decode, type DecodedPng } from 'fast-png';
import { formatCount } from '../../format';
import { latin1 } from './numbers';
import { FileError } from '../error';
import { checkSize } from '../limits';
import { DAMAGED, pixelChunks } from './png-chunks';
import type { StoredArray } from './shape';

const LIMIT = { bytes: 128e6, kind: 'a PNG image', remedy: 'Scale it down, or use .npy.' };
const MAX_PNG_PIXELS = 8192 * 8192;

const INDEXED = 3;
/** The number of channels, by colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

function checkHeader(bytes: Uint8Array): { indexed: boolean; height: number; rowBytes: number } {
  if (bytes.length < 33 || latin1(bytes.subarray(12, 16)) !== 'IHDR') throw new FileError(DAMAGED);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const width = view.getUint32(16);
  const height = view.getUint32(20);
  const [depth, colourType, , , interlaced] = bytes.subarray(24, 29);
  if (width * height === 0) throw new FileError(DAMAGED);
  if (width * height > MAX_PNG_PIXELS) {
    throw new FileError(
      `The image is too large: ${width} by ${height} pixels. The limit is ${formatCount(MAX_PNG_PIXELS)} pixels. Scale it down, or use .npy.`,
    );
  }
  // The decoder scrambles interlaced images of fewer than 8 bits.
  if (interlaced && depth < 8) {
    throw new FileError('Interlaced PNG images of fewer than 8 bits cannot be read. Save it without interlacing.');
  }
  const pixelBits = depth * (CHANNELS.at(colourType) ?? 0);
  if (pixelBits === 0 || depth > 16) throw new FileError(DAMAGED);
  return { indexed: colourType === INDEXED, height, rowBytes: Math.ceil((width * pixelBits) / 8) };
}

function decodeOrRefuse(bytes: Uint8Array, height: number, rowBytes: number): DecodedPng {
  try {
    // Each row starts with a byte that names its filter. Interlacing makes about twice as many rows.
    const pixels = pixelChunks(bytes, height * (rowBytes + 1), height * (rowBytes + 2) + 1024);
    return decode(pixels, { checkCrc: true });
  } catch (error) {
    throw error instanceof FileError ? error : new FileError(DAMAGED);
  }
}

/** Weighs colours as ITU-R BT.601 does, in whole numbers so that white is exactly 0. */
function darkness(red: number, green: number, blue: number, alpha: number, full: number): number {
  return (1 - (299 * red + 587 * green + 114 * blue) / (1000 * full)) * (alpha / full);
}

function sampler({ data, depth, width, channels }: DecodedPng): (x: number, y: number, channel: number) => number {
  if (depth >= 8) return (x, y, channel) => data[(y * width + x) * channels + channel];
  const rowBytes = Math.ceil((width * depth) / 8);
  return (x, y) => (data[y * rowBytes + ((x * depth) >> 3)] >> (8 - depth - ((x * depth) & 7))) & ((1 << depth) - 1);
}

function pixelReader(image: DecodedPng, indexed: boolean): (x: number, y: number) => number {
  const sample = sampler(image);
  if (indexed) {
    const shades = (image.palette ?? []).map((colour) =>
      darkness(colour[0], colour[1], colour[2], colour.at(3) ?? 255, 255),
    );
    return (x, y) => {
      const index = sample(x, y, 0);
      if (index >= shades.length) throw new FileError(DAMAGED);
      return shades[index];
    };
  }
  const { channels, transparency: key } = image;
  const full = 2 ** image.depth - 1;
  const [g, b] = channels < 3 ? [0, 0] : [1, 2];
  return (x, y) => {
    const red = sample(x, y, 0);
    const green = sample(x, y, g);
    const blue = sample(x, y, b);
    if (key?.[0] === red && key[g] === green && key[b] === blue) return 0;
    return darkness(red, green, blue, channels % 2 === 0 ? sample(x, y, channels - 1) : full, full);
  };
}

/** A label image has the grey levels 0, 1 and perhaps a few more, so as a picture it would be black all over. */
function isLabelImage(values: Float32Array): boolean {
  return values.includes(1) && values.every((value) => value > 0.97) && values.some((value) => value < 1);
}

function read(bytes: Uint8Array, { isMask }: { isMask: boolean }): StoredArray {
  checkSize(bytes.length, LIMIT);
  const { indexed, height, rowBytes } = checkHeader(bytes);
  const image = decodeOrRefuse(bytes, height, rowBytes);
  const { width } = image;
  const pixel = pixelReader(image, indexed);
  const values = new Float32Array(width * height);
  for (let x = 0; x < width; x++) {
    for (let y = 0; y < height; y++) values[x * height + y] = pixel(x, y);
  }
  const labels = isMask && isLabelImage(values) ? values.map((value) => Number(value < 1)) : undefined;
  return { shape: [width, height], values: labels ?? values, type: 'an image' };
}

export const PNG = { extensions: ['png'], magic: '\x89PNG\r\n\x1a\n', limit: LIMIT, read };
