/** The remote machine, which the window reaches through ssh. There is at most one at a time. */
import type { DeviceInfo } from '../messages';

/** The ids of the remote machine's devices and runs start with this: `remote-gpu0`. */
export const REMOTE = 'remote-';

export const isRemote = (id: string): boolean => id.startsWith(REMOTE);

export interface SshTarget {
  /** A name from the user's ssh configuration, or `[user@]host[:port]`. */
  host: string;
  /** The path of `spikewave` there. If it is empty, the program is looked for on the PATH. */
  program: string;
}

/** What ssh asks, in its own words. A `notice`, such as to touch a security key, takes no answer. */
export interface SshPrompt {
  text: string;
  kind: 'secret' | 'yes-no' | 'notice';
}

export interface RemoteStatus {
  host: string;
  /** While `retrying` the window connects again by itself. Once `failed` it waits for the user. */
  state: 'connecting' | 'connected' | 'retrying' | 'failed';
  /** Why there is no link. */
  trouble?: string;
  prompt?: SshPrompt;
  /** The devices that it had when it was last connected. */
  devices: DeviceInfo[];
  /** A large file that is on its way. */
  transfer?: { label: string; share: number };
}

export interface RemoteCommands {
  remoteStatus(): RemoteStatus | null;
  /** Gives the hosts that have been connected, with the latest first. */
  recentHosts(): SshTarget[];
  /** Answers once the machine is connected, or with false if the user gave up. */
  connectRemote(target: SshTarget): boolean;
  /** Passes the user's answer to the prompt on to ssh. */
  answerSsh(answer: string): void;
  /** Closes the link. The machine's runs go on. */
  disconnectRemote(): void;
}

export interface RemoteEvents {
  remoteChanged: RemoteStatus | null;
}
