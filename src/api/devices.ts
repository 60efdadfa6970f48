/** The devices of this machine, as a user chooses among them. */
import type { DeviceInfo } from '../core/messages';
import type { Devices } from '../engine/schedule/devices/devices';
import { whyUnreachable } from '../engine/schedule/devices/same-name';

export interface ListedDevice extends DeviceInfo {
  /** Present if the device is there but cannot be chosen, and says why. */
  unusable?: string;
}

/** Lists the CPU, and then the GPUs with the best first. A search that failed is a warning. */
export async function listDevices(devices: Devices, warn: (message: string) => void): Promise<ListedDevice[]> {
  const usable = await devices.list();
  if (devices.gpuTrouble) warn(`No WebGPU adapter was found (${devices.gpuTrouble}). Everything runs on the CPU.`);
  return [...usable, ...devices.unreachable.map((gpu) => ({ ...gpu, unusable: whyUnreachable(gpu) }))];
}
