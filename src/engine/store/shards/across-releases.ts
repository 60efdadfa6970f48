/**
 * Finds a shard's points where another release began the sweep. Points are assigned by their estimated work, on which
 * releases may disagree. So the points that the other release solved stay with their shards. The rest are assigned from
 * that alone, which does not change as further shards finish.
 */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { version } from '../../../../package.json';
import type { Experiment } from '../../../core/experiment/experiment';
import { inputsFrom } from '../../../core/experiment/inputs';
import type { Loaded } from '../../../core/experiment/load';
import { readExperiment } from '../../../core/models';
import { launchGroupsOf, type Workload } from '../../../core/experiment/launch-groups';
import type { CsvStyle } from '../../../core/messages';
import type { Json } from '../../../core/schema/fields';
import { readRecordJson } from '../inputs/plain-file';
import { copyOf, portable } from '../inputs/portable';
import { difference, IDENTITY, storedRun, identifyRun, type IdentifiedRun } from '../identity';
import { journalLaunches } from '../journal';
import { readManifest } from '../manifest';
import { EXPERIMENT_FILE } from '../names';
import { orNothing } from '../owner';
import { attemptsIn, SHARD_FILE } from './folder';
import { pointsIn } from './rows';
import { assignShards, assignedTo, pointsOfShard, type Shard } from './assignment';

const RECORD = z.object({
  program: z.string(),
  identity: IDENTITY,
  shard: z.object({ index: z.int(), count: z.int() }),
  solvedBy: z.optional(z.record(z.string(), z.array(z.int()))),
});

/** A shard that another release began. */
interface Inherited extends IdentifiedRun {
  shard: Shard;
  /** The points that other releases solved in the shard. */
  points: number[];
  /** True if another release finished the shard, so that it takes no further points. */
  closed: boolean;
}

function inheritedAttempt(work: string): Inherited | undefined {
  const { identity, shard } = readManifest(work, work);
  if (!shard || identity.program === version) return undefined;
  const points = journalLaunches(work).flatMap((launch) => (launch.program === version ? [] : [...launch.points]));
  const experiment = readRecordJson(join(work, EXPERIMENT_FILE));
  return { identity, experiment: () => experiment, shard, points, closed: false };
}

function inheritedShard(folder: string): Inherited | undefined {
  const { program, identity, shard, solvedBy = {} } = RECORD.parse(readRecordJson(join(folder, SHARD_FILE)));
  if (identity.program === version) return undefined;
  const closed = program !== version;
  const points = closed
    ? pointsIn(folder)
    : Object.entries(solvedBy).flatMap(([release, solved]) => (release === version ? [] : solved));
  return { ...storedRun(identity, join(folder, EXPERIMENT_FILE)), shard, points, closed };
}

/** Attempts are read first, so that one which finishes meanwhile is seen as a shard. What cannot be read is passed over. */
function inheritedIn(parent: string): Inherited[] {
  const attempts = attemptsIn(parent).map((work) => orNothing(() => inheritedAttempt(work)));
  const names = orNothing(() => readdirSync(parent)) ?? [];
  const shards = names.map((name) => orNothing(() => inheritedShard(join(parent, name))));
  return [...attempts, ...shards].filter((each) => each !== undefined);
}

/**
 * The other release's copy of the experiment has its defaults written out. All shards assign points by that copy, and
 * so agree.
 */
function asStored(experiment: Experiment, stored: IdentifiedRun): Workload {
  const copies = [...portable(experiment).copies].map(([name, copy]) => [copy, copyOf(experiment, name)] as const);
  const read = readExperiment(stored.experiment() as Json, inputsFrom(Object.fromEntries(copies)));
  return { experiment: read, launchGroups: launchGroupsOf(read) };
}

/** `parent` is the folder that holds the shards. */
export function pointsAcrossReleases(loaded: Loaded, shard: Shard, parent: string, csv: CsvStyle): Loaded {
  const { experiment, launchGroups } = loaded;
  const { index, count } = shard;
  // With a single launch group, every release assigns the points round-robin.
  const found = launchGroups.length > 1 ? inheritedIn(parent).filter((each) => each.shard.count === count) : [];
  const own = found.length > 0 ? identifyRun(experiment, csv) : undefined;
  const inherited = found.filter((each) => own && !difference(own, each));
  if (inherited.length === 0) return pointsOfShard(loaded, shard);

  const assignment = assignShards(asStored(experiment, inherited[0]), count);
  const closed = new Set(inherited.filter((each) => each.closed).map((each) => each.shard.index));
  const open = Array.from({ length: count }, (_, i) => i + 1).filter((each) => !closed.has(each));
  const holders = new Map(inherited.flatMap((each) => each.points.map((point) => [point, each.shard.index] as const)));
  let turn = 0;
  const mended = assignment.map(
    (assigned, point) => holders.get(point) ?? (closed.has(assigned) ? open[turn++ % open.length] : assigned),
  );
  return assignedTo(loaded, mended, index);
}
