/** Starts the process of a GPU, perhaps ahead of the engine that will use it. */
import { join } from 'node:path';
import type { Adapter } from '../../backend/gpu/adapter';
import { softwareDrivers } from '../../system/paths';
import { Connection } from './connection';
import type { AdapterEnvironment } from './same-name';

export interface StartedGpu {
  connection: Connection;
  /** Lists the adapters, once. */
  adapters: () => Promise<Adapter[]>;
}

let ahead: StartedGpu | undefined;

export const scriptsIn = (root: string): string => join(root, 'out/node');

/** Takes the process that was started ahead, if there is one and it will do. */
export function startGpu(root: string, node: string, selection?: AdapterEnvironment): StartedGpu {
  const waiting = selection ? undefined : ahead;
  if (waiting) ahead = undefined;
  if (waiting && !waiting.connection.closed) return waiting;
  const connection = Connection.gpu(scriptsIn(root), node, selection);
  let listed: Promise<Adapter[]> | undefined;
  return { connection, adapters: () => (listed ??= connection.api.adapters(softwareDrivers(root))) };
}

/** Until an engine takes the process, it does not keep this one from ending. It ends with this one. */
export function startAhead(root: string, lists: boolean): void {
  ahead = startGpu(root, process.execPath);
  ahead.connection.keepAlive(false);
  if (lists) ahead.adapters().catch(() => undefined);
}
