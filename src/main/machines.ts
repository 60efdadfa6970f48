/** Sends each request to the machine that has the device or the run. */
import { powerSaveBlocker } from 'electron';
import { LocalMachine } from '../api/workbench/local-machine';
import type { InputPaths, Machine } from '../api/workbench/machine';
import type { RunInfo } from '../core/bridge/runs';
import type { LiveControl } from '../core/live';
import type { Send } from './bridge';
import { ENGINE_ROOT, NODE } from './installation';
import { libraryFolder } from './remembered';

/** The screen may turn off, but an idle machine does not sleep through a job. */
function stayAwake(): () => void {
  const blocker = powerSaveBlocker.start('prevent-app-suspension');
  return () => void powerSaveBlocker.stop(blocker);
}

export class Machines {
  readonly local: LocalMachine;
  /** The machine of the live run. */
  current: Machine;

  constructor(send: Send) {
    this.local = new LocalMachine({ root: ENGINE_ROOT, node: NODE, library: libraryFolder(), stayAwake }, send);
    this.current = this.local;
  }

  get all(): Machine[] {
    return [this.local];
  }

  /** Gives the device's machine, and the id that it has there. */
  withDevice(device: string): { machine: Machine; device: string } {
    return { machine: this.local, device };
  }

  withRun(id: string): Machine {
    this.local.infoOf(id);
    return this.local;
  }

  control(control: LiveControl, paths: InputPaths): void {
    const { machine, device } = this.withDevice(control.device);
    if (machine !== this.current) this.current.live.stop();
    this.current = machine;
    machine.live.control({ ...control, device }, paths);
  }

  /** Lists the runs for a new page, and removes the throwaway runs of the page before it. */
  async listRuns(): Promise<RunInfo[]> {
    const list = async () => (await Promise.all(this.all.map((machine) => machine.listRuns()))).flat();
    for (const { id, kind } of await list()) if (kind === 'throwaway') await this.withRun(id).removeRun(id);
    return list();
  }

  close(): Promise<void> {
    return this.local.close();
  }
}
