/** The files that an experiment names. */
import { FileError } from '../files/error';
import type { FileFormat } from '../files/format';
import { LIMITS, type FileLimit } from '../files/limits';
import { quote, refuse } from '../problem';
import { ownValue } from '../schema/fields';

export interface Inputs {
  /**
   * Gives a file's bytes, or throws a `FileError`. An unchanged file gives the same array each time. A file on disk is
   * refused unread if it exceeds `limit`, or the limit of the format that its name implies.
   */
  read(name: string, limit?: FileLimit): Uint8Array;
}

/** A format whose files may include other files. Its functions throw a `FileError` or an `InputError` for a bad file. */
export interface IncludingFormat extends FileFormat<(name: string, inputs: Inputs) => unknown> {
  /** Whether the key at this path names a file of the format. */
  isNamedAt(path: string): boolean;
  /** Whether a file that has no telling name starts as one of the format does. */
  recognises(bytes: Uint8Array): boolean;
  /** The name of a file and of each file that it includes, paired with their names if the first were called `as`. */
  includedNames(name: string, inputs: Inputs, as: string): [from: string, to: string][];
  /** The file with its includes written into it, so that it can be read anywhere. */
  selfContained(name: string, inputs: Inputs): Uint8Array;
  /** A valid file with nothing in it, which stands in for an included file that must not be read. */
  empty: Uint8Array;
}

export function inputsFrom(files: Record<string, Uint8Array>): Inputs {
  return {
    read(name) {
      const bytes = ownValue(files, name);
      if (!bytes) throw new FileError('It was not opened with the experiment.');
      return bytes;
    },
  };
}

export const NO_INPUTS = inputsFrom({});

const parsed = new WeakMap<Uint8Array, Map<string, unknown>>();

/**
 * Parses a file once for each `cacheKey`, which must tell apart the ways of reading it. Errors are reported at the key
 * `path`.
 */
export function readInput<T>(
  inputs: Inputs,
  name: string,
  path: string,
  cacheKey: string,
  parse: (bytes: Uint8Array) => T,
  limit: FileLimit = LIMITS.table,
): T {
  try {
    const bytes = inputs.read(name, limit);
    const known = parsed.get(bytes) ?? new Map<string, unknown>();
    parsed.set(bytes, known);
    if (!known.has(cacheKey)) known.set(cacheKey, parse(bytes));
    return known.get(cacheKey) as T;
  } catch (error) {
    if (error instanceof FileError) refuse(path, `Cannot use ${quote(name)}. ${error.message}`);
    throw error;
  }
}
