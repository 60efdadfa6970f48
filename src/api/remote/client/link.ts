/** One ssh session with a remote machine, from its start until it drops. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SshTarget } from '../../../core/bridge/remote';
import { connect, LinkError, VersionError, type ServeClient } from '../../serve/client';
import type { CallContext, CallHandlers } from '../../serve/server';
import { HEARTBEAT_MS, WINDOW_CALL, WINDOW_EVENT } from '../protocol';
import type { WindowCalls } from '../server/window-service';
import { startAskpass, type AskUser } from './askpass';
import { explainExit, otherVersion, sshArguments, SshError } from './ssh';

const WINDOWS = process.platform === 'win32';
const STDERR_KEPT = 8000;
const EXIT_MS = 2000;
/** The round trip is the least among this many heartbeats, since any one may have waited behind a frame. */
const ROUND_TRIPS_KEPT = 12;

export interface LinkOptions {
  /** A folder of the user's, and a plain Node executable, for the script that passes on ssh's questions. */
  folder: string;
  node: string;
  /** Without it, a question from ssh is a failure. */
  ask?: AskUser;
  /** Ends the session, at any time. */
  signal: AbortSignal;
  onEvent: (name: string, payload: unknown) => void;
}

type CallArguments<Name extends keyof WindowCalls> =
  Parameters<WindowCalls[Name]> extends [unknown, ...infer Rest] ? Rest : [];

async function startSession(target: SshTarget, options: LinkOptions): Promise<ServeClient<CallHandlers>> {
  const { host } = target;
  // On Windows the script would be a batch file, which cannot take a host's words safely.
  const args = [...(WINDOWS ? ['-o', 'BatchMode=yes'] : []), ...sshArguments(target)];
  let failure: SshError | undefined;
  // ssh is ended before it gets an answer, so that the host counts no failed login.
  const refuse: AskUser = () => {
    failure = new SshError(`ssh needs an answer from you to connect to ${host}.`);
    ssh.kill();
    return new Promise(() => undefined);
  };
  const askpass = WINDOWS ? undefined : await startAskpass(options.folder, options.node, options.ask ?? refuse);
  // In a session of its own, ssh cannot ask on the terminal from which the window was started.
  const ssh = spawn('ssh', args, {
    env: { ...process.env, ...askpass?.env },
    detached: !WINDOWS,
    windowsHide: true,
    signal: options.signal,
  });
  let stderr = '';
  ssh.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
  ssh.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') failure = new SshError('ssh was not found on this computer. Install the OpenSSH client.');
  });
  const ended = once(ssh, 'close').catch(() => undefined);
  try {
    const client = await connect(ssh.stdout, ssh.stdin, { [WINDOW_EVENT]: options.onEvent });
    void client.closed.then(() => ssh.kill());
    return client;
  } catch (error) {
    if (error instanceof VersionError) failure = otherVersion(host, `Spikewave ${error.serverVersion.slice(0, 40)}`);
    // A shared connection that ssh leaves in the background keeps stderr open.
    else await Promise.race([ended, sleep(EXIT_MS)]);
    ssh.kill();
    throw failure ?? explainExit(target, ssh.exitCode, stderr);
  } finally {
    await askpass?.close();
  }
}

export class SshLink {
  readonly closed: Promise<unknown>;
  private roundTrips: number[] = [];

  static async open(target: SshTarget, options: LinkOptions): Promise<SshLink> {
    const link = new SshLink(target.host, await startSession(target, options));
    // The first call waits for the daemon to start, so the second tells the round trip.
    await link.heartbeat();
    await link.heartbeat();
    return link;
  }

  private constructor(
    private readonly host: string,
    private readonly client: ServeClient<CallHandlers>,
  ) {
    const timer = setInterval(() => void this.heartbeat().catch(() => undefined), HEARTBEAT_MS);
    this.closed = client.closed.finally(() => clearInterval(timer));
  }

  get roundTripMs(): number {
    return Math.min(...this.roundTrips);
  }

  async call<Name extends keyof WindowCalls>(
    name: Name,
    args: CallArguments<Name>,
    context?: Partial<CallContext>,
  ): Promise<Awaited<ReturnType<WindowCalls[Name]>>> {
    try {
      return (await this.client.call(WINDOW_CALL, [name, args] as never[], context)) as never;
    } catch (error) {
      throw error instanceof LinkError ? new SshError(`The link to ${this.host} dropped.`, true) : error;
    }
  }

  close(): void {
    this.client.close();
  }

  private async heartbeat(): Promise<void> {
    const start = performance.now();
    await this.call('heartbeat', []);
    this.roundTrips = [...this.roundTrips, performance.now() - start].slice(-ROUND_TRIPS_KEPT);
  }
}
