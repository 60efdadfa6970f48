/** Stores values in a file, one after another. Each has a checksum, which reveals one that was cut short or damaged. */
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';

/** Values are MessagePack. V8's own format would not do, since it differs between Electron and the Node of a GPU. */
const OPTIONS = { moreTypes: true, useRecords: true };
/** A frame's header holds the body's length, a tag, and the start of the body's SHA-1. */
const TAG_AT = 4;
const SUM_AT = 5;
const HEAD_BYTES = 13;

const sumOf = (body: Uint8Array): Buffer =>
  createHash('sha1')
    .update(body)
    .digest()
    .subarray(0, HEAD_BYTES - SUM_AT);

export function writeFrame(descriptor: number, value: unknown, tag = 0): void {
  const body = new Packr(OPTIONS).pack(value);
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(body.length);
  head[TAG_AT] = tag;
  head.set(sumOf(body), SUM_AT);
  writeFileSync(descriptor, head);
  writeFileSync(descriptor, body);
}

export interface FileFrame {
  tag: number;
  /** The offset at which the next frame begins. */
  end: number;
  value(): unknown;
}

/**
 * Reads all frames, or only those with one tag. Reading stops at the first that is damaged or has over `most` bytes.
 */
export function* framesIn(file: string, only?: number, most = Infinity): Generator<FileFrame, void> {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const head = Buffer.alloc(HEAD_BYTES);
    for (let end = 0; readSync(descriptor, head, 0, HEAD_BYTES, end) === HEAD_BYTES;) {
      const length = head.readUInt32LE();
      const tag = head[TAG_AT];
      end += HEAD_BYTES + length;
      if (end > size || length > most) return;
      if (only !== undefined && tag !== only) continue;
      const body = Buffer.allocUnsafe(length);
      readSync(descriptor, body, 0, length, end - length);
      if (!sumOf(body).equals(head.subarray(SUM_AT))) return;
      yield { tag, end, value: () => new Unpackr(OPTIONS).unpack(body) as unknown };
    }
  } finally {
    closeSync(descriptor);
  }
}
