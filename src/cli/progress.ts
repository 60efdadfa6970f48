import { SingleBar } from 'cli-progress';
import { formatScaled, formatSeconds } from '../core/format';
import type { JobProgress } from '../core/messages';

/** A phase that ends sooner shows no bar. */
const QUIET_MS = 500;

/** A bar on a terminal, and a line every few seconds in a log. */
export class ProgressBar {
  private bar: SingleBar | undefined;
  private phase = { name: '', since: 0, from: 0 };

  constructor(private readonly element: string) {}

  update({ phase, share, rate }: JobProgress): void {
    const now = performance.now();
    if (this.phase.name !== phase) this.phase = { name: phase, since: now, from: share };
    // A resumed run does not begin at 0.
    const gained = share - this.phase.from;
    if (now - this.phase.since < QUIET_MS || gained <= 0) return;
    const left = `${formatSeconds(Math.max(1, ((now - this.phase.since) / 1000 / gained) * (1 - share)))} left`;
    const payload = {
      phase,
      detail: phase === 'writing' ? left : `${formatScaled(rate, `${this.element}-steps/s`)}, ${left}`,
    };
    if (this.bar) this.bar.update(share, payload);
    else this.start(share, payload);
  }

  private start(share: number, payload: object): void {
    this.bar = new SingleBar({
      format: '{phase} {bar} {percentage}%  {detail}',
      barsize: 28,
      barCompleteChar: '█',
      barIncompleteChar: '░',
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: 5000,
      gracefulExit: false,
    });
    this.bar.start(1, share, payload);
  }

  /** Clears the line. The next update draws the bar again. */
  stop(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
