/** Keeps a link to one ssh host: it connects, connects again after a drop, and reports its state. */
import type { RemoteStatus, SshTarget } from '../../../core/bridge/remote';
import { messageOf } from '../../../core/problem';
import type { AskUser } from './askpass';
import { SshLink, type LinkOptions } from './link';
import { SshError } from './ssh';

/** The pause before another try doubles from the first of these to the second. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export interface ConnectorOptions extends Pick<LinkOptions, 'folder' | 'node' | 'onEvent'> {
  /** Readies a new link, before it counts as connected. */
  prepare: (link: SshLink) => Promise<void>;
  onDrop: () => void;
  onStatus: (status: RemoteStatus) => void;
}

export class Connector {
  status: RemoteStatus;
  private present: SshLink | undefined;
  private session = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private pauseMs = FIRST_PAUSE_MS;
  private takeAnswer: ((answer: string) => void) | undefined;
  private closed = false;

  constructor(
    private readonly target: SshTarget,
    private readonly options: ConnectorOptions,
  ) {
    this.status = { host: target.host, state: 'connecting', devices: [] };
  }

  get link(): SshLink {
    if (!this.present) throw new Error(`${this.target.host} is not connected.`);
    return this.present;
  }

  /** Connects, and lets ssh ask the user. Gives false if it was closed meanwhile. */
  async connect(): Promise<boolean> {
    if (this.present) return true;
    this.update({ state: 'connecting', trouble: undefined });
    return this.open(this.ask);
  }

  /** Connects if that takes no answer from the user. The status tells of a failure. */
  connectQuietly(): void {
    this.open(undefined).catch(() => undefined);
  }

  answer(text: string): void {
    this.takeAnswer?.(text);
  }

  update(change: Partial<RemoteStatus>): void {
    this.status = { ...this.status, ...change };
    if (!this.closed) this.options.onStatus(this.status);
  }

  close(): void {
    this.closed = true;
    this.endSession();
  }

  private readonly ask: AskUser = (prompt, withdrawn) =>
    new Promise((resolve) => {
      const clear = (): void => void (this.status.prompt === prompt && this.update({ prompt: undefined }));
      withdrawn.addEventListener('abort', clear);
      this.takeAnswer = (answer) => {
        clear();
        resolve(answer);
      };
      this.update({ prompt });
    });

  private endSession(): void {
    clearTimeout(this.timer);
    this.session.abort();
    this.present?.close();
    this.present = undefined;
  }

  private async open(ask: AskUser | undefined): Promise<boolean> {
    this.endSession();
    const { signal } = (this.session = new AbortController());
    const { folder, node } = this.options;
    const onEvent = (name: string, payload: unknown): void => {
      if (signal.aborted) return;
      if (name === 'daemonLost') this.present?.close();
      else this.options.onEvent(name, payload);
    };
    try {
      const link = await SshLink.open(this.target, { folder, node, ask, signal, onEvent });
      signal.throwIfAborted();
      this.present = link;
      await this.options.prepare(link);
      this.pauseMs = FIRST_PAUSE_MS;
      this.update({ state: 'connected', trouble: undefined });
      void link.closed.then(() => {
        if (signal.aborted) return;
        this.fail(new SshError(`The link to ${this.target.host} dropped.`, true));
        this.options.onDrop();
      });
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      this.fail(error);
      throw error;
    }
  }

  private fail(error: unknown): void {
    this.endSession();
    const isTransient = error instanceof SshError && error.isTransient;
    this.update({ state: isTransient ? 'retrying' : 'failed', trouble: messageOf(error), prompt: undefined });
    if (!isTransient) return;
    this.timer = setTimeout(() => this.connectQuietly(), this.pauseMs);
    this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
  }
}
