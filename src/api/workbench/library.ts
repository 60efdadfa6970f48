/**
 * The list of runs. Each has a folder of its own, so that two apps can share the library:
 * `entry.json`, `inputs/` with the data files as they were when it was asked for, and `results/`.
 */
import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import type { RunInfo } from '../../core/bridge/runs';
import { messageOf } from '../../core/problem';
import type { ResultsReader } from '../../engine/store/results/reader';
import type { StoredSource } from '../../engine/store/results/source';
import { PLAIN_FILE } from '../../engine/store/names';
import { ownerOf, ownPrefix } from '../../engine/store/owner';
import { jsonText } from '../../engine/store/record';
import { removeTree } from '../../engine/store/work';
import type { EmitEvent } from './machine';

const ENTRY_FILE = 'entry.json';
const SCRATCH = '.scratch-';
export const RUN_ID = /^[\w-]{1,64}$/;

const ENTRY = z.object({
  name: z.string(),
  createdAt: z.string(),
  points: z.int().min(0),
  device: z.string(),
  csv: z.enum(['plain', 'semicolon']),
  /** The experiment with its comments, and the copy of each file that it names. */
  source: z.object({ text: z.string(), copies: z.record(z.string(), z.string().regex(PLAIN_FILE)) }).optional(),
  /** The place of results that the user opened. */
  folder: z.string().optional(),
  trouble: z.string().optional(),
});
export type LibraryEntry = z.infer<typeof ENTRY>;

export interface LibraryRun {
  readonly home: string;
  entry: LibraryEntry;
  info: RunInfo;
}

export interface LibraryPlace {
  folder: string;
  /** The id of each new run starts with this. */
  idPrefix: string;
}

export const isActive = ({ info: { state } }: LibraryRun): boolean => state === 'queued' || state === 'running';

/** Ids sort by date in a file manager. */
const newId = (prefix: string): string =>
  `${prefix}${new Date().toISOString().slice(0, 19).replace(/:/g, '').replace('T', '-')}-${randomBytes(3).toString('hex')}`;

export class RunLibrary {
  /** The folder for throwaway runs and downloads. It is not in the system's temporary folder, which may be memory. */
  readonly scratch: string;
  private readonly runs = new Map<string, LibraryRun>();
  private loading: Promise<void> | undefined;

  constructor(
    private readonly place: LibraryPlace,
    private readonly reader: ResultsReader,
    private readonly emit: EmitEvent,
  ) {
    this.scratch = join(place.folder, `${SCRATCH}${ownPrefix()}tmp`);
  }

  async list(): Promise<LibraryRun[]> {
    await (this.loading ??= this.load());
    return [...this.runs.values()].sort((a, b) => b.entry.createdAt.localeCompare(a.entry.createdAt));
  }

  get(id: string): LibraryRun {
    const run = this.runs.get(id);
    if (!run) throw new Error('This run is no longer in the library.');
    return run;
  }

  /** Keeps what is needed to run an experiment, whatever then becomes of its files. */
  async add(
    given: Pick<LibraryEntry, 'name' | 'device' | 'csv'>,
    source: StoredSource,
    throwaway: boolean,
  ): Promise<LibraryRun> {
    const id = newId(this.place.idPrefix);
    const createdAt = new Date().toISOString();
    const home = this.homeOf(id, throwaway);
    try {
      const { points, copies } = await this.reader.api.keepInputs(source, home);
      const run = this.runOf(id, { ...given, createdAt, points, source: { text: source.text, copies } }, throwaway);
      await this.save(run);
      this.runs.set(id, run);
      return run;
    } catch (error) {
      await removeTree(home).catch(() => undefined);
      if (!/^E[A-Z]+:/.test(messageOf(error))) throw error;
      throw new Error(`The run cannot be kept in ${this.place.folder}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Lists results where they are, and writes nothing there. */
  async adopt(folder: string): Promise<LibraryRun> {
    const known = (await this.list()).find(({ info }) => info.folder === folder);
    if (known) return known;
    const { form, points } = await this.reader.api.overview(folder);
    if (form === 'empty')
      throw new Error(`${folder} holds no results. Choose a folder that "spikewave run" wrote: it has a run.json.`);
    const createdAt = new Date().toISOString();
    const run = this.runOf(newId(this.place.idPrefix), {
      name: basename(folder),
      createdAt,
      points,
      device: 'auto',
      csv: 'plain',
      folder,
    });
    await this.save(run);
    this.runs.set(run.info.id, run);
    this.update(run, await this.inspect(run));
    return run;
  }

  async sourceOf({ home, entry: { source }, info }: LibraryRun): Promise<StoredSource> {
    if (source) {
      const paths = Object.entries(source.copies).map(([name, copy]) => [name, join(home, copy)] as const);
      return { text: source.text, paths: Object.fromEntries(paths) };
    }
    return this.reader.api.source(info.folder);
  }

  update(run: LibraryRun, change: Partial<RunInfo>): void {
    run.info = { ...run.info, ...change };
    if (this.runs.has(run.info.id)) this.emit('runChanged', run.info);
  }

  async save(run: LibraryRun, change: Partial<LibraryEntry> = {}): Promise<void> {
    const entry = { ...run.entry, ...change };
    if (run.info.kind !== 'throwaway') await writeFile(join(run.home, ENTRY_FILE), jsonText(entry), { timeout: 1000 });
    run.entry = { ...run.entry, ...change };
  }

  /** Reads a run's present state from its folder. */
  async inspect({ entry, info }: LibraryRun): Promise<Partial<RunInfo>> {
    try {
      const found = await this.reader.api.contentsOf(info.folder);
      const { finished, form, points, startedAt, done, failed, devices, seconds, share, trouble, warnings } = found;
      if (form === 'empty' && entry.folder) throw new Error(`There are no results in ${entry.folder} any longer.`);
      return {
        state: finished ? 'finished' : 'unfinished',
        points: points ?? entry.points,
        startedAt: startedAt ?? entry.createdAt,
        trouble: finished ? undefined : (entry.trouble ?? trouble),
        // A run that never left the queue starts from the beginning.
        resumable: found.resumable ?? (!finished && !entry.folder),
        ...{ done, failed, devices, seconds, share, warnings },
      };
    } catch (error) {
      return { state: 'missing', resumable: false, trouble: messageOf(error) };
    }
  }

  forget(id: string): void {
    this.runs.delete(id);
    this.emit('runRemoved', id);
  }

  private homeOf(id: string, throwaway: boolean): string {
    return join(throwaway ? this.scratch : this.place.folder, id);
  }

  private runOf(id: string, entry: LibraryEntry, throwaway = false): LibraryRun {
    const home = this.homeOf(id, throwaway);
    const { name, points, createdAt: startedAt, folder = join(home, 'results') } = entry;
    const kind = throwaway ? 'throwaway' : entry.folder ? 'folder' : 'library';
    const info: RunInfo = {
      id,
      name,
      kind,
      state: 'queued',
      points,
      done: 0,
      failed: 0,
      startedAt,
      devices: [],
      folder,
    };
    return { home, entry, info };
  }

  private async load(): Promise<void> {
    for (const id of await readdir(this.place.folder).catch(() => [])) {
      const isAbandoned = id.startsWith(SCRATCH) && ownerOf(id.slice(SCRATCH.length))?.lives === false;
      if (isAbandoned) await removeTree(join(this.place.folder, id)).catch(() => undefined);
      if (!RUN_ID.test(id) || this.runs.has(id)) continue;
      const entry = await readFile(join(this.place.folder, id, ENTRY_FILE), 'utf8')
        .then((text) => ENTRY.parse(JSON.parse(text)))
        .catch(() => undefined);
      if (!entry) continue;
      const run = this.runOf(id, entry);
      Object.assign(run.info, await this.inspect(run));
      if (!this.runs.has(id)) this.runs.set(id, run);
    }
  }
}
