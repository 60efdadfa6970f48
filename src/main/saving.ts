/** Asks where results go, and has their machine write them there. */
import { basename, parse } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import type { TableRequest, TargetFolder } from '../api/workbench/machine';
import { holdsUnfinishedRun } from '../api/workbench/runs';
import { excelWarning } from '../api/workbench/tables';
import type { JobDone, JobRequest, RunInfo } from '../core/bridge/runs';
import type { CsvStyle } from '../core/messages';
import type { Send } from './bridge';
import { askWhereToSave } from './dialogs';
import type { Documents } from './documents';
import type { Machines } from './machines';

/** Makes a file's name of a run's, which may hold any character. */
export const stemOf = ({ name }: RunInfo): string =>
  name
    .replace(/[^\p{L}\p{N}_.-]+/gu, '-')
    .replace(/^[.-]+|[.-]+$/g, '')
    .slice(0, 60) || 'run';

export class Saving {
  private exporting: AbortController | undefined;

  constructor(
    private readonly machines: Machines,
    private readonly window: BrowserWindow,
    private readonly documents: Documents,
    private readonly send: Send,
  ) {}

  async table(request: TableRequest): Promise<string | null> {
    const { id, file, point } = request;
    const machine = this.machines.owning(id);
    const run = machine.infoOf(id);
    if (run.state !== 'finished' && point === undefined) throw new Error('The run has not finished.');
    const which = point !== undefined && run.points > 1 ? `-point-${point}` : '';
    const path = await askWhereToSave(this.window, {
      defaultPath: this.documents.suggest(`${stemOf(run)}${which}-${parse(file).name}.csv`),
      filters: [{ name: 'CSV', extensions: ['csv'] }],
    });
    if (!path) return null;
    await machine.saveTable(request, path);
    if (await this.machines.local.copier.api.passesExcel(path)) this.send('runWarning', excelWarning([basename(path)]));
    return path;
  }

  allFiles(id: string, csv: CsvStyle): Promise<string | null> {
    const machine = this.machines.owning(id);
    const run = machine.infoOf(id);
    if (run.state !== 'finished') throw new Error('The run has not finished.');
    return this.intoFolder(`${stemOf(run)}-results`, async (target) =>
      (await machine.saveRun(id, csv, target)) === 'saved' ? target.folder : 'occupied',
    );
  }

  exportRun({ text, name, csv = 'plain', ...request }: JobRequest): Promise<JobDone | null> {
    const { machine, device } = this.machines.withDevice(request.device);
    return this.intoFolder(`${parse(name).name}-results`, async (target) => {
      if (this.exporting) throw new Error('Another export is still running.');
      const { signal } = (this.exporting = new AbortController());
      try {
        return await machine.exportRun(
          { text, paths: this.documents.inputPaths },
          {
            ...target,
            device,
            csv,
            signal,
            onProgress: (progress) => this.send('progress', { ...progress, kind: 'export' }),
          },
        );
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      } finally {
        this.exporting = undefined;
      }
    });
  }

  cancelExport(): void {
    this.exporting?.abort();
  }

  /** `write` gives null if it was cancelled. */
  private async intoFolder<T>(
    name: string,
    write: (target: TargetFolder) => Promise<T | 'occupied' | null>,
  ): Promise<T | null> {
    const folder = await askWhereToSave(this.window, {
      title: 'Name a folder for the results',
      buttonLabel: 'Export',
      defaultPath: this.documents.suggest(name),
    });
    if (!folder) return null;
    let written = await write({ folder, force: false });
    if (written === 'occupied' && (await this.mayReplace(folder))) written = await write({ folder, force: true });
    if (written === 'occupied' || written === null) return null;
    const long = await this.machines.local.copier.api.tablesPastExcel(folder);
    if (long.length > 0) this.send('runWarning', excelWarning(long));
    return written;
  }

  private async mayReplace(folder: string): Promise<boolean> {
    const held = holdsUnfinishedRun(folder) ? 'an unfinished run. Replace it?' : 'results. Replace them?';
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message: `${basename(folder)} already holds ${held}`,
      detail: 'Only the files that a run wrote are replaced.',
      buttons: ['Replace', 'Cancel'],
      defaultId: 1,
      cancelId: 1,
    });
    return response === 0;
  }
}
