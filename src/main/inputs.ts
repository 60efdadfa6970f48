/** The files that the open experiment may read: those that it named when opened, and those picked since. */
import { basename, dirname, relative, resolve, sep } from 'node:path';
import type { InputFiles } from '../core/bridge';
import { editText } from '../core/experiment/edit';
import { loadExperiment, readExperiment } from '../core/experiment/load';
import { parseSource } from '../core/experiment/source';
import { own } from '../core/schema/fields';
import { diskInputs, type InputPaths } from '../engine/input-files';

const nameFrom = (experiment: string, path: string): string => relative(dirname(experiment), path).replaceAll(sep, '/');

/** Checks an experiment's text, and reads its files from beside it. */
export function inputsOf(text: string, experiment: string): { paths: InputPaths; inputs: InputFiles } {
  const locate = (name: string): string => resolve(dirname(experiment), name);
  const { files, inputs } = loadExperiment(text, [], diskInputs(locate)).experiment;
  const each = <T>(value: (name: string) => T) =>
    Object.fromEntries([...files.values()].map((name) => [name, value(name)]));
  return { paths: each(locate), inputs: each((name) => inputs.read(name)) };
}

/** What an experiment calls a picked file. One that has not been saved yet gets a name that no other file has. */
export function nameFor(path: string, experiment: string | undefined, paths: InputPaths): string {
  if (experiment) return nameFrom(experiment, path);
  let name = basename(path);
  for (let n = 2; (own(paths, name) ?? path) !== path; n++) name = `${n}/${basename(path)}`;
  return name;
}

/** The text for a new place, with the names that reach the same files from there. `names` maps new to old. */
export function moved(text: string, paths: InputPaths, experiment: string) {
  const names = new Map<string, string>();
  const found = new Map<string, string>();
  let rewritten = text;
  for (const [key, name] of readExperiment(parseSource(text).value).files) {
    const path = own(paths, name);
    if (path === undefined) continue;
    const next = resolve(dirname(experiment), name) === path ? name : nameFrom(experiment, path);
    rewritten = editText(rewritten, key, next);
    names.set(next, name);
    found.set(next, path);
  }
  return { text: rewritten, names: Object.fromEntries(names), paths: Object.fromEntries(found) };
}
