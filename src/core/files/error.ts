import { formatScaled } from '../format';

/** A data file that cannot be read. The caller adds the file's name and the key that refers to it. */
export class FileError extends Error {
  override name = 'FileError';
}

export function checkSize(bytes: Uint8Array, limit: number, kind: string, remedy: string): void {
  if (bytes.length === 0) throw new FileError('The file is empty. Save it again.');
  if (bytes.length > limit) {
    throw new FileError(`The file is too large. The limit for ${kind} is ${formatScaled(limit, 'B')}. ${remedy}`);
  }
}
