import { setMaxListeners } from 'node:events';
import { formatCount, plural } from '../core/format';
import { SUMMARY_FILE, tableNameOf } from '../core/experiment/model';
import { quote, refuseSource, suggest } from '../core/problem';
import type { AccuracyVerdict } from '../core/study/accuracy/verdict';
import { unlessAborted } from '../engine/schedule/abort';
import { Engine } from '../engine/schedule/engine';
import { evaluatePoints } from '../engine/schedule/evaluate';
import { checkAccuracy } from './accuracy';
import { stayAwake } from './awake';
import { listDevices, type ListedDevice } from './devices';
import { RunError, typed } from './errors';
import { estimateOf, withTime, type RunEstimate } from './estimate';
import { ROOT } from './installation';
import { startLive, type Live } from './live';
import { loadWithPoints, loadWithSettings, type CheckedExperiment, type ExperimentInput, type Points } from './load';
import { CALL_OPTIONS, checkOptions, FOLDER_OPTIONS, LIVE_SETTINGS, LOAD_OPTIONS, RESUME_OPTIONS } from './options';
import type {
  AccuracyOptions,
  CallOptions,
  EstimateOptions,
  EvaluateOptions,
  LiveOptions,
  ResumeOptions,
  RunOptions,
} from './options';
import { resultsInFolder } from './results/folder';
import { resultsInMemory } from './results/memory';
import type { Results } from './results/results';
import { resumeInFolder, runToFolder } from './run-to-folder';
import { stoppedIn, whyNothingStopped } from './unfinished';

export interface SessionOptions {
  /** CPU threads, for the calls that give no number of their own. */
  threads?: number;
  /** A plain Node executable, for the processes of GPUs. The default is the one that runs this. */
  node?: string;
  /** @internal The folder that holds package.json and the build. */
  root?: string;
  /** @internal The process makes one call and ends, so a small run may block its thread and start no other. */
  singleCall?: boolean;
}

/** The signal and the listeners, which a call has whether or not its caller gave them. */
export type Attendance = Required<Pick<CallOptions, 'signal' | 'onWarning' | 'onChoice' | 'onProgress'>>;

/** Keeps devices open and kernels compiled from one call to the next. While idle, it does not keep the process alive. */
export class Session {
  private readonly engines = new Map<number | undefined, Engine>();
  private readonly closing = new AbortController();
  private readonly emitted = new Set<string>();
  private holders = 0;
  private letSleep: (() => void) | undefined;

  constructor(private readonly options: SessionOptions = {}) {
    checkOptions({ ...options, root: undefined, singleCall: undefined }, ['threads', 'node']);
    // Each call under way listens.
    setMaxListeners(0, this.closing.signal);
  }

  /** Runs an experiment or a sweep, into the folder `out` or into memory. A point that diverges is among the `failures`. */
  async run(experiment: ExperimentInput, options: RunOptions = {}): Promise<Results> {
    checkOptions(options, [...LOAD_OPTIONS, ...RESUME_OPTIONS, ...FOLDER_OPTIONS, 'out']);
    const { out } = options;
    const needsFolder = FOLDER_OPTIONS.find((name) => ![undefined, false].includes(options[name as 'force']));
    if (needsFolder && out === undefined) refuseSource(needsFolder, 'This is for a run into a folder. Give "out" too.');
    const checked = await loadWithSettings(experiment, options);
    return this.attend(options, checked, async (attendance) => {
      const own = { ...options, ...attendance };
      const results = await (out === undefined
        ? this.inMemory(checked, own)
        : runToFolder(this.engine, checked.loaded, out, own));
      return warnOfFailures(results, attendance);
    });
  }

  /** Finishes a run that stopped, with the same files as an unbroken one. For a finished run it gives the results. */
  async resume(folder: string, options: ResumeOptions = {}): Promise<Results> {
    checkOptions({ folder }, ['folder'], ['folder']);
    checkOptions(options, RESUME_OPTIONS);
    return this.attend(options, undefined, async (attendance) => {
      const stopped = stoppedIn(folder, options.shard);
      if (!stopped) await whyNothingStopped(folder, options.shard);
      const results = stopped && (await resumeInFolder(this.engine, folder, stopped, { ...options, ...attendance }));
      return warnOfFailures(results ?? resultsInFolder(folder), attendance);
    });
  }

  /** Solves the given points in memory, in place of the experiment's own sweep. */
  async evaluate(experiment: ExperimentInput, points: Points, options: EvaluateOptions = {}): Promise<Results> {
    checkOptions(options, [...LOAD_OPTIONS, ...CALL_OPTIONS, 'tables']);
    const checked = await loadWithPoints(experiment, points, options);
    return this.attend(options, checked, (attendance) => this.inMemory(checked, { ...options, ...attendance }));
  }

  /** Solves one point again at half the step, in float64 and at half the spacing, and says how far its results move. */
  async checkAccuracy(experiment: ExperimentInput, options: AccuracyOptions = {}): Promise<AccuracyVerdict[]> {
    checkOptions(options, [...LOAD_OPTIONS, ...CALL_OPTIONS, 'point']);
    const checked = await loadWithSettings(experiment, options);
    return this.attend(options, checked, (attendance) =>
      checkAccuracy(this.engine(options.threads), checked, { ...options, ...attendance }),
    );
  }

  /** Checks an experiment, and says what it will take. The first call on a machine measures the devices' speeds. */
  async estimate(experiment: ExperimentInput, options: EstimateOptions = {}): Promise<RunEstimate> {
    checkOptions(options, [...LOAD_OPTIONS, 'device', 'threads', 'signal']);
    const checked = await loadWithSettings(experiment, options);
    const size = estimateOf(checked.loaded, checked.warnings);
    const { device = 'auto', threads } = options;
    return this.attend(options, undefined, ({ signal }) =>
      unlessAborted(withTime(this.engine(threads), device, checked.loaded, size), signal),
    );
  }

  async devices(options: Pick<CallOptions, 'signal' | 'onWarning'> = {}): Promise<ListedDevice[]> {
    return this.attend(options, undefined, ({ onWarning }) => listDevices(this.engine().devices, onWarning));
  }

  /** Starts a run that sends frames and takes edits until it is stopped. It has devices of its own. */
  async live(experiment: ExperimentInput, options: LiveOptions): Promise<Live> {
    checkOptions(
      options,
      [...LOAD_OPTIONS, ...LIVE_SETTINGS, 'onFrame', 'onError', 'onChoice', 'onWarning'],
      ['onFrame'],
    );
    const checked = await loadWithSettings(experiment, options);
    this.closing.signal.throwIfAborted();
    // A device's host has one live run at a time, so each has an engine of its own.
    const newEngine = (): Engine => this.newEngine(this.options.threads, false);
    return startLive(
      newEngine,
      checked,
      { ...options, onWarning: options.onWarning ?? this.emitOnce },
      this.closing.signal,
    );
  }

  /** Opens the folder of a finished run. */
  async openResults(folder: string): Promise<Results> {
    checkOptions({ folder }, ['folder'], ['folder']);
    return this.attend({}, undefined, () => Promise.resolve(resultsInFolder(folder)));
  }

  /** Cancels the calls under way, and ends every thread and process. */
  close(): void {
    this.closing.abort(new RunError('The session was closed.'));
    for (const engine of this.engines.values()) engine.close();
  }

  /** @internal For the other modules of the API. */
  readonly engine = (threads = this.options.threads, inProcess = false): Engine => {
    const engine = this.engines.get(threads) ?? this.newEngine(threads, inProcess && this.options.singleCall === true);
    this.engines.set(threads, engine);
    return engine;
  };

  /**
   * @internal Does one call's work. It passes on the experiment's warnings, keeps the process alive and the machine
   * awake meanwhile, and gives errors their types. A listener that throws cancels the call with that error.
   */
  async attend<T>(
    options: Partial<Attendance>,
    experiment: CheckedExperiment | undefined,
    work: (attendance: Attendance) => Promise<T>,
  ): Promise<T> {
    // `AbortSignal.any` would keep a trace of each call for as long as the session lives.
    const call = new AbortController();
    const listenerFailed = new AbortController();
    const sources = [this.closing.signal, listenerFailed.signal, ...(options.signal ? [options.signal] : [])];
    const abort = (): void => call.abort(sources.find(({ aborted }) => aborted)?.reason);
    for (const source of sources) source.throwIfAborted();
    for (const source of sources) source.addEventListener('abort', abort);
    const guarded =
      <Value>(listener?: (value: Value) => void) =>
      (value: Value): void => {
        try {
          listener?.(value);
        } catch (error) {
          listenerFailed.abort(error);
        }
      };
    const onWarning = guarded(options.onWarning ?? this.emitOnce);
    const onChoice = guarded(options.onChoice);
    const onProgress = guarded(options.onProgress);
    this.hold(1);
    try {
      for (const warning of experiment?.warnings ?? []) onWarning(warning);
      listenerFailed.signal.throwIfAborted();
      const result = await work({ signal: call.signal, onWarning, onChoice, onProgress });
      listenerFailed.signal.throwIfAborted();
      return result;
    } catch (error) {
      call.signal.throwIfAborted();
      throw typed(error, experiment?.file);
    } finally {
      for (const source of sources) source.removeEventListener('abort', abort);
      this.hold(-1);
    }
  }

  private newEngine(threads: number | undefined, inProcess: boolean): Engine {
    const { root = ROOT, node = process.execPath } = this.options;
    return new Engine({ root, node, threads, inProcess });
  }

  private hold(change: 1 | -1): void {
    this.holders += change;
    const busy = this.holders > 0;
    for (const { devices } of this.engines.values()) devices.keepAlive(busy);
    if (!busy) this.letSleep?.();
    this.letSleep = busy ? (this.letSleep ?? stayAwake()) : undefined;
  }

  private readonly emitOnce = (message: string): void => {
    if (!this.emitted.has(message)) process.emitWarning(message, 'SpikewaveWarning');
    this.emitted.add(message);
  };

  private async inMemory(checked: CheckedExperiment, options: EvaluateOptions & Attendance): Promise<Results> {
    const inputs = checked.currentSources();
    const { device = 'auto', signal, onChoice, onProgress } = options;
    const warnings = [...checked.warnings];
    const onNotice = (message: string): void => {
      warnings.push(message);
      options.onWarning(message);
    };
    const tables = options.tables && tableFiles(checked, options.tables);
    const asked = { device, signal, inputs, tables, onChoice, onProgress, onNotice };
    const evaluation = await evaluatePoints(this.engine(options.threads), checked.loaded, asked);
    for (const [name, source] of Object.entries(checked.currentSources())) {
      if (typeof inputs[name] === 'string' && source !== inputs[name])
        onNotice(`The file ${quote(name)} changed during the solve, so the results may come from either version.`);
    }
    return resultsInMemory(evaluation, warnings);
  }
}

function tableFiles({ loaded: { experiment } }: CheckedExperiment, wanted: string[]): string[] {
  const { model, settings, study } = experiment;
  const tables = [...(study ? [study] : []), ...model.tables(settings)];
  const files = [SUMMARY_FILE, ...tables.map(({ file }) => file)];
  const names = files.map(tableNameOf);
  for (const name of wanted)
    if (!names.includes(name)) refuseSource('tables', `There is no table ${quote(name)}. ${suggest(name, names)}`);
  return wanted.map((name) => files[names.indexOf(name)]);
}

function warnOfFailures(results: Results, { onWarning }: Attendance): Results {
  const { failures, points } = results;
  const first = failures.at(0);
  if (!first) return results;
  const count = points > 1 ? `${formatCount(failures.length)} of ${plural(points, 'point')} did not finish. ` : '';
  onWarning(`${count}${points > 1 ? `Point ${first.point}` : 'The run'} ${first.status}: ${first.cause}.`);
  return results;
}
