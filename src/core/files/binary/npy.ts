/** NumPy's .npy format, versions 1 to 3. */
import { plural } from '../../format';
import { quote } from '../../problem';
import { product } from '../../product';
import { latin1, NUMBER_TYPES, numbersFromBytes, type NumberType } from './numbers';
import { FileError } from '../error';
import { LIMITS } from '../limits';
import { formatShape, toCOrder, type StoredArray } from './shape';

const MAGIC = '\x93NUMPY';
const MAX_HEADER_BYTES = 10_000;
const CONVERT = 'Save a plain array of real numbers, such as array.astype("float32").';

const KINDS: Record<string, string | undefined> = { f: 'float', i: 'int', u: 'uint', b: 'uint' };
const REFUSED_KINDS: Record<string, string | undefined> = {
  c: 'complex numbers',
  O: 'Python objects',
  S: 'text',
  U: 'text',
  M: 'dates',
  m: 'time spans',
};

function splitHeader(bytes: Uint8Array): [header: string, data: Uint8Array] {
  const cutShort = new FileError('The file is cut short inside its .npy header. Save or copy it again.');
  if (bytes.length < 12) throw cutShort;
  const version = bytes[6];
  if (version < 1 || version > 3) {
    throw new FileError(`The file has .npy version ${version}, and only 1 to 3 are known. ${CONVERT}`);
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const [start, length] = version === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  if (start + length > bytes.length) throw cutShort;
  if (length > MAX_HEADER_BYTES) throw new FileError(`The .npy header is too long for a plain array. ${CONVERT}`);
  return [latin1(bytes.subarray(start, start + length)), bytes.subarray(start + length)];
}

function parseHeader(header: string): { descr: string; fortran: boolean; shape: number[] } {
  if (/['"]descr['"]\s*:\s*\[/.test(header)) {
    throw new FileError('The array is structured: it has named fields. Save one field, such as array["name"].');
  }
  const descr = /['"]descr['"]\s*:\s*['"]([^'"]*)/.exec(header)?.[1];
  const order = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(header)?.[1];
  // Python 2 wrote long integers as 3L.
  const lengths = /['"]shape['"]\s*:\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (descr === undefined || order === undefined || lengths === undefined) {
    throw new FileError('The .npy header is damaged. Save the array again with numpy.save.');
  }
  return { descr, fortran: order === 'True', shape: (lengths.match(/\d+/g) ?? []).map(Number) };
}

function typeOf(descr: string): [name: string, type: NumberType] {
  const code = descr.replace(/^[<>|=]/, '');
  const name = `${KINDS[code.charAt(0)] ?? ''}${8 * Number(code.slice(1))}`;
  const found = Object.entries(NUMBER_TYPES).find(([known]) => known === name);
  if (found) return found;
  const kind = REFUSED_KINDS[code.charAt(0)] ?? `values of type ${quote(descr)}`;
  throw new FileError(`The array holds ${kind}. ${CONVERT}`);
}

function read(bytes: Uint8Array): StoredArray {
  const [header, data] = splitHeader(bytes);
  const { descr, fortran, shape } = parseHeader(header);
  const [name, type] = typeOf(descr);
  const needed = product(shape) * type.size;
  if (shape.includes(0)) throw new FileError(`The array is empty: its shape is ${formatShape(shape)}. Save it again.`);
  if (data.length !== needed) {
    const sizes = `shape ${formatShape(shape)} takes ${plural(needed, 'byte')}, and it has ${plural(data.length, 'byte')}`;
    throw new FileError(
      data.length < needed
        ? `The file is cut short: ${sizes} of data. Save or copy it again.`
        : `The file goes on after its array: ${sizes} of data. Save one array in each file.`,
    );
  }
  const values = numbersFromBytes(data, type, descr.startsWith('>'));
  return { shape, type: name, values: fortran ? toCOrder(values, shape) : values };
}

/** Gives the header that goes before the values of a little-endian array in C order. */
function writeHeader(shape: number[], precision: 'f32' | 'f64'): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const fields = `{'descr': '<f${precision === 'f32' ? 4 : 8}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const length = Math.ceil((10 + fields.length + 1) / 64) * 64 - 10;
  const text = `${MAGIC}${String.fromCharCode(1, 0, length & 255, length >> 8)}${fields.padEnd(length - 1)}\n`;
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

export const NPY = { extensions: ['npy'], magic: MAGIC, limit: LIMITS.array, read, writeHeader };
