import { availableParallelism, cpus } from 'node:os';
import { plural } from '../../../core/format';
import type { DeviceInfo } from '../../../core/messages';
import { messageOf } from '../../../core/problem';
import { MOST_THREADS } from '../../system/memory';
import { DAWN_NEEDS } from '../../backend/gpu/needs';
import type { Adapter } from '../../backend/gpu/adapter';
import { allotted } from './slurm-cards';
import { Connection, LostError } from './connection';
import { scriptsIn, startGpu } from './gpu-start';
import { selectionsHere, isAlone, tellApart, whyUnreachable, type Card, type AdapterEnvironment } from './same-name';

export interface DeviceOptions {
  /** The folder that holds package.json and the build. */
  root: string;
  /** A plain Node executable, for GPU processes. */
  node: string;
  threads?: number;
  /**
   * Run the CPU's host and the writer in the caller's own thread. For small work this saves the time to start threads.
   */
  inProcess?: boolean;
}

const DRIVER_TIMEOUT_MS = 30_000;

async function withDriverTimeout<T>(connection: Connection, call: Promise<T>): Promise<T> {
  const cause = `the GPU driver did not answer for ${DRIVER_TIMEOUT_MS / 1000} s`;
  const watchdog = setTimeout(() => connection.fail(cause), DRIVER_TIMEOUT_MS);
  try {
    return await call;
  } catch (error) {
    // On Windows, Dawn loads with an older C++ runtime, and then crashes at its first lock.
    if (!connection.crashed) throw error;
    const advice = `Install ${String(DAWN_NEEDS.win32)}, or update the GPU's driver`;
    throw new LostError(`${messageOf(error)} as it started. ${advice}`, { cause: error });
  } finally {
    clearTimeout(watchdog);
  }
}

const infoOf = ({ name, software }: Adapter, index: number): DeviceInfo => ({
  id: `gpu${index}`,
  name,
  kind: 'gpu',
  software,
});

/** The machine's devices. Each is started on first use, and again if it has died. */
export class Devices {
  readonly cpu: DeviceInfo;
  readonly threads: number;
  /** True if no number of threads was given, so that devices which work side by side must share the cores. */
  readonly sharesCores: boolean;
  readonly scripts: string;
  readonly inProcess: boolean;
  /**
   * The adapters that cannot be chosen, because another answers to their name. This is set once `gpus` has resolved.
   */
  unreachable: DeviceInfo[] = [];
  /** The cause, if the search for GPUs failed. */
  gpuTrouble: string | undefined;
  private cards: Promise<Card[]> | undefined;
  /** The process that listed the adapters, which the first GPU to be opened takes over. */
  private spare: Connection | undefined;
  /** A GPU may still be opening when a job ends, and no process may start after the engine has closed. */
  private closed = false;
  private alive = true;
  private readonly started = new Set<Connection>();
  private readonly opened = new Map<string, Promise<Connection>>();

  constructor(private readonly options: DeviceOptions) {
    this.threads = Math.min(options.threads ?? availableParallelism(), MOST_THREADS);
    this.scripts = scriptsIn(options.root);
    this.inProcess = options.inProcess ?? false;
    this.sharesCores = options.threads === undefined;
    this.cpu = this.cpuOn(this.threads);
  }

  cpuOn(threads: number): DeviceInfo {
    return { id: 'cpu', kind: 'cpu', name: `${cpus().at(0)?.model.trim() ?? 'CPU'} (${plural(threads, 'thread')})` };
  }

  /** Says why no card can be used, where there is a cause. It is known once `gpus` has resolved. */
  get whyNoCard(): string | undefined {
    const card = this.unreachable.find(({ software }) => !software);
    return card ? `${card.name} cannot be used: ${whyUnreachable(card)}` : this.gpuTrouble;
  }

  /** Lists the usable GPUs, with the best first. */
  async gpus(): Promise<DeviceInfo[]> {
    return (await (this.cards ??= this.findCards())).map(({ adapter }, i) => infoOf(adapter, i));
  }

  async list(): Promise<DeviceInfo[]> {
    return [this.cpu, ...(await this.gpus())];
  }

  isOpen({ id }: DeviceInfo): boolean {
    return this.opened.has(`${id}#0#${this.threads}`);
  }

  /** Opens a device, or returns its open connection. A `copy` above 0 is a further instance of the same device. */
  open(device: DeviceInfo, copy = 0, threads = this.threads): Promise<Connection> {
    const key = `${device.id}#${copy}#${threads}`;
    const known = this.opened.get(key);
    if (known) return known;
    if (this.closed) return Promise.reject(new Error('the device was closed'));
    const opening = device.kind === 'cpu' ? this.openCpu(copy, threads) : this.openGpu(device);
    this.opened.set(key, opening);
    const forget = (): void => void this.opened.delete(key);
    opening.then((connection) => connection.once('lost', forget), forget);
    return opening;
  }

  /** Idle devices stay warm, but need not keep the process from ending. */
  keepAlive(alive: boolean): void {
    this.alive = alive;
    for (const connection of this.started) connection.keepAlive(alive);
  }

  close(): void {
    this.closed = true;
    for (const connection of this.started) connection.close();
    this.started.clear();
    this.opened.clear();
  }

  private track(connection: Connection): Connection {
    this.started.add(connection);
    connection.keepAlive(this.alive);
    return connection.once('lost', () => this.started.delete(connection));
  }

  private async openCpu(copy: number, threads: number): Promise<Connection> {
    if (!this.inProcess || copy > 0) return this.track(Connection.cpu(this.scripts, threads));
    const connection = this.track(await Connection.cpuHere(this.scripts, threads));
    if (this.closed) connection.close();
    return connection;
  }

  private async startGpuProcess(
    selection?: AdapterEnvironment,
  ): Promise<{ connection: Connection; adapters: Adapter[] }> {
    if (this.closed) throw new Error('the device was closed');
    const started = startGpu(this.options.root, this.options.node, selection);
    const connection = this.track(started.connection);
    try {
      const adapters = await withDriverTimeout(connection, started.adapters());
      return { connection, adapters };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  private async findCards(): Promise<Card[]> {
    const listUnder = async (selection: AdapterEnvironment): Promise<Adapter[]> => {
      const { connection, adapters } = await this.startGpuProcess(selection);
      connection.close();
      return adapters;
    };
    try {
      const { connection, adapters } = await this.startGpuProcess();
      const { cards, unreachable } = allotted(adapters, await tellApart(adapters, selectionsHere, listUnder));
      this.unreachable = unreachable.map((adapter, i) => infoOf(adapter, cards.length + i));
      if (cards.some(({ selection }) => !selection)) this.spare = connection;
      else connection.close();
      return cards;
    } catch (error) {
      this.gpuTrouble = messageOf(error).split(/\r?\n/)[0];
      return [];
    }
  }

  private async openGpu({ id, name }: DeviceInfo): Promise<Connection> {
    const card = (await (this.cards ??= this.findCards())).find(({ adapter }, i) => infoOf(adapter, i).id === id);
    if (card?.adapter.name !== name) throw new Error(`${name} is no longer there`);
    const spare = card.selection || this.spare?.closed ? undefined : this.spare;
    if (spare) this.spare = undefined;
    const { connection, adapters } = spare ? { connection: spare } : await this.startGpuProcess(card.selection);
    try {
      if (card.selection && !(adapters && isAlone(card.adapter, adapters)))
        throw new Error(`${name} can no longer be told from the other cards of that name`);
      await withDriverTimeout(connection, connection.api.open(card.adapter));
    } catch (error) {
      connection.close();
      throw error;
    }
    return connection;
  }
}
