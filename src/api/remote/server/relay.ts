/** The service of `spikewave serve` for a window. It passes calls to the daemon, which it starts if there is none. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { holderOf } from '../../../engine/store/lock';
import { appImageOf, ROOT } from '../../installation';
import { connect, type ServeClient } from '../../serve/client';
import type { CallHandlers, Emit, Service } from '../../serve/server';
import { WINDOW_CALL, WINDOW_EVENT } from '../protocol';
import { daemonPlaces } from './places';

const START_MS = 60_000;
const POLL_MS = 50;

/** The daemon has a session of its own and none of this process's pipes, so it outlives the ssh session. */
function startDaemon(log: string): ChildProcess {
  const image = appImageOf(ROOT);
  const [program, ...args] = image ? [image] : [process.execPath, join(ROOT, 'bin/spikewave.js')];
  const output = openSync(log, 'w');
  const child = spawn(program, [...args, 'daemon'], { detached: true, stdio: ['ignore', output, output] });
  closeSync(output);
  child.on('error', () => undefined).unref();
  return child;
}

async function reachDaemon(emit: Emit): Promise<ServeClient<CallHandlers>> {
  const { folder, socket: path, log } = daemonPlaces();
  const events = { [WINDOW_EVENT]: (...args: unknown[]): void => emit(WINDOW_EVENT, ...args) };
  let child: ChildProcess | undefined;
  const deadline = Date.now() + START_MS;
  while (Date.now() < deadline) {
    try {
      const socket = createConnection(path);
      await once(socket, 'connect');
      return await connect(socket, socket, events);
    } catch {
      // A daemon that holds the lock is starting, or ending.
      if (!holderOf(folder)) {
        if (child && (child.exitCode !== null || child.signalCode !== null)) break;
        child ??= startDaemon(log);
      }
    }
    await sleep(POLL_MS);
  }
  throw new Error(`The process that holds the runs did not start. ${child ? readFileSync(log, 'utf8').trim() : ''}`);
}

export function windowRelay(emit: Emit): Service {
  let daemon: Promise<ServeClient<CallHandlers>> | undefined;
  async function open(): Promise<ServeClient<CallHandlers>> {
    const client = await reachDaemon(emit);
    void client.closed.then(() => emit(WINDOW_EVENT, 'daemonLost', null));
    return client;
  }
  return {
    calls: {
      [WINDOW_CALL]: async (context, name: string, args: never[]) =>
        (await (daemon ??= open())).call(name, args, context),
    },
    close: async () => (await daemon?.catch(() => undefined))?.close(),
  };
}
