/** Models of the earth in SEG-Y files, with a trace down the last axis at each place on the surface. */
import { formatCount, plural } from '../../format';
import { range } from '../../range';
import { NUMBER_TYPES, numbersFromBytes, type NumberType } from '../binary/numbers';
import type { StoredArray } from '../binary/shape';
import { FileError } from '../error';
import { LIMITS } from '../limits';
import type { ArrayFormat, ArrayRequest } from './layout';

const BYTES = { text: 3200, headers: 3600, traceHeader: 240 };
/** Where the binary header and a trace's header hold these, counted from 0. */
const AT = { samples: 3220, format: 3224, moreTexts: 3504, inline: 188, crossline: 192 };

/** A sign, an exponent of 16 in seven bits, and a fraction in 24. */
const IBM_FLOAT: NumberType = {
  size: 4,
  view: (buffer, offset, count) =>
    new Float64Array(new Uint32Array(buffer, offset, count)).map(
      (bits) => (bits >>> 31 ? -1 : 1) * (bits & 0xffffff) * 16 ** (((bits >>> 24) & 127) - 70),
    ),
};

const { int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64 } = NUMBER_TYPES;
const TYPES: Record<number, NumberType | undefined> = {
  1: IBM_FLOAT,
  2: int32,
  3: int16,
  5: float32,
  6: float64,
  8: int8,
  9: int64,
  10: uint32,
  11: uint16,
  12: uint64,
  16: uint8,
};

/** Gives the numbers of inlines and crosslines, and each trace's place when both rise. */
function latticeOf(lines: number[][]): { counts: number[]; places: number[] } {
  const ranks = lines.map((numbers) => {
    const sorted = [...new Set(numbers)].sort((a, b) => a - b);
    if (sorted.some((number, i) => i > 1 && number - sorted[i - 1] !== sorted[1] - sorted[0]))
      throw new FileError('Its inlines or crosslines are not evenly numbered, so some are missing. Fill them in.');
    return new Map(sorted.map((number, rank) => [number, rank]));
  });
  const counts = ranks.map(({ size }) => size);
  const places = lines[0].map(
    (inline, i) => Number(ranks[0].get(inline)) * counts[1] + Number(ranks[1].get(lines[1][i])),
  );
  if (places.length !== counts[0] * counts[1] || new Set(places).size < places.length)
    throw new FileError(
      `Its ${plural(places.length, 'trace')} are not one for each of ${plural(counts[0], 'inline')} and ${plural(counts[1], 'crossline')}, which are read from bytes 189 and 193.`,
    );
  return { counts, places };
}

function read(bytes: Uint8Array, { gridShape }: ArrayRequest): StoredArray {
  if (bytes.length <= BYTES.headers) throw new FileError('It ends before its first trace. Copy or save it again.');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // The code of a format is below 256, which shows the order of the bytes.
  const little = bytes[AT.format] !== 0;
  const format = view.getUint16(AT.format, little);
  const type = TYPES[format];
  if (!type) throw new FileError(`Its samples have format ${format}, which cannot be read. Save them as IEEE floats.`);
  const samples = view.getUint16(AT.samples, little);
  const start = BYTES.headers + BYTES.text * view.getInt16(AT.moreTexts, little);
  const stride = BYTES.traceHeader + samples * type.size;
  const traces = (bytes.length - start) / stride;
  if (samples === 0 || start < BYTES.headers || !Number.isInteger(traces) || traces < 1)
    throw new FileError(
      `Its size is no whole number of traces of ${formatCount(samples)} samples. It is cut short, or has traces or headers of other lengths.`,
    );

  const starts = range(traces, start, stride);
  const lines = [AT.inline, AT.crossline].map((at) => starts.map((own) => view.getInt32(own + at, little)));
  if (gridShape.length < 3 && lines.every((numbers) => new Set(numbers).size > 1) && new Set(lines[0]).size < traces)
    throw new FileError('It is a volume of several inlines and crosslines, but the grid has fewer than three axes.');
  const { counts, places } = gridShape.length > 2 ? latticeOf(lines) : { counts: [traces], places: range(traces) };
  const values = new (type === float64 ? Float64Array : Float32Array)(traces * samples);
  starts.forEach((own, i) =>
    values.set(
      numbersFromBytes(bytes.subarray(own + BYTES.traceHeader, own + stride), type, !little),
      places[i] * samples,
    ),
  );
  return { shape: [...counts, samples], values, type: 'seismic traces' };
}

export const SEGY: ArrayFormat = { extensions: ['sgy', 'segy'], limit: LIMITS.array, read };
