/** Runs an experiment into a results folder. The window and the command line both come here. */
import { estimate } from '../core/experiment/estimate';
import type { Loaded } from '../core/experiment/load';
import type { Choice, CsvStyle, Failure, JobProgress, PointResults } from '../core/messages';
import type { Profile } from '../core/profile/profile';
import { PROFILE_FILES, type Report } from '../core/profile/report';
import { unlessAborted } from './abort';
import { labelled, seatsOf } from './devices/seats';
import type { Engine } from './engine';
import { Scheduler, type Listener } from './scheduler';
import { oneShard } from './shards/folder';
import { pointCount, shareOf, type Shard } from './shards/share';
import { assemblyOf, type FinishedLaunch } from './store/assemble';
import { resultFiles, wholeRun } from './store/destination';
import { checkDisk } from './store/disk';
import { writeSnapshot } from './store/snapshot';
import { Writer } from './store/writer';
import { chooseForJob, type JobChoice } from './team/choose';
import { SharedRun } from './team/run';
import { profileOfJob, reportOfJob, writeReport } from './trace/job-profile';

export interface JobOptions {
  folder: string;
  /** auto, all, or ids with commas between. */
  device: string;
  csv: CsvStyle;
  /** Replace results that the folder holds. */
  force: boolean;
  /** Run only this share of the points, into a folder of its own within `folder`. */
  shard?: Shard;
  /** Also write a report of what the devices did, which may mean measuring their peaks afterwards. */
  report?: boolean;
  signal: AbortSignal;
  onChoice?(choice: Choice): void;
  onProgress?(progress: JobProgress): void;
  onResults?(results: PointResults): void;
  onNotice?(message: string): void;
}

export interface JobOutcome {
  files: string[];
  failures: Failure[];
  /** How many were run, and their element-steps. */
  points: number;
  work: number;
  /** Of solving on the busiest device, without starting devices or writing CSV. */
  seconds: number;
  profile: Profile;
  /** If it was asked for. */
  report?: Report;
}

/** The spool takes up to twice what the CSV does, and both exist for a moment. */
const DISK_FACTOR = 3;
const DISK_ADVICE = 'Lengthen sampleInterval, record less, or choose another disk.';

/** For a shard past the last point. */
const NO_DEVICE: JobChoice = { devices: [], reason: 'there are more shards than points' };

/** A point that devices shared has their labels, joined by a plus. */
const launchesOn = (launches: FinishedLaunch[], id: string): FinishedLaunch[] =>
  launches.filter(({ device }) => device.split('+').includes(id));

const busySeconds = (launches: FinishedLaunch[]): number =>
  launches.reduce((sum, { seconds }) => sum + (seconds || 0), 0);

/** Throws the signal's reason if cancelled. On any failure the folder is left as it was found. */
export async function runJob(engine: Engine, whole: Loaded, options: JobOptions): Promise<JobOutcome> {
  const { devices, costs } = engine;
  const { signal, shard, force } = options;
  const [startedAt, started] = [new Date().toISOString(), performance.now()];
  const secondsSince = (time: number): number => (performance.now() - time) / 1000;
  const loaded = shard ? shareOf(whole, shard) : whole;
  const [points, { work, outputBytes }] = [pointCount(loaded), estimate(loaded)];
  const destination = shard
    ? oneShard(options.folder, shard, whole.experiment, force)
    : wholeRun(options.folder, force);
  const extraFiles = options.report ? PROFILE_FILES : [];
  const planned = [...resultFiles(loaded), ...extraFiles];
  destination.check(planned);
  checkDisk(options.folder, DISK_FACTOR * outputBytes, DISK_ADVICE);
  const { shared, ...choice } =
    points > 0 ? await unlessAborted(chooseForJob(engine, options.device, loaded), signal) : NO_DEVICE;

  const folder = await destination.claim(planned);
  const writer = new Writer(devices.scripts);
  try {
    const openings = labelled(choice.devices);
    if (points > 0) options.onChoice?.({ ...choice, devices: openings });
    // Devices read the copies, so the results are those of the files that stand beside them.
    const { experiment, inputs } = await writeSnapshot(loaded.experiment, folder.work);
    const solving = performance.now();
    const listener: Listener = {
      signal,
      progress: (done) =>
        options.onProgress?.({ phase: 'solving', share: done / work, rate: done / secondsSince(solving) }),
      results: (results) => options.onResults?.(results),
      notice: (message) => options.onNotice?.(message),
    };
    const common = { experiment, inputs, folder: folder.work };
    const launches = shared
      ? await new SharedRun(engine, loaded, common, listener, shared.mode).run(shared.sharing)
      : points > 0
        ? await new Scheduler(devices, loaded, common, listener, costs).run(choice.devices)
        : [];
    const seconds = Math.max(0, ...openings.map(({ id }) => busySeconds(launchesOn(launches, id))));

    const writing = performance.now();
    const assembly = assemblyOf(loaded.experiment, { folder: folder.work, style: options.csv, launches });
    const written = (share: number): void => options.onProgress?.({ phase: 'writing', share, rate: work / seconds });
    await unlessAborted(writer.assemble(assembly, written), signal);

    const failures = launches.flatMap((launch) => launch.failures).sort((a, b) => a.point - b.point);
    const files = [...resultFiles(loaded, failures), ...extraFiles];
    const used = openings.filter(({ id }) => launchesOn(launches, id).length > 0);
    const facts = {
      points: { total: points, failed: failures.length },
      devices: used,
      deviceReason: choice.reason,
      timings: {
        startedAt,
        solveSeconds: seconds,
        writeSeconds: secondsSince(writing),
        totalSeconds: secondsSince(started),
      },
      csv: options.csv,
      files,
    };
    const profile = profileOfJob(launches, seatsOf(devices, choice.devices));
    const notice = (message: string): void => options.onNotice?.(message);
    const report = options.report ? await unlessAborted(reportOfJob(devices, profile, notice), signal) : undefined;
    if (report) await writeReport(report, folder.work);
    await folder.finish(facts, failures);
    return { files, failures, points, work, seconds, profile, report };
  } catch (error) {
    await writer.close();
    await folder.abandon();
    throw error;
  } finally {
    await writer.close();
  }
}
