/** Starts a GPU's process before the rest of the program has loaded. It therefore imports as little as it can. */
import { hasSeenCard } from '../engine/schedule/devices/cache';
import { startAhead } from '../engine/schedule/devices/gpu-start';
import { ADDRESS_LIMIT, ROOT } from './installation';

/**
 * `device` is what a run asks for. A run on `auto` may be too short for a GPU, so its process leaves the driver alone
 * until it is asked. Under a limit on address space, the program is about to start again.
 */
export function startGpuAhead(device = ''): void {
  const isNamed = /^gpu/.test(device);
  if (ADDRESS_LIMIT === Infinity && (isNamed || (device === 'auto' && hasSeenCard()))) startAhead(ROOT, isNamed);
}
