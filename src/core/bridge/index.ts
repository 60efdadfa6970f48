/** The one bridge between the window and the main process. The window never names a path on its own computer. */
import type { DesktopCommands, DesktopEvents } from './desktop';
import type { DocumentCommands, DocumentEvents } from './documents';
import type { ExportCommands } from './exports';
import type { LiveCommands, LiveEvents } from './live';
import type { ProfilingCommands, ProfilingEvents } from './profiling';
import type { RemoteCommands, RemoteEvents } from './remote';
import type { RunCommands, RunEvents } from './runs';

/** A command gives null where the user cancelled it. */
export type BridgeCommands = DesktopCommands &
  DocumentCommands &
  ExportCommands &
  LiveCommands &
  RemoteCommands &
  RunCommands &
  ProfilingCommands;

export type BridgeEvents = DesktopEvents &
  DocumentEvents &
  LiveEvents &
  RemoteEvents &
  RunEvents &
  ProfilingEvents & { notice: string };

export type Reply<Value> = { value: Value } | { error: string };

export interface Bridge {
  call<Name extends keyof BridgeCommands>(
    name: Name,
    ...args: Parameters<BridgeCommands[Name]>
  ): Promise<Reply<ReturnType<BridgeCommands[Name]>>>;
  on<Name extends keyof BridgeEvents>(name: Name, listener: (payload: BridgeEvents[Name]) => void): void;
}

export const CALL_CHANNEL = 'spikewave:call';
export const eventChannel = (name: keyof BridgeEvents): string => `spikewave:event:${name}`;
