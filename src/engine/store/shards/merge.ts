/** Joins shards into the folder that one run would have written. The shards are only read. */
import { existsSync } from 'node:fs';
import { copyFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { DeviceInfo, Failure } from '../../../core/messages';
import { refuseSource } from '../../../core/problem';
import { checkDisk } from '../disk';
import { ResultFolder } from '../folder';
import { isArrayFile, isTable, WORK_FOLDER } from '../names';
import type { Identity } from '../identity';
import { recordOf, type RunFacts } from '../record';
import { releaseWarnings, solvedByOf } from '../releases';
import { DROPPED, isResumable } from '../work';
import { FAILURES_KEPT, removeStaleAttempts, SHARD_FILE, SHARDS_FOLDER } from './folder';
import { pointsIn } from './rows';
import { completeSet, type FinishedShard } from './scan';
import { mergeTable, ownersOf } from './tables';

export interface MergeOptions {
  out: string;
  force: boolean;
  signal: AbortSignal;
  onProgress?(share: number): void;
  onNotice?(message: string): void;
}

export interface MergedFacts extends RunFacts {
  shards: { count: number; identity: Identity; lostPoints: number };
}

export interface Merged extends MergedFacts {
  /** The first few failures. */
  failures: Failure[];
  timeUnit: string;
}

/** Machines number their devices alike, so the same id may stand here with several names. */
const distinct = (devices: DeviceInfo[]): DeviceInfo[] => [
  ...new Map(devices.map((device) => [`${device.id} ${device.name}`, device])).values(),
];

/**
 * Maps each file to the shard's folder that it comes from, in the order of a whole run's list. A table comes from all
 * shards.
 */
function sourcesOf(shards: FinishedShard[]): Map<string, string> {
  const all = shards.flatMap(({ folder, files }) => files.map((file) => [file, folder] as const));
  const isArray = ([file]: readonly string[]): boolean => isArrayFile(file);
  const pointOf = ([file]: readonly string[]): number => Number(file.split('.').at(-2)) || 0;
  const common = all.filter((entry) => entry[1] === shards[0].folder && !isArray(entry));
  const arrays = all.filter(isArray).sort((a, b) => pointOf(a) - pointOf(b));
  const cut = common.findLastIndex(([file]) => isTable(file));
  return new Map([...common.slice(0, cut), ...arrays, ...common.slice(cut)]);
}

/** Makes the warnings that follow only from the shards together. */
function mergeWarnings(shards: FinishedShard[]): string[] {
  const kinds = new Set(shards.flatMap(({ devices }) => devices.map(({ kind }) => kind)));
  const mixed =
    'Some points ran on a CPU and some on a GPU, which differ in the last digits. timings.csv has the device of each.';
  return kinds.size > 1 ? [mixed] : [];
}

/** Lists a shard's points by release. If the shard has no such list, the release that finished it solved them all. */
const solvedIn = ({ solvedBy, program, folder }: FinishedShard) =>
  Object.entries(solvedBy ?? { [program]: pointsIn(folder) }).map(([release, points]) => ({
    program: release,
    points,
  }));

function factsOf(shards: FinishedShard[], files: string[], mergeSeconds: number): MergedFacts {
  const sum = (of: (shard: FinishedShard) => number): number => shards.reduce((total, shard) => total + of(shard), 0);
  const [{ sweepPoints, csv, identity }] = shards;
  const solvedBy = solvedByOf(shards.flatMap(solvedIn));
  const warnings = [
    ...shards.flatMap((shard) => shard.warnings),
    ...mergeWarnings(shards),
    ...releaseWarnings(Object.keys(solvedBy ?? {})),
  ];
  const resolutions = shards.flatMap((shard) => shard.resolutions ?? []);
  const reasons = new Set(shards.filter(({ points }) => points.total > 0).map(({ deviceReason }) => deviceReason));
  return {
    points: { total: sweepPoints, failed: sum(({ points }) => points.failed) },
    solvedBy,
    resolutions: resolutions.length > 0 ? resolutions : undefined,
    devices: distinct(shards.flatMap(({ devices }) => devices)),
    deviceReason: reasons.size === 1 ? [...reasons][0] : 'each shard chose its own',
    timings: {
      startedAt: shards.map(({ timings }) => timings.startedAt).sort()[0],
      solveSeconds: sum(({ timings }) => timings.solveSeconds),
      writeSeconds: sum(({ timings }) => timings.writeSeconds) + mergeSeconds,
      totalSeconds: sum(({ timings }) => timings.totalSeconds) + mergeSeconds,
    },
    warnings: [...new Set(warnings)],
    csv,
    shards: { count: shards.length, identity, lostPoints: sum(({ lostPoints }) => lostPoints) },
    files,
  };
}

/** Throws the signal's reason if cancelled. On any failure `out` is left as it was found. */
export async function mergeShards(folders: string[], options: MergeOptions): Promise<Merged> {
  const { out, force, signal } = options;
  const started = performance.now();
  if (existsSync(join(out, SHARD_FILE)))
    refuseSource(out, 'This is the folder of one shard. Give --out another for the results.');
  const shards = completeSet(folders);
  const sources = sourcesOf(shards);
  const files = [...sources.keys()];
  ResultFolder.check(out, files, force);
  const total = shards.flatMap(({ sizes }) => sizes).reduce((sum, size) => sum + size, 0);
  checkDisk(out, total, 'Free some space, or give --out a folder on another disk.');
  const owners = ownersOf(shards);

  const dropsWork = isResumable(join(out, WORK_FOLDER));
  const folder = await ResultFolder.claim(out, files, force);
  if (dropsWork) options.onNotice?.(DROPPED);
  const { work } = folder;
  let done = 0;
  const wrote = async (bytes: number): Promise<void> => {
    options.onProgress?.((done += bytes) / total);
    await setImmediate();
    signal.throwIfAborted();
  };
  try {
    for (const [file, source] of sources) {
      const target = join(work, file);
      if (isTable(file)) {
        const parts = shards.map((shard) => join(shard.folder, file));
        await mergeTable(parts, owners, target, wrote);
      } else {
        await copyFile(join(source, file), target);
        await wrote((await stat(target)).size);
      }
    }
    const facts = factsOf(shards, files, (performance.now() - started) / 1000);
    facts.warnings.push(...(await folder.commit(recordOf(facts))));
    // The work of a shard that lost points is kept for resuming.
    if (facts.shards.lostPoints === 0)
      for (const place of [out, join(out, SHARDS_FOLDER)]) await removeStaleAttempts(place);
    const failures = shards.flatMap((shard) => shard.failures).sort((a, b) => a.point - b.point);
    return { ...facts, failures: failures.slice(0, FAILURES_KEPT), timeUnit: shards[0].timeUnit };
  } catch (error) {
    await folder.abandon();
    throw error;
  }
}
