/** The job scripts, and the arguments of `sbatch` for each. */
import { basename, join } from 'node:path';
import { shellLine } from '../../core/command-line';
import type { CsvStyle } from '../../core/messages';
import { refuseSource } from '../../core/problem';
import { ranges } from '../store/shards/assignment';
import { EXPERIMENT_FILE, RECORD_FILE } from '../store/names';
import type { ArrayLimits } from './client';
import { logsFolder, slurmFolder } from './state';

export interface JobSettings {
  /** The absolute path of the results folder. */
  out: string;
  /** The words that start Spikewave on a node. */
  program: string[];
  device: string;
  threads?: number;
  /** The largest value that `--threads` accepts. */
  maxThreads: number;
  csv: CsvStyle;
  /** The most tasks of an array that run together. */
  atOnce?: number;
  /** The user's own options for sbatch, which every job gets. */
  sbatch: string[];
}

export interface SlurmJob {
  file: string;
  script: string;
  args: string[];
}

/** Task i of an array runs shard `offset` + i. */
export interface JobArray {
  offset: number;
  shards: number[];
}

const TAKEN: [RegExp, string][] = [
  [/^(-a|--arr(ay?)?(=|$))/, 'The array is made for you. Use --shards for its size, and --at-once to limit it.'],
  [/^(-W|--wait)$/, 'Put --wait before "--": it then waits for the merge as well.'],
  [/^--wrap?(=|$)/, 'The job script is made for you. --dry-run shows it.'],
  [/^--test(-only)?$/, 'Use --dry-run to see what would be submitted.'],
  [/^(-Q|--quiet)$/, 'It would hide the ids of the jobs. Leave it out.'],
];

export function checkSbatchOptions(options: string[]): void {
  for (const [i, option] of options.entries()) {
    const stray = i === 0 && !option.startsWith('-');
    const message = stray
      ? 'This is no option of sbatch, and submit takes one experiment.'
      : TAKEN.find(([pattern]) => pattern.test(option))?.[1];
    if (message) refuseSource(option, message);
  }
}

/** Packs shards into job arrays. A task's index is its shard's number as far as the limits allow. */
export function arraysFor(shards: number[], { size, tasks }: ArrayLimits): JobArray[] {
  const arrays: JobArray[] = [];
  for (const shard of shards) {
    const last = arrays.at(-1);
    const offset = shard - (shard % size);
    if (last?.offset === offset && last.shards.length < tasks) last.shards.push(shard);
    else arrays.push({ offset, shards: [shard] });
  }
  return arrays;
}

/**
 * In Slurm's file patterns % is special. A backslash turns all patterns off, so in such a path the jobs share one log.
 */
function logPattern(out: string, name: string): string {
  const logs = logsFolder(out);
  return logs.includes('\\') ? join(logs.replaceAll('\\', '\\\\'), 'all.log') : join(logs.replaceAll('%', '%%'), name);
}

/**
 * Of two values for one option, sbatch takes the later. So the user's options override `defaults`, and `fixed`
 * overrides both.
 */
function jobOf(settings: JobSettings, name: string, lines: string[], defaults: string[], fixed: string[]): SlurmJob {
  const file = join(slurmFolder(settings.out), name);
  return {
    file,
    script: ['#!/bin/sh', ...lines, ''].join('\n'),
    args: [...defaults, '--open-mode=append', ...settings.sbatch, '--parsable', ...fixed, file],
  };
}

const jobName = (out: string): string =>
  basename(out)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 60) || 'spikewave';

export function arrayJob(settings: JobSettings, { offset, shards }: JobArray, count: number): SlurmJob {
  const { out, program, device, threads, maxThreads, csv, atOnce } = settings;
  const experiment = join(slurmFolder(out), EXPERIMENT_FILE);
  // A task that is started again goes on with its shard, or with --force replaces it if it is finished.
  const run = [...program, 'run', experiment, '--out', out, '--device', device, '--csv', csv, '--force', '--resume'];
  const allotted = [
    'threads=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}',
    `[ "$threads" -le ${maxThreads} ] || threads=${maxThreads}`,
  ];
  const lines = [
    `shard=$((SLURM_ARRAY_TASK_ID + ${offset}))`,
    ...(threads ? [`threads=${threads}`] : allotted),
    `echo "Shard $shard of ${count}, on $(uname -n)" >&2`,
    `exec ${shellLine(run)} --threads "$threads" --shard "$shard/${count}"`,
  ];
  const defaults = [
    `--job-name=${jobName(out)}`,
    `--output=${logPattern(out, '%A_%a.log')}`,
    ...(threads ? [`--cpus-per-task=${threads}`] : []),
  ];
  const indices = ranges(shards.map((shard) => shard - offset)).join();
  const name = offset > 0 ? `shards-from-${offset}.sh` : 'shards.sh';
  return jobOf(settings, name, lines, defaults, [`--array=${indices}${atOnce ? `%${atOnce}` : ''}`]);
}

/**
 * The merge runs however the jobs before it end, since one diverged point fails a task. It then names what is missing.
 */
export function mergeJob(settings: JobSettings, after: string[], replace: boolean): SlurmJob {
  const { out, program } = settings;
  const merge = `exec ${shellLine([...program, 'merge', out])}`;
  const lines = replace
    ? [`${merge} --force`]
    : [`if [ -e ${shellLine([join(out, RECORD_FILE)])} ]; then echo 'Merged already.' >&2; exit 0; fi`, merge];
  const defaults = [`--job-name=${jobName(out)}-merge`, `--output=${logPattern(out, '%j-merge.log')}`];
  return jobOf(
    settings,
    'merge.sh',
    lines,
    defaults,
    after.length > 0 ? [`--dependency=afterany:${after.join(':')}`] : [],
  );
}
