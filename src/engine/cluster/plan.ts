/** Works out what a submission has left to do. It changes nothing. */
import { join } from 'node:path';
import type { Loaded } from '../../core/experiment/load';
import { plural } from '../../core/format';
import type { CsvStyle } from '../../core/messages';
import { refuseSource } from '../../core/problem';
import { attemptsIn, clashInShard, SHARDS_FOLDER } from '../store/shards/folder';
import { runOfShard, scanShards } from '../store/shards/scan';
import { resultFiles } from '../store/destination';
import { ResultFolder } from '../store/folder';
import { EXPERIMENT_FILE, WORK_FOLDER } from '../store/names';
import { difference, storedRun, identifyRun, type IdentifiedRun } from '../store/identity';
import { refuseLinks } from '../store/links';
import { holderOf } from '../store/lock';
import { isResumable, unfinishedRun } from '../store/work';
import { tasksOf } from './client';
import {
  filesOfSubmission,
  readResults,
  readSubmission,
  slurmFolder,
  type StoredResults,
  type Submission,
} from './state';

/** This many shards spread a sweep well, and are few enough for most sites' limits on queued jobs. */
const DEFAULT_SHARDS = 32;

export interface SubmissionRequest {
  out: string;
  csv: CsvStyle;
  shards?: number;
  /** Discard what the folder holds, and start afresh. */
  force: boolean;
}

export interface SubmissionPlan {
  /** The submission, with only the jobs that are still queued or running. */
  submission: Submission;
  /** The finished results, if nothing is left to do. */
  results?: StoredResults;
  /** Every shard is in exactly one of these three lists. */
  done: number[];
  queued: number[];
  missing: number[];
  /** The files and folders that --force removes. */
  discard: string[];
}

const AFRESH = 'Choose another folder, or add --force to start afresh in this one.';

export async function planSubmission(
  loaded: Loaded,
  { out, csv, shards, force }: SubmissionRequest,
): Promise<SubmissionPlan> {
  const refuse = (message: string): never => {
    refuseSource(out, message);
  };
  const { experiment } = loaded;
  const now = identifyRun(experiment, csv);
  const { identity } = now;
  const wanted = Math.min(shards ?? DEFAULT_SHARDS, experiment.points);
  const upTo = (length: number): number[] => Array.from({ length }, (_, i) => i + 1);
  // Anything that would stop the merge is refused now, before jobs are queued.
  refuseLinks(out);
  const planned = resultFiles(loaded);
  ResultFolder.checkFiles(out, planned, true);
  if (!force && isResumable(join(out, WORK_FOLDER))) throw unfinishedRun(out);

  // The queue is read before the disk, so that a task which ends in between is seen in one of them.
  const earlier = readSubmission(out);
  const tasks = await tasksOf(earlier?.jobs ?? []);
  const jobs = (earlier?.jobs ?? []).filter(({ id }) => tasks.some(({ job }) => job === id));
  const { finished, damaged } = scanShards(join(out, SHARDS_FOLDER));
  if (force) {
    const ids = jobs.map(({ id }) => id).join(' ');
    if (ids) refuse(`Jobs for this folder are still queued or running. End them first: scancel ${ids}`);
    const submission = { identity, shards: wanted, replaces: readResults(out)?.timings.startedAt, jobs };
    const stopped = attemptsIn(join(out, SHARDS_FOLDER)).filter((attempt) => !holderOf(attempt));
    const folders = [...finished, ...damaged].map(({ folder }) => folder);
    for (const folder of folders) {
      const clash = clashInShard(folder, planned);
      if (clash) refuseSource(folder, clash);
    }
    const discard = [...(earlier ? filesOfSubmission(out, earlier) : []), ...folders, ...stopped];
    return { submission, done: [], queued: [], missing: upTo(wanted), discard };
  }

  const compare = (other: IdentifiedRun, what: string, advice = ''): void => {
    const change = difference(now, other);
    if (change) refuse(`This is not the experiment ${what}: ${change}. ${AFRESH}${advice}`);
  };
  const snapshot = join(slurmFolder(out), EXPERIMENT_FILE);
  const results = readResults(out, earlier);
  if (earlier)
    compare(
      storedRun(earlier.identity, snapshot),
      'that was submitted here',
      results ? '' : ` To finish the earlier one, submit ${snapshot}.`,
    );
  if (results) {
    if (!results.shards) return refuse(`This folder already holds the results of a run. ${AFRESH}`);
    compare(storedRun(results.shards.identity, join(out, EXPERIMENT_FILE)), 'whose results are here');
  }
  for (const shard of finished) compare(runOfShard(shard), `of ${shard.folder}`);

  const count = earlier?.shards ?? finished.at(0)?.shard.count ?? wanted;
  const submission = { identity, ...earlier, shards: count, jobs };
  if (results?.shards?.lostPoints === 0)
    return { submission, results, done: upTo(count), queued: [], missing: [], discard: [] };
  if (shards !== undefined && shards !== count && wanted !== count)
    refuse(`This sweep was begun in ${plural(count, 'shard')}. Leave out --shards to go on with it. ${AFRESH}`);
  const odd = [...finished, ...damaged].find(({ shard }) => shard?.count !== count);
  if (odd) refuse(`${odd.folder} is not one of ${plural(count, 'shard')}. ${AFRESH}`);

  const done = new Set(finished.filter(({ lostPoints }) => lostPoints === 0).map(({ shard }) => shard.index));
  const offsets = new Map(jobs.map(({ id, offset }) => [id, offset]));
  const queued = new Set(tasks.map(({ job, index }) => (offsets.get(job) ?? NaN) + (index ?? NaN)));
  const rest = upTo(count).filter((shard) => !done.has(shard));
  return {
    submission,
    done: [...done].sort((a, b) => a - b),
    queued: rest.filter((shard) => queued.has(shard)),
    missing: rest.filter((shard) => !queued.has(shard)),
    discard: [],
  };
}
