/** What can be done with the runs of the library. */
import { join } from 'node:path';
import type { RunCommands } from '../../core/bridge/runs';
import type { PointResults } from '../../core/messages';
import { WORK_FOLDER } from '../../engine/store/names';
import type { ResultsReader } from '../../engine/store/results/reader';
import { isResumable, removeTree } from '../../engine/store/work';
import type { Jobs } from './jobs';
import { isActive, RunLibrary, type LibraryPlace, type LibraryRun } from './library';
import type { EmitEvent, NewRun, StoredSource } from './machine';
import { Queue } from './queue';

export class Runs {
  readonly library: RunLibrary;
  readonly queue: Queue;

  constructor(
    readonly reader: ResultsReader,
    place: LibraryPlace,
    private readonly jobs: Jobs,
    emit: EmitEvent,
  ) {
    this.library = new RunLibrary(place, reader, emit);
    this.queue = new Queue(this.library, emit);
  }

  /** Gives the new run's id. */
  async start(source: StoredSource, { name, device, csv, throwaway }: NewRun): Promise<string> {
    const entry = { name: throwaway ? name : await this.freeName(name), device, csv };
    const run = await this.library.add(entry, source, throwaway);
    this.enqueue(run);
    return run.info.id;
  }

  /** Lists a folder of results where it is, and gives its id. */
  async adopt(folder: string): Promise<string> {
    const { id } = (await this.library.adopt(folder)).info;
    await this.refresh(id);
    return id;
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

  async refresh(id: string): Promise<void> {
    const run = this.library.get(id);
    if (isActive(run)) return;
    const before = run.info;
    const found = await this.library.inspect(run);
    if (run.info === before) this.library.update(run, found);
  }

  /** A run's own folder is deleted, unless `trash` takes it or says to keep it. Results that were opened lie outside it. */
  async remove(id: string, trash?: (home: string) => Promise<'trashed' | 'delete' | 'keep'>): Promise<void> {
    const run = this.library.get(id);
    await this.queue.cancel(id);
    const isKept = run.info.kind === 'library';
    if (isKept && (await this.reader.api.contentsOf(run.info.folder).catch(() => undefined))?.busy)
      throw new Error('Another program is running this. Stop it there first.');
    const fate = isKept && trash ? await trash(run.home) : 'delete';
    if (fate === 'delete') await removeTree(run.home);
    if (fate !== 'keep') this.library.forget(id);
  }

  /** Gives the experiment by which the page shows a run's results, even if this release would not run it. */
  async experiment(id: string): Promise<ReturnType<RunCommands['runExperiment']>> {
    const run = this.library.get(id);
    const source = await this.library.sourceOf(run);
    const standIn = await this.reader.api.standIn(run.info.folder, source);
    return { name: run.info.name, text: source.text, inputs: await this.reader.api.readInputs(source.paths), standIn };
  }

  summary({ id, ...request }: Parameters<RunCommands['runSummary']>[0]): PointResults | Promise<PointResults> {
    const run = this.library.get(id);
    const { measures, from, count } = request;
    return this.queue.summary(run, measures.length, from, count) ?? this.reader.api.summary(run.info.folder, request);
  }

  /** The queue must have been closed. */
  async close(): Promise<void> {
    await this.reader.close();
    await removeTree(this.library.scratch);
  }

  private enqueue(run: LibraryRun): void {
    const { device, csv } = run.entry;
    const { folder, kind } = run.info;
    void this.queue.add(run, async (listeners) => {
      if (kind === 'folder' || holdsUnfinishedRun(folder)) return this.jobs.resume(folder, listeners);
      const options = { ...listeners, folder, device, csv, force: false, keep: kind === 'library' };
      return this.jobs.run(await this.library.sourceOf(run), options);
    });
  }

  /** Gives 'lens', then 'lens (2)'. */
  private async freeName(stem: string): Promise<string> {
    const taken = new Set((await this.library.list()).map(({ info }) => info.name));
    let name = stem;
    for (let n = 2; taken.has(name); n++) name = `${stem} (${n})`;
    return name;
  }
}

export const holdsUnfinishedRun = (folder: string): boolean => isResumable(join(folder, WORK_FOLDER));
