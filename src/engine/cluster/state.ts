/** The record that a results folder keeps of its submissions. */
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { refuseSource } from '../../core/problem';
import { readRecordJson } from '../store/inputs/plain-file';
import { EXPERIMENT_FILE, RECORD_FILE } from '../store/names';
import { IDENTITY } from '../store/identity';
import { jsonText } from '../store/record';

const SUBMISSION_FILE = 'submission.json';

export const slurmFolder = (out: string): string => join(out, 'slurm');
export const logsFolder = (out: string): string => join(slurmFolder(out), 'logs');

const SUBMISSION = z.object({
  identity: IDENTITY,
  shards: z.int().min(1),
  /** The start time of the run whose results --force is to replace. Those results stay until the merge. */
  replaces: z.string().optional(),
  /** A job array has an offset, and a merge job has none. */
  jobs: z.array(
    z.object({ id: z.string().regex(/^\d+$/), cluster: z.string().optional(), offset: z.int().optional() }),
  ),
});

export type Submission = z.infer<typeof SUBMISSION>;

const RESULTS = z.object({
  points: z.object({ total: z.int(), failed: z.int() }),
  timings: z.object({ startedAt: z.string() }),
  files: z.array(z.string()),
  shards: z.object({ identity: IDENTITY, lostPoints: z.int() }).optional(),
});

export type StoredResults = z.infer<typeof RESULTS>;

function read<T>(schema: z.ZodType<T>, file: string): T {
  try {
    return schema.parse(readRecordJson(file));
  } catch {
    const message = 'This is missing, or is not as Spikewave writes it. Choose another folder.';
    refuseSource(file, message);
  }
}

/** Reads the folder's submission. A slurm/ folder without a record may be the user's own, and is refused. */
export function readSubmission(out: string): Submission | undefined {
  const folder = slurmFolder(out);
  const used = existsSync(folder) && readdirSync(folder).length > 0;
  return used ? read(SUBMISSION, join(folder, SUBMISSION_FILE)) : undefined;
}

/** Lists the paths that a submission and its jobs wrote in slurm/. The user's own scripts may stand beside them. */
export function filesOfSubmission(out: string, { identity }: Submission): string[] {
  const matching = (folder: string, pattern: RegExp): string[] =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => pattern.test(name))
      .map((name) => join(folder, name));
  const records = [SUBMISSION_FILE, EXPERIMENT_FILE, ...Object.keys(identity.inputs)];
  return [
    ...records.map((file) => join(slurmFolder(out), file)).filter((path) => existsSync(path)),
    ...matching(slurmFolder(out), /^(?:shards(?:-from-\d+)?|merge)\.sh$/),
    ...matching(logsFolder(out), /^(?:\d+_\d+|\d+-merge|all)\.log$/),
  ];
}

export async function removeSubmission(out: string, submission: Submission): Promise<void> {
  for (const path of filesOfSubmission(out, submission)) await rm(path);
}

export const writeSubmission = (out: string, submission: Submission): Promise<void> =>
  writeFile(join(slurmFolder(out), SUBMISSION_FILE), jsonText(submission));

/** Reads the folder's finished results, unless they are those that the submission is to replace. */
export function readResults(out: string, submission?: Submission): StoredResults | undefined {
  const file = join(out, RECORD_FILE);
  const results = existsSync(file) ? read(RESULTS, file) : undefined;
  return results?.timings.startedAt === submission?.replaces ? undefined : results;
}
