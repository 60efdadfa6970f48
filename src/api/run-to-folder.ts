/** Runs an experiment into a folder of results, or finishes a run that stopped there. */
import { resolve } from 'node:path';
import { fitsInProcess } from '../core/experiment/estimate';
import type { Experiment } from '../core/experiment/experiment';
import type { Loaded } from '../core/experiment/load';
import { nodeNounOf } from '../core/experiment/model';
import { messageOf, refuseSource } from '../core/problem';
import type { Report } from '../core/profile/report';
import type { Engine } from '../engine/schedule/engine';
import type { AttemptOptions, JobOutcome } from '../engine/schedule/jobs/attempt';
import { loadSnapshot, resumeJob } from '../engine/schedule/jobs/resume';
import { runJob } from '../engine/schedule/jobs/run';
import { difference, identifyRun } from '../engine/store/identity';
import { shardFolder } from '../engine/store/shards/folder';
import type { ResumeOptions, RunOptions } from './options';
import { filesIn } from './results/folder';
import { resultsOf, type Results } from './results/results';
import { stoppedIn, type StoppedRun } from './unfinished';

/** What the command line reports of a run, besides its results. */
export interface RunDetails {
  /** The folder of the results, as the caller named it, and the files that were written there. */
  folder: string;
  files: string[];
  /** The points that were solved, which in a shard are only some of the sweep's, and their node-steps. */
  solvedPoints: number;
  work: number;
  timeUnit: string;
  /** What the experiment's nodes are called: 'cell'. */
  nodeName: string;
  report?: Report;
  /** What a threshold search found, as a sentence. */
  answer?: string;
}

export type FolderRun = Results & { details: RunDetails };

/** Gives the engine for a number of threads. With `inProcess`, a new one computes in the caller's thread. */
export type EngineSource = (threads: number | undefined, inProcess?: boolean) => Engine;

type Attended<Options> = Options & Required<Pick<ResumeOptions, 'signal' | 'onWarning'>>;

const attemptOptions = (options: Attended<ResumeOptions>): AttemptOptions => ({
  signal: options.signal,
  checkpointSeconds: options.checkpoint,
  onChoice: options.onChoice,
  onProgress: options.onProgress,
  onNotice: options.onWarning,
});

async function resultsOfJob(
  experiment: Experiment,
  job: Promise<JobOutcome>,
  out: string,
  { shard }: ResumeOptions,
): Promise<FolderRun> {
  const named = shard ? shardFolder(out, shard) : out;
  // The working directory may change while the job runs.
  const folder = resolve(named);
  const { facts, files, failures, points: solvedPoints, work, seconds, report, answer } = await job;
  const { points, model } = experiment;
  const { warnings, resolutions = [] } = facts;
  const devices = [...new Set(facts.devices.map(({ name }) => name))];
  return {
    ...resultsOf(
      { folder, points, failures, warnings, resolutions, devices, seconds },
      filesIn([folder], files, points),
    ),
    details: {
      folder: named,
      files,
      solvedPoints,
      work,
      timeUnit: model.timeUnit,
      nodeName: nodeNounOf(experiment),
      report,
      answer,
    },
  };
}

export const nodeNameOf = (stopped: StoppedRun, out: string): string =>
  nodeNounOf(loadSnapshot(stopped, out).experiment);

export async function resumeInFolder(
  engineFor: EngineSource,
  out: string,
  stopped: StoppedRun,
  options: Attended<ResumeOptions>,
): Promise<FolderRun> {
  const { experiment } = loadSnapshot(stopped, out);
  if (!stopped.running) options.onResume?.(stopped.share);
  const engine = engineFor(options.threads ?? stopped.threads);
  const job = resumeJob(engine, stopped.folder, { ...attemptOptions(options), device: options.device });
  return resultsOfJob(experiment, job, out, options);
}

/** The unfinished run that `resume` is to finish. With `force`, any other one does not stand in the way. */
function runToResume({ experiment }: Loaded, out: string, options: Attended<RunOptions>): StoppedRun | undefined {
  const { shard, force, csv = 'plain' } = options;
  let stopped;
  try {
    stopped = stoppedIn(out, shard);
  } catch (error) {
    if (!force) throw error;
    options.onWarning(messageOf(error));
  }
  if (!stopped || (force && stopped.running)) return undefined;
  const { identity, experiment: stored } = stopped;
  const change = difference(identifyRun(experiment, csv), { identity, experiment: () => stored });
  if (!change) return stopped;
  const message = `This is not the experiment of the unfinished run here: ${change}.`;
  if (!force) refuseSource(out, `${message} To drop that run, add --force. To finish it, use "spikewave resume".`);
  options.onWarning(`${out}: ${message}`);
  return undefined;
}

export async function runToFolder(
  engineFor: EngineSource,
  loaded: Loaded,
  out: string,
  options: Attended<RunOptions>,
): Promise<FolderRun> {
  const { device = 'auto', csv = 'plain', force = false, shard, profile } = options;
  const stopped = options.resume ? runToResume(loaded, out, options) : undefined;
  if (stopped)
    return resumeInFolder(engineFor, out, stopped, {
      ...options,
      device: device === stopped.device ? undefined : device,
    });
  const engine = engineFor(options.threads, ['auto', 'cpu'].includes(device) && !profile && fitsInProcess(loaded));
  const job = { ...attemptOptions(options), folder: out, device, csv, force, shard, report: profile, keep: true };
  return resultsOfJob(loaded.experiment, runJob(engine, loaded, job), out, options);
}
