/**
 * A shard's own folder. A scheduler may start a task twice, so each attempt works under a name of its own, and one
 * rename makes the shard appear, whole.
 */
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Experiment } from '../../../core/experiment/experiment';
import type { Failure } from '../../../core/messages';
import { InputError, problemWith, refuseSource } from '../../../core/problem';
import { readRecordJson } from '../inputs/plain-file';
import { rename } from '../inputs/rename';
import type { Claim, Destination } from '../destination';
import { unwritable } from '../folder';
import { RECORD_FILE } from '../names';
import type { Identity } from '../identity';
import { refuseLinks } from '../links';
import { holderOf } from '../lock';
import { orNothing } from '../owner';
import { wouldReplace } from '../ownership';
import { jsonText, recordOf, type RunFacts } from '../record';
import { checkWork, isResumable, makeFolders, OccupiedError, removeTree, WorkFolder } from '../work';
import type { Shard } from './assignment';

export const SHARDS_FOLDER = 'shards';
/** A shard has this file in place of run.json, so that nothing takes it for a whole run. */
export const SHARD_FILE = 'shard.json';
/** The prefix of the names of attempts' folders. */
export const ATTEMPT = '.unfinished-';
export const FAILURES_KEPT = 3;
const STALE_MS = 600_000;

export interface ShardFacts extends RunFacts {
  shard: Shard;
  identity: Identity;
  sweepPoints: number;
  timeUnit: string;
  /** The size in bytes of each of `files`. */
  sizes: number[];
  /** The first few failures. */
  failures: Failure[];
  /**
   * The number of points that were lost with their device. Unlike points that diverged, they may finish in another
   * attempt.
   */
  lostPoints: number;
}

export const shardName = ({ index, count }: Shard): string => `${index}-of-${count}`;

export const shardFolder = (out: string, shard: Shard): string => join(out, SHARDS_FOLDER, shardName(shard));

/** Lists the folders in `parent` of attempts at one shard, or at any. */
export function attemptsIn(parent: string, shard?: Shard): string[] {
  // A link with such a name does not count, since clearing it would empty whatever it leads to.
  const start = ATTEMPT + (shard ? `${shardName(shard)}-` : '');
  const names = existsSync(parent) && statSync(parent).isDirectory() ? readdirSync(parent) : [];
  return names
    .filter((name) => name.startsWith(start))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .map((name) => resolve(parent, name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
}

/** Removes what stopped attempts left in a folder. */
export async function removeStaleAttempts(parent: string, shard?: Shard): Promise<void> {
  for (const path of attemptsIn(parent, shard)) {
    // An attempt that has only just been made has no lock yet.
    const stats = await stat(path).catch(() => undefined);
    if (!stats || holderOf(path) || !(isResumable(path) || Date.now() - stats.mtimeMs > STALE_MS)) continue;
    await WorkFolder.take(path, path)
      .then((work) => work.remove())
      .catch(() => undefined);
  }
}

/** File managers leave these in any folder that they show. */
const LITTER = /^(?:\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$/i;

/** Lists a folder's files by `lstat`, since a listing on Windows calls OneDrive's folders links. */
function filesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    if (lstatSync(path).isDirectory()) return filesIn(path).map((file) => `${name}/${file}`);
    return LITTER.test(name) ? [] : [name];
  });
}

/**
 * A shard's folder is replaced whole, so this says which files in it no run wrote, if there are any. Where its record
 * is damaged, the `planned` files of the next run count as the last one's.
 */
export function clashInShard(folder: string, planned: string[]): string | undefined {
  const listed = orNothing(() => (readRecordJson(join(folder, SHARD_FILE)) as ShardFacts).files.slice());
  const written = new Set([SHARD_FILE, ...(listed ?? planned)]);
  const own = (orNothing(() => filesIn(folder)) ?? []).filter((file) => !written.has(file));
  return own.length > 0 ? wouldReplace(own) : undefined;
}

/** Puts `made` at `target`. What it replaces goes to `aside`, and comes back if that fails. */
async function replace(target: string, made: string, aside: string): Promise<void> {
  await removeTree(aside);
  await rename(target, aside);
  await rename(made, target).catch(async (error: unknown) => {
    await rename(aside, target);
    throw error;
  });
}

const occupied = (source: string, what: string): InputError =>
  new OccupiedError([
    problemWith(source, `This folder already holds ${what}. Choose another, or add --force to go on.`),
  ]);
const taken = (out: string, { index, count }: Shard): InputError => occupied(out, `shard ${index}/${count}`);

export interface ShardJob {
  out: string;
  shard: Shard;
  experiment: Experiment;
  identity: Identity;
  force: boolean;
}

export function shardClaim(work: WorkFolder, { out, shard, experiment, identity, force }: ShardJob): Claim {
  const target = join(dirname(work.path), shardName(shard));

  async function finish(facts: RunFacts, failures: Failure[]): Promise<string[]> {
    // A merge needs every shard, so one copy of the inputs is enough.
    const files = facts.files.filter((file) => shard.index === 1 || !file.startsWith('inputs/'));
    const made = await work.stage(files);
    const sizes: number[] = [];
    for (const file of files) sizes.push((await stat(join(made, file))).size);
    const record = recordOf<ShardFacts>({
      shard,
      ...facts,
      files,
      sizes,
      identity,
      sweepPoints: experiment.points,
      timeUnit: experiment.model.timeUnit,
      failures: failures.slice(0, FAILURES_KEPT),
      lostPoints: failures.filter(({ status }) => status === 'failed').length,
    });
    await writeFile(join(made, SHARD_FILE), jsonText(record));
    await rename(made, target).catch((error: unknown) => {
      if (!existsSync(target)) throw error;
      if (!force) throw taken(out, shard);
      const clash = clashInShard(target, files);
      if (clash) throw new Error(`${target}: ${clash}`);
      return replace(target, made, join(work.path, 'replaced'));
    });
    return [];
  }

  // The folders above the shard's are not removed, since other shards may be about to use them.
  return { work, finish, close: () => work.remove() };
}

export function oneShard(job: ShardJob): Destination {
  const { out, shard, force } = job;
  const parent = join(out, SHARDS_FOLDER);
  return {
    check(files) {
      refuseLinks(out);
      const clash = clashInShard(shardFolder(out, shard), files);
      if (clash) refuseSource(shardFolder(out, shard), clash);
      if (force) return;
      for (const attempt of attemptsIn(parent, shard)) checkWork(attempt, out, force);
      if (existsSync(shardFolder(out, shard))) throw taken(out, shard);
      if (existsSync(join(out, RECORD_FILE))) throw occupied(out, 'the results of a whole run');
    },
    dropsWork: () => attemptsIn(parent, shard).some((attempt) => isResumable(attempt) && !holderOf(attempt)),
    async claim(files) {
      try {
        if (force) await removeStaleAttempts(parent, shard);
        const work = await WorkFolder.take(resolve(parent, `${ATTEMPT}${shardName(shard)}-${randomUUID()}`), out);
        await makeFolders(work.path, files);
        return shardClaim(work, job);
      } catch (error) {
        throw unwritable(out, error);
      }
    },
  };
}
