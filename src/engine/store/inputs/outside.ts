/**
 * The files that an experiment reads from outside its own folder. A run copies its inputs into results that may be sent
 * back, so whoever runs another person's experiment should know of these.
 */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { IncludingFormat, Inputs } from '../../../core/experiment/inputs';
import { filesNamed, includingFormatAt } from '../../../core/models';
import { parseSource } from '../../../core/experiment/source';
import { FileError } from '../../../core/files/error';
import { InputError } from '../../../core/problem';
import { diskInputs } from './disk';

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Gives the file's path if it lies outside the folder of the experiment at `file`, by its name or through a link. */
export function outsidePath(file: string, name: string): string | undefined {
  const folder = resolve(dirname(file));
  const path = resolve(folder, name);
  // The disk is not asked about such a name, since Windows signs in to any host that a path names.
  if (!isWithin(folder, path)) return path;
  if (!existsSync(path)) return undefined;
  const real = realpathSync(path);
  return isWithin(realpathSync(folder), real) ? undefined : real;
}

/** A fault in the experiment ends the search. Loading it reports that fault, with its line. */
function unlessFaulty(search: () => unknown): void {
  try {
    search();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof FileError)) throw error;
  }
}

/** Lists the outside files that an experiment names, or that a file in its folder includes. None of them is read. */
export function outsideFiles(text: string, file: string): string[] {
  const found = new Set<string>();
  const isOutside = (name: string): boolean => {
    const path = outsidePath(file, name);
    if (path) found.add(path);
    return path !== undefined;
  };
  const beside = diskInputs((name) => resolve(dirname(file), name));
  const searchIncludes = (name: string, format: IncludingFormat): void => {
    const inside: Inputs = { read: (each, limit) => (isOutside(each) ? format.empty : beside.read(each, limit)) };
    unlessFaulty(() => format.includedNames(name, inside, name));
  };
  unlessFaulty(() => {
    for (const [key, name] of filesNamed(parseSource(text).value)) {
      const format = includingFormatAt(key);
      if (!isOutside(name) && format) searchIncludes(name, format);
    }
  });
  return [...found];
}
