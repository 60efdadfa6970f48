/** Solves points with their results in memory. Nothing is written, and the devices keep their kernels for the next call. */
import { estimate, trialWork } from '../../core/experiment/estimate';
import type { Loaded } from '../../core/experiment/load';
import type { DeviceChoice, Failure, JobProgress } from '../../core/messages';
import { unlessAborted } from './abort';
import { arraysOf } from '../store/arrays';
import type { InputSources } from '../store/inputs/disk';
import { copyOf } from '../store/inputs/portable';
import { checkHeldBytes } from '../store/memory-output';
import { labelled } from './devices/instances';
import type { Engine } from './engine';
import { chooseForJob } from './choice/job';
import { solvePoints } from './solve';
import { runStudy, type StudyOutcome } from './study';

export interface EvaluationOptions {
  /** auto, all, or ids with commas between. */
  device: string;
  signal: AbortSignal;
  /** Where the experiment's files are. Left out, their contents are sent with each launch. */
  inputs?: InputSources;
  /** The files of the tables whose rows are wanted; all of them if left out. */
  tables?: string[];
  onChoice?(choice: DeviceChoice): void;
  onProgress?(progress: JobProgress): void;
  onNotice?(message: string): void;
}

export interface Evaluation {
  /** What was solved. With a study, its points have the values that were found for them. */
  solved: Loaded;
  study?: StudyOutcome;
  /** The model's measures for the first point, then for the next. Those of a point that did not finish are NaN. */
  measures: Float64Array;
  /** In order of point. */
  failures: Failure[];
  /** For each wanted table, by its file: the rows of each launch. One point's rows are in one launch, in order. */
  rows: Map<string, Float64Array[]>;
  /** The contents of the model's array files. */
  arrays: Map<string, Uint8Array>;
  choice: DeviceChoice;
  /** The time that the busiest device spent on solving. */
  seconds: number;
}

export async function evaluatePoints(engine: Engine, loaded: Loaded, options: EvaluationOptions): Promise<Evaluation> {
  const { experiment } = loaded;
  const { model, settings } = experiment;
  const { signal } = options;
  const files = model.tables(settings).map(({ file }) => file);
  const hold = files.map((file) => options.tables?.includes(file) ?? true);
  const { work, outputBytes } = estimate(loaded);
  if (hold.every(Boolean)) checkHeldBytes(outputBytes);

  const chosen = await unlessAborted(chooseForJob(engine, options.device, loaded), signal);
  const choice = { devices: labelled(chosen.devices), reason: chosen.reason };
  options.onChoice?.(choice);
  const inputs =
    options.inputs ??
    Object.fromEntries([...experiment.files.values()].map((name) => [name, copyOf(experiment, name)]));
  const source = { experiment: experiment.filled, inputs };
  const onNotice = (message: string): void => options.onNotice?.(message);
  const study =
    experiment.study && (await runStudy(engine, loaded, { ...options, devices: chosen.devices, source, onNotice }));
  const solved = study?.concluded ?? loaded;
  const studied = trialWork(loaded);
  const started = performance.now();
  let heldBytes = 0;
  const launches = await solvePoints(
    engine,
    solved,
    chosen,
    { ...source, trials: solved.experiment.trials, folder: '', hold },
    {
      signal,
      progress: (done) =>
        options.onProgress?.({
          phase: 'solving',
          share: Math.min((studied + done) / work, 1),
          rate: (1000 * done) / (performance.now() - started),
        }),
      finished({ held }) {
        for (const { byteLength } of held ? [...held.rows, ...held.arrays.map(([, bytes]) => bytes)] : [])
          heldBytes += byteLength;
        checkHeldBytes(heldBytes);
      },
      results: () => undefined,
      notice: onNotice,
    },
  );

  const width = model.measures(settings).length;
  const measures = new Float64Array(experiment.points * width).fill(NaN);
  const arrays = new Map<string, Uint8Array>();
  const busy = new Map<string, number>();
  for (const launch of launches) {
    launch.points.forEach((point, i) =>
      measures.set(launch.measures.subarray(i * width, (i + 1) * width), point * width),
    );
    const whole = new Set(arraysOf(experiment, launch));
    for (const [file, bytes] of launch.held?.arrays ?? []) if (whole.has(file)) arrays.set(file, bytes);
    busy.set(launch.device, (busy.get(launch.device) ?? 0) + (launch.seconds || 0));
  }
  const failures = launches.flatMap((launch) => launch.failures).sort((a, b) => a.point - b.point);
  for (const { point } of failures) measures.fill(NaN, point * width, (point + 1) * width);
  const rowsOf = (table: number): Float64Array[] => launches.flatMap(({ held }) => (held ? [held.rows[table]] : []));
  const rows = new Map(files.flatMap((file, table) => (hold[table] ? [[file, rowsOf(table)] as const] : [])));
  const seconds = (study?.seconds ?? 0) + Math.max(0, ...busy.values());
  return { solved, study, measures, failures, rows, arrays, choice, seconds };
}
