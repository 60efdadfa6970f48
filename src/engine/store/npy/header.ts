/** The header of a table in NumPy's .npy format, which is a structured array of one dimension. */
import { readSync } from 'node:fs';

export interface NpyField {
  name: string;
  type: 'integer' | 'f32' | 'f64' | 'text';
  /** The bytes of one value. */
  size: number;
  /** Present if the field is an array of this many values, one for each cell or position. */
  count?: number;
}

export interface NpyHeader {
  fields: NpyField[];
  records: number;
  /** The offset of the first record. */
  start: number;
}

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
const KINDS = { integer: '<i', f32: '<f', f64: '<f', text: '|S' };
const NUMBER_TYPES: Record<string, NpyField['type'] | undefined> = { '<i4': 'integer', '<f4': 'f32', '<f8': 'f64' };
/** The number of records is padded to this many characters, so that it can be written last. */
const COUNT_WIDTH = 16;
const ALIGNMENT = 64;
const MOST_HEADER_BYTES = 2 ** 20;

export const fieldSize = ({ size, count = 1 }: NpyField): number => size * count;
export const recordSize = (fields: NpyField[]): number => fields.reduce((sum, field) => sum + fieldSize(field), 0);
/** The number of rows that a record stands for. */
export const groupOf = (fields: NpyField[]): number => fields.at(-1)?.count ?? 1;

function describe({ name, type, size, count }: NpyField): string {
  return `('${name}', '${KINDS[type]}${size}'${count === undefined ? '' : `, (${count},)`})`;
}

/** Names are plain ASCII. Version 2 of the format serves a header that is too long for version 1. */
export function headerOf(fields: NpyField[], records: number): Buffer {
  const shape = `(${records},), }`.padEnd(COUNT_WIDTH + 6);
  const text = `{'descr': [${fields.map(describe).join(', ')}], 'fortran_order': False, 'shape': ${shape}`;
  const version = text.length + ALIGNMENT < 2 ** 16 ? 1 : 2;
  const start = 8 + 2 * version;
  const header = Buffer.alloc(ALIGNMENT * Math.ceil((start + text.length + 1) / ALIGNMENT), ' ');
  header.set([...MAGIC, version, 0]);
  header.writeUIntLE(header.length - start, 8, 2 * version);
  header.write(text, start, 'latin1');
  header.write('\n', header.length - 1);
  return header;
}

function fieldsIn(text: string): NpyField[] {
  return [...text.matchAll(/\('([^']+)', '(<i4|<f4|<f8|\|S[1-9]\d{0,3})'(?:, \(([1-9]\d*),\))?\)/g)].map((match) => {
    const [, name, descr] = match;
    const count = match.at(3);
    return {
      name,
      type: NUMBER_TYPES[descr] ?? 'text',
      size: Number(descr.slice(2)),
      ...(count && { count: Number(count) }),
    };
  });
}

function isTable(fields: NpyField[]): boolean {
  const group = fields.at(-1)?.count;
  const hasShape = fields.every(({ count }, i) => count === (i < 2 ? undefined : group));
  return fields.length > 2 && fields[0].name === 'point' && fields[0].type === 'integer' && hasShape;
}

/** Reads the header of a file of `size` bytes, and refuses any that is not a whole table of results. */
export function readHeader(path: string, descriptor: number, size: number): NpyHeader {
  const head = Buffer.alloc(12);
  readSync(descriptor, head, 0, head.length, 0);
  const version = head.subarray(0, MAGIC.length).equals(MAGIC) ? head[6] : 0;
  const length = version === 1 || version === 2 ? head.readUIntLE(8, 2 * version) : 0;
  const bytes = Buffer.alloc(Math.min(length, MOST_HEADER_BYTES));
  readSync(descriptor, bytes, 0, bytes.length, 8 + 2 * version);
  const found = /^\{'descr': \[(.*)\], 'fortran_order': False, 'shape': \((\d+),\)/.exec(bytes.toString('latin1'));
  const fields = fieldsIn(found?.[1] ?? '');
  if (!found || fields.map(describe).join(', ') !== found[1] || !isTable(fields))
    throw new Error(`${path} is not a table of results: its header is not one that a run writes.`);
  const header = { fields, records: Number(found[2]), start: 8 + 2 * version + length };
  if (size !== header.start + header.records * recordSize(fields))
    throw new Error(`${path} is damaged: it does not hold the ${header.records} records that its header names.`);
  return header;
}
