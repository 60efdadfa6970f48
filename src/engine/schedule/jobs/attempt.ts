/** Makes one attempt to take a job from wherever it stands to its results. New and resumed runs both come here. */
import { version } from '../../../../package.json';
import { estimate, trialWork } from '../../../core/experiment/estimate';
import { keepingPoints, pointCount } from '../../../core/experiment/launch-groups';
import type { Loaded } from '../../../core/experiment/load';
import { isNpyTable } from '../../../core/experiment/model';
import { samplesIn } from '../../../core/experiment/timing';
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
  /** The contents of run.json. */
  facts: RunFacts;
  files: string[];
  failures: Failure[];
  /** The number of points that were run. `work` is their node-steps. */
  points: number;
  work: number;
  /** The time that the busiest device spent on solving, without starting devices or writing CSV. */
  seconds: number;
  profile: RunProfile;
  /** The profile's report, if one was asked for. */
  report?: Report;
  /** What the job's study found, as a sentence. */
  answer?: string;
}

export interface Attempt {
  /** `loaded` has all of the job's points, and `left` those that no launch has finished. */
  loaded: Loaded;
  left: Loaded;
  claim: Claim;
  manifest: Manifest;
  snapshot: Snapshot;
  journal: Journal;
  /** What earlier attempts did. */
  earlier: JobHistory;
  choice: JobChoice;
  /** The warnings that arose while this attempt was prepared. */
  notices: string[];
  /** When this attempt began, by `performance.now`. */
  started: number;
}

const secondsSince = (time: number): number => (performance.now() - time) / 1000;

/** Lists the launches in which a device took part. That of a process group has its ranks' labels, joined by a plus. */
const launchesOn = (launches: FinishedLaunch[], id: string): FinishedLaunch[] =>
  launches.filter(({ device }) => device.split('+').includes(id));

const busySeconds = (launches: FinishedLaunch[]): number =>
  launches.reduce((sum, { seconds }) => sum + (seconds || 0), 0);

/** Whether any points were lost with their device. Unlike points that diverged, they may finish in another attempt. */
export const hasLostPoints = (failures: Failure[]): boolean => failures.some(({ status }) => status === 'failed');

/** Solves the points of `loaded` that are left, and gives the launches of this attempt. */
async function solve(
  engine: Engine,
  attempt: Attempt,
  loaded: Loaded,
  options: AttemptOptions,
  notices: Notices,
  writer: Writer,
): Promise<JournalLaunch[]> {
  const { manifest, earlier, journal, choice } = attempt;
  const isLeft = new Uint8Array(loaded.experiment.points);
  for (const { points } of attempt.left.launchGroups) for (const point of points) isLeft[point] = 1;
  const left = keepingPoints(loaded, (point) => isLeft[point] === 1);
  const studied = trialWork(attempt.loaded);
  const instances = labelled(choice.devices);
  for (const { points, measures, failures } of earlier.launches) options.onResults?.({ points, measures, failures });
  if (left.launchGroups.length === 0) return [];

  const toEntry = (launch: FinishedLaunch): JournalLaunch => ({
    ...launch,
    program: version,
    devices: instances.filter(({ id }) => launchesOn([launch], id).length > 0),
  });
  const solving = performance.now();
  const finished = workDone({ ...earlier, checkpoints: [] });
  const before = workDone(earlier);
  const folder = attempt.claim.work.path;
  const tables = loaded.experiment.model.tables(loaded.experiment.settings);
  // A GPU leaves the cores free to write during the solve.
  const writesEarly = choice.devices.every(({ kind }) => kind === 'gpu');
  const [{ resources }] = left.launchGroups;
  const samples = samplesIn(resources, 0, resources.steps).count;
  const listener: SolveListener = {
    signal: options.signal,
    progress(work) {
      const done = Math.max(finished + work, before);
      const rate = (done - before) / secondsSince(solving);
      options.onProgress?.({ phase: 'solving', share: Math.min((studied + done) / manifest.work, 1), rate });
    },
    finished: (launch) => journal.add({ ...toEntry(launch), notices: notices.takeNew() }),
    results: (results) => options.onResults?.(results),
    notice: notices.add,
    spooled(rows) {
      if (writesEarly && rows.points.length === pointCount(loaded))
        writer.begin({ folder, style: manifest.identity.csv, tables, launches: [rows], samples });
    },
  };
  // Devices read the snapshot's copies of the input files, so that the results match the files that stand beside them.
  const settings = {
    ...attempt.snapshot,
    trials: loaded.experiment.trials,
    folder,
    checkpointSeconds: options.checkpointSeconds,
  };
  const launches = await solvePoints(engine, left, choice, settings, listener, earlier.checkpoints);
  return launches.map(toEntry);
}

/** Lists the devices that solved a point, in the order chosen. */
function devicesUsed(launches: JournalLaunch[], { devices }: DeviceChoice): DeviceInfo[] {
  const used = new Map(launches.flatMap((launch) => launch.devices).map((each) => [`${each.id} ${each.name}`, each]));
  const order = labelled(devices).map(({ id }) => id);
  return [...used.values()].sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
}

/** Solves what is left and publishes the results. The caller removes or keeps the work folder, whatever happens. */
export async function runAttempt(engine: Engine, attempt: Attempt, options: AttemptOptions): Promise<JobOutcome> {
  const { devices } = engine;
  const { signal } = options;
  const { claim, manifest, earlier, choice } = attempt;
  const { points, startedAt, identity } = manifest;
  const folder = claim.work.path;
  const { model, settings } = attempt.loaded.experiment;
  const isText = !model.tables(settings).some(({ file }) => isNpyTable(file));
  const writer = new Writer(devices, estimate(attempt.loaded).outputBytes, isText);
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
    const fresh = await solve(engine, attempt, loaded, options, notices, writer);
    const launches = [...earlier.launches, ...fresh];
    const work = (study?.work ?? 0) + workDone({ launches, checkpoints: [] });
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
      resolutions: resolutionsOf(loaded, solvedBy, launches),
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
