import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { plural } from '../../core/format';
import type { DeviceInfo } from '../../core/messages';
import { messageOf } from '../../core/problem';
import type { Adapter } from '../host/protocol';
import { softwareDrivers } from '../places';
import { Connection } from './connection';

export interface DeviceOptions {
  /** The folder that holds package.json and the build. */
  root: string;
  /** A plain Node executable, for GPU processes. */
  node: string;
  threads?: number;
}

/** The machine's devices. Each is started on first use, and again if it has died. */
export class Devices {
  readonly cpu: DeviceInfo;
  readonly threads: number;
  readonly scripts: string;
  /** Why there are no GPUs, if looking for them failed. */
  gpuTrouble: string | undefined;
  private adapters: Promise<Adapter[]> | undefined;
  /** The process that listed the adapters, which the first GPU to be opened takes over. */
  private spare: Connection | undefined;
  private readonly started = new Set<Connection>();
  private readonly opened = new Map<string, Promise<Connection>>();

  constructor(private readonly options: DeviceOptions) {
    this.threads = options.threads ?? availableParallelism();
    this.scripts = join(options.root, 'out/node');
    this.cpu = {
      id: 'cpu',
      kind: 'cpu',
      name: `${cpus().at(0)?.model.trim() ?? 'CPU'} (${plural(this.threads, 'thread')})`,
    };
  }

  /** Best first. */
  async gpus(): Promise<DeviceInfo[]> {
    this.adapters ??= this.findAdapters();
    return (await this.adapters).map(({ name, software }, i) => ({ id: `gpu${i}`, name, kind: 'gpu', software }));
  }

  async list(): Promise<DeviceInfo[]> {
    return [this.cpu, ...(await this.gpus())];
  }

  isOpen({ id }: DeviceInfo): boolean {
    return this.opened.has(`${id}#0`);
  }

  /** A `copy` above 0 opens the same device once more. */
  open(device: DeviceInfo, copy = 0): Promise<Connection> {
    const key = `${device.id}#${copy}`;
    const known = this.opened.get(key);
    if (known) return known;
    const opening =
      device.kind === 'cpu'
        ? Promise.resolve(this.track(Connection.cpu(this.scripts, this.threads)))
        : this.openGpu(device);
    this.opened.set(key, opening);
    const forget = (): void => void this.opened.delete(key);
    opening.then((connection) => connection.once('lost', forget), forget);
    return opening;
  }

  close(): void {
    for (const connection of this.started) connection.close();
    this.started.clear();
    this.opened.clear();
  }

  private track(connection: Connection): Connection {
    this.started.add(connection);
    return connection.once('lost', () => this.started.delete(connection));
  }

  private async startGpuProcess(): Promise<{ connection: Connection; adapters: Adapter[] }> {
    const connection = this.track(Connection.gpu(this.scripts, this.options.node));
    const watchdog = setTimeout(() => connection.fail('the GPU driver did not answer for 30 s'), 30_000);
    try {
      return { connection, adapters: await connection.api.adapters(softwareDrivers(this.options.root)) };
    } finally {
      clearTimeout(watchdog);
    }
  }

  private async findAdapters(): Promise<Adapter[]> {
    try {
      const { connection, adapters } = await this.startGpuProcess();
      if (adapters.length > 0) this.spare = connection;
      else connection.close();
      return adapters;
    } catch (error) {
      this.gpuTrouble = messageOf(error).split('\n')[0];
      return [];
    }
  }

  private async openGpu({ name }: DeviceInfo): Promise<Connection> {
    this.adapters ??= this.findAdapters();
    const adapter = (await this.adapters).find((candidate) => candidate.name === name);
    if (!adapter) throw new Error(`${name} is no longer there`);
    const { spare } = this;
    this.spare = undefined;
    const connection = spare && !spare.closed ? spare : (await this.startGpuProcess()).connection;
    try {
      await connection.api.open(adapter);
    } catch (error) {
      connection.close();
      throw error;
    }
    return connection;
  }
}
