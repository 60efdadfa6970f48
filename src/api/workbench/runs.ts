/** What can be done with the runs of the library. */
import { join, parse } from 'node:path';
import type { OpenedFile } from '../../core/bridge/documents';
import type { RunCommands, RunInfo, RunRequest } from '../../core/bridge/runs';
import type { PointResults } from '../../core/messages';
import type { InputPaths } from '../../engine/store/inputs/disk';
import { Reader } from '../../engine/store/results/reader';
import type { Source } from '../../engine/store/results/source';
import { WORK_FOLDER } from '../../engine/store/names';
import { isResumable, removeTree } from '../../engine/store/work';
import type { Send } from '../../main/bridge';
import { libraryFolder } from '../../main/remembered';
import { isActive, Library, type Run } from './library';
import { Queue } from './queue';
import type { Solver } from './local-machine';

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
    this.library = new Library(libraryFolder(), this.reader, send);
    this.queue = new Queue(this.library, send);
  }

  /** Throwaway runs belonged to the page before this one. */
  async list(): Promise<RunInfo[]> {
    for (const { info } of await this.library.list()) if (info.kind === 'throwaway') await this.remove(info.id);
    return (await this.library.list()).map(({ info }) => info);
  }

  /** Gives its id. */
  async start(request: RunRequest, openPaths: InputPaths): Promise<string> {
    const { text, name, inputsOf } = request;
    const paths = inputsOf ? (await this.library.sourceOf(this.library.get(inputsOf))).paths : openPaths;
    return this.add(parse(name).name, { text, paths }, request);
  }

  async repeat({ id, ...request }: Parameters<RunCommands['repeatRun']>[0]): Promise<string> {
    const run = this.library.get(id);
    return this.add(run.info.name.replace(/ \(\d+\)$/, ''), await this.library.sourceOf(run), request);
  }

  resume(id: string): void {
    const run = this.library.get(id);
    if (!run.info.resumable) throw new Error('This run has nothing to resume.');
    this.enqueue(run);
  }

  async rename(id: string, name: string): Promise<void> {
    const run = this.library.get(id);
    await this.library.save(run, { name });
    this.library.update(run, { name });
  }

  async refresh(run: Run): Promise<void> {
    if (isActive(run)) return;
    const before = run.info;
    const found = await this.library.look(run);
    if (run.info === before) this.library.update(run, found);
  }

  /** `trash` takes the folder of a run of the library. */
  async remove(id: string, trash?: (home: string) => Promise<void>): Promise<void> {
    const run = this.library.get(id);
    await this.queue.cancel(id);
    const own = run.info.kind === 'library';
    if (own && (await this.reader.api.contentsOf(run.info.folder).catch(() => undefined))?.busy)
      throw new Error('Another program is running this. Stop it there first.');
    await this.library.remove(run, own ? trash : undefined);
  }

  async experiment(id: string): Promise<OpenedFile> {
    const run = this.library.get(id);
    const { text, paths } = await this.library.sourceOf(run);
    return { name: run.info.name, text, inputs: await this.reader.api.readInputs(paths) };
  }

  /** The experiment for the page to show results by, even if this release would not run it. */
  async shown(id: string): Promise<ReturnType<RunCommands['runExperiment']>> {
    const run = this.library.get(id);
    const standIn = await this.reader.api.standIn(run.info.folder, await this.library.sourceOf(run));
    return { ...(await this.experiment(id)), standIn };
  }

  summary({ id, ...request }: Parameters<RunCommands['runSummary']>[0]): PointResults | Promise<PointResults> {
    const run = this.library.get(id);
    const { measures, from, count } = request;
    return this.queue.summary(run, measures.length, from, count) ?? this.reader.api.summary(run.info.folder, request);
  }

  async close(): Promise<void> {
    await this.queue.close();
    await this.reader.close();
    await removeTree(this.library.scratch);
  }

  private async add(
    stem: string,
    source: Source,
    { device, csv = 'plain', throwaway = false }: Omit<RunRequest, 'text' | 'name'>,
  ): Promise<string> {
    const name = throwaway ? stem : await this.freeName(stem);
    const run = await this.library.add({ name, device, csv }, source, throwaway);
    this.enqueue(run);
    return run.info.id;
  }

  private enqueue(run: Run): void {
    const [{ device, csv }, { folder, kind }] = [run.entry, run.info];
    void this.queue.add(run, async (listeners) => {
      if (kind === 'folder' || isResumable(join(folder, WORK_FOLDER))) return this.solver.resume(folder, listeners);
      const options = { ...listeners, folder, device, csv, force: false, keep: kind === 'library' };
      return this.solver.run(await this.library.sourceOf(run), options);
    });
  }

  /** 'lens', then 'lens (2)'. */
  private async freeName(stem: string): Promise<string> {
    const taken = new Set((await this.library.list()).map(({ info }) => info.name));
    let name = stem;
    for (let n = 2; taken.has(name); n++) name = `${stem} (${n})`;
    return name;
  }
}
