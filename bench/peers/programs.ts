/** Finds, builds and runs the peers. */
import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { join, parse } from 'node:path';
import { ROOT } from '../../src/api/installation';

/** Gives the numbers on the last line that it prints. */
export type Program = (args: string[], options?: SpawnSyncOptions) => number[];

const sourceOf = (name: string): string => join(ROOT, 'bench/peers', name);

export const programAt =
  (path: string, ...first: string[]): Program =>
  (args, options = {}) => {
    const { status, stdout, stderr, error } = spawnSync(path, [...first, ...args], { ...options, encoding: 'utf8' });
    if (status !== 0) throw error ?? new Error(stderr);
    return (stdout.trim().split('\n').at(-1) ?? '').split(' ').map(Number);
  };

const pythons = new Map<string, string | undefined>();

/** A script of this folder, if some Python can run the `trial`. The variable PYTHON names one to try first. */
export function pythonScript(script: string, trial: string, ...first: string[]): Program | undefined {
  if (!pythons.has(trial)) {
    const candidates = [process.env.PYTHON, 'python3', '/usr/bin/python3'];
    pythons.set(
      trial,
      candidates.find((candidate) => candidate && spawnSync(candidate, ['-c', trial]).status === 0),
    );
  }
  const python = pythons.get(trial);
  return python ? programAt(python, '-B', sourceOf(script), ...first) : undefined;
}

/** A C file of this folder, built into `folder`, if there is a compiler with OpenMP. */
export function cProgram(source: string, folder: string, ...flags: string[]): Program | undefined {
  const program = join(folder, parse(source).name);
  const args = ['-O3', '-march=native', '-fopenmp', ...flags, sourceOf(source), '-o', program, '-lm'];
  return spawnSync(process.env.CC ?? 'cc', args).status === 0 ? programAt(program) : undefined;
}
