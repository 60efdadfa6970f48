/** How large each kind of file may be. A file on disk is refused by its size, before it is read. */
import { formatScaled } from '../format';
import { FileError } from './error';

export interface FileLimit {
  bytes: number;
  kind: string;
  remedy: string;
}

export const LIMITS = {
  table: { bytes: 64e6, kind: 'a text table', remedy: 'Keep fewer rows or columns, or save an array as .npy.' },
  array: { bytes: 2e9, kind: 'an array', remedy: 'Use a smaller type of number, or a coarser array.' },
  sound: { bytes: 64e6, kind: 'a WAV file', remedy: 'Keep a shorter part, or fewer channels.' },
  mechanism: { bytes: 1e6, kind: 'an NMODL file', remedy: 'Keep one mechanism in it.' },
} satisfies Record<string, FileLimit>;

export function checkSize(size: number, { bytes, kind, remedy }: FileLimit): void {
  if (size === 0) throw new FileError('The file is empty. Save it again.');
  if (size > bytes)
    throw new FileError(`The file is too large. The limit for ${kind} is ${formatScaled(bytes, 'B')}. ${remedy}`);
}
