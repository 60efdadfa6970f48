/** Turns a list of devices into the instances that work side by side. */
import type { DeviceInfo } from '../../../core/messages';
import type { Connection } from './connection';
import type { Devices } from './devices';

/** A device with a host of its own. A device that is listed twice has two instances. */
export interface DeviceInstance {
  device: DeviceInfo;
  /** The number of instances of this device that come before this one in the list. */
  copy: number;
  /** The device's id, with the instance's number from the second on: `cpu`, `cpu:2`. */
  label: string;
  /** The number of threads, if the device is the CPU. */
  threads: number;
}

/** A CPU that is to use only some of its threads has their number. */
type ChosenDevice = DeviceInfo & { threads?: number };

/** From this many threads on, cores are likely to have two each, so a GPU's process is left two threads. */
const MANY_CORES = 8;

const copyAt = (chosen: DeviceInfo[], i: number): number =>
  chosen.slice(0, i).filter(({ id }) => id === chosen[i].id).length;

function labelAt(chosen: DeviceInfo[], i: number): string {
  const copy = copyAt(chosen, i);
  return copy === 0 ? chosen[i].id : `${chosen[i].id}:${copy + 1}`;
}

/**
 * Shares among the CPU's instances the cores that the processes of this many GPUs leave, unless the user gave a number
 * of threads.
 */
export function shareCores(devices: Devices, chosen: DeviceInfo[], gpus: number): ChosenDevice[] {
  const cpus = chosen.filter(({ kind }) => kind === 'cpu').length;
  const free = devices.threads - gpus * (devices.threads >= MANY_CORES ? 2 : 1);
  return chosen.map((device, i) => {
    const threads = Math.max(Math.ceil((free - copyAt(chosen, i)) / cpus), 1);
    const whole = device.kind === 'gpu' || !devices.sharesCores || threads === devices.threads;
    return whole ? device : { ...devices.cpuOn(threads), threads };
  });
}

export const instancesOf = (devices: Pick<Devices, 'threads'>, chosen: ChosenDevice[]): DeviceInstance[] =>
  chosen.map((device, i) => ({
    device,
    copy: copyAt(chosen, i),
    label: labelAt(chosen, i),
    threads: device.threads ?? devices.threads,
  }));

/** Gives each device the label of its instance as its id, for messages and records. */
export const labelled = (chosen: DeviceInfo[]): DeviceInfo[] =>
  chosen.map((device, i) => ({ ...device, id: labelAt(chosen, i) }));

export const openInstance = (devices: Devices, { device, copy, threads }: DeviceInstance): Promise<Connection> =>
  devices.open(device, copy, threads);
