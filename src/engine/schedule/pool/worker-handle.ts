/** A worker of the pool: one device instance, or a process group of several that share a point. */
import type { Workload } from '../../../core/experiment/launch-groups';
import type { Division } from '../../../core/experiment/model';
import { kindOf } from '../../store/checkpoint';
import type { LaunchResult } from '../../store/launch';
import { freeHostMemory } from '../../system/memory';
import { decideSharing, type SharingMode } from '../choice/sharing';
import type { Devices } from '../devices/devices';
import { MemoryLimits, refuseTooLarge, SURELY_FITS } from '../devices/free-memory';
import type { DeviceInstance } from '../devices/instances';
import type { RankEstimate } from '../estimate/estimator';
import { DeviceHandle, type DeviceListener, type LaunchSettings } from './device-handle';
import { GroupLaunch } from './group-launch';
import type { WorkChunk } from './worker-state';

/** What all workers of a job have in common. */
export interface WorkerContext extends DeviceListener {
  devices: Devices;
  work: Workload;
  settings: LaunchSettings;
}

/** How a process group divides its point, and what is needed to divide it again. */
export interface GroupPlan {
  ranks: RankEstimate[];
  division: Division;
  mode: SharingMode;
}

export class WorkerHandle {
  /** The worker's devices, in order of rank. The first writes its rows and checkpoints. */
  devices: DeviceHandle[];
  private running: GroupLaunch | undefined;

  constructor(
    private readonly context: WorkerContext,
    instances: DeviceInstance[],
    private memory: MemoryLimits,
    private group?: GroupPlan,
  ) {
    this.devices = instances.map((instance) => this.newHandle(instance));
  }

  get label(): string {
    return this.devices.map(({ instance }) => instance.label).join('+');
  }

  get kind(): string {
    return kindOf(this.devices.map(({ instance }) => instance.device));
  }

  /** Opens the devices, and returns the bytes that one point may take. A group divides its point so that it fits. */
  async open(isWanted: () => boolean): Promise<number> {
    const opened = await Promise.allSettled(this.devices.map((device) => device.open(this.context.devices)));
    for (const outcome of opened) if (outcome.status === 'rejected') throw outcome.reason;
    // Asking a GPU for memory takes that memory for a moment, which could hinder the next job.
    if (!isWanted()) return Infinity;
    const [first] = this.devices;
    if (!this.group) return this.memory.of(first.instance, (...asked) => first.availableBytes(...asked));
    const ranks = await this.withFreeMemory(this.group);
    if (!ranks) return Infinity;
    this.divide(ranks, this.group.mode, true);
    return this.open(isWanted);
  }

  /** Returns nothing if the launch was cancelled in time. */
  launch(chunk: WorkChunk, progressed: (share: number) => void): Promise<LaunchResult | undefined> {
    this.running = this.group && new GroupLaunch(this.devices, this.group.division);
    return this.running?.run(this.context.settings, chunk, progressed) ?? this.devices[0].launch(chunk, progressed);
  }

  cancel(): void {
    (this.running ?? this.devices[0]).cancel();
  }

  /** Divides the point among the other devices. Returns false if the worker has no other. It must be opened again. */
  leaveOut(device: DeviceHandle): boolean {
    if (!this.group) return false;
    this.divide(this.group.ranks.toSpliced(this.devices.indexOf(device), 1), this.group.mode);
    return true;
  }

  private newHandle(instance: DeviceInstance): DeviceHandle {
    const { work, settings } = this.context;
    return new DeviceHandle(instance, work.experiment, settings, this.context);
  }

  private divide(offered: RankEstimate[], mode: SharingMode, mustFit = false): void {
    const { devices, work } = this.context;
    const { ranks, division, seconds } = decideSharing(work, offered, mode);
    const [{ instance, memoryShare }] = ranks;
    if (mustFit && seconds === Infinity)
      refuseTooLarge(instance.device, memoryShare * work.launchGroups[0].resources.memoryBytes, work);
    this.group = division && { ranks, division, mode };
    if (division) {
      this.devices = this.devices.filter((device) => ranks.some((rank) => rank.instance === device.instance));
      return;
    }
    // A device that is left alone keeps its label, and a CPU takes all its threads.
    const device = instance.device.kind === 'cpu' ? devices.cpu : instance.device;
    const whole = { device, copy: 0, label: instance.label, threads: devices.threads };
    this.devices = [this.newHandle(whole)];
    this.memory = new MemoryLimits(work, [whole]);
  }

  /** Asks each rank for the memory of its subdomain. If any has too little, returns the ranks with their true limits. */
  private async withFreeMemory({ ranks, division: { loads } }: GroupPlan): Promise<RankEstimate[] | undefined> {
    const { memoryBytes } = this.context.work.launchGroups[0].resources;
    if (memoryBytes <= SURELY_FITS) return undefined;
    // The instances of one device draw on the same memory, as an integrated GPU and the CPU do.
    const bytesOn = (id: string): number =>
      memoryBytes * loads.reduce((sum, load, i) => sum + (ranks[i].instance.device.id === id ? load : 0), 0);
    const limited: RankEstimate[] = [];
    for (const [i, rank] of ranks.entries()) {
      const { id, kind } = rank.instance.device;
      const wanted = bytesOn(id);
      const given = kind === 'cpu' ? freeHostMemory() : await this.devices[i].availableBytes(wanted, bytesOn('cpu'));
      limited.push(given >= wanted ? rank : { ...rank, memoryShare: (0.98 * loads[i] * given) / wanted });
    }
    return limited.some((rank, i) => rank !== ranks[i]) ? limited : undefined;
  }
}
