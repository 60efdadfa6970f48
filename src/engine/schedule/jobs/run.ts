/** Runs an experiment into a results folder. The window and the command line both come here. */
import { join } from 'node:path';
import { estimate } from '../../../core/experiment/estimate';
import type { Loaded } from '../../../core/experiment/load';
import { pointCount } from '../../../core/experiment/launch-groups';
import type { CsvStyle } from '../../../core/messages';
import { InputError } from '../../../core/problem';
import { unlessAborted } from '../abort';
import type { Engine } from '../engine';
import { oneShard, SHARDS_FOLDER } from '../../store/shards/folder';
import { pointsAcrossReleases } from '../../store/shards/across-releases';
import type { Shard } from '../../store/shards/assignment';
import { plannedFiles, wholeRun } from '../../store/destination';
import { checkDisk } from '../../store/disk';
import { identityOf } from '../../store/identity';
import { Journal } from '../../store/journal';
import { WORK_FORMAT, writeManifest } from '../../store/manifest';
import { warningText } from '../../store/record';
import { writeSnapshot } from '../../store/snapshot';
import { DROPPED } from '../../store/work';
import { chooseForJob, type JobChoice } from '../choice/job';
import { hasLostPoints, runAttempt, type JobOutcome, type AttemptOptions } from './attempt';

export type { JobOutcome };

export interface JobOptions extends AttemptOptions {
  folder: string;
  /** The request for devices: auto, all, or ids with commas between. */
  device: string;
  csv: CsvStyle;
  /** Replace results that the folder holds, and drop its unfinished work. */
  force: boolean;
  /** If the job is cancelled, fails or loses points with a device, keep its work for `resumeJob`. */
  keep?: boolean;
  /** Run only this share of the points, into a folder of its own within `folder`. */
  shard?: Shard;
  /** Also write a report of what the devices did, which may mean measuring their peaks afterwards. */
  report?: boolean;
}

/** The spool takes up to twice what the CSV does, and both exist for a moment. */
const DISK_FACTOR = 3;
const DISK_ADVICE = 'Lengthen sampleInterval, record less, or choose another disk.';

/** The choice for a shard that has no points. */
const NO_DEVICE: JobChoice = { devices: [], reason: 'there are more shards than points' };

/** Throws the signal's reason if cancelled. After bad input, or any failure without `keep`, the folder is as it was found. */
export async function runJob(engine: Engine, whole: Loaded, options: JobOptions): Promise<JobOutcome> {
  const { threads, sharesCores } = engine.devices;
  const { folder, device, signal, shard, force, keep = false, report = false } = options;
  const startedAt = new Date().toISOString();
  const started = performance.now();
  const loaded = shard ? pointsAcrossReleases(whole, shard, join(folder, SHARDS_FOLDER), options.csv) : whole;
  const { experiment } = loaded;
  const points = pointCount(loaded);
  const { work, outputBytes } = estimate(loaded);
  const identity = identityOf(experiment, options.csv);
  const destination = shard ? oneShard({ out: folder, shard, experiment, identity, force }) : wholeRun(folder, force);
  const planned = plannedFiles(loaded, report);
  destination.check(planned);
  checkDisk(folder, DISK_FACTOR * outputBytes, DISK_ADVICE);
  const choose = async (): Promise<JobChoice> =>
    points > 0 ? unlessAborted(chooseForJob(engine, device, loaded), signal) : NO_DEVICE;
  // Choosing devices may take seconds, during which the job should already be resumable. But if the job replaces an
  // unfinished run, the choice comes first, so that a mistyped device loses no work.
  const dropsWork = destination.dropsWork();
  const early = keep && !dropsWork ? undefined : await choose();

  const claim = await destination.claim(planned);
  if (dropsWork) options.onNotice?.(DROPPED);
  let kept = false;
  try {
    const snapshot = await writeSnapshot(experiment, claim.work.path);
    const asked = { device, threads: sharesCores ? undefined : threads, shard, report };
    const warnings = whole.warnings.map(warningText);
    const manifest = { format: WORK_FORMAT, identity, startedAt, ...asked, warnings, points, work };
    writeManifest(claim.work.path, manifest);
    kept = keep;
    const choice = early ?? (await choose());
    const journal = new Journal(claim.work);
    journal.add({ choice, threads });
    const earlier = { launches: [], checkpoints: [] };
    const attempt = { loaded, left: loaded, claim, manifest, snapshot, journal, earlier, choice, notices: [], started };
    const outcome = await runAttempt(engine, attempt, options);
    kept &&= hasLostPoints(outcome.failures);
    return outcome;
  } catch (error) {
    kept &&= !(error instanceof InputError);
    throw error;
  } finally {
    if (kept) claim.work.lock.release();
    else await claim.close();
  }
}
