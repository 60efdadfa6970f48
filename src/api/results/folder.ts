/** Opens a folder of results. Tables and fields are read when they are asked for. */
import { existsSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isNpyTable, POINT, SUMMARY_FILE, type ResultColumn } from '../../core/experiment/model';
import { messageOf, refuseSource } from '../../core/problem';
import { EXPERIMENT_FILE } from '../../engine/store/names';
import { statPlain } from '../../engine/store/inputs/plain-file';
import { contentsOf } from '../../engine/store/results/folder';
import { experimentOf, readableIn } from '../../engine/store/results/source';
import { readSummary } from '../../engine/store/results/summary';
import { readTableFile } from '../../engine/store/results/tables';
import type { TableRow } from '../../engine/store/table-file';
import { columnsOf } from './columns';
import { resultsOf, type Columns, type ResultFiles, type Results } from './results';

/** The columns of text in the tables that no model declares. */
const TEXT_COLUMNS = ['status', 'cause', 'device'];
const BLOCK_VALUES = 2 ** 16;

/** A label that a spreadsheet would take for a formula is written behind an apostrophe. */
function unguarded({ labels }: ResultColumn): (text: string) => string {
  const declared = new Set(labels);
  return (text) => (!declared.has(text) && text.startsWith("'") && declared.has(text.slice(1)) ? text.slice(1) : text);
}

/** Collects the rows of tables as blocks of numbers, with each text as its index among the column's labels. */
class RowCollector {
  readonly columns: ResultColumn[];
  private readonly blocks: Float64Array[] = [];
  private readonly labels: (Map<string, number> | undefined)[];
  private block = new Float64Array(0);
  private filled = 0;

  constructor(header: string[], declared: ResultColumn[] | undefined) {
    const undeclared = (name: string): ResultColumn =>
      name === POINT.name ? POINT : { name, type: 'f64', labels: TEXT_COLUMNS.includes(name) ? [] : undefined };
    const byName = new Map(declared?.map((column) => [column.name, column]));
    this.columns = header.map((name) => byName.get(name) ?? undeclared(name));
    this.labels = this.columns.map(({ labels }) => labels && new Map<string, number>());
  }

  add(row: TableRow): void {
    const { labels } = this;
    if (this.filled === this.block.length) {
      this.block = new Float64Array(labels.length * Math.ceil(BLOCK_VALUES / labels.length));
      this.blocks.push(this.block);
      this.filled = 0;
    }
    for (let i = 0; i < labels.length; i++) {
      const known = labels[i];
      const text = known ? row.text(i) : '';
      if (known && !known.has(text)) known.set(text, known.size);
      this.block[this.filled++] = known?.get(text) ?? row.number(i);
    }
  }

  finish(points: number): Columns {
    const blocks = [...this.blocks.slice(0, -1), this.block.subarray(0, this.filled)];
    const columns = this.columns.map((column, i) => ({
      ...column,
      labels: this.labels[i] && [...this.labels[i].keys()].map(unguarded(column)),
    }));
    return columnsOf(columns, blocks, points);
  }
}

/** Node's `readFile` stops at 2 GiB. */
async function readLarge(path: string): Promise<Uint8Array> {
  const bytes = new Uint8Array(statPlain(path).size);
  const handle = await open(path);
  try {
    for (let at = 0, read = 1; at < bytes.length && read > 0; at += read)
      read = (await handle.read(bytes, at, Math.min(bytes.length - at, 2 ** 30), at)).bytesRead;
  } finally {
    await handle.close();
  }
  return bytes;
}

/** `parts` are the folders that hold the tables: one, or each of a run's shards. */
export function filesIn(parts: string[], files: string[], points: number): ResultFiles {
  // Every run writes its experiment anew, so that file's time tells one run in a folder from the next.
  const writtenAt = () => statSync(join(parts[0], EXPERIMENT_FILE), { throwIfNoEntry: false })?.mtimeMs;
  const opened = writtenAt();
  const checkSameRun = (): void => {
    if (writtenAt() !== opened) refuseSource(parts[0], 'These results have since been replaced or removed.');
  };
  return {
    files,
    async columns(name, only) {
      checkSameRun();
      const { model, settings } = experimentOf(await readableIn(parts[0]));
      const declared = model.tables(settings).find(({ file }) => file === name)?.columns;
      const header = readTableFile(join(parts[0], name), (file) => file.header);
      const collector = new RowCollector(header, declared);
      for (const part of parts) {
        readTableFile(join(part, name), (file) =>
          file.scan(only === undefined ? file.start : file.seek(only), (row) => {
            const point = row.number(0);
            if (row.count !== header.length || !(Number.isInteger(point) && point >= 0 && point < points))
              refuseSource(
                file.path,
                `The table is damaged: see ${isNpyTable(name) ? 'row' : 'the row at byte'} ${row.offset}.`,
              );
            if (only !== undefined && point !== only) return false;
            collector.add(row);
            return true;
          }),
        );
      }
      return collector.finish(points);
    },
    bytes(file) {
      checkSameRun();
      return readLarge(parts.map((part) => join(part, file)).find(existsSync) ?? join(parts[0], file));
    },
  };
}

function finishedContents(folder: string): ReturnType<typeof contentsOf> {
  if (!existsSync(folder)) refuseSource(folder, 'There is no such folder.');
  let contents;
  try {
    contents = contentsOf(resolve(folder));
  } catch (error) {
    refuseSource(folder, messageOf(error));
  }
  if (contents.form === 'empty') refuseSource(folder, 'This folder holds no results: it has no run.json.');
  if (!contents.finished) refuseSource(folder, `This run is not finished. ${contents.trouble ?? 'Resume it first.'}`);
  return contents;
}

/** Opens the results that a run wrote, or all of its shards if they are not merged yet. */
export function resultsInFolder(folder: string): Results {
  const {
    parts,
    files,
    points = 1,
    failed,
    devices,
    seconds = 0,
    warnings = [],
    resolutions = [],
  } = finishedContents(folder);
  const failures =
    failed > 0 && files.includes(SUMMARY_FILE)
      ? readSummary(parts, { measures: [], from: 0, count: points }).failures
      : [];
  failures.sort((a, b) => a.point - b.point);
  const facts = { folder: resolve(folder), points, failures, warnings, resolutions, devices, seconds };
  return resultsOf(facts, filesIn(parts, files, points));
}
