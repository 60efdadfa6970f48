/** The experiment of a run, with its data files. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { InputFiles } from '../../../core/bridge/documents';
import type { Experiment } from '../../../core/experiment/experiment';
import { filesNamed, readExperiment } from '../../../core/models';
import { parseSource } from '../../../core/experiment/source';
import { readablePart } from '../../../core/stored-experiment';
import { SUMMARY_FILE } from '../../../core/experiment/model';
import { describeProblem, InputError, messageOf } from '../../../core/problem';
import { expectObject } from '../../../core/schema/reader';
import { readExperimentFile } from '../inputs/experiment';
import { inputsAt, type InputPaths } from '../inputs/disk';
import { copyOf, portable } from '../inputs/portable';
import { EXPERIMENT_FILE, PLAIN_FILE } from '../names';
import { liesWithin } from '../links';
import { orNothing } from '../owner';

export interface StoredSource {
  text: string;
  paths: InputPaths;
}

/** Only the folder's own copies are read, whatever else its experiment names. */
export async function sourceIn(folder: string): Promise<StoredSource> {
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

/** A file that cannot be read is left out, so that the run's results can still be shown. */
export function readInputs(paths: InputPaths): InputFiles {
  const inputs = inputsAt(paths);
  const files: [string, Uint8Array][] = [];
  for (const name of Object.keys(paths)) {
    const bytes = orNothing(() => inputs.read(name));
    if (bytes) files.push([name, bytes]);
  }
  return Object.fromEntries(files);
}

/** Reads the experiment without checking its points again. */
export const experimentOf = ({ text, paths }: StoredSource): Experiment =>
  readExperiment(parseSource(text).value, inputsAt(paths));

/** Says why this release cannot read an experiment, if it cannot. */
export function refusalOf(source: StoredSource): string | undefined {
  try {
    experimentOf(source);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return describeProblem(error.problems[0]);
    throw error;
  }
}

/**
 * Returns as much of a folder's experiment as this release can read. It serves to show the results, and is never run.
 */
export async function readableIn(folder: string): Promise<StoredSource> {
  const { text, paths } = await sourceIn(folder);
  const summary = liesWithin(folder, SUMMARY_FILE) ? { [SUMMARY_FILE]: join(folder, SUMMARY_FILE) } : undefined;
  const stored = expectObject(parseSource(text).value, '');
  const part = readablePart(stored, inputsAt({ ...paths, ...summary }));
  if (part === stored) return { text, paths };
  const needsSummary = [...filesNamed(part).values()].includes(SUMMARY_FILE);
  return { text: JSON.stringify(part), paths: needsSummary ? { ...paths, ...summary } : paths };
}

/** Copies an experiment's data files into a new folder. Returns the name of each copy, and the number of points. */
export function keepInputs(source: StoredSource, folder: string): { points: number; copies: Record<string, string> } {
  const experiment = experimentOf(source);
  const { copies } = portable(experiment);
  mkdirSync(folder, { recursive: true });
  for (const [name, copy] of copies) {
    mkdirSync(dirname(join(folder, copy)), { recursive: true });
    writeFileSync(join(folder, copy), copyOf(experiment, name));
  }
  return { points: experiment.points, copies: Object.fromEntries(copies) };
}
