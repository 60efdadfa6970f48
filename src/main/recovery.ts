/** Unsaved edits on disk, in a file for each running app. A file whose app is gone was left by a crash. */
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { messageOf } from '../core/problem';

const UNSAVED = z.object({
  name: z.string(),
  text: z.string(),
  savedText: z.string(),
  typed: z.string().optional(),
  hasFile: z.boolean(),
  path: z.string().optional(),
  inputPaths: z.record(z.string(), z.string()),
});

export type UnsavedDocument = z.infer<typeof UNSAVED>;

export interface CrashFile {
  file: string;
  kept: UnsavedDocument;
}

/** After a restart of the machine, a process id may be another program's. */
function isRunning(pid: number, started: number): boolean {
  if (pid === process.pid || started < Date.now() - uptime() * 1000) return false;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export class Recovery {
  private file = '';
  private wanted: UnsavedDocument | undefined;
  private writing: Promise<void> = Promise.resolve();
  private waiting = false;
  private failing = false;

  constructor(
    private readonly folder: string,
    private readonly warn: (message: string) => void,
  ) {
    this.startAnother();
  }

  /** Leaves what has been written as if the app had crashed. */
  startAnother(): void {
    this.file = join(this.folder, `${process.pid}-${Date.now()}.json`);
  }

  /** Writes at once, and skips versions that come faster than the disk takes them. Undefined removes the file. */
  keep(kept: UnsavedDocument | undefined): Promise<void> {
    this.wanted = kept;
    if (!this.waiting) this.writing = this.writing.then(() => this.write());
    this.waiting = true;
    return this.writing;
  }

  /** Takes over a crash file, which is removed only once its edits are safe in this app's own file. */
  async adopt({ file, kept }: CrashFile): Promise<void> {
    await this.keep(kept);
    if (!this.failing) rmSync(file, { force: true });
  }

  /** Gives the newest first. */
  crashFiles(): CrashFile[] {
    const names = statSync(this.folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(this.folder) : [];
    return names
      .flatMap((name) => {
        const file = join(this.folder, name);
        const [, pid, started] = (/^(\d+)-(\d+)\.json$/.exec(name) ?? []).map(Number);
        if (!pid || file === this.file || isRunning(pid, started)) return [];
        try {
          return [{ file, kept: UNSAVED.parse(JSON.parse(readFileSync(file, 'utf8'))), time: statSync(file).mtimeMs }];
        } catch {
          return [];
        }
      })
      .sort((a, b) => b.time - a.time);
  }

  private async write(): Promise<void> {
    this.waiting = false;
    const { file, wanted } = this;
    try {
      await (wanted ? writeFile(file, JSON.stringify(wanted), { timeout: 1000 }) : rm(file, { force: true }));
      this.failing = false;
    } catch (error) {
      if (!this.failing) this.warn(`Unsaved edits cannot be kept safe from a crash, so save them. ${messageOf(error)}`);
      this.failing = true;
    }
  }
}
