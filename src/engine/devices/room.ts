import { Scope } from '../../core/experiment/scope';
import { largestShape, type Workload } from '../../core/experiment/shapes';
import { formatScaled } from '../../core/format';
import type { DeviceInfo } from '../../core/messages';
import { refuse } from '../../core/problem';
import { cpuRoom, hostRoom } from '../cpu/room';
import type { Connection } from './connection';
import type { Seat } from './seats';

/** Any device has this much. */
export const SURELY_FITS = 2 ** 27;

/** Refuses work of which one point is too large for a device, with the size that would fit. */
export function refuseRoom(device: Pick<DeviceInfo, 'kind' | 'name'>, room: number, work: Workload): never {
  const { points, outline } = largestShape(work);
  const { experiment } = work;
  const { path, message } = experiment.model.smaller(new Scope(experiment, points), room / outline.memoryBytes);
  const [needed, given] = [outline.memoryBytes, room].map((bytes) => formatScaled(bytes, 'B'));
  return refuse(
    path,
    `This needs ${needed} of memory, and ${device.kind === 'cpu' ? 'the CPU' : device.name} can give ${given}. ${message}`,
  );
}

export async function checkLiveRoom({ api }: Connection, device: DeviceInfo, work: Workload): Promise<void> {
  const { memoryBytes } = largestShape(work).outline;
  const room = memoryBytes > SURELY_FITS ? await api.liveRoom(memoryBytes) : Infinity;
  if (room < memoryBytes) refuseRoom(device, room, work);
}

/** The bytes that one point may take on each seat. The second opening of a device takes only points that fit twice. */
export class Rooms {
  private readonly bytes: number;
  /** A GPU is asked once, since asking takes the memory for a moment. */
  private readonly asked = new Map<string, Promise<number>>();

  constructor(
    work: Workload,
    private readonly seats: Seat[],
  ) {
    this.bytes = largestShape(work).outline.memoryBytes;
  }

  async of(
    { device: { id, kind }, copy }: Seat,
    ask: (bytes: number, cpuBytes?: number) => Promise<number>,
  ): Promise<number> {
    if (this.bytes <= SURELY_FITS) return Infinity;
    if (kind === 'cpu') return Math.min(await ask(this.bytes), hostRoom() / (copy + 1));
    const bytesOn = (deviceId: string): number =>
      this.bytes * this.seats.filter(({ device }) => device.id === deviceId).length;
    // An integrated GPU draws on the same memory as the CPU that works beside it.
    const whole = this.asked.get(id) ?? ask(bytesOn(id), this.bytes <= cpuRoom() ? bytesOn('cpu') : 0);
    this.asked.set(id, whole);
    whole.catch(() => this.asked.delete(id));
    return (await whole) / (copy + 1);
  }
}
