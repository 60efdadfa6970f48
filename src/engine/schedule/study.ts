/** Carries out an experiment's study: round after round of trials in memory, on devices that stay warm. */
import { estimate, trialWork } from '../../core/experiment/estimate';
import { keepingPoints, largestLaunchGroup, seeksStructure } from '../../core/experiment/launch-groups';
import type { Workload } from '../../core/experiment/launch-groups';
import type { Loaded } from '../../core/experiment/load';
import type { DeviceInfo, JobProgress } from '../../core/messages';
import { concludedWorkload, studyOf, studyTable, trialWorkloads } from '../../core/study/studies';
import type { Conclusion, RoundLimits, StudyTable } from '../../core/study/study';
import type { FinishedLaunch } from '../store/launch';
import type { ScoredTrials, StudyLog } from '../store/study-log';
import { instancesOf } from './devices/instances';
import { isCard, launchSize } from './estimate/device-model';
import type { Engine } from './engine';
import type { SolveListener } from './pool/tally';
import type { LaunchSettings } from './pool/device-handle';
import { solvePoints } from './solve';

/** A CPU solves about this many small trials in the time of one, in its SIMD lanes. */
const CPU_FILLING = 16;
/** Every launch is sent the values of its whole round, so a round is no larger than it need be. */
const ROUND_TRIALS = 2 ** 18;

export interface StudyOptions {
  devices: DeviceInfo[];
  source: Pick<LaunchSettings, 'experiment' | 'inputs'>;
  signal: AbortSignal;
  /** Without a log the study cannot be resumed. */
  log?: StudyLog;
  onProgress?(progress: JobProgress): void;
  onNotice(message: string): void;
}

export interface StudyOutcome extends Pick<Conclusion, 'answer'> {
  /** The studied points, each at the values that were found for it. */
  concluded: Loaded;
  table: StudyTable;
  /** The node-steps and the seconds of the trials that were solved, and not replayed. */
  work: number;
  seconds: number;
  launches: Pick<FinishedLaunch, 'device' | 'records'>[];
}

function limitsOf(engine: Engine, studied: Workload, devices: DeviceInfo[]): RoundLimits {
  const { experiment } = studied;
  const instances = instancesOf(engine.devices, devices);
  // Trials of different sizes share no launch, so only further devices make room for more of them.
  if (seeksStructure(experiment) || studied.launchGroups.length === 0)
    return { filling: instances.length, most: ROUND_TRIALS };
  const { resources } = largestLaunchGroup(studied);
  const filling = instances.reduce((sum, instance) => {
    const { least } = launchSize(experiment.model.calibration, instance, resources);
    return sum + (isCard(instance) ? least : Math.min(least, Math.max(CPU_FILLING, instance.threads)));
  }, 0);
  return { filling, most: Math.max(ROUND_TRIALS, 2 * filling) };
}

function busiestSeconds(launches: FinishedLaunch[]): number {
  const busy = new Map<string, number>();
  for (const { device, seconds } of launches) busy.set(device, (busy.get(device) ?? 0) + seconds);
  return Math.max(0, ...busy.values());
}

/** Solves trials for their measures. A trial that diverges has a result, and one that is lost with its device throws. */
async function solveTrials(engine: Engine, trials: Loaded, options: StudyOptions, listener: SolveListener) {
  const { model, settings } = trials.experiment;
  const hold = model.tables(settings).map(() => false);
  const launchSettings = { ...options.source, trials: trials.experiment.trials, folder: '', hold };
  const launches = await solvePoints(engine, trials, { devices: options.devices }, launchSettings, listener);
  const lost = launches.flatMap(({ failures }) => failures).find(({ status }) => status === 'failed');
  if (lost) throw new Error(`The search stopped, since trials were lost with their device: ${lost.cause}.`);
  return launches;
}

export async function runStudy(engine: Engine, studied: Loaded, options: StudyOptions): Promise<StudyOutcome> {
  const { signal, log } = options;
  const study = studyOf(studied);
  const workloadOf = trialWorkloads(studied);
  const logged = log?.rounds();
  const ownLimits = limitsOf(engine, studied, options.devices);
  const expectedWork = trialWork(studied);
  const shareOfJob = expectedWork / estimate(studied).work;
  const started = performance.now();
  const cost: Pick<StudyOutcome, 'work' | 'seconds' | 'launches'> = { work: 0, seconds: 0, launches: [] };

  for (;;) {
    const earlier = logged?.next().value;
    const round = study.ask(earlier?.limits ?? ownLimits);
    if (!round) break;
    if (!earlier) log?.beginRound(ownLimits);
    const count = round.points.length;
    const scores = new Float64Array(count);
    const isScored = new Uint8Array(count);
    let scoredCount = 0;
    const take = (scored: ScoredTrials): void => {
      scored.trials.forEach((trial, i) => {
        scores[trial] = scored.scores[i];
        isScored[trial] = 1;
      });
      scoredCount += scored.trials.length;
    };
    earlier?.launches.forEach(take);

    if (scoredCount < count) {
      const left = { ...keepingPoints(workloadOf(round), (trial) => !isScored[trial]), warnings: [] };
      const leftWork = estimate(left).work;
      const replayed = scoredCount / count;
      const before = study.progress();
      const progressAt = (shareOfRound: number): number => before + round.share * shareOfRound;
      const launches = await solveTrials(engine, left, options, {
        signal,
        progress: (work) =>
          options.onProgress?.({
            phase: 'searching',
            share: shareOfJob * progressAt(replayed + ((1 - replayed) * work) / leftWork),
            rate: (1000 * (cost.work + work)) / (performance.now() - started),
          }),
        finished(launch) {
          const scored = { trials: launch.points, scores: study.scoresOf(launch) };
          take(scored);
          log?.addScores(scored, expectedWork * progressAt(scoredCount / count));
        },
        results: () => undefined,
        notice: (message) => options.onNotice(message),
      });
      cost.work += leftWork;
      cost.seconds += busiestSeconds(launches);
      for (const { device, records } of launches) cost.launches.push({ device, records });
    }
    study.tell(round, scores);
  }

  const conclusion = study.conclude();
  for (const warning of conclusion.warnings) options.onNotice(warning);
  return {
    ...cost,
    concluded: { ...studied, ...concludedWorkload(studied, conclusion) },
    table: studyTable(studied, conclusion),
    answer: conclusion.answer,
  };
}
