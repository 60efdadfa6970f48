/** Takes a job from wherever it stands to its results. A run and a resumed run both come here. */
import { version } from '../../../../package.json';
import { estimate, trialWork } from '../../../core/experiment/estimate';
import { keepingPoints } from '../../../core/experiment/launch-groups';
import type { Loaded } from '../../../core/experiment/load';
import type { DeviceChoice, DeviceInfo, Failure, JobProgress, PointResults } from '../../../core/messages';
import type { RunProfile } from '../../../core/profile/profile';
import type { Report } from '../../../core/profile/report';
import { unlessAborted } from '../abort';
import { labelled, instancesOf } from '../devices/instances';
import type { Engine } from '../engine';
import type { SolveListener } from '../pool/tally';
import { assemblyOf } from '../../store/assemble';
import type { FinishedLaunch } from '../../store/launch';
import { plannedFiles, type Claim } from '../../store/destination';
import { workDone, type JournalLaunch, type Journal, type JobHistory } from '../../store/journal';
import type { Manifest, Snapshot } from '../../store/manifest';
import { solvedByOf } from '../../store/releases';
import { StudyLog } from '../../store/study-log';
import { Writer } from '../../store/writer';
import { solvePoints } from '../solve';
import { runStudy } from '../study';
import { resolutionsOf, type RunFacts } from '../../store/record';
import { profileOfJob, reportOfJob, writeReport } from './profile';
import type { JobChoice } from '../choice/job';
import { Notices } from './notices';

export interface AttemptOptions {
  signal: AbortSignal;
  /** Seconds between checkpoints. By default their cost decides. */
  checkpointSeconds?: number;
  onChoice?(choice: DeviceChoice): void;
  onProgress?(progress: JobProgress): void;
  onResults?(results: PointResults): void;
  onNotice?(message: string): void;
}

export interface JobOutcome {
  /** What run.json says. */
  facts: RunFacts;
  files: string[];
  failures: Failure[];
  /** How many were run, and their element-steps. */
  points: number;
  work: number;
  /** Of solving on the busiest device, without starting devices or writing CSV. */
  seconds: number;
  profile: RunProfile;
  /** If it was asked for. */
  report?: Report;
  /** What its study found, as a sentence. */
  answer?: string;
}

export interface Attempt {
  /** All of the job's points, and those that no launch has finished. */
  loaded: Loaded;
  left: Loaded;
  claim: Claim;
  manifest: Manifest;
  snapshot: Snapshot;
  journal: Journal;
  /** What earlier attempts did. */
  earlier: JobHistory;
  choice: JobChoice;
  /** The warnings that arose while this one was prepared. */
  notices: string[];
  /** When this one began, by `performance.now`. */
  started: number;
}

const secondsSince = (time: number): number => (performance.now() - time) / 1000;

/** A point that devices shared has their labels, joined by a plus. */
const launchesOn = (launches: FinishedLaunch[], id: string): FinishedLaunch[] =>
  launches.filter(({ device }) => device.split('+').includes(id));

const busySeconds = (launches: FinishedLaunch[]): number =>
  launches.reduce((sum, { seconds }) => sum + (seconds || 0), 0);

/** Points that were lost with their device. Unlike those that diverged, they may finish another time. */
export const hasLostPoints = (failures: Failure[]): boolean => failures.some(({ status }) => status === 'failed');

/** Solves the points of `loaded` that are left, and gives the launches of this attempt. */
async function solve(
  engine: Engine,
  attempt: Attempt,
  loaded: Loaded,
  options: AttemptOptions,
  notices: Notices,
): Promise<JournalLaunch[]> {
  const { manifest, earlier, journal, choice } = attempt;
  const isLeft = new Uint8Array(loaded.experiment.points);
  for (const { points } of attempt.left.launchGroups) for (const point of points) isLeft[point] = 1;
  const left = keepingPoints(loaded, (point) => isLeft[point] === 1);
  const studied = trialWork(attempt.loaded);
  const openings = labelled(choice.devices);
  for (const { points, measures, failures } of earlier.launches) options.onResults?.({ points, measures, failures });
  if (left.launchGroups.length === 0) return [];

  const entered = (launch: FinishedLaunch): JournalLaunch => ({
    ...launch,
    program: version,
    devices: openings.filter(({ id }) => launchesOn([launch], id).length > 0),
  });
  const [solving, finished, before] = [performance.now(), workDone({ ...earlier, checkpoints: [] }), workDone(earlier)];
  const listener: SolveListener = {
    signal: options.signal,
    progress(work) {
      const done = Math.max(finished + work, before);
      const rate = (done - before) / secondsSince(solving);
      options.onProgress?.({ phase: 'solving', share: Math.min((studied + done) / manifest.work, 1), rate });
    },
    finished: (launch) => journal.add({ ...entered(launch), notices: notices.takeNew() }),
    results: (results) => options.onResults?.(results),
    notice: notices.add,
  };
  // Devices read the copies, so the results are those of the files that stand beside them.
  const common = {
    ...attempt.snapshot,
    trials: loaded.experiment.trials,
    folder: attempt.claim.work.path,
    checkpointSeconds: options.checkpointSeconds,
  };
  const launches = await solvePoints(engine, left, choice, common, listener, earlier.checkpoints);
  return launches.map(entered);
}

/** Those that did any of it, in the order of the present choice. */
function devicesUsed(launches: JournalLaunch[], { devices }: DeviceChoice): DeviceInfo[] {
  const used = new Map(launches.flatMap((launch) => launch.devices).map((each) => [`${each.id} ${each.name}`, each]));
  const order = labelled(devices).map(({ id }) => id);
  return [...used.values()].sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
}

/** It leaves the work folder as it is, whatever happens. */
export async function runAttempt(engine: Engine, attempt: Attempt, options: AttemptOptions): Promise<JobOutcome> {
  const { devices } = engine;
  const { signal } = options;
  const { claim, manifest, earlier, choice } = attempt;
  const { points, startedAt, identity } = manifest;
  const folder = claim.work.path;
  const writer = new Writer(devices, estimate(attempt.loaded).outputBytes);
  const notices = new Notices((message) => options.onNotice?.(message));
  try {
    for (const message of attempt.notices) notices.add(message);
    if (attempt.left.launchGroups.length > 0)
      options.onChoice?.({ reason: choice.reason, devices: labelled(choice.devices) });
    const study =
      attempt.loaded.experiment.study &&
      (await runStudy(engine, attempt.loaded, {
        devices: choice.devices,
        source: attempt.snapshot,
        signal,
        log: new StudyLog(claim.work),
        onProgress: (progress) => options.onProgress?.(progress),
        onNotice: notices.add,
      }));
    const loaded = study?.concluded ?? attempt.loaded;
    const work = study ? study.work + estimate(loaded).work : manifest.work;
    const fresh = await solve(engine, attempt, loaded, options, notices);
    const launches = [...earlier.launches, ...fresh];
    const used = devicesUsed(launches, choice);
    const seconds = (study?.seconds ?? 0) + Math.max(0, ...used.map(({ id }) => busySeconds(launchesOn(launches, id))));

    const writing = performance.now();
    const assembly = assemblyOf(loaded.experiment, { folder, style: identity.csv, launches, study: study?.table });
    const written = (share: number): void => options.onProgress?.({ phase: 'writing', share, rate: work / seconds });
    await unlessAborted(writer.assemble(assembly, written), signal);

    const failures = launches.flatMap((launch) => launch.failures).sort((a, b) => a.point - b.point);
    const files = plannedFiles(loaded, manifest.report, failures);
    const before = [...earlier.launches, ...earlier.checkpoints].reduce((sum, each) => sum + each.seconds, 0);
    const solvedBy = solvedByOf(launches);
    const facts = {
      points: { total: points, failed: failures.length },
      solvedBy,
      resolutions: resolutionsOf(loaded, solvedBy),
      devices: used,
      deviceReason: choice.reason,
      timings: {
        startedAt,
        solveSeconds: seconds,
        writeSeconds: secondsSince(writing),
        totalSeconds: Math.min(before, seconds) + secondsSince(attempt.started),
      },
      warnings: [
        ...new Set([...manifest.warnings, ...earlier.launches.flatMap((each) => each.notices ?? []), ...notices.all]),
      ],
      csv: identity.csv,
      files,
    };
    const profile = profileOfJob([...(study?.launches ?? []), ...fresh], instancesOf(devices, choice.devices));
    const notice = (message: string): void => options.onNotice?.(message);
    const report = manifest.report ? await unlessAborted(reportOfJob(devices, profile, notice), signal) : undefined;
    if (report) await writeReport(report, folder);
    for (const warning of await claim.finish(facts, failures)) notice(warning);
    return { facts, files, failures, points, work, seconds, profile, report, answer: study?.answer };
  } finally {
    await writer.close();
  }
}
