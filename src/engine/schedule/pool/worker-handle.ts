/** Runs one job's launches on one opening of a device, one at a time. */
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
import { newSpool } from '../../store/spool';
import type { Piece } from './worker-state';
import { TICK, Watchdog } from './watchdog';

export type LaunchSettings = Pick<
  LaunchRequest,
  'experiment' | 'inputs' | 'trials' | 'folder' | 'checkpointSeconds' | 'hold'
>;

/** A launch that leads a team. If it falls silent, another device may be at fault. */
interface Leading {
  team: string;
  /** Of all its devices. */
  kind: string;
  silent: (cause: string) => void;
}

let numbers = 0;

export class Station {
  private readonly watchdog = new Watchdog();
  /** Deaths since it last finished a launch. */
  deaths = 0;
  /** A launch that was called off or has died may still be writing, so each start has files of its own. */
  spool = '';
  private readonly job = numbers++;
  /** The files of the present launch's checkpoints: its own, and the one that it went on from. */
  private checkpoints: string[] = [];
  private opened: Connection | undefined;

  constructor(
    readonly instance: DeviceInstance,
    private readonly experiment: Experiment,
    private readonly common: LaunchSettings,
    private readonly notice: (message: string) => void,
  ) {}

  get name(): string {
    return `${this.instance.label}, ${this.instance.device.name}`;
  }

  get connection(): Connection {
    return present(this.opened, 'an open device');
  }

  get dead(): boolean {
    return this.opened?.closed ?? false;
  }

  async open(devices: Devices): Promise<void> {
    this.opened = undefined;
    this.spool = newSpool(this.common.folder);
    this.opened = await openInstance(devices, this.instance);
  }

  room(bytes: number, cpuBytes?: number): Promise<number> {
    return this.ask((api) => api.availableBytes(bytes, cpuBytes));
  }

  /** A call that is no launch. */
  ask<T>(call: (api: Connection['api']) => Promise<T>): Promise<T> {
    this.watchdog.begin();
    return this.watched(({ api }) => call(api));
  }

  /** Gives nothing if it was called off in time. */
  async launch(
    { points, resources, purpose, from }: Piece,
    progressed: (share: number) => void,
    leading?: Leading,
  ): Promise<LaunchResult | undefined> {
    const { job, spool } = this;
    const { model } = this.experiment;
    const writes = !this.common.hold;
    for (const file of writes ? model.arrays(this.experiment, points[0]) : [])
      mkdirSync(dirname(join(spool, file)), { recursive: true });
    const progress = (of: number, share: number): void => {
      if (of !== job) return;
      this.watchdog.heard(share);
      progressed(share);
    };
    const notice = (of: number, message: string): void => void (of === job && this.notice(message));
    const file = newCheckpoint(this.common.folder);
    this.checkpoints = [...(writes ? [file] : []), ...(from ? [from.file] : [])];
    const keep =
      purpose === 'trial' || !writes ? undefined : { file, kind: leading?.kind ?? this.instance.device.kind };
    const request = {
      job,
      points,
      resources,
      spool,
      folder: spool,
      group: leading?.team,
      checkpoint: keep,
      from: from?.file,
    };
    if (from) this.watchdog.forgetSetup(resources);
    this.watchdog.begin(resources, points.length);
    const result = await this.watched(
      (connection) =>
        connection
          .on('progress', progress)
          .on('notice', notice)
          .api.launch({ ...this.common, ...request })
          .finally(() => connection.off('progress', progress).off('notice', notice)),
      leading?.silent,
    );
    if (Array.isArray(result)) throw new InputError(result);
    return result;
  }

  callOff(): void {
    this.opened?.tell((api) => api.cancel(this.job));
  }

  /** The furthest checkpoint of its last launch. */
  checkpoint(): Checkpoint | undefined {
    return this.checkpoints.map(checkpointAt).find(Boolean);
  }

  /** One that stays does no harm: a finished launch counts before it. */
  dropCheckpoints(): void {
    for (const file of this.checkpoints.splice(0)) rm(file, { force: true }).catch(() => undefined);
  }

  /** Moves the arrays of a launch that counts to their place among the results. */
  async keep(result: LaunchResult): Promise<void> {
    if (result.held) return;
    const { experiment, spool } = this;
    for (const file of arraysOf(experiment, result)) await rename(join(spool, file), join(this.common.folder, file));
  }

  /** It goes on after the job has ended, so that the next job does not find a hung device. */
  private async watched<T>(call: (connection: Connection) => Promise<T>, silent?: Leading['silent']): Promise<T> {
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
