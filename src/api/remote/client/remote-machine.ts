/** A machine that the window reaches through ssh. Its runs stay there, and this end mirrors their list. */
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { REMOTE, isRemote, type RemoteStatus, type SshTarget } from '../../../core/bridge/remote';
import type { JobDone, RunCommands, RunInfo } from '../../../core/bridge/runs';
import type { CsvStyle, DeviceInfo } from '../../../core/messages';
import { InputError } from '../../../core/problem';
import { ResultFolder } from '../../../engine/store/folder';
import { rename } from '../../../engine/store/inputs/rename';
import { experimentOf, keepInputs } from '../../../engine/store/results/source';
import { OccupiedError, removeTree } from '../../../engine/store/work';
import { RUN_ID } from '../../workbench/library';
import type { LocalMachine } from '../../workbench/local-machine';
import type { EmitEvent, ExportOptions, Machine, MachineCommands, NewRun } from '../../workbench/machine';
import type { StoredSource, TableRequest, TargetFolder } from '../../workbench/machine';
import { InputStore } from '../input-store';
import type { DaemonEvents, Download } from '../protocol';
import { Connector } from './connector';
import type { SshLink } from './link';
import { RemoteLive } from './remote-live';
import { Transfers } from './transfers';

export interface RemoteMachineOptions {
  /** The window's own machine, which writes what is fetched. */
  local: LocalMachine;
  /** A folder for the store of data files. */
  folder: string;
  /** A plain Node executable. */
  node: string;
  emit: EmitEvent;
  onStatus: (status: RemoteStatus) => void;
}

const asRemote = (device: DeviceInfo): DeviceInfo => ({ ...device, id: REMOTE + device.id });

/** Finds out early, so that nothing is solved or fetched in vain. */
function isOccupied({ folder, force }: TargetFolder): boolean {
  try {
    ResultFolder.check(folder, [], force);
    return false;
  } catch (error) {
    if (error instanceof OccupiedError) return true;
    throw error;
  }
}

export class RemoteMachine implements Machine {
  readonly connector: Connector;
  readonly live: RemoteLive;
  private readonly store: InputStore;
  private readonly runs = new Map<string, RunInfo>();
  private readonly transfers = new WeakMap<SshLink, Transfers>();

  /** It connects only when its connector is told to. */
  constructor(
    readonly target: SshTarget,
    private readonly options: RemoteMachineOptions,
  ) {
    const { folder, node, emit, onStatus } = options;
    this.store = new InputStore(join(folder, 'inputs'));
    this.live = new RemoteLive(() => this.session(), emit);
    this.connector = new Connector(target, {
      ...{ folder, node, onStatus },
      onEvent: (name, payload) => {
        if (Object.hasOwn(this.listeners, name)) this.listeners[name as keyof DaemonEvents]?.(payload as never);
      },
      prepare: (link) => this.prepare(link),
      onDrop: () => {
        if (this.live.isActive)
          emit('liveFailed', `The link to ${target.host} dropped. The live run starts again when it is back.`);
        this.forgetRuns(({ kind }) => kind === 'throwaway');
      },
    });
  }

  async call<Name extends keyof MachineCommands>(
    name: Name,
    ...args: Parameters<MachineCommands[Name]>
  ): Promise<ReturnType<MachineCommands[Name]>> {
    return (await this.connector.link.call('command', [name, args])) as ReturnType<MachineCommands[Name]>;
  }

  listRuns(): Promise<RunInfo[]> {
    const kept = [...this.runs.values()].filter(({ kind }) => kind !== 'throwaway');
    return Promise.resolve(kept.sort((a, b) => b.startedAt.localeCompare(a.startedAt)));
  }

  infoOf(id: string): RunInfo {
    const run = this.runs.get(id);
    if (!run) throw new Error(`This run is no longer on ${this.target.host}.`);
    return run;
  }

  async startRun(source: StoredSource, run: NewRun): Promise<string> {
    const { link, transfers } = this.session();
    return link.call('startRun', [source.text, await transfers.sendInputs(experimentOf(source)), run]);
  }

  /** The paths are those of new copies that include no other file, so the experiment can reach nothing else here. */
  async sourceOf(id: string): Promise<StoredSource> {
    const { text, paths } = await this.fetchExperiment(id);
    if (Object.keys(paths).length === 0) return { text, paths };
    const folder = join(this.options.local.runs.library.scratch, this.infoOf(id).id);
    try {
      const copies = Object.entries(keepInputs({ text, paths }, folder).copies);
      return { text, paths: Object.fromEntries(copies.map(([name, copy]) => [name, join(folder, copy)])) };
    } catch (error) {
      // An experiment that this release refuses can still be opened and mended.
      if (error instanceof InputError) return { text, paths: {} };
      throw error;
    }
  }

  async runExperiment(id: string): Promise<ReturnType<RunCommands['runExperiment']>> {
    const { paths, ...experiment } = await this.fetchExperiment(id);
    return { ...experiment, inputs: await this.options.local.runs.reader.api.readInputs(paths) };
  }

  async removeRun(id: string): Promise<void> {
    if (this.runs.has(id)) await this.connector.link.call('removeRun', [id]);
  }

  async saveTable(request: TableRequest, path: string): Promise<void> {
    const { link, transfers } = this.session();
    const partial = `${path}.${process.pid}.partial`;
    try {
      await transfers.fetchFile(await link.call('offerTable', [request]), partial);
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  }

  async saveRun(id: string, csv: CsvStyle, target: TargetFolder): Promise<'saved' | 'occupied'> {
    if (isOccupied(target)) return 'occupied';
    const { link, transfers } = this.session();
    return this.fetchResults(transfers, await link.call('offerRun', [id]), csv, target);
  }

  async exportRun(source: StoredSource, options: ExportOptions): Promise<JobDone | 'occupied'> {
    if (isOccupied(options)) return 'occupied';
    const { device, csv, folder, signal, onProgress } = options;
    const { link, transfers } = this.session();
    const keys = await transfers.sendInputs(experimentOf(source));
    const offer = await link.call('offerExport', [source.text, keys, device, csv], { signal, onProgress });
    const saved = await this.fetchResults(transfers, offer.download, csv, options, signal);
    return saved === 'occupied' ? saved : { failed: offer.failed, seconds: offer.seconds, folder };
  }

  /** Closes the link. The runs leave the window's list, and go on. */
  close(): void {
    this.connector.close();
    this.forgetRuns(() => true);
  }

  /** The events that are passed on. The remote machine can speak only of runs that bear its own kind of id. */
  private readonly listeners: { [Name in keyof DaemonEvents]?: (payload: DaemonEvents[Name]) => void } = {
    packedFrame: (frame) => this.live.isActive && this.live.show(frame),
    choice: (choice) =>
      this.live.isActive && this.options.emit('choice', { ...choice, devices: choice.devices.map(asRemote) }),
    liveFailed: (message) => this.live.isActive && this.options.emit('liveFailed', message),
    runChanged: (info) => {
      if (!isRemote(info.id) || !RUN_ID.test(info.id)) return;
      const run = { ...info, host: this.target.host };
      this.runs.set(run.id, run);
      this.options.emit('runChanged', run);
    },
    runRemoved: (id) => this.forgetRuns((run) => run.id === id),
    runResults: (part) => this.runs.has(part.id) && this.options.emit('runResults', part),
    profile: (profile) => this.options.emit('profile', profile),
    sizeTiming: (timing) => this.options.emit('sizeTiming', { ...timing, device: asRemote(timing.device) }),
    notice: (message) => this.options.emit('notice', `${this.target.host}: ${message}`),
  };

  private async prepare(link: SshLink): Promise<void> {
    await this.store.prune();
    const known = new Set(this.runs.keys());
    for (const id of await link.call('announceRuns', [])) known.delete(id);
    this.forgetRuns(({ id }) => known.has(id));
    this.connector.update({ devices: (await this.call('devices')).map(asRemote) });
  }

  private session(): { link: SshLink; transfers: Transfers } {
    const { link } = this.connector;
    const transfers =
      this.transfers.get(link) ?? new Transfers(link, this.store, (transfer) => this.connector.update({ transfer }));
    this.transfers.set(link, transfers);
    return { link, transfers };
  }

  private forgetRuns(isGone: (run: RunInfo) => boolean): void {
    for (const { id } of [...this.runs.values()].filter(isGone)) {
      this.runs.delete(id);
      this.options.emit('runRemoved', id);
    }
  }

  private async fetchExperiment(id: string) {
    const { link, transfers } = this.session();
    const { name, text, standIn, keys } = await link.call('runExperiment', [id]);
    const paths: [string, string][] = [];
    for (const [file, key] of Object.entries(keys)) paths.push([file, await transfers.fetchInput(id, file, key)]);
    return { name, text, standIn, paths: Object.fromEntries(paths) };
  }

  /** The files come into a folder of their own, and are then copied under the same rules as a local run's. */
  private async fetchResults(
    transfers: Transfers,
    download: Download,
    csv: CsvStyle,
    target: TargetFolder,
    signal?: AbortSignal,
  ): Promise<'saved' | 'occupied'> {
    const { local } = this.options;
    await mkdir(local.runs.library.scratch, { recursive: true });
    const folder = await mkdtemp(join(local.runs.library.scratch, 'download-'));
    try {
      await transfers.fetchResults(download, folder, signal);
      return await local.copyResults(folder, csv, target);
    } finally {
      await removeTree(folder);
    }
  }
}
