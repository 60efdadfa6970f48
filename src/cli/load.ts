/** Loads the experiment that a command was given, with the options that change it. */
import { dirname, resolve } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { loadExperiment, type Loaded, type Setting } from '../core/experiment/load';
import { describeProblem, refuseSource } from '../core/problem';
import type { Json } from '../core/schema/fields';
import { readExperimentFile } from '../engine/files/experiment';
import { diskInputs } from '../engine/files/inputs';

export interface ExperimentOptions {
  set?: string[];
  precision?: string;
}

/** The value is JSON where it reads as JSON, and text otherwise: `10`, `true`, `{"from":1,"to":2}`, `0.1 nA`. */
function parseSetting(argument: string): Setting {
  const [, path, text] = /^([^=]+)=(.*)$/s.exec(argument) ?? [];
  if (!path) refuseSource(`--set ${argument}`, 'Write it as path=value, such as stimuli.drive.amplitude=12.');
  const errors: ParseError[] = [];
  const value =
    text.length < 10_000 ? (parse(text, errors, { allowTrailingComma: true }) as Json | undefined) : undefined;
  return { path: path.trim(), value: errors.length === 0 && value !== undefined ? value : text, source: '--set' };
}

export async function load(file: string, { set = [], precision }: ExperimentOptions): Promise<Loaded> {
  const settings = [
    ...set.map(parseSetting),
    ...(precision ? [{ path: 'precision', value: precision, source: '--precision' }] : []),
  ];
  const loaded = loadExperiment(
    await readExperimentFile(file),
    settings,
    diskInputs((name) => resolve(dirname(file), name)),
  );
  for (const warning of loaded.warnings) console.error(`warning: ${describeProblem(warning, file)}`);
  return loaded;
}
