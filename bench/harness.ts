import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../src/api/installation';
import { formatNumber } from '../src/core/format';
import type { JsonObject } from '../src/core/schema/fields';
import { standardCells } from '../src/core/neuron/model';

export const ROUNDS = Number(process.env.SPIKEWAVE_ROUNDS ?? 5);

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median, with the least and the greatest. */
export function summarise(values: number[], scale = 1): string {
  const show = (value: number): string => formatNumber(value * scale);
  return `${show(median(values))} (${show(Math.min(...values))} to ${show(Math.max(...values))})`;
}

/** Takes turns among the cases, so that a drift in the machine's speed falls on all of them alike. */
export async function inTurns<Name extends string>(
  cases: Record<Name, () => number | Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(cases) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round < ROUNDS; round++) for (const name of names) results[name].push(await cases[name]());
  return results;
}

export const ratios = (a: number[], b: number[]): number[] => a.map((value, i) => value / b[i]);

export function report(label: string, figure: string): void {
  console.log(`  ${label.padEnd(58)} ${figure}`);
}

/** The standard cells for a given time, with their spike times recorded. */
export const cellsFor = (size: number, duration: number): JsonObject => ({
  ...standardCells(size),
  steps: undefined,
  duration,
  record: {},
});

export async function withScratch<T>(use: (folder: string) => T | Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'spikewave-bench-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export interface WholeRun {
  processSeconds: number;
  solveSeconds: number;
  peakBytes: number;
  /** The measures of the first point. */
  summary: Record<string, number>;
}

/** Gives the cells of a results file, with its header. */
export type RowsOf = (file: string) => string[][];

interface RunOptions {
  threads?: number;
  /** The folder of another build of Spikewave, to run in place of this one. */
  root?: string;
  /** May read the results before they are removed. */
  read?: (rowsOf: RowsOf, folder: string) => unknown;
}

/** In kB. On Linux, `maxRSS` is at least the parent's. */
const PEAK =
  process.platform === 'linux'
    ? 'parseInt(fs.readFileSync("/proc/self/status","utf8").split("VmHWM:")[1])'
    : 'process.resourceUsage().maxRSS';
const REPORT_PEAK = `data:text/javascript,import fs from "node:fs";process.on("exit",()=>console.log(String(${PEAK})))`;

/** Runs the command line as a user would. */
export function wholeRun(
  experiment: JsonObject,
  device: string,
  { threads, root = ROOT, read }: RunOptions = {},
): Promise<WholeRun> {
  return withScratch(async (folder) => {
    const [file, out] = [join(folder, 'experiment.json'), join(folder, 'out')];
    writeFileSync(file, JSON.stringify(experiment));
    const args = ['run', file, '--out', out, '--device', device, ...(threads ? ['--threads', String(threads)] : [])];
    const started = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--import',
      REPORT_PEAK,
      join(root, 'bin/spikewave.js'),
      ...args,
    ]);
    const processSeconds = (performance.now() - started) / 1000;

    const textOf = (name: string): string => readFileSync(join(out, name), 'utf8');
    const rowsOf = (name: string): string[][] =>
      textOf(name)
        .trimEnd()
        .split('\n')
        .map((row) => row.split(','));
    const { timings } = JSON.parse(textOf('run.json')) as { timings: { solveSeconds: number } };
    const [header, first] = rowsOf('summary.csv');
    await read?.(rowsOf, out);
    return {
      processSeconds,
      solveSeconds: timings.solveSeconds,
      peakBytes: 1024 * Number(stdout.trim().split('\n').at(-1)),
      summary: Object.fromEntries(header.map((name, i) => [name, Number(first[i])])),
    };
  });
}
