/** What the commands share. */
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, type ParseError } from 'jsonc-parser';
import { loadExperiment, type Loaded, type Setting } from '../core/experiment/load';
import { describeProblem, refuseSource } from '../core/problem';
import type { Json } from '../core/schema/fields';
import { Engine } from '../engine/engine';
import { readExperimentFile } from '../engine/files/experiment';
import { diskInputs } from '../engine/files/inputs';

export const EXIT = { failed: 1, badInput: 2, interrupted: 130 } as const;

/** The folder with package.json; the build puts every file of the command line two below it. */
export const ROOT = fileURLToPath(new URL(/* @vite-ignore */ '../..', import.meta.url));

export interface ExperimentOptions {
  set?: string[];
  precision?: string;
}

export async function withEngine<T>(
  threads: number | undefined,
  use: (engine: Engine) => Promise<T>,
  slight = false,
): Promise<T> {
  const engine = new Engine({ root: ROOT, node: process.execPath, threads, slight });
  try {
    return await use(engine);
  } finally {
    engine.close();
  }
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

/** Left-aligned columns. */
export function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
