/** Loads the experiment that a command was given, with the options that change it. */
import { parse, type ParseError } from 'jsonc-parser';
import { loadWithSettings, type CheckedExperiment } from '../api/load';
import type { Setting } from '../core/experiment/load';
import { describeProblem, refuseSource } from '../core/problem';
import type { Json } from '../core/schema/fields';

export interface ExperimentFlags {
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

export async function load(file: string, { set = [], precision }: ExperimentFlags): Promise<CheckedExperiment> {
  const settings = [
    ...set.map(parseSetting),
    ...(precision ? [{ path: 'precision', value: precision, source: '--precision' }] : []),
  ];
  const experiment = await loadWithSettings(file, {}, settings);
  for (const path of experiment.outsideFiles) {
    const message = `It reads ${path}, from outside its folder. The results hold a copy.`;
    console.error(`note: ${describeProblem({ path: '', message }, file)}`);
  }
  for (const warning of experiment.warnings) console.error(`warning: ${warning}`);
  return experiment;
}
