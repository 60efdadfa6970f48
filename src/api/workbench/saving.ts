/** Asks where results go, and copies them there. */
import { basename, join } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import type { RunCommands } from '../../core/bridge/runs';
import { formatCount } from '../../core/format';
import type { CsvStyle } from '../../core/messages';
import { EXCEL_ROWS } from '../../engine/store/results/copy';
import { Reader } from '../../engine/store/results/reader';
import { WORK_FOLDER } from '../../engine/store/names';
import { isResumable } from '../../engine/store/work';
import type { Send } from '../../main/bridge';
import { askWhereToSave } from '../../main/dialogs';
import type { Documents } from '../../main/documents';
import type { Run } from './library';

/** A run's name may hold anything. */
export const stemOf = ({ info }: Run): string =>
  info.name
    .replace(/[^\p{L}\p{N}_.-]+/gu, '-')
    .replace(/^[.-]+|[.-]+$/g, '')
    .slice(0, 60) || 'run';

export class Saving {
  /** Its own, so that a long copy holds up no plot. */
  private readonly reader: Reader;
  private underWay: Promise<unknown> = Promise.resolve();

  constructor(
    scripts: string,
    private readonly window: BrowserWindow,
    private readonly documents: Documents,
    private readonly send: Send,
  ) {
    this.reader = new Reader(scripts);
  }

  async table(run: Run, request: Parameters<RunCommands['saveRunTable']>[0]): Promise<string | null> {
    const { file, point } = request;
    if (run.info.state !== 'finished' && point === undefined) throw new Error('The run has not finished.');
    const which = point !== undefined && run.info.points > 1 ? `-point-${point}` : '';
    const filePath = await askWhereToSave(this.window, {
      defaultPath: this.documents.suggest(`${stemOf(run)}${which}-${basename(file)}`),
      filters: [{ name: 'CSV', extensions: ['csv'] }],
    });
    if (!filePath) return null;
    await this.finishing(this.reader.api.saveTable(run.info.folder, request, filePath));
    if (await this.reader.api.passesExcel(filePath)) this.warn([basename(filePath)]);
    return filePath;
  }

  all(run: Run, csv: CsvStyle): Promise<string | null> {
    if (run.info.state !== 'finished') throw new Error('The run has not finished.');
    return this.intoFolder(`${stemOf(run)}-results`, async (folder, force) =>
      (await this.finishing(this.reader.api.saveRun(run.info.folder, folder, csv, force))) ? folder : 'occupied',
    );
  }

  /** `write` gives null if it was cancelled. */
  async intoFolder<T>(
    name: string,
    write: (folder: string, force: boolean) => Promise<T | 'occupied' | null>,
  ): Promise<T | null> {
    const filePath = await askWhereToSave(this.window, {
      title: 'Name a folder for the CSV files',
      buttonLabel: 'Export',
      defaultPath: this.documents.suggest(name),
    });
    if (!filePath) return null;
    let written = await write(filePath, false);
    if (written === 'occupied') {
      const held = isResumable(join(filePath, WORK_FOLDER))
        ? 'an unfinished run. Replace it?'
        : 'results. Replace them?';
      const { response } = await dialog.showMessageBox(this.window, {
        type: 'warning',
        message: `${basename(filePath)} already holds ${held}`,
        detail: 'Only the files that a run wrote are replaced.',
        buttons: ['Replace', 'Cancel'],
        defaultId: 1,
        cancelId: 1,
      });
      if (response === 0) written = await write(filePath, true);
    }
    if (written === 'occupied' || written === null) return null;
    this.warn(await this.reader.api.tablesPastExcel(filePath));
    return written;
  }

  /** A copy that has begun is finished first. */
  async close(): Promise<void> {
    await this.underWay;
    await this.reader.close();
  }

  private finishing<T>(copy: Promise<T>): Promise<T> {
    this.underWay = Promise.allSettled([this.underWay, copy]).then(() => undefined);
    return copy;
  }

  private warn(files: string[]): void {
    if (files.length === 0) return;
    this.send(
      'runWarning',
      `${files.join(' and ')} ${files.length > 1 ? 'have' : 'has'} more than the ${formatCount(EXCEL_ROWS)} rows that Excel opens. ` +
        'Nothing is missing from the file, and pandas or R read all of it. For Excel, save one point, or lengthen the sample interval.',
    );
  }
}
