/** Jobs that stopped before their end: finding and finishing them. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { version } from '../../../../package.json';
import { estimate } from '../../../core/experiment/estimate';
import type { Loaded } from '../../../core/experiment/load';
import { readExperiment } from '../../../core/models';
import { keepingPoints, pointCount, launchGroupsOf, resourceWarnings } from '../../../core/experiment/launch-groups';
import { InputError, problemWith } from '../../../core/problem';
import { unlessAborted } from '../../abort';
import type { Engine } from '../engine';
import { inputsAt } from '../../store/inputs/disk';
import { ATTEMPT, attemptsIn, shardClaim, SHARDS_FOLDER } from '../../store/shards/folder';
import { portionOf } from '../../store/shards/portion';
import type { Shard } from '../../store/shards/share';
import { claimOf, plannedFiles } from '../../store/destination';
import { ResultFolder, unwritable } from '../../store/folder';
import { WORK_FOLDER } from '../../store/names';
import { Journal, progressIn, workDone, type Progress } from '../../store/journal';
import { refuseLinks, refuseLinksIn } from '../../store/links';
import { holderOf } from '../../store/lock';
import {
  checkSnapshot,
  readManifest,
  readSnapshot,
  writeManifest,
  type Manifest,
  type Snapshot,
} from '../../store/manifest';
import { warningText } from '../../store/record';
import { releaseWarnings } from '../../store/releases';
import { studyWorkIn } from '../../store/study-log';
import { isResumable, Work } from '../../store/work';
import { chooseForJob, type JobChoice } from './choose';
import { recall } from './recall';
import { hasLostPoints, runAttempt, type JobOutcome, type AttemptOptions } from './attempt';

export interface ResumeOptions extends AttemptOptions {
  /** In place of the recorded devices. */
  device?: string;
}

export interface Unfinished extends Snapshot, Manifest {
  /** Of its work, from 0 to 1, that is safe on disk. */
  share: number;
  pointsDone: number;
  /** A living process holds it. */
  running: boolean;
}

/** A folder of results has its work inside. That of a shard's attempt is named itself. */
const workIn = (folder: string): string =>
  basename(resolve(folder)).startsWith(ATTEMPT) ? resolve(folder) : resolve(folder, WORK_FOLDER);

/** Nothing if the folder has no unfinished run. Throws an `InputError` if it has one that cannot be read. */
export function unfinishedIn(folder: string): Unfinished | undefined {
  const work = workIn(folder);
  if (!isResumable(work)) return undefined;
  try {
    refuseLinksIn(work);
    const manifest = readManifest(work, folder);
    const progress = progressIn(work);
    return {
      ...manifest,
      ...readSnapshot(work, folder, manifest),
      share: manifest.work > 0 ? (studyWorkIn(work) + workDone(progress)) / manifest.work : 1,
      pointsDone: progress.launches.reduce((sum, { points }) => sum + points.length, 0),
      running: holderOf(work) !== undefined,
    };
  } catch (error) {
    // It may have finished meanwhile.
    if (isResumable(work)) throw error;
    return undefined;
  }
}

/** The unfinished attempts at shards in a folder. Each can be given to the other functions here. */
export const unfinishedShards = (folder: string, shard?: Shard): string[] =>
  [join(folder, SHARDS_FOLDER), folder].flatMap((parent) => attemptsIn(parent, shard)).filter(isResumable);

async function take(folder: string): Promise<Work> {
  refuseLinks(folder);
  refuseLinksIn(workIn(folder));
  return Work.take(workIn(folder), folder).catch((error: unknown) => {
    throw unwritable(folder, error);
  });
}

/** Removes what a run left that was killed while it cleared up, or before it had begun. */
export async function tidy(folder: string): Promise<void> {
  if (!existsSync(workIn(folder))) return;
  const work = await take(folder);
  if (isResumable(work.path)) work.lock.release();
  else await work.remove();
}

function without(loaded: Loaded, { launches }: Progress): Loaded {
  const done = new Uint8Array(loaded.experiment.points);
  for (const { points } of launches) for (const point of points) done[point] = 1;
  return keepingPoints(loaded, (point) => !done[point]);
}

/** Checks an unfinished run's experiment, which a later release may refuse. `source` is the folder as the user named it. */
export function loadSnapshot({ experiment: json, inputs, identity }: Snapshot & Manifest, source: string): Loaded {
  try {
    const experiment = readExperiment(json, inputsAt(inputs));
    const launchGroups = launchGroupsOf(experiment);
    return { experiment, launchGroups, warnings: resourceWarnings(launchGroups) };
  } catch (error) {
    if (!(error instanceof InputError) || identity.program === version) throw error;
    const advice =
      `Spikewave ${identity.program} began this run, and ${version} refuses its experiment for the cause above. ` +
      'The folder is as it was, and the window shows its finished points. Mend the experiment, and run it into another folder.';
    throw new InputError([...error.problems.map((problem) => ({ ...problem, source })), problemWith(source, advice)]);
  }
}

/** This release may take other steps than the one that began the job, give a shard other points, and warn of more. */
const replanned = (manifest: Manifest, loaded: Loaded, left: Loaded, { launches }: Progress): Manifest => ({
  ...manifest,
  points: pointCount(loaded),
  work: workDone({ launches, checkpoints: [] }) + estimate(left).work,
  warnings: [...new Set([...manifest.warnings, ...loaded.warnings.map(warningText)])],
});

/**
 * Finishes what `runJob` began, and first gives `onResults` the points that are done. Throws the signal's reason if
 * cancelled. Whatever stops it, the work is kept.
 */
export async function resumeJob(engine: Engine, folder: string, options: ResumeOptions): Promise<JobOutcome> {
  const started = performance.now();
  const nothing = new InputError([problemWith(folder, 'This folder holds no unfinished run.')]);
  if (!isResumable(workIn(folder))) throw nothing;
  const work = await take(folder);
  if (!isResumable(work.path)) {
    await work.remove();
    throw nothing;
  }
  try {
    const begun = readManifest(work.path, folder);
    checkSnapshot(work.path, folder, begun);
    const { shard, identity } = begun;
    const snapshot = readSnapshot(work.path, folder, begun);
    const whole = loadSnapshot({ ...begun, ...snapshot }, folder);
    const { experiment } = whole;
    const loaded = shard ? portionOf(whole, shard, dirname(work.path), identity.csv) : whole;
    if (!shard) ResultFolder.checkFiles(folder, plannedFiles(loaded, begun.report), true);
    const notices: string[] = [];
    const notice = (message: string): void => void notices.push(message);
    const journal = new Journal(work);
    const earlier = journal.recover(experiment, notice);
    const left = without(loaded, earlier);
    releaseWarnings(earlier.launches.map(({ program }) => program)).forEach(notice);
    const manifest = identity.program === version ? begun : replanned(begun, loaded, left, earlier);
    if (manifest !== begun) writeManifest(work.path, manifest);

    const choose = async (): Promise<JobChoice> => {
      const { recorded } = earlier;
      if (left.launchGroups.length === 0)
        return recorded?.choice ?? { devices: [], reason: 'nothing was left to solve' };
      if (recorded && !options.device) return recall(engine, recorded, left, notice);
      const choice = await chooseForJob(engine, options.device ?? manifest.device, left);
      journal.add({ choice, threads: engine.devices.threads });
      return choice;
    };
    const choice = await unlessAborted(choose(), options.signal);
    const claim = shard
      ? shardClaim(work, { out: dirname(work.path), shard, experiment, identity, force: true })
      : claimOf(ResultFolder.around(work));
    const attempt = { loaded, left, claim, manifest, snapshot, journal, earlier, choice, notices, started };
    const outcome = await runAttempt(engine, attempt, options);
    if (!hasLostPoints(outcome.failures)) await claim.close();
    return outcome;
  } finally {
    work.lock.release();
  }
}
