/** Loads the experiment that a command was given, with the options that change it. */
import { dirname, resolve } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import type { Loaded, Setting } from '../core/experiment/load';
import { loadExperiment } from '../core/models';
import { describeProblem, refuseSource } from '../core/problem';
import type { Json } from '../core/schema/fields';
import { readExperimentFile } from '../engine/store/inputs/experiment';
import { diskInputs } from '../engine/store/inputs/inputs';
import { outsidePath } from '../engine/store/inputs/outside';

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
  const names = new Set<string>();
  const inputs = diskInputs((name) => {
    names.add(name);
    return resolve(dirname(file), name);
  });
  const loaded = loadExperiment(await readExperimentFile(file), settings, inputs);
  for (const path of new Set([...names].flatMap((name) => outsidePath(file, name) ?? []))) {
    const message = `It reads ${path}, from outside its folder. The results hold a copy.`;
    console.error(`note: ${describeProblem({ path: '', message }, file)}`);
  }
  for (const warning of loaded.warnings) console.error(`warning: ${describeProblem(warning, file)}`);
  return loaded;
}
