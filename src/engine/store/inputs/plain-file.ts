/** Reads a file whose name came from elsewhere, and which may thus be a device, a pipe, or of any size. */
import { closeSync, openSync, readSync, statSync, type Stats } from 'node:fs';
import { FileError } from '../../../core/files/error';
import { checkSize } from '../../../core/files/limits';

const RECORD_LIMIT = { bytes: 64e6, kind: 'the record of a run', remedy: 'Spikewave writes none of that size.' };

/**
 * Refuses anything but a plain file, without opening it. Opening a pipe waits for a writer, and opening a device may
 * start it.
 */
export function statPlain(path: string): Stats {
  const stats = statSync(path);
  if (stats.isDirectory()) throw new FileError('This is a folder, not a file.');
  if (!stats.isFile()) throw new FileError('This is a device or a pipe, not a file. Save its data as a file.');
  return stats;
}

/** Reads at most `size` bytes, since files such as those of /proc claim to be empty and go on without end. */
export function readStart(path: string, size: number): Uint8Array {
  const bytes = Buffer.allocUnsafeSlow(size);
  const descriptor = openSync(path, 'r');
  try {
    let length = 0;
    for (let read = 1; read > 0 && length < size; length += read)
      read = readSync(descriptor, bytes, length, size - length, null);
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads run.json or a similar record. Throws a `FileError` if it is too large, or is not a plain file. */
export function readRecordJson(path: string): unknown {
  const { size } = statPlain(path);
  if (size > 0) checkSize(size, RECORD_LIMIT);
  return JSON.parse(new TextDecoder().decode(readStart(path, size)));
}
