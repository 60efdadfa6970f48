/** Runs one job's launches on one device instance, one at a time, under a watchdog. */
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { present } from '../../../core/assert';
import type { Experiment } from '../../../core/experiment/experiment';
import { InputError } from '../../../core/problem';
import type { Connection } from '../devices/connection';
import type { Devices } from '../devices/devices';
import { openInstance, type DeviceInstance } from '../devices/instances';
import { rename } from '../../store/inputs/rename';
import type { LaunchRequest } from '../../host/protocol';
import type { LaunchResult } from '../../store/launch';
import { arraysOf } from '../../store/arrays';
import { checkpointAt, newCheckpoint, type Checkpoint } from '../../store/checkpoint';
import { newSpool, type SpooledRows, type SpoolExtent } from '../../store/spool';
import type { WorkChunk } from './worker-state';
import { TICK, Watchdog } from './watchdog';

export type LaunchSettings = Pick<
  LaunchRequest,
  'experiment' | 'inputs' | 'trials' | 'folder' | 'checkpointSeconds' | 'hold'
>;

/** Describes the process group in which the device is rank 0. */
interface LedGroup {
  id: string;
  /** The kind of all the group's devices together. */
  kind: string;
  /** Called in place of ending a silent device, since it may only be waiting for another rank. */
  silent: (cause: string) => void;
}

export interface DeviceListener {
  notice(message: string): void;
  /** Hears where the rows of an unfinished launch lie so far. The launch may yet fail. */
  spooled?(rows: SpooledRows): void;
}

let nextJob = 0;

export class DeviceHandle {
  private readonly watchdog = new Watchdog();
  /** How often the device has died since it last finished a launch. */
  deaths = 0;
  /** A launch that has failed may still be running, so each opening has spool files and a job number of its own. */
  spool = '';
  private job = -1;
  /** The files of the present launch's checkpoints: its own, and the one that it went on from. */
  private checkpoints: string[] = [];
  private opened: Connection | undefined;
  private openingError: unknown;

  constructor(
    readonly instance: DeviceInstance,
    private readonly experiment: Experiment,
    private readonly settings: LaunchSettings,
    private readonly listener: DeviceListener,
  ) {}

  get name(): string {
    return `${this.instance.label}, ${this.instance.device.name}`;
  }

  get connection(): Connection {
    return present(this.opened, 'an open device');
  }

  /** The error with which the device died or failed to open, if it did. */
  get failure(): unknown {
    return this.openingError ?? this.opened?.cause;
  }

  async open(devices: Devices): Promise<void> {
    this.opened = this.openingError = undefined;
    this.spool = newSpool(this.settings.folder);
    this.job = nextJob++;
    try {
      this.opened = await openInstance(devices, this.instance);
    } catch (error) {
      this.openingError = error;
      throw error;
    }
  }

  availableBytes(bytes: number, cpuBytes?: number): Promise<number> {
    return this.ask((api) => api.availableBytes(bytes, cpuBytes));
  }

  /** Makes a call other than a launch, under the watchdog. */
  ask<T>(call: (api: Connection['api']) => Promise<T>): Promise<T> {
    this.watchdog.begin();
    return this.watched(({ api }) => call(api));
  }

  /** Returns nothing if the launch was cancelled in time. */
  async launch(
    { points, resources, purpose, from }: WorkChunk,
    progressed: (share: number) => void,
    group?: LedGroup,
  ): Promise<LaunchResult | undefined> {
    const { job, spool } = this;
    const { model } = this.experiment;
    const writes = !this.settings.hold;
    for (const file of writes ? model.arrays(this.experiment, points[0]) : [])
      mkdirSync(dirname(join(spool, file)), { recursive: true });
    const progress = (of: number, share: number): void => {
      if (of !== job) return;
      this.watchdog.heard(share);
      progressed(share);
    };
    const notice = (of: number, message: string): void => void (of === job && this.listener.notice(message));
    const spooled = (of: number, extents: SpoolExtent[][]): void => {
      if (of === job && purpose !== 'benchmark') this.listener.spooled?.({ points, spool, extents });
    };
    const file = newCheckpoint(this.settings.folder);
    this.checkpoints = [...(writes ? [file] : []), ...(from ? [from.file] : [])];
    const checkpoint =
      purpose === 'benchmark' || !writes ? undefined : { file, kind: group?.kind ?? this.instance.device.kind };
    const request = {
      job,
      points,
      resources,
      spool,
      folder: spool,
      group: group?.id,
      checkpoint,
      from: from?.file,
    };
    if (from) this.watchdog.forgetSetup(resources);
    this.watchdog.begin(resources, points.length);
    const result = await this.watched(
      (connection) =>
        connection
          .on('progress', progress)
          .on('notice', notice)
          .on('spooled', spooled)
          .api.launch({ ...this.settings, ...request })
          .finally(() => connection.off('progress', progress).off('notice', notice).off('spooled', spooled)),
      group?.silent,
    );
    if (Array.isArray(result)) throw new InputError(result);
    return result;
  }

  cancel(): void {
    this.opened?.tell((api) => api.cancel(this.job));
  }

  /** Returns the furthest checkpoint of the last launch. */
  checkpoint(): Checkpoint | undefined {
    return this.checkpoints.map(checkpointAt).find(Boolean);
  }

  /** A checkpoint that cannot be removed does no harm, since a finished launch takes precedence. */
  dropCheckpoints(): void {
    for (const file of this.checkpoints.splice(0)) rm(file, { force: true }).catch(() => undefined);
  }

  /** Moves the arrays of a finished launch to their place among the results. */
  async moveArrays(result: LaunchResult): Promise<void> {
    if (result.held) return;
    const { experiment, spool } = this;
    for (const file of arraysOf(experiment, result)) await rename(join(spool, file), join(this.settings.folder, file));
  }

  /** The watchdog goes on after the job has ended, so that the next job does not find a hung device. */
  private async watched<T>(call: (connection: Connection) => Promise<T>, silent?: LedGroup['silent']): Promise<T> {
    const { connection } = this;
    if (connection.cause) throw connection.cause;
    const { watchdog } = this;
    const timer = setInterval(() => {
      const shared = connection.listenerCount('frame') > 0 || connection.listenerCount('progress') > 1;
      if (!watchdog.tick(shared)) return;
      const cause = `it did not answer for ${Math.round(watchdog.silence)} s`;
      if (silent) silent(cause);
      else connection.fail(cause);
    }, 1000 * TICK).unref();
    try {
      return await call(connection);
    } finally {
      clearInterval(timer);
    }
  }
}
