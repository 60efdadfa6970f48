/** Runs one job of the library at a time, and tells the page how it goes. */
import type { RunInfo } from '../../core/bridge/runs';
import type { PointResults } from '../../core/messages';
import { messageOf } from '../../core/problem';
import type { JobOptions, JobOutcome } from '../../engine/schedule/jobs/run';
import { within } from '../../engine/store/results/summary';
import type { RunLibrary, LibraryRun } from './library';
import type { EmitEvent } from './machine';

export type JobListeners = Required<Pick<JobOptions, 'signal' | 'onChoice' | 'onProgress' | 'onResults' | 'onNotice'>>;

/** The page hears of progress at most this often. */
const REPORT_MS = 100;

interface QueuedJob {
  stop: AbortController;
  ended: Promise<void>;
  /** The results so far, for a page that opens the run while it is under way. */
  results: PointResults[];
}

export class Queue {
  private readonly queued = new Map<string, QueuedJob>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly library: RunLibrary,
    private readonly emit: EmitEvent,
  ) {}

  get busy(): boolean {
    return this.queued.size > 0;
  }

  /** Settles when no run is queued or running. */
  async drained(): Promise<void> {
    while (this.busy) await this.last;
  }

  /** Settles when the run has ended, however it did. */
  add(run: LibraryRun, work: (listeners: JobListeners) => Promise<JobOutcome>): Promise<void> {
    const { id } = run.info;
    const stop = new AbortController();
    const before = this.last;
    const results: PointResults[] = [];
    const cancelled = new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
    const ended = Promise.race([before, cancelled]).then(async () => {
      const trouble = stop.signal.aborted ? run.entry.trouble : await this.execute(run, work, stop.signal, results);
      // A full disk may have no room even for the entry.
      if (trouble !== run.entry.trouble) await this.library.save(run, { trouble }).catch(() => undefined);
      const found = await this.library.inspect(run);
      this.queued.delete(id);
      this.library.update(run, { ...found, progress: undefined, ...(trouble && { trouble }) });
    });
    this.queued.set(id, { stop, ended, results });
    this.last = Promise.allSettled([before, ended]).then(() => undefined);
    this.library.update(run, { state: 'queued', trouble: undefined, resumable: false });
    return ended;
  }

  async cancel(id: string): Promise<void> {
    const job = this.queued.get(id);
    job?.stop.abort();
    await job?.ended;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.queued.keys()].reverse().map((id) => this.cancel(id)));
  }

  /** Gives nothing unless the run is under way. */
  summary({ info }: LibraryRun, width: number, from: number, count: number): PointResults | undefined {
    const job = info.state === 'running' ? this.queued.get(info.id) : undefined;
    return job && within(job.results, width, from, count);
  }

  /** Does the work, and gives the message of its failure, if any. */
  private async execute(
    run: LibraryRun,
    work: (listeners: JobListeners) => Promise<JobOutcome>,
    signal: AbortSignal,
    results: PointResults[],
  ): Promise<string | undefined> {
    const { library, emit } = this;
    let timer: NodeJS.Timeout | undefined;
    const note = (change: Partial<RunInfo>): void => {
      run.info = { ...run.info, ...change };
      timer ??= setTimeout(() => {
        timer = undefined;
        library.update(run, {});
      }, REPORT_MS);
    };
    library.update(run, { state: 'running', done: 0, failed: 0 });
    try {
      const { profile } = await work({
        signal,
        onChoice: ({ devices }) => note({ devices: [...new Set(devices.map(({ name }) => name))] }),
        onProgress: (progress) => note({ progress }),
        onNotice: (message) => emit('notice', message),
        onResults: (part) => {
          // A view would be sent with all of the buffer that it lies in.
          const own = { ...part, points: part.points.slice(), measures: part.measures.slice() };
          results.push(own);
          emit('runResults', { id: run.info.id, results: own });
          note({ done: run.info.done + own.points.length, failed: run.info.failed + own.failures.length });
          // The writer says nothing while it has only a summary to write.
          if (run.info.done === run.info.points) note({ progress: { phase: 'writing', share: 0, rate: 0 } });
        },
      });
      if (run.info.kind !== 'throwaway') emit('profile', { kind: run.info.points > 1 ? 'sweep' : 'run', profile });
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : messageOf(error);
    } finally {
      clearTimeout(timer);
    }
  }
}
