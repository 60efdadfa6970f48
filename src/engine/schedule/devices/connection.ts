import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { CODE_RANGE_MB } from '../../system/memory';
import { pipeChannel, portChannel, type RpcChannel } from '../../host/channel';
import type { GpuHostApi, HostEvents } from '../../host/protocol';
import { killWithParent } from '../../system/kill-with-parent';
import { startThread } from '../../system/thread';

type Events = { [Name in keyof HostEvents]: Parameters<HostEvents[Name]> } & { lost: [error: Error] };

/** A device's host has died or hung. */
export class LostError extends Error {}

/** The exit status that Windows gives for an access violation. */
const ACCESS_VIOLATION = 0xc0000005;

/** The engine's end of one device's host. When the host dies, every call fails with the cause. */
export class Connection extends EventEmitter<Events> {
  readonly api: BirpcReturn<GpuHostApi, HostEvents>;
  pid: number | undefined;
  /** The error with which the connection was closed. */
  cause: Error | undefined;
  /** True if the host's process ended with an access violation on Windows. */
  crashed = false;

  static cpu(scripts: string, threads: number): Connection {
    const worker = startThread(join(scripts, 'cpu-host.js'), {
      workerData: { threads, scripts },
      resourceLimits: { codeRangeSizeMb: 2 * CODE_RANGE_MB },
    });
    const connection = new Connection(portChannel(worker), () => void worker.terminate(), [worker]);
    worker.on('error', (error) => connection.fail(`a CPU thread failed: ${error.message}`));
    return connection;
  }

  /** Starts a CPU host in the caller's own thread. It is ready at once, but blocks that thread while it computes. */
  static async cpuHere(scripts: string, threads: number): Promise<Connection> {
    const { serveCpu } = await import('../../host/cpu-host');
    const { port1, port2 } = new MessageChannel();
    const backend = await serveCpu(port2, threads, scripts);
    return new Connection(
      portChannel(port1),
      () => {
        port1.close();
        backend.close();
      },
      [],
    );
  }

  /**
   * `node` must be plain Node, since Dawn cannot read buffers back inside Electron. `selection` is added to the
   * environment.
   */
  static gpu(scripts: string, node: string, selection: Record<string, string> = {}): Connection {
    const env = { XDG_RUNTIME_DIR: tmpdir(), ...process.env, ...selection };
    const child = spawn(node, [join(scripts, 'gpu-host.js')], {
      env,
      // On Windows, a plain pipe holds up a write for as long as a read waits.
      stdio: ['ignore', 'ignore', 'pipe', 'overlapped'],
      windowsHide: true,
    });
    killWithParent(child);
    const pipe = (child.stdio[3] as Socket).on('error', () => undefined);
    const connection = new Connection(pipeChannel(pipe), () => child.kill('SIGKILL'), [
      child,
      pipe,
      child.stderr as Socket,
    ]);
    connection.pid = child.pid;
    let said = '';
    child.stderr?.on('data', (text: Buffer) => (said = (said + text.toString()).slice(-2000)));
    child.on('error', ({ message }) => connection.fail(`the GPU process could not start: ${message}`));
    child.on('close', (code, signal) => {
      const last = said.split('\n').findLast((line) => /error|lost/i.test(line) && !/^(Warning|\s+at )/.test(line));
      connection.crashed = code === ACCESS_VIOLATION;
      const end = connection.crashed ? 'an access violation' : (signal ?? `status ${String(code)}`);
      connection.fail(`the GPU process ended with ${end}${last ? ` (${last.trim()})` : ''}`);
    });
    return connection;
  }

  private constructor(
    channel: RpcChannel,
    private readonly terminate: () => void,
    private readonly handles: { ref(): unknown; unref(): unknown }[],
  ) {
    super();
    const events: HostEvents = {
      progress: (job, share) => this.emit('progress', job, share),
      notice: (job, message) => this.emit('notice', job, message),
      spooled: (job, extents) => this.emit('spooled', job, extents),
      groupMessage: (message) => this.emit('groupMessage', message),
      frame: (frame) => this.emit('frame', frame),
      liveFailed: (message) => this.emit('liveFailed', message),
    };
    this.api = createBirpc(events, { ...channel, timeout: -1 });
  }

  /** Sets whether the host keeps this process from ending. */
  keepAlive(alive: boolean): void {
    for (const handle of this.handles) handle[alive ? 'ref' : 'unref']();
  }

  get closed(): boolean {
    return this.api.$closed;
  }

  /** Sends a call whose answer nobody waits for. If the host is gone, the `lost` event has reported that. */
  tell(call: (api: Connection['api']) => Promise<unknown>): void {
    call(this.api).catch(() => undefined);
  }

  fail(cause: string): void {
    if (this.closed) return;
    const error = new LostError(cause);
    this.close(error);
    this.emit('lost', error);
  }

  close(error = new Error('the device was closed')): void {
    this.cause ??= error;
    this.api.$close(error);
    this.terminate();
  }
}
