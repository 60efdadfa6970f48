/** The NMODL files of the tests and of the examples, and what NEURON gives for them. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './scratch';

const FOLDERS = [join(ROOT, 'test/fixtures/nmodl'), join(ROOT, 'examples')];

export const MODEL_FILES = Object.fromEntries(
  FOLDERS.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /\.(mod|asc)$/.test(name))
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  ),
);

export const NEURON = JSON.parse(readFileSync(join(FOLDERS[0], 'values.json'), 'utf8'));

export const mechanismsOf = (...names) => Object.fromEntries(names.map((name) => [name, { file: `${name}.mod` }]));

/** A trace's values at some times. */
export function valuesAt(results, column, times, point = 0) {
  const table = results.table('traces').where('point', point);
  return times.map((time) => table.where('time_ms', time).numbers(column)[0]);
}
