/** Reads and writes whole stretches of an open file. */
import { readSync, writeSync } from 'node:fs';

/** Fills `bytes` from a position on. `name` is what the error calls a file that ends too soon. */
export function readAt(descriptor: number, bytes: Uint8Array, position: number, name: string): Uint8Array {
  if (readSync(descriptor, bytes, 0, bytes.length, position) !== bytes.length)
    throw new Error(`${name} was cut short.`);
  return bytes;
}

export function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let at = 0; at < bytes.length;) at += writeSync(descriptor, bytes, at, bytes.length - at, position + at);
}
