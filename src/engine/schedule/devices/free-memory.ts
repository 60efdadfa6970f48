import { Scope } from '../../../core/experiment/scope';
import { largestLaunchGroup, type Workload } from '../../../core/experiment/launch-groups';
import { formatScaled } from '../../../core/format';
import type { DeviceInfo } from '../../../core/messages';
import { refuse } from '../../../core/problem';
import { freeCpuMemory, freeHostMemory } from '../../system/memory';
import type { Connection } from './connection';
import type { DeviceInstance } from './instances';

/** Every device has this much memory, so none is asked about less. */
export const SURELY_FITS = 2 ** 27;

/** Refuses work with a point that is too large for a device, and says what size would fit. */
export function refuseTooLarge(device: Pick<DeviceInfo, 'kind' | 'name'>, freeBytes: number, work: Workload): never {
  const { points, resources } = largestLaunchGroup(work);
  const { experiment } = work;
  const { path, message } = experiment.model.memoryAdvice(
    new Scope(experiment, points),
    freeBytes / resources.memoryBytes,
  );
  const [needed, given] = [resources.memoryBytes, freeBytes].map((bytes) => formatScaled(bytes, 'B'));
  return refuse(
    path,
    `This needs ${needed} of memory, and ${device.kind === 'cpu' ? 'the CPU' : device.name} can give ${given}. ${message}`,
  );
}

export async function checkLiveMemory({ api }: Connection, device: DeviceInfo, work: Workload): Promise<void> {
  const { memoryBytes } = largestLaunchGroup(work).resources;
  const freeBytes = memoryBytes > SURELY_FITS ? await api.availableLiveBytes(memoryBytes) : Infinity;
  if (freeBytes < memoryBytes) refuseTooLarge(device, freeBytes, work);
}

/** The bytes that one point may take on each device instance. A second instance takes only points that fit twice. */
export class MemoryLimits {
  private readonly bytes: number;
  /** A GPU is asked once, since asking takes the memory for a moment. */
  private readonly asked = new Map<string, Promise<number>>();

  constructor(
    work: Workload,
    private readonly instances: DeviceInstance[],
  ) {
    this.bytes = largestLaunchGroup(work).resources.memoryBytes;
  }

  async of(
    { device: { id, kind }, copy }: DeviceInstance,
    ask: (bytes: number, cpuBytes?: number) => Promise<number>,
  ): Promise<number> {
    if (this.bytes <= SURELY_FITS) return Infinity;
    if (kind === 'cpu') return Math.min(await ask(this.bytes), freeHostMemory() / (copy + 1));
    const bytesOn = (deviceId: string): number =>
      this.bytes * this.instances.filter(({ device }) => device.id === deviceId).length;
    // An integrated GPU draws on the same memory as the CPU that works beside it.
    const whole = this.asked.get(id) ?? ask(bytesOn(id), this.bytes <= freeCpuMemory() ? bytesOn('cpu') : 0);
    this.asked.set(id, whole);
    whole.catch(() => this.asked.delete(id));
    return (await whole) / (copy + 1);
  }
}
