/** Finds the shards in some folders, and says what keeps them from being one whole run. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { FileError } from '../../../core/files/error';
import { InputError, messageOf, problemWith, type Problem } from '../../../core/problem';
import { readRecordJson } from '../inputs/plain-file';
import { EXPERIMENT_FILE, PLAIN_FILE, RECORD_FILE } from '../names';
import { difference, IDENTITY, storedRun, type IdentifiedRun } from '../identity';
import { liesWithin } from '../links';
import { ATTEMPT, SHARD_FILE, SHARDS_FOLDER, type ShardFacts } from './folder';
import { MAX_SHARDS, shardList, type Shard } from './assignment';

const whole = z.int().min(0);
const ordinal = z.int().min(1).max(MAX_SHARDS);
/** The time of a failed launch is NaN, which JSON stores as null. */
const seconds = z.number().catch(0);

interface ShardRecord extends ShardFacts {
  /** The release that finished the shard. */
  program: string;
}

const RECORD: z.ZodType<ShardRecord> = z.object({
  program: z.string(),
  shard: z.object({ index: ordinal, count: ordinal }).refine(({ index, count }) => index <= count),
  identity: IDENTITY,
  sweepPoints: whole,
  points: z.object({ total: whole, failed: whole }),
  solvedBy: z.record(z.string(), z.array(whole)).optional(),
  resolutions: z
    .array(
      z.object({
        points: z.array(whole).optional(),
        chosen: z.record(z.string(), z.number()),
        expectedError: z.number().optional(),
        settledAt: z.number().optional(),
      }),
    )
    .optional(),
  lostPoints: whole,
  timeUnit: z.string(),
  devices: z.array(z.looseObject({ id: z.string(), name: z.string(), kind: z.enum(['cpu', 'gpu']) })),
  deviceReason: z.string(),
  timings: z.object({ startedAt: z.string(), solveSeconds: seconds, writeSeconds: seconds, totalSeconds: seconds }),
  warnings: z.array(z.string()).default([]),
  csv: IDENTITY.shape.csv,
  files: z.array(z.string().regex(PLAIN_FILE)),
  sizes: z.array(whole),
  failures: z.array(
    z.object({ point: whole, status: z.enum(['diverged', 'failed']), time: z.number().optional(), cause: z.string() }),
  ),
});

export interface FinishedShard extends ShardRecord {
  folder: string;
}

export interface ShardScan {
  finished: FinishedShard[];
  damaged: { folder: string; cause: string; shard?: Shard }[];
  /** The shards that have an attempt which is running or was killed. */
  begun: Shard[];
}

export const runOfShard = ({ identity, folder }: FinishedShard): IdentifiedRun =>
  storedRun(identity, join(folder, EXPERIMENT_FILE));

function shardNamed(name: string): Shard | undefined {
  const found = /^(\d+)-of-(\d+)$/.exec(name);
  return found ? { index: Number(found[1]), count: Number(found[2]) } : undefined;
}

/** Reads a shard's record, or says what is wrong with the shard. */
function readShard(folder: string): FinishedShard | string {
  let record: ShardRecord;
  if (existsSync(join(folder, SHARD_FILE)) && !liesWithin(folder, SHARD_FILE))
    return `${SHARD_FILE} is a link, or no plain file`;
  try {
    record = RECORD.parse(readRecordJson(join(folder, SHARD_FILE)));
  } catch (error) {
    if (error instanceof FileError) return `${SHARD_FILE} cannot be read. ${error.message.slice(0, -1)}`;
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return `${SHARD_FILE} is missing`;
    return code ? messageOf(error) : `${SHARD_FILE} is garbled, or from another version of Spikewave`;
  }
  for (const [i, file] of record.files.entries()) {
    const size = statSync(join(folder, file), { throwIfNoEntry: false })?.size;
    if (size === undefined) return `${file} is missing`;
    if (!liesWithin(folder, file)) return `${file} is a link, or no plain file`;
    if (size !== record.sizes[i]) return `${file} has ${size} bytes, and was written with ${record.sizes[i]}`;
  }
  return { ...record, folder };
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** `given` is the folder that `--out` named, its shards/ folder, or the folder of one shard. */
export function scanShards(given: string): ShardScan {
  const scan: ShardScan = { finished: [], damaged: [], begun: [] };
  const add = (folder: string): void => {
    const found = readShard(folder);
    if (typeof found === 'string') scan.damaged.push({ folder, cause: found, shard: shardNamed(basename(folder)) });
    else scan.finished.push(found);
  };
  if (!isFolder(given)) return scan;
  if (existsSync(join(given, SHARD_FILE))) {
    add(given);
    return scan;
  }
  const parent = isFolder(join(given, SHARDS_FOLDER)) ? join(given, SHARDS_FOLDER) : given;
  for (const name of readdirSync(parent).sort()) {
    const attempt = shardNamed(name.slice(ATTEMPT.length).split('-').slice(0, 3).join('-'));
    if (name.startsWith(ATTEMPT) && attempt) scan.begun.push(attempt);
    else if (shardNamed(name) && !isFolder(join(parent, name, SHARDS_FOLDER))) add(join(parent, name));
  }
  return scan;
}

const PROBLEMS_SHOWN = 10;

function absence(folder: string): string {
  if (!existsSync(folder)) return 'There is no such folder.';
  if (!isFolder(folder)) return 'This is a file. Name the folders that "run --shard" wrote to.';
  if (existsSync(join(folder, RECORD_FILE))) return 'This folder holds the results of a whole run, and no shards.';
  return 'This folder holds no shards. "spikewave run FILE --out DIR --shard i/n" makes one.';
}

/** Picks a shard from the largest set that belong together, so that the messages name the odd ones. */
function typical(shards: FinishedShard[]): FinishedShard {
  const counts = new Map<string, number>();
  let best = shards[0];
  let most = 0;
  for (const one of shards) {
    const key = JSON.stringify([one.shard.count, one.identity]);
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > most) {
      best = one;
      most = count;
    }
  }
  return best;
}

/** Returns every shard of one run, in order. It refuses a set with any missing, damaged or foreign shard. */
export function completeSet(folders: string[]): FinishedShard[] {
  const problems: Problem[] = [];
  const complain = (source: string, message: string): void => void problems.push(problemWith(source, message));
  const scans = folders.map((folder) => {
    const scan = scanShards(folder);
    if (Object.values(scan).flat().length === 0) complain(folder, absence(folder));
    return scan;
  });
  const finished = scans.flatMap((scan) => scan.finished);
  const damaged = scans.flatMap((scan) => scan.damaged);
  const begun = scans.flatMap((scan) => scan.begun);
  for (const { folder, cause } of damaged)
    complain(folder, `This shard is damaged: ${cause}. Run it again, with --force.`);

  const reference = finished.length > 0 ? typical(finished) : undefined;
  const count = reference?.shard.count ?? Math.min(begun.at(0)?.count ?? 0, MAX_SHARDS);
  const byIndex = new Map<number, FinishedShard>();
  for (const one of finished) {
    const { index } = one.shard;
    const other =
      one.shard.count === count
        ? reference && difference(runOfShard(one), runOfShard(reference))
        : `it is one of ${one.shard.count} shards, not of ${count}`;
    const duplicate = byIndex.get(index);
    if (other) complain(one.folder, `This shard does not belong with ${reference?.folder ?? ''}: ${other}.`);
    else if (duplicate)
      complain(one.folder, `Shard ${index}/${count} is given twice: here, and in ${duplicate.folder}.`);
    else byIndex.set(index, one);
  }
  const hidden = problems.splice(PROBLEMS_SHOWN).length;
  if (hidden > 0) complain('', `And ${hidden} more like these.`);

  const indicesOf = (shards: (Shard | undefined)[]): Set<number> =>
    new Set(shards.flatMap((shard) => (shard?.count === count ? [shard.index] : [])));
  const broken = indicesOf(damaged.map(({ shard }) => shard));
  const started = indicesOf(begun);
  const absent = Array.from({ length: count }, (_, i) => i + 1).filter((i) => !byIndex.has(i) && !broken.has(i));
  const [unfinished, missing] = [true, false].map((state) => absent.filter((i) => started.has(i) === state));
  if (unfinished.length > 0)
    complain(
      '',
      `Unfinished: ${shardList(unfinished)} of ${count}. Wait for what still runs, and finish the rest with "spikewave resume".`,
    );
  if (missing.length > 0)
    complain(
      '',
      `Missing: ${shardList(missing)} of ${count}. Run ${missing.length > 1 ? 'each, as ' : 'it '}with --shard ${missing[0]}/${count}, or name the folder that holds it.`,
    );
  if (problems.length > 0) throw new InputError(problems);
  return [...byIndex.values()].sort((a, b) => a.shard.index - b.shard.index);
}
