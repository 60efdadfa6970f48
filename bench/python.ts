import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../src/cli/context';

/** The numbers on the last line that a program prints. */
export function numbersFrom(program: string, args: string[], options: SpawnSyncOptions = {}): number[] {
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, encoding: 'utf8' });
  if (status !== 0) throw error ?? new Error(stderr);
  return (stdout.trim().split('\n').at(-1) ?? '').split(' ').map(Number);
}

/** Runs the scripts of this folder with a Python that has the module, if there is one. */
export function pythonWith(module: string): ((script: string, ...args: string[]) => number[]) | undefined {
  const python = ['python3', '/usr/bin/python3'].find(
    (candidate) => spawnSync(candidate, ['-c', `import ${module}`]).status === 0,
  );
  return python ? (script, ...args) => numbersFrom(python, [join(ROOT, 'bench', script), ...args]) : undefined;
}
