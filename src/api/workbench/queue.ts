/** Runs one job of the library at a time, and tells the page how it goes. */
import type { RunInfo } from '../../core/bridge/runs';
import type { PointResults } from '../../core/messages';
import { messageOf } from '../../core/problem';
import type { JobOptions, JobOutcome } from '../../engine/schedule/jobs/run';
import { within } from '../../engine/store/results/summary';
import type { Send } from '../../main/bridge';
import type { Library, Run } from './library';

export type Listeners = Required<Pick<JobOptions, 'signal' | 'onChoice' | 'onProgress' | 'onResults' | 'onNotice'>>;

/** The page hears of progress at most this often. */
const REPORT_MS = 100;

interface Turn {
  stop: AbortController;
  ended: Promise<void>;
  /** So far, for a page that comes late. */
  results: PointResults[];
}

export class Queue {
  private readonly turns = new Map<string, Turn>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly library: Library,
    private readonly send: Send,
  ) {}

  get busy(): boolean {
    return this.turns.size > 0;
  }

  /** Settles when the run has ended, however it did. */
  add(run: Run, work: (listeners: Listeners) => Promise<JobOutcome>): Promise<void> {
    const [{ id }, stop, before] = [run.info, new AbortController(), this.last];
    const results: PointResults[] = [];
    const cancelled = new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
    const ended = Promise.race([before, cancelled]).then(async () => {
      const trouble = stop.signal.aborted ? run.entry.trouble : await this.take(run, work, stop.signal, results);
      // A full disk may have no room even for this.
      if (trouble !== run.entry.trouble) await this.library.save(run, { trouble }).catch(() => undefined);
      const found = await this.library.look(run);
      this.turns.delete(id);
      this.library.update(run, { ...found, progress: undefined, ...(trouble && { trouble }) });
    });
    this.turns.set(id, { stop, ended, results });
    this.last = Promise.allSettled([before, ended]).then(() => undefined);
    this.library.update(run, { state: 'queued', trouble: undefined, resumable: false });
    return ended;
  }

  async cancel(id: string): Promise<void> {
    const turn = this.turns.get(id);
    turn?.stop.abort();
    await turn?.ended;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.turns.keys()].reverse().map((id) => this.cancel(id)));
  }

  /** Gives nothing unless the run is under way. */
  summary({ info }: Run, width: number, from: number, count: number): PointResults | undefined {
    const turn = info.state === 'running' ? this.turns.get(info.id) : undefined;
    return turn && within(turn.results, width, from, count);
  }

  /** Gives what went wrong. */
  private async take(
    run: Run,
    work: (listeners: Listeners) => Promise<JobOutcome>,
    signal: AbortSignal,
    results: PointResults[],
  ): Promise<string | undefined> {
    const { library, send } = this;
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
        onNotice: (message) => send('notice', message),
        onResults: (part) => {
          // A view would be sent with all of the buffer that it lies in.
          const own = { ...part, points: part.points.slice(), measures: part.measures.slice() };
          results.push(own);
          send('runResults', { id: run.info.id, results: own });
          note({ done: run.info.done + own.points.length, failed: run.info.failed + own.failures.length });
          // The writer says nothing while it has only a summary to write.
          if (run.info.done === run.info.points) note({ progress: { phase: 'writing', share: 0, rate: 0 } });
        },
      });
      if (run.info.kind !== 'throwaway') send('profile', { kind: run.info.points > 1 ? 'sweep' : 'run', profile });
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : messageOf(error);
    } finally {
      clearTimeout(timer);
    }
  }
}
