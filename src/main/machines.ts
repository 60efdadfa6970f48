/** The window's own machine and the remote one. Each request goes to the machine that has its device or its run. */
import { join } from 'node:path';
import { app, powerSaveBlocker } from 'electron';
import { RemoteMachine } from '../api/remote/client/remote-machine';
import { sshArguments } from '../api/remote/client/ssh';
import { LocalMachine } from '../api/workbench/local-machine';
import type { InputPaths, Machine } from '../api/workbench/machine';
import { isRemote, REMOTE, type SshTarget } from '../core/bridge/remote';
import type { RunInfo } from '../core/bridge/runs';
import type { LiveControl } from '../core/live';
import type { Send } from './bridge';
import { ENGINE_ROOT, NODE } from './installation';
import { libraryFolder, sshHosts } from './remembered';

const MAX_RECENT_HOSTS = 10;

/** The screen may turn off, but an idle machine does not sleep through a job. */
function stayAwake(): () => void {
  const blocker = powerSaveBlocker.start('prevent-app-suspension');
  return () => void powerSaveBlocker.stop(blocker);
}

/** With `connected`, the next window connects to that host by itself. */
function rememberHosts(connected?: SshTarget): void {
  const others = sshHosts.read().recent.filter(({ host }) => host !== connected?.host);
  const recent = connected ? [connected, ...others].slice(0, MAX_RECENT_HOSTS) : others;
  try {
    sshHosts.write({ recent, connected: connected !== undefined });
  } catch {
    // A profile that cannot be written is no reason to fail a connection.
  }
}

export class Machines {
  readonly local: LocalMachine;
  remote: RemoteMachine | undefined;
  /** The machine of the live run. */
  current: Machine;

  constructor(private readonly send: Send) {
    this.local = new LocalMachine({ root: ENGINE_ROOT, node: NODE, library: libraryFolder(), stayAwake }, send);
    this.current = this.local;
    const { recent, connected } = sshHosts.read();
    if (connected && recent.length > 0) {
      this.remote = this.newRemote(recent[0]);
      this.remote.connector.connectQuietly();
    }
  }

  /** Gives the device's machine, and the id that the device has there. */
  withDevice(id: string): { machine: Machine; device: string } {
    return { machine: this.owning(id), device: isRemote(id) ? id.slice(REMOTE.length) : id };
  }

  /** Gives the machine of a run or a device. */
  owning(id: string): Machine {
    if (!isRemote(id)) return this.local;
    if (!this.remote) throw new Error('No remote machine is connected. Choose a host in the device menu.');
    return this.remote;
  }

  control(control: LiveControl, paths: InputPaths): void {
    const { machine, device } = this.withDevice(control.device);
    if (machine !== this.current) this.current.live.stop();
    this.current = machine;
    machine.live.control({ ...control, device }, paths);
  }

  /** Lists the runs for a new page, and removes the throwaway runs of the page before it. */
  async listRuns(): Promise<RunInfo[]> {
    for (const { id, kind } of await this.local.listRuns()) if (kind === 'throwaway') await this.local.removeRun(id);
    const local = await this.local.listRuns();
    return [...((await this.remote?.listRuns()) ?? []), ...local];
  }

  /** A new host takes the place of the present one, and is dropped again if it cannot be reached. */
  async connect(target: SshTarget): Promise<boolean> {
    const { remote } = this;
    if (remote?.target.host === target.host && remote.target.program === target.program)
      return remote.connector.connect();
    // A mistyped host is refused here, and does not cost the present link.
    sshArguments(target);
    const next = this.newRemote(target);
    this.disconnect();
    this.remote = next;
    try {
      const connected = await next.connector.connect();
      if (connected) rememberHosts(target);
      return connected;
    } catch (error) {
      if (this.remote === next) this.disconnect();
      throw error;
    }
  }

  disconnect(): void {
    if (!this.remote) return;
    this.remote.close();
    if (this.current === this.remote) this.current = this.local;
    this.remote = undefined;
    rememberHosts();
    this.send('remoteChanged', null);
  }

  close(): Promise<void> {
    this.remote?.close();
    return this.local.close();
  }

  private newRemote(target: SshTarget): RemoteMachine {
    return new RemoteMachine(target, {
      local: this.local,
      folder: join(app.getPath('userData'), 'remote'),
      node: NODE,
      emit: this.send,
      onStatus: (status) => this.send('remoteChanged', status),
    });
  }
}
