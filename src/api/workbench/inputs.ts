/** The files that the open experiment may read: those that it named when opened, and those picked since. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, parse, relative, resolve, sep } from 'node:path';
import type { InputFiles } from '../../core/bridge/documents';
import type { IncludingFormat, Inputs } from '../../core/experiment/inputs';
import { editText, filesNamed, INCLUDING_FORMATS, includingFormatAt, loadExperiment } from '../../core/models';
import { parseSource } from '../../core/experiment/source';
import { FileError } from '../../core/files/error';
import { isNamedAs } from '../../core/files/format';
import { ownValue } from '../../core/schema/fields';
import { diskInputs, inputsAt, type InputPaths } from '../../engine/store/inputs/disk';
import { copyOf } from '../../engine/store/inputs/portable';

export { readExperimentFile } from '../../engine/store/inputs/experiment';
export { outsideFiles } from '../../engine/store/inputs/outside';

const nameFrom = (experiment: string, path: string): string => relative(dirname(experiment), path).replaceAll(sep, '/');

/** Reads the files beside a given file, and notes where each was. */
function readingBeside(file: string) {
  const found = new Map<string, string>();
  const inputs = diskInputs((name) => found.set(name, resolve(dirname(file), name)).get(name));
  return { inputs, found };
}

function copiesFor(text: string, inputs: Inputs): InputFiles {
  const { experiment } = loadExperiment(text, [], inputs);
  return Object.fromEntries([...experiment.files.values()].map((name) => [name, copyOf(experiment, name)]));
}

/** Checks an experiment's text, and reads its files from beside it. */
export function inputsOf(text: string, path: string): { paths: InputPaths; inputs: InputFiles } {
  const { inputs, found } = readingBeside(path);
  const copies = copiesFor(text, inputs);
  return { paths: Object.fromEntries(found), inputs: copies };
}

/** Checks an experiment's text, and reads its files from their known places. */
export const inputsWith = (text: string, paths: InputPaths): InputFiles => copiesFor(text, inputsAt(paths));

/** A picked file: what the experiment calls it, what the window gets of it, and where it and its includes are. */
export function pickedInput(path: string, experiment: string | undefined, known: InputPaths) {
  const { inputs } = readingBeside(path);
  const first = basename(path);
  const contents = inputs.read(first);
  const format = INCLUDING_FORMATS.find((each) => isNamedAs(each, first) || each.recognises(contents));
  // The file is checked here, where a message can still give its name and line.
  format?.read(first, inputs);
  const bytes = format?.selfContained(first, inputs) ?? contents;
  // In an experiment that has not been saved yet, the files get names that no others have.
  for (let n = 1; ; n++) {
    const name = experiment ? nameFrom(experiment, path) : `${n}/`.repeat(n - 1) + first;
    const names = format?.includedNames(first, inputs, name) ?? [[first, name]];
    const paths = names.map(([beside, next]) => [next, resolve(dirname(path), beside)] as const);
    if (experiment || paths.every(([next, place]) => (ownValue(known, next) ?? place) === place))
      return { name, bytes, paths: Object.fromEntries(paths) };
  }
}

/** The old and new names of the files that a file includes. One that is gone does not stop a save. */
function includesRenamed(format: IncludingFormat, name: string, next: string, paths: InputPaths): [string, string][] {
  try {
    return format.includedNames(name, inputsAt(paths), next);
  } catch (error) {
    if (error instanceof FileError) return [];
    throw error;
  }
}

/** Gives the path of a copy in a folder. No other file there is replaced. */
async function copyInto(folder: string, path: string): Promise<string> {
  const { name, ext } = parse(path);
  const bytes = await readFile(path);
  await mkdir(folder, { recursive: true });
  for (let n = 1; ; n++) {
    const copy = join(folder, `${name}${n > 1 ? `-${n}` : ''}${ext}`);
    if (!existsSync(copy)) return copyFile(path, copy).then(() => copy);
    if (bytes.equals(await readFile(copy))) return copy;
  }
}

/** Files within `library` go when their run does, so an experiment that is saved gets copies beside it. */
export async function copiedOutOf(
  library: string,
  text: string,
  paths: InputPaths,
  experiment: string,
): Promise<InputPaths> {
  const folder = join(dirname(experiment), `${parse(experiment).name}-inputs`);
  const copies: [string, string][] = [];
  for (const name of filesNamed(parseSource(text).value).values()) {
    const path = ownValue(paths, name);
    if (path?.startsWith(library + sep)) copies.push([name, await copyInto(folder, path)]);
  }
  return { ...paths, ...Object.fromEntries(copies) };
}

/** The text for a new place, with the names that reach the same files from there. `names` maps new to old. */
export function movedExperiment(text: string, paths: InputPaths, experiment: string) {
  const names = new Map<string, string>();
  const found = new Map<string, string>();
  let rewritten = text;
  for (const [key, name] of filesNamed(parseSource(text).value)) {
    const path = ownValue(paths, name);
    if (path === undefined) continue;
    const next = resolve(dirname(experiment), name) === path ? name : nameFrom(experiment, path);
    rewritten = editText(rewritten, key, next);
    names.set(next, name);
    found.set(next, path);
    const format = includingFormatAt(key);
    if (format) for (const [old, now] of includesRenamed(format, name, next, paths)) found.set(now, paths[old]);
  }
  return { text: rewritten, names: Object.fromEntries(names), paths: Object.fromEntries(found) };
}
