/** The API's calls, as the Python package makes them. docs/serve.md lists them. */
import { RunError } from '../errors';
import type { ExperimentInput, Points } from '../load';
import type {
  AccuracyOptions,
  EstimateOptions,
  EvaluateOptions,
  LiveSettings,
  ResumeOptions,
  RunOptions,
} from '../options';
import type { Columns, Results } from '../results/results';
import type { Session } from '../session';
import { startPolledLive, type PolledLive, type PolledOptions } from './polled-live';
import type { CallHandlers, Service } from './server';

/** Sends each column of text as its distinct labels and an array of indices, since only arrays may have any size. */
function withCodes(columns: Columns): Record<string, unknown> {
  const coded = (texts: string[]): { labels: string[]; codes: Int32Array } => {
    const known = new Map<string, number>();
    const codes = new Int32Array(texts.length);
    texts.forEach((text, row) => {
      if (!known.has(text)) known.set(text, known.size);
      codes[row] = known.get(text) ?? 0;
    });
    return { labels: [...known.keys()], codes };
  };
  return Object.fromEntries(
    Object.entries(columns).map(([name, values]) => [name, Array.isArray(values) ? coded(values) : values]),
  );
}

const failureColumns = ({ failures }: Results): Columns => ({
  point: Int32Array.from(failures, ({ point }) => point),
  status: failures.map(({ status }) => status),
  time: Float64Array.from(failures, ({ time }) => time ?? NaN),
  cause: failures.map(({ cause }) => cause),
});

function kept<T>(all: Map<number, T>, handle: number, otherwise: string): T {
  const found = all.get(handle);
  if (!found) throw new RunError(otherwise);
  return found;
}

/**
 * The client chooses the handle under which results or a live run are kept. It can then release what a cancelled call
 * may have made, without having heard the answer.
 */
export function apiService(session: Session): Service {
  const results = new Map<number, Promise<Results>>();
  const liveRuns = new Map<number, { started: Promise<PolledLive>; warnings: string[] }>();
  const resultsAt = (handle: number) => kept(results, handle, 'These results were released.');
  const liveAt = (handle: number) => kept(liveRuns, handle, 'The live run was stopped.');

  async function keep(handle: number, pending: Promise<Results>): Promise<object> {
    results.set(handle, pending);
    const { folder, points, tables, fields, warnings, resolutions, devices, seconds } = await pending;
    return { folder, points, tables, fields, warnings, resolutions, devices, seconds };
  }

  /** A live run outlasts the call that started it, so its warnings go to the call that caused them. */
  async function passOnWarnings(handle: number, onWarning: (message: string) => void): Promise<void> {
    const { started, warnings } = liveAt(handle);
    await started;
    for (const warning of warnings.splice(0)) onWarning(warning);
  }

  const calls = {
    run: (context, handle: number, experiment: ExperimentInput, options?: RunOptions) =>
      keep(handle, session.run(experiment, { ...options, ...context })),
    resume: (context, handle: number, folder: string, options?: ResumeOptions) =>
      keep(handle, session.resume(folder, { ...options, ...context })),
    evaluate: (context, handle: number, experiment: ExperimentInput, points: Points, options?: EvaluateOptions) =>
      keep(handle, session.evaluate(experiment, points, { ...options, ...context })),
    openResults: (_, handle: number, folder: string) => keep(handle, session.openResults(folder)),
    estimate: ({ signal }, experiment: ExperimentInput, options?: EstimateOptions) =>
      session.estimate(experiment, { ...options, signal }),
    checkAccuracy: (context, experiment: ExperimentInput, options?: AccuracyOptions) =>
      session.checkAccuracy(experiment, { ...options, ...context }),
    devices: (context) => session.devices(context),

    table: async (_, handle: number, name: string, point?: number | null) =>
      withCodes(await (await resultsAt(handle)).table(name, point ?? undefined)),
    field: async (_, handle: number, name: string, point?: number | null) =>
      (await resultsAt(handle)).field(name, point ?? undefined),
    failures: async (_, handle: number) => withCodes(failureColumns(await resultsAt(handle))),

    live({ onWarning }, handle: number, experiment: ExperimentInput, options?: PolledOptions) {
      const warnings: string[] = [];
      const started = startPolledLive(session, experiment, { ...options, onWarning: (text) => warnings.push(text) });
      liveRuns.set(handle, { started, warnings });
      return passOnWarnings(handle, onWarning);
    },
    async liveSet({ onWarning }, handle: number, values: Record<string, unknown>) {
      await (await liveAt(handle).started).set(values);
      await passOnWarnings(handle, onWarning);
    },
    liveUpdate: async (_, handle: number, settings: LiveSettings) => (await liveAt(handle).started).update(settings),
    liveReset: async (_, handle: number) => (await liveAt(handle).started).reset(),
    liveFrame: async ({ signal }, handle: number, unseen: boolean) =>
      (await liveAt(handle).started).frame(unseen, signal),
    liveStep: async ({ signal }, handle: number, count: number) => (await liveAt(handle).started).step(count, signal),

    async release(_, handle: number) {
      const started = liveRuns.get(handle)?.started.catch(() => undefined);
      results.delete(handle);
      liveRuns.delete(handle);
      (await started)?.stop();
    },
  } satisfies CallHandlers;
  return { calls, close: () => session.close() };
}
