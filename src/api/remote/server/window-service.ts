/** The calls that the daemon takes from one window. */
import { basename, dirname, join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import type { LiveControl } from '../../../core/live';
import type { CsvStyle } from '../../../core/messages';
import { ownValue } from '../../../core/schema/fields';
import type { Engine } from '../../../engine/schedule/engine';
import { RECORD_FILE } from '../../../engine/store/names';
import type { CallContext } from '../../serve/server';
import type { LocalMachine } from '../../workbench/local-machine';
import type { InputPaths, MachineCommands, NewRun, TableRequest } from '../../workbench/machine';
import { keyOf, type InputStore } from '../input-store';
import type { EmitToWindow, FrameReceipt, InputKeys } from '../protocol';
import { Downloads } from './downloads';
import { StreamedLive } from './streamed-live';

/** `engine` is the one for this window's live run. */
export function windowService(machine: LocalMachine, inputs: InputStore, engine: Engine, emit: EmitToWindow) {
  const { library, reader } = machine.runs;
  const live = new StreamedLive(engine, emit);
  const downloads = new Downloads(library.scratch);
  const uploads = new Map<string, Buffer[]>();
  const throwaways: string[] = [];
  const pathsOf = (keys: InputKeys): InputPaths =>
    Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, inputs.pathOf(key)]));
  const filesIn = async (folder: string): Promise<string[]> => [
    ...(await reader.api.contentsOf(folder)).files,
    RECORD_FILE,
  ];

  const calls = {
    heartbeat: () => undefined,
    command: (_: CallContext, name: keyof MachineCommands, args: unknown[]): Promise<unknown> =>
      machine.call(name, ...(args as Parameters<MachineCommands[typeof name]>)),

    /** Sends each kept run as an event, so that no later change overtakes it, and gives their ids. */
    async announceRuns(): Promise<string[]> {
      const kept = (await library.list()).filter(({ info }) => info.kind !== 'throwaway');
      for (const { info } of kept) emit('runChanged', info);
      return kept.map(({ info }) => info.id);
    },
    async startRun(_: CallContext, text: string, keys: InputKeys, run: NewRun): Promise<string> {
      const id = await machine.startRun({ text, paths: pathsOf(keys) }, run);
      if (run.throwaway) throwaways.push(id);
      return id;
    },
    removeRun: (_: CallContext, id: string) => machine.removeRun(id),
    /** Gives a run's experiment, with keys in place of its data files. */
    async runExperiment(_: CallContext, id: string) {
      const { inputs: files, ...rest } = await machine.runExperiment(id);
      const keys: [string, string][] = [];
      for (const [name, bytes] of Object.entries(files)) keys.push([name, await keyOf(name, bytes)]);
      return { ...rest, keys: Object.fromEntries(keys) };
    },

    control: (_: CallContext, control: LiveControl, keys: InputKeys) => live.control(control, pathsOf(keys)),
    frameDrawn: (_: CallContext, receipt: FrameReceipt) => live.drawn(receipt),
    stopLive: () => live.stop(),

    hasInput: (_: CallContext, key: string) => inputs.has(key),
    /** Takes the compressed pieces of a data file, in order. */
    async addInput(_: CallContext, key: string, index: number, piece: Uint8Array, isLast: boolean): Promise<void> {
      const pieces = [...(uploads.get(key) ?? []).slice(0, index), inflateRawSync(piece)];
      uploads.set(key, pieces);
      if (!isLast) return;
      uploads.delete(key);
      await inputs.add(key, Buffer.concat(pieces));
    },

    async offerInput(_: CallContext, id: string, name: string) {
      const path = ownValue((await machine.sourceOf(id)).paths, name);
      if (path === undefined) throw new Error(`This run has no data file ${name}.`);
      return downloads.offer(dirname(path), [basename(path)]);
    },
    offerTable: (_: CallContext, request: TableRequest) =>
      downloads.offerNew(async (folder) => {
        await machine.saveTable(request, join(folder, 'table.csv'));
        return ['table.csv'];
      }),
    async offerRun(_: CallContext, id: string) {
      const { folder } = machine.infoOf(id);
      return downloads.offer(folder, await filesIn(folder));
    },
    async offerExport(context: CallContext, text: string, keys: InputKeys, device: string, csv: CsvStyle) {
      const outcome = { failed: 0, seconds: 0 };
      const download = await downloads.offerNew(async (folder) => {
        const options = { ...context, folder, force: false, device, csv };
        const done = await machine.exportRun({ text, paths: pathsOf(keys) }, options);
        if (done !== 'occupied') Object.assign(outcome, { failed: done.failed, seconds: done.seconds });
        return filesIn(folder);
      });
      return { ...outcome, download };
    },
    readPiece: (_: CallContext, token: number, index: number, offset: number) => downloads.read(token, index, offset),
    release: (_: CallContext, token: number) => downloads.release(token),
  };

  /** Kept runs go on. All else that the window began ends with it. */
  async function close(): Promise<void> {
    live.stop();
    await Promise.allSettled([downloads.close(), ...throwaways.map((id) => machine.removeRun(id))]);
  }

  return { calls, close };
}

export type WindowCalls = ReturnType<typeof windowService>['calls'];
