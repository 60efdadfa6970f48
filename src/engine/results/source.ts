/** The experiment of a run, with its data files. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { InputFiles } from '../../core/bridge/documents';
import type { Experiment } from '../../core/experiment/experiment';
import { filesNamed, readExperiment } from '../../core/experiment/load';
import { parseSource } from '../../core/experiment/source';
import { messageOf } from '../../core/problem';
import { readExperimentFile } from '../files/experiment';
import { inputsAt, type InputPaths } from '../files/inputs';
import { copyOf, portable } from '../files/portable';
import { EXPERIMENT_FILE, PLAIN_FILE } from '../store/folder';
import { liesWithin } from '../store/links';

export interface Source {
  text: string;
  paths: InputPaths;
}

/** Only the folder's own copies are read, whatever else its experiment names. */
export async function sourceIn(folder: string): Promise<Source> {
  try {
    const text = await readExperimentFile(join(folder, EXPERIMENT_FILE));
    const names = [...filesNamed(parseSource(text).value).values()].filter(
      (name) => PLAIN_FILE.test(name) && liesWithin(folder, name),
    );
    return { text, paths: Object.fromEntries(names.map((name) => [name, join(folder, name)])) };
  } catch (error) {
    throw new Error(`${join(folder, EXPERIMENT_FILE)}: ${messageOf(error)}`, { cause: error });
  }
}

export function readInputs(paths: InputPaths): InputFiles {
  const inputs = inputsAt(paths);
  return Object.fromEntries(Object.keys(paths).map((name) => [name, inputs.read(name)]));
}

/** Its points are not checked again. */
export const experimentOf = ({ text, paths }: Source): Experiment =>
  readExperiment(parseSource(text).value, inputsAt(paths));

/** Makes a folder with copies of an experiment's data files. Gives the copy of each by its name, and the points. */
export function keepInputs(source: Source, folder: string): { points: number; copies: Record<string, string> } {
  const experiment = experimentOf(source);
  const { copies } = portable(experiment);
  mkdirSync(folder, { recursive: true });
  for (const [name, copy] of copies) {
    mkdirSync(dirname(join(folder, copy)), { recursive: true });
    writeFileSync(join(folder, copy), copyOf(experiment, name));
  }
  return { points: experiment.points, copies: Object.fromEntries(copies) };
}
