/** Says what a results folder holds. Nothing here changes it. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { RunInfo } from '../../../core/bridge/runs';
import { FORMAT_VERSION } from '../../../core/experiment/common-keys';
import { messageOf } from '../../../core/problem';
import { readRecordJson } from '../inputs/plain-file';
import { unfinishedIn, unfinishedShards } from '../unfinished';
import { shardList } from '../shards/assignment';
import { runOfShard, scanShards, type FinishedShard } from '../shards/scan';
import { EXPERIMENT_FILE, PLAIN_FILE, RECORD_FILE, WORK_FOLDER } from '../names';
import { difference } from '../identity';
import { liesWithin, refuseLinks } from '../links';
import type { ChosenResolution } from '../record';
import { partWith } from './summary';
import { launchesIn } from './spooled';

export interface FolderContents extends Pick<
  RunInfo,
  'done' | 'failed' | 'devices' | 'seconds' | 'trouble' | 'resumable' | 'share' | 'warnings'
> {
  /**
   * The `shards` form is not merged yet. A run that has only `begun` has a spool and no tables. An `empty` folder has
   * nothing of a run.
   */
  form: 'whole' | 'shards' | 'begun' | 'empty';
  finished: boolean;
  /** True if a living process is writing the run. */
  busy?: boolean;
  points?: number;
  startedAt?: string;
  resolutions?: ChosenResolution[];
  /**
   * The folders that hold the tables: the folder itself, its shards, or its work folder. The first also has the
   * experiment.
   */
  parts: string[];
  files: string[];
}

const count = z.int().check(z.gte(0));
const RESOLUTION = z.object({
  points: z.array(z.int()),
  chosen: z.record(z.string(), z.number()),
  expectedError: z.number(),
  settledAt: z.number(),
});
const RECORD = z.object({
  program: z.optional(z.string()),
  solvedBy: z.optional(z.record(z.string(), z.array(z.int()))),
  points: z.object({ total: count, failed: count }),
  devices: z.array(z.object({ name: z.string() })),
  timings: z.object({ startedAt: z.string(), solveSeconds: z.catch(z.number(), 0) }),
  warnings: z.optional(z.array(z.string())),
  resolutions: z.catch(z.optional(z.array(z.partial(RESOLUTION))), undefined),
  files: z.array(z.string()),
});

const NOTHING: FolderContents = {
  form: 'empty',
  finished: false,
  done: 0,
  failed: 0,
  devices: [],
  parts: [],
  files: [],
};

const namesOf = (devices: { name: string }[]): string[] => [...new Set(devices.map(({ name }) => name))];

function readRecord(folder: string): z.infer<typeof RECORD> {
  const path = join(folder, RECORD_FILE);
  if (!statSync(path).isFile()) throw new Error(`${RECORD_FILE} is not a file.`);
  let json: unknown;
  try {
    json = readRecordJson(path);
  } catch (error) {
    throw new Error(`${RECORD_FILE} cannot be read: ${messageOf(error)}`, { cause: error });
  }
  if (z.object({ version: z.number().check(z.gt(FORMAT_VERSION)) }).safeParse(json).success)
    throw new Error('A newer version of Spikewave wrote these results.');
  const record = RECORD.safeParse(json).data;
  if (!record) throw new Error(`${RECORD_FILE} is damaged, or is not one of Spikewave's.`);
  return record;
}

/**
 * Whether a listed file is a link or lies outside the folder. A file that is merely gone gets its own error when it is
 * read.
 */
const isOdd = (folder: string, file: string): boolean => existsSync(join(folder, file)) && !liesWithin(folder, file);

function whole(folder: string): FolderContents {
  const { points, devices, timings, warnings, resolutions, files } = readRecord(folder);
  // A work folder is left if points were lost with a device. It may also belong to a later run that was to replace this
  // one.
  const left = points.failed > 0 ? unfinishedIn(folder) : undefined;
  return {
    form: 'whole',
    resumable: left?.startedAt === timings.startedAt && !left.running,
    finished: true,
    points: points.total,
    done: points.total,
    failed: points.failed,
    devices: namesOf(devices),
    seconds: timings.solveSeconds,
    startedAt: timings.startedAt,
    warnings,
    resolutions,
    parts: [folder],
    files: files.filter((file) => PLAIN_FILE.test(file) && !isOdd(folder, file)),
  };
}

function shards(folder: string): FolderContents | undefined {
  const found = scanShards(folder).finished.sort((a, b) => a.shard.index - b.shard.index);
  const first = found.at(0);
  if (!first) return undefined;
  if (found.some((one) => one.shard.count !== first.shard.count || difference(runOfShard(one), runOfShard(first))))
    throw new Error('This folder holds shards of different runs. "spikewave merge" says how they differ.');
  const sum = (of: (one: FinishedShard) => number): number => found.reduce((total, one) => total + of(one), 0);
  const here = new Set(found.map(({ shard }) => shard.index));
  const absent = Array.from({ length: first.shard.count }, (_, i) => i + 1).filter((index) => !here.has(index));
  return {
    form: 'shards',
    finished: absent.length === 0,
    points: first.sweepPoints,
    done: sum(({ points }) => points.total),
    failed: sum(({ points }) => points.failed),
    devices: namesOf(found.flatMap(({ devices }) => devices)),
    seconds: sum(({ timings }) => timings.solveSeconds),
    startedAt: found.map(({ timings }) => timings.startedAt).sort()[0],
    trouble: absent.length > 0 ? `It lacks ${shardList(absent)} of ${first.shard.count}.` : undefined,
    warnings: [...new Set(found.flatMap(({ warnings }) => warnings))],
    parts: found.map((one) => one.folder),
    resolutions: found.flatMap(({ resolutions }) => resolutions ?? []),
    // Each shard has the arrays of its own points.
    files: [...new Set(found.flatMap(({ files }) => files))],
  };
}

function begun(folder: string): FolderContents | undefined {
  const attempts = unfinishedShards(folder);
  if (attempts.length > 0)
    return { ...NOTHING, form: 'begun', parts: [attempts[0]], trouble: 'None of its shards has finished.' };
  const work = join(folder, WORK_FOLDER);
  const found = unfinishedIn(folder);
  if (!found) {
    const trouble = 'An older version of Spikewave began it, and kept nothing to resume from. Run it again.';
    return existsSync(join(work, EXPERIMENT_FILE)) ? { ...NOTHING, form: 'begun', parts: [work], trouble } : undefined;
  }
  const { points, startedAt, share, running } = found;
  const launches = launchesIn(work);
  return {
    ...{ ...NOTHING, form: 'begun', points, startedAt, share, parts: [work], busy: running, resumable: !running },
    warnings: found.warnings,
    done: found.pointsDone,
    failed: launches.reduce((sum, { failures }) => sum + failures.length, 0),
    devices: namesOf(launches.flatMap(({ devices }) => devices)),
    trouble: running ? 'Another program is running it.' : undefined,
  };
}

export function contentsOf(folder: string): FolderContents {
  refuseLinks(folder);
  const isWhole = (): boolean => existsSync(join(folder, RECORD_FILE));
  // A run that finishes meanwhile removes its work folder, so the folder is looked at again afterwards.
  try {
    const found = isWhole() ? undefined : (shards(folder) ?? begun(folder) ?? NOTHING);
    if (found && !isWhole()) return found;
  } catch (error) {
    if (!isWhole()) throw error;
  }
  return whole(folder);
}

/** Returns the release of Spikewave that solved a point, if the folder records it. */
export function releaseOf(folder: string, point: number): string | undefined {
  const { form, parts } = contentsOf(folder);
  if (form === 'empty') return undefined;
  if (form === 'begun') return launchesIn(parts[0]).find(({ points }) => points.includes(point))?.program;
  const part = partWith(parts, point);
  const record = form === 'whole' ? readRecord(folder) : scanShards(folder).finished.find((one) => one.folder === part);
  return Object.entries(record?.solvedBy ?? {}).find(([, points]) => points.includes(point))?.[0] ?? record?.program;
}
