/** Bytes to text, for every reader. */
import { FileError } from './error';

declare const TextDecoder: new (label: string, options?: { fatal: boolean }) => { decode(bytes: Uint8Array): string };

/** The encoding that the bytes give away, if any. Without a mark, UTF-16 shows in the zero half of each ASCII letter. */
function evidentEncoding(bytes: Uint8Array): string | undefined {
  const mark = (bytes[0] << 8) | bytes[1];
  if (mark === 0xfffe || mark === 0xfeff) return mark === 0xfffe ? 'utf-16le' : 'utf-16be';
  if (mark === 0xefbb) return 'utf-8';
  const start = bytes.subarray(0, 4096);
  const [even, odd] = [0, 1].map((half) => start.filter((byte, i) => byte === 0 && i % 2 === half).length);
  // A stray zero in UTF-8 is no such sign.
  if (Math.abs(odd - even) <= start.length / 8) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeText(bytes: Uint8Array): string {
  const evident = evidentEncoding(bytes);
  const text = evident ? decode(bytes, evident) : (decode(bytes, 'utf-8') ?? decode(bytes, 'windows-1252'));
  if (text === undefined || text.includes('\0'))
    throw new FileError('The file is not text in a known encoding. Save it as text in UTF-8.');
  return text;
}
