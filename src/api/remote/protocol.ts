/** What a window and the daemon of a remote machine agree on. The calls are in server/window-service.ts. */
import type { MachineEvents } from '../workbench/machine';

/** The one call that `spikewave serve` takes from a window, and the one event that it sends. Each names the real one first. */
export const WINDOW_CALL = 'window';
export const WINDOW_EVENT = 'windowEvent';

/** A window calls at least this often. After a long silence the daemon takes the link for dead. */
export const HEARTBEAT_MS = 5000;
export const SILENCE_MS = 60_000;

/** Files travel in pieces of this size, so that frames and other calls get through between them. */
export const PIECE_BYTES = 2 ** 20;

/** The key of each data file in an `InputStore`, by the name that the experiment gives the file. */
export type InputKeys = Record<string, string>;

/** Files that the window may read, until it releases the token. */
export interface Download {
  token: number;
  files: { name: string; size: number }[];
}

/** The window's answer to a frame. `heldMs` is the time from the frame's arrival until it was drawn. */
export interface FrameReceipt {
  id: number;
  heldMs: number;
  roundTripMs: number;
}

export type DaemonEvents = Omit<MachineEvents, 'frame'> & {
  packedFrame: { id: number; frame: unknown };
  /** The relay sends this when the daemon has gone. */
  daemonLost: null;
};

export type EmitToWindow = <Name extends keyof DaemonEvents>(name: Name, payload: DaemonEvents[Name]) => void;
