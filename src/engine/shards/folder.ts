/**
 * A shard's own folder. Machines that share a disk share no process ids, so nothing here is locked: each attempt
 * works under a name of its own, and one rename makes the shard appear, whole.
 */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Experiment } from '../../core/experiment/experiment';
import type { Failure } from '../../core/messages';
import { InputError } from '../../core/problem';
import type { Destination } from '../store/destination';
import { makeFolders, OccupiedError, RECORD_FILE, removeTree, unwritable } from '../store/folder';
import { refuseLinks } from '../store/links';
import { jsonText, recordOf, type RunFacts } from '../store/record';
import { identityOf, type Identity } from './identity';
import type { Shard } from './share';

export const SHARDS_FOLDER = 'shards';
/** In place of run.json, so that nothing takes a shard for a whole run. */
export const SHARD_FILE = 'shard.json';
/** What the names of attempts begin with. */
export const ATTEMPT = '.unfinished-';
export const FAILURES_KEPT = 3;
const STALE_MS = 600_000;

export interface ShardFacts extends RunFacts {
  shard: Shard;
  identity: Identity;
  sweepPoints: number;
  timeUnit: string;
  /** The bytes of each of `files`. */
  sizes: number[];
  /** The first few. */
  failures: Failure[];
  /** Points that were lost with their device. Unlike those that diverged, they may finish another time. */
  lostPoints: number;
}

export const shardName = ({ index, count }: Shard): string => `${index}-of-${count}`;

export const shardFolder = (out: string, shard: Shard): string => join(out, SHARDS_FOLDER, shardName(shard));

/** Removes what killed attempts left in a folder. One that is about to finish has just written there, and stays. */
export async function removeStaleAttempts(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!name.startsWith(ATTEMPT)) continue;
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > STALE_MS) await removeTree(join(folder, name)).catch(() => undefined);
  }
}

/** Puts `made` at `target`. What it replaces goes to `aside`, and comes back if that fails. */
async function replace(target: string, made: string, aside: string): Promise<void> {
  await rename(target, aside);
  await rename(made, target).catch(async (error: unknown) => {
    await rename(aside, target);
    throw error;
  });
}

export function oneShard(out: string, shard: Shard, experiment: Experiment, force: boolean): Destination {
  const target = resolve(shardFolder(out, shard));
  const occupied = (source: string, what: string): InputError =>
    new OccupiedError([
      { path: '', source, message: `This folder already holds ${what}. Choose another, or add --force to go on.` },
    ]);
  const taken = (): InputError => occupied(out, `shard ${shard.index}/${shard.count}`);

  async function finish(work: string, facts: RunFacts, failures: Failure[]): Promise<void> {
    // A merge needs every shard, so one copy of the inputs is enough.
    const files = facts.files.filter((file) => shard.index === 1 || !file.startsWith('inputs/'));
    const made = join(work, 'shard');
    await makeFolders(made, files);
    const sizes: number[] = [];
    for (const file of files) {
      await rename(join(work, file), join(made, file));
      sizes.push((await stat(join(made, file))).size);
    }
    const record = recordOf<ShardFacts>({
      shard,
      ...facts,
      files,
      sizes,
      identity: identityOf(experiment, facts.csv),
      sweepPoints: experiment.points,
      timeUnit: experiment.model.timeUnit,
      failures: failures.slice(0, FAILURES_KEPT),
      lostPoints: failures.filter(({ status }) => status === 'failed').length,
    });
    await writeFile(join(made, SHARD_FILE), jsonText(record));
    await rename(made, target).catch((error: unknown) => {
      if (!existsSync(target)) throw error;
      if (!force) throw taken();
      return replace(target, made, join(work, 'replaced'));
    });
    await removeTree(work);
  }

  return {
    check() {
      refuseLinks(out);
      if (force) return;
      if (existsSync(target)) throw taken();
      if (existsSync(join(out, RECORD_FILE))) throw occupied(out, 'the results of a whole run');
    },
    async claim(files) {
      const work = resolve(out, SHARDS_FOLDER, `${ATTEMPT}${shardName(shard)}-${randomUUID()}`);
      try {
        await mkdir(work, { recursive: true });
        await makeFolders(work, files);
      } catch (error) {
        throw unwritable(out, error);
      }
      // The folders above it stay, since other shards may be on their way into them.
      return { work, finish: (facts, failures) => finish(work, facts, failures), abandon: () => removeTree(work) };
    },
  };
}
