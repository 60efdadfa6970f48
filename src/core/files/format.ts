/** The record that declares a format of data file. */
import type { FileLimit } from './limits';

export interface FileFormat<Reader = unknown> {
  /** The endings of its files' names, in small letters and without the dot. */
  extensions: readonly string[];
  /** Endings that its files may have, but that do not show a file to be data: `xml`, say. */
  sharedExtensions?: readonly string[];
  limit: FileLimit;
  read: Reader;
}

export const extensionOf = (name: string): string => /\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? '';

export function isNamedAs({ extensions, sharedExtensions = [] }: FileFormat, name: string): boolean {
  return [...extensions, ...sharedExtensions].includes(extensionOf(name));
}
