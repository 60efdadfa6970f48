/** The binary formats of arrays whose files state their own shape and type. A new one is listed here. */
import type { FileFormat } from '../format';
import { NPY } from './npy';
import { leadingText } from './numbers';
import { PNG } from './png';
import type { StoredArray } from './shape';

export interface BinaryFormat extends FileFormat<(bytes: Uint8Array, use: { isMask: boolean }) => StoredArray> {
  /** The bytes that each file starts with, as Latin-1 text. */
  magic: string;
}

export const BINARY_FORMATS: BinaryFormat[] = [NPY, PNG];

export const binaryFormatOf = (bytes: Uint8Array): BinaryFormat | undefined =>
  BINARY_FORMATS.find(({ magic }) => leadingText(bytes).startsWith(magic));
