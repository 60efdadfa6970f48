/** The command line that runs the window's experiment with no window. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { writeFile } from 'atomically';
import type { CommandRequest, CopiedCommand } from '../../core/bridge/documents';
import { differences, settingText, shellLine } from '../../core/command-line';
import type { Experiment } from '../../core/experiment/experiment';
import { loadExperiment } from '../../core/models';
import { parseSource } from '../../core/experiment/source';
import { InputError } from '../../core/problem';
import { ownValue } from '../../core/schema/fields';
import { expectObject } from '../../core/schema/reader';
import { readExperimentFile } from '../../engine/store/inputs/experiment';
import { diskInputs, inputsAt, type InputPaths } from '../../engine/store/inputs/disk';
import { movedExperiment } from './inputs';

const SHELL = process.platform === 'win32' ? 'powershell' : 'posix';

/** Longer `--set` options are too hard to read, so the line then names a copy of the experiment. */
const MAX_SETTINGS_LENGTH = 600;

const meaningOf = ({ filled, axes }: Experiment): string =>
  JSON.stringify({ ...filled, sweep: axes.length > 0 ? filled.sweep : undefined });

/** The `--set` options that make the file on disk into this text, if loading it with them shows that they do. */
async function asSettings(text: string, file: string, paths: InputPaths): Promise<string[] | undefined> {
  const wanted = loadExperiment(text, [], inputsAt(paths)).experiment;
  const beside = (name: string): string => resolve(dirname(file), name);
  if ([...wanted.files.values()].some((name) => ownValue(paths, name) !== beside(name))) return undefined;
  try {
    const saved = await readExperimentFile(file);
    const [before, after] = [saved, text].map((source) => expectObject(parseSource(source).value, ''));
    // An empty object drops a sweep or a search.
    const dropped = ['sweep', 'threshold'].filter((key) => key in before).map((key) => [key, {}] as const);
    const changed = differences(before, { ...Object.fromEntries(dropped), ...after });
    const settings = changed.map((change) => ({ ...change, source: '--set' }));
    if (meaningOf(loadExperiment(saved, settings, diskInputs(beside)).experiment) !== meaningOf(wanted))
      return undefined;
    const options = changed.flatMap(({ path, value }) => ['--set', `${path}=${settingText(value)}`]);
    const all = options.join(' ');
    // Versions of PowerShell differ in how they pass on double quotes.
    return all.length > MAX_SETTINGS_LENGTH || (SHELL === 'powershell' && all.includes('"')) ? undefined : options;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Writes a copy of the experiment. Its name comes from its contents, so a line that was copied earlier keeps its meaning. */
async function snapshot(text: string, stem: string, paths: InputPaths, folder: string): Promise<string> {
  const placed = movedExperiment(text, paths, join(folder, stem)).text;
  const path = join(
    folder,
    `${stem.slice(0, 50)}-${createHash('sha256').update(placed).digest('hex').slice(0, 8)}.json`,
  );
  await writeFile(path, placed);
  return path;
}

function unused(folder: string): string {
  let path = folder;
  for (let n = 2; existsSync(path); n++) path = `${folder}-${n}`;
  return path;
}

/** `program` has the words that start Spikewave, and `copies` is the folder for copies of experiments. */
export async function commandLineFor(
  { text, name, device, csv }: CommandRequest,
  file: string | undefined,
  paths: InputPaths,
  { program, copies }: { program: string[]; copies: string },
): Promise<CopiedCommand> {
  const stem = parse(name).name;
  const settings = file && (await asSettings(text, file, paths));
  const source = file && settings ? [file, ...settings] : [await snapshot(text, stem, paths, copies)];
  const out = file ? unused(join(dirname(file), `${stem}-results`)) : join('results', stem);
  const options = [...(device === 'auto' ? [] : ['--device', device]), ...(csv === 'plain' ? [] : ['--csv', csv])];
  return { line: shellLine([...program, 'run', ...source, '--out', out, ...options], SHELL), isCopy: !settings };
}
