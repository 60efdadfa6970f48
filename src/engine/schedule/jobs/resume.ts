/** Finishes a job that stopped before its end. */
import { dirname } from 'node:path';
import { version } from '../../../../package.json';
import { estimate } from '../../../core/experiment/estimate';
import type { Loaded } from '../../../core/experiment/load';
import { readExperiment } from '../../../core/models';
import { keepingPoints, pointCount, launchGroupsOf, resourceWarnings } from '../../../core/experiment/launch-groups';
import { InputError, problemWith } from '../../../core/problem';
import { unlessAborted } from '../abort';
import type { Engine } from '../engine';
import { inputsAt } from '../../store/inputs/disk';
import { shardClaim } from '../../store/shards/folder';
import { pointsAcrossReleases } from '../../store/shards/across-releases';
import { claimOf, plannedFiles } from '../../store/destination';
import { ResultFolder } from '../../store/folder';
import { Journal, workDone, type JobHistory } from '../../store/journal';
import {
  checkSnapshot,
  readManifest,
  readSnapshot,
  WORK_FORMAT,
  writeManifest,
  type Manifest,
  type Snapshot,
} from '../../store/manifest';
import { warningText } from '../../store/record';
import { releaseWarnings } from '../../store/releases';
import { lockWork, workIn } from '../../store/unfinished';
import { isResumable } from '../../store/work';
import { chooseForJob, type JobChoice } from '../choice/job';
import { recallDevices } from '../choice/recall';
import { hasLostPoints, runAttempt, type JobOutcome, type AttemptOptions } from './attempt';

export interface ResumeJobOptions extends AttemptOptions {
  /** The devices to use in place of the recorded ones. */
  device?: string;
}

function withoutFinished(loaded: Loaded, { launches }: JobHistory): Loaded {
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

/**
 * Updates the manifest of a job that another release began. This release may choose other steps, give a shard other
 * points, and warn of more.
 */
const forThisRelease = (manifest: Manifest, loaded: Loaded, left: Loaded, { launches }: JobHistory): Manifest => ({
  ...manifest,
  format: WORK_FORMAT,
  points: pointCount(loaded),
  work: workDone({ launches, checkpoints: [] }) + estimate(left).work,
  warnings: [...new Set([...manifest.warnings, ...loaded.warnings.map(warningText)])],
});

/**
 * Finishes what `runJob` began, and first gives `onResults` the points that are done. Throws the signal's reason if
 * cancelled. The work is kept, whatever stops the job.
 */
export async function resumeJob(engine: Engine, folder: string, options: ResumeJobOptions): Promise<JobOutcome> {
  const started = performance.now();
  const nothing = new InputError([problemWith(folder, 'This folder holds no unfinished run.')]);
  if (!isResumable(workIn(folder))) throw nothing;
  const work = await lockWork(folder);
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
    const loaded = shard ? pointsAcrossReleases(whole, shard, dirname(work.path), identity.csv) : whole;
    if (!shard) ResultFolder.checkFiles(folder, plannedFiles(loaded, begun.report), true);
    const notices: string[] = [];
    const notice = (message: string): void => void notices.push(message);
    const journal = new Journal(work);
    const earlier = journal.recover(experiment, notice);
    const left = withoutFinished(loaded, earlier);
    releaseWarnings(earlier.launches.map(({ program }) => program)).forEach(notice);
    const manifest = identity.program === version ? begun : forThisRelease(begun, loaded, left, earlier);
    if (manifest !== begun) writeManifest(work.path, manifest);

    const choose = async (): Promise<JobChoice> => {
      const { recorded } = earlier;
      if (left.launchGroups.length === 0)
        return recorded?.choice ?? { devices: [], reason: 'nothing was left to solve' };
      if (recorded && !options.device) return recallDevices(engine, recorded, left, notice);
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
