/** Bytes to text, for every reader. Node 20's own TextDecoder misreads part of Windows-1252. */
import { legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { FileError } from './error';

/** The encoding of a file with no byte-order mark. UTF-16 shows in the zero half of its first character. */
function unmarkedEncoding(bytes: Uint8Array): string {
  if (bytes[0] === 0 || bytes[1] === 0) return bytes[0] === 0 ? 'utf-16be' : 'utf-16le';
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return 'utf-8';
  } catch {
    return 'windows-1252';
  }
}

export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, unmarkedEncoding(bytes));
  if (text.includes('\0')) throw new FileError('The file is not text in a known encoding. Save it as text in UTF-8.');
  return text;
}
