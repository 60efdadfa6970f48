/** What can be done with the runs of the library. */
import { join, parse } from 'node:path';
import { app, shell } from 'electron';
import type { OpenedFile } from '../../core/bridge/documents';
import type { RunCommands, RunInfo, RunRequest } from '../../core/bridge/runs';
import { readExperiment } from '../../core/experiment/load';
import { parseSource } from '../../core/experiment/source';
import type { PointResults } from '../../core/messages';
import { inputsAt, type InputPaths } from '../../engine/input-files';
import { Reader } from '../../engine/results/reader';
import { removeTree } from '../../engine/store/folder';
import type { Send } from '../bridge';
import type { Solver } from './solver';
import { isActive, Library, type Run } from './library';
import { Queue } from './queue';

export class Runs {
  readonly reader: Reader;
  readonly library: Library;
  readonly queue: Queue;

  constructor(
    scripts: string,
    private readonly solver: Solver,
    send: Send,
  ) {
    this.reader = new Reader(scripts);
    this.library = new Library(join(app.getPath('userData'), 'runs'), this.reader, send);
    this.queue = new Queue(this.library, send);
  }

  /** Throwaway runs belonged to the page before this one. */
  async list(): Promise<RunInfo[]> {
    for (const { info } of await this.library.list()) if (info.kind === 'throwaway') await this.remove(info.id);
    return (await this.library.list()).map(({ info }) => info);
  }

  async start({ text, name, device, csv = 'plain', throwaway = false }: RunRequest, paths: InputPaths): Promise<Run> {
    const experiment = readExperiment(parseSource(text).value, inputsAt(paths));
    const title = throwaway ? name : await this.freeName(parse(name).name);
    const run = await this.library.add({ name: title, device, csv }, text, experiment, throwaway);
    this.enqueue(run);
    return run;
  }

  async remove(id: string): Promise<void> {
    const run = this.library.get(id);
    await this.queue.cancel(id);
    await this.library.remove(run, run.info.kind === 'library' ? (home) => shell.trashItem(home) : undefined);
  }

  async experiment(id: string): Promise<OpenedFile> {
    const run = this.library.get(id);
    const { text, paths } = await this.library.sourceOf(run);
    return { name: run.info.name, text, inputs: await this.reader.api.readInputs(paths) };
  }

  summary({ id, ...request }: Parameters<RunCommands['runSummary']>[0]): PointResults | Promise<PointResults> {
    const run = this.library.get(id);
    const { measures, from, count } = request;
    return this.queue.summary(run, measures.length, from, count) ?? this.reader.api.summary(run.info.folder, request);
  }

  /** The folder of a run whose tables can be read. */
  written(id: string): string {
    const run = this.library.get(id);
    if (isActive(run)) throw new Error('Traces are written when the run has finished.');
    return run.info.folder;
  }

  async close(): Promise<void> {
    await this.queue.close();
    await this.reader.close();
    await removeTree(this.library.scratch);
  }

  private enqueue(run: Run): void {
    const { device, csv } = run.entry;
    void this.queue.add(run, async (listeners) =>
      this.solver.run(await this.library.sourceOf(run), {
        ...listeners,
        folder: run.info.folder,
        device,
        csv,
        force: false,
      }),
    );
  }

  /** 'lens', then 'lens 2'. */
  private async freeName(stem: string): Promise<string> {
    const taken = new Set((await this.library.list()).map(({ info }) => info.name));
    let name = stem;
    for (let n = 2; taken.has(name); n++) name = `${stem} ${n}`;
    return name;
  }
}
