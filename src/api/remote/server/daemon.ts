/**
 * The process that holds a remote machine's runs, so that they outlive the ssh session that began them. Each session
 * reaches it through a Unix socket that only the user can open. It ends when it has neither a window nor a run.
 */
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { REMOTE } from '../../../core/bridge/remote';
import { Engine } from '../../../engine/schedule/engine';
import { Lock } from '../../../engine/store/lock';
import { stayAwake } from '../../awake';
import { ROOT } from '../../installation';
import { serveClient, type Emit } from '../../serve/server';
import { LocalMachine } from '../../workbench/local-machine';
import { InputStore } from '../input-store';
import { SILENCE_MS, WINDOW_EVENT } from '../protocol';
import { daemonPlaces, dataFolder } from './places';
import { windowService } from './window-service';

/** Calls `silent` once nothing has come from a socket for a long while. Its own timeout would count writes too. */
function watchSilence(socket: Socket, silent: () => void): void {
  let heard = -1;
  const timer = setInterval(() => {
    if (socket.bytesRead === heard) silent();
    heard = socket.bytesRead;
  }, SILENCE_MS / 2);
  socket.once('close', () => clearInterval(timer));
}

/** After `stop` aborts, its runs keep what they have done, and can be resumed. */
export async function runDaemon(stop: AbortSignal): Promise<void> {
  const places = daemonPlaces();
  const lock = await Lock.take(places.folder, places.folder);
  const installation = { root: ROOT, node: process.execPath };
  const listeners = new Set<Emit>();
  const machine = new LocalMachine(
    { ...installation, library: join(dataFolder(), 'runs'), idPrefix: REMOTE, stayAwake },
    (name, payload) => listeners.forEach((emit) => emit(WINDOW_EVENT, name, payload)),
  );
  const inputs = new InputStore(join(dataFolder(), 'inputs'));
  await inputs.prune();

  // A device's host has one live run at a time, so a second window gets devices of its own for that.
  let engineIsLent = false;
  async function serveWindow(socket: Socket): Promise<void> {
    const engine = engineIsLent ? new Engine(installation) : machine.engine;
    engineIsLent = true;
    watchSilence(socket, () => socket.destroy());
    const createServices = (emit: Emit) => {
      listeners.add(emit);
      socket.once('close', () => listeners.delete(emit));
      return [windowService(machine, inputs, engine, (name, payload) => emit(WINDOW_EVENT, name, payload))];
    };
    await serveClient(socket, socket, createServices, stop).catch((error: unknown) => console.error(error));
    if (engine === machine.engine) engineIsLent = false;
    else engine.close();
  }

  const windows = new Set<Promise<void>>();
  const server = createServer((socket) => {
    const served = serveWindow(socket).finally(() => windows.delete(served));
    windows.add(served);
  });
  async function untilIdle(): Promise<void> {
    await once(server, 'connection', { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => undefined);
    while (windows.size > 0 || machine.runs.queue.busy) await Promise.all([...windows, machine.runs.queue.drained()]);
  }

  try {
    rmSync(places.socket, { force: true });
    await once(server.listen(places.socket), 'listening');
    if (!stop.aborted) await Promise.race([untilIdle(), once(stop, 'abort')]);
  } finally {
    server.close();
    await Promise.all(windows);
    await machine.close();
    lock.release();
  }
}
