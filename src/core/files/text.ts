/** Bytes to text, for every reader. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { strFromU8 } from 'fflate';
import { FileError } from './error';

/** What the decoder puts in place of bytes that are not UTF-8. */
export const REPLACEMENT_CHARACTER = '\ufffd';

const AS_UTF8 = 'Save the file as UTF-8, which Excel calls "CSV UTF-8".';

/** An undecodable character is harmless in a comment. Elsewhere it may be the µ of a unit, or tell two names apart. */
export const encodingError = (where: string): FileError =>
  new FileError(`${where} has a character that is not UTF-8. ${AS_UTF8}`);

/** Text is UTF-8, unless a byte-order mark says UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0')) throw new FileError(`The file is not text in a known encoding. ${AS_UTF8}`);
  return text;
}

/** Gives the start of any file as text in which ASCII words can be found, in UTF-16 too. */
export const openingOf = (bytes: Uint8Array, length: number): string =>
  strFromU8(bytes.subarray(0, length), true).replaceAll('\0', '');
