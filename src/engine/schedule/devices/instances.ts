/** A list of devices, as the openings that work side by side. */
import type { DeviceInfo } from '../../../core/messages';
import type { Connection } from './connection';
import type { Devices } from './devices';

/** One opening of a device. */
export interface DeviceInstance {
  device: DeviceInfo;
  /** How many openings of this device come before it in the list. */
  copy: number;
  /** The device's id, and from its second opening on also the number of that: `cpu`, `cpu:2`. */
  label: string;
  /** Those of a CPU. */
  threads: number;
}

/** A CPU that is to use only some of its threads says how many. */
type Chosen = DeviceInfo & { threads?: number };

/** From this many on, cores are likely to be pairs of hardware threads, and a GPU's process is left a whole pair. */
const MANY_CORES = 8;

const copyAt = (chosen: DeviceInfo[], i: number): number =>
  chosen.slice(0, i).filter(({ id }) => id === chosen[i].id).length;

function labelAt(chosen: DeviceInfo[], i: number): string {
  const copy = copyAt(chosen, i);
  return copy === 0 ? chosen[i].id : `${chosen[i].id}:${copy + 1}`;
}

/** Unless the user gave a number of threads, the CPU's openings share the cores that this many GPUs' processes leave. */
export function shareCores(devices: Devices, chosen: DeviceInfo[], gpus: number): Chosen[] {
  const cpus = chosen.filter(({ kind }) => kind === 'cpu').length;
  const free = devices.threads - gpus * (devices.threads >= MANY_CORES ? 2 : 1);
  return chosen.map((device, i) => {
    const threads = Math.max(Math.ceil((free - copyAt(chosen, i)) / cpus), 1);
    const whole = device.kind === 'gpu' || !devices.sharesCores || threads === devices.threads;
    return whole ? device : { ...devices.cpuOn(threads), threads };
  });
}

export const instancesOf = (devices: Pick<Devices, 'threads'>, chosen: Chosen[]): DeviceInstance[] =>
  chosen.map((device, i) => ({
    device,
    copy: copyAt(chosen, i),
    label: labelAt(chosen, i),
    threads: device.threads ?? devices.threads,
  }));

/** For messages and records: each with its device instance's label as its id. */
export const labelled = (chosen: DeviceInfo[]): DeviceInfo[] =>
  chosen.map((device, i) => ({ ...device, id: labelAt(chosen, i) }));

export const openInstance = (devices: Devices, { device, copy, threads }: DeviceInstance): Promise<Connection> =>
  devices.open(device, copy, threads);
