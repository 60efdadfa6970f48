/** Saves what the window shows. */
import { rm } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { writeFile } from 'atomically';
import type { BrowserWindow } from 'electron';
import { z } from 'zod';
import { FILE_TYPES, type ExportCommands, type ExportedColumn } from '../../core/bridge/exports';
import type { CsvStyle } from '../../core/messages';
import type { ResultColumn } from '../../core/experiment/model';
import { messageOf } from '../../core/problem';
import { rename } from '../../engine/store/inputs/rename';
import { CsvWriter } from '../../engine/store/csv';
import { ARGUMENT, type Service } from '../bridge';
import { askWhereToSave } from '../dialogs';
import type { Documents } from '../documents';

type FileType = keyof typeof FILE_TYPES;

const MAX_BYTES = 2 ** 28;
/** So many are written between two turns of the event loop. */
const FIELDS_AT_ONCE = 2 ** 16;

async function writeRows(path: string, table: ExportedColumn[], style: CsvStyle): Promise<void> {
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  const header = table.map(({ name }) => name.replace(/^(?=[\s=+@-])/, "'"));
  const columns = table.map(({ name, values }): ResultColumn =>
    Array.isArray(values)
      ? { name, type: 'f64', labels: values }
      : { name, type: values instanceof Float32Array ? 'f32' : 'f64' },
  );
  const rows = table[0].values.length;
  const each = Math.ceil(FIELDS_AT_ONCE / table.length);
  const fields = new Float64Array(each * table.length);
  const writer = new CsvWriter(path, header, style);
  try {
    for (let first = 0; first < rows; first += each) {
      let at = 0;
      for (let row = first; row < Math.min(first + each, rows); row++)
        for (const { values } of table) fields[at++] = Array.isArray(values) ? row : values[row];
      writer.rows(columns, fields, 0, at);
      await setImmediate();
    }
  } finally {
    writer.close();
  }
}

async function writeTable(path: string, table: ExportedColumn[], style: CsvStyle): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeRows(partial, table, style);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

export function exportService(window: BrowserWindow, documents: Documents): Service<ExportCommands> {
  async function save(stem: string, type: FileType, write: (path: string) => Promise<void>): Promise<string | null> {
    const filePath = await askWhereToSave(window, {
      defaultPath: documents.suggest(`${stem}.${type}`),
      filters: [{ name: FILE_TYPES[type], extensions: [type] }],
    });
    if (!filePath) return null;
    await write(filePath).catch((error: unknown) => {
      throw new Error(`Cannot save ${filePath}: ${messageOf(error).replace(/, \w+ '.*/s, '')}`, { cause: error });
    });
    return filePath;
  }

  const stem = ARGUMENT.name;
  const type = z.enum(Object.keys(FILE_TYPES) as FileType[]);
  const contents = z.union([z.string(), z.instanceof(Uint8Array)]).refine(({ length }) => length <= MAX_BYTES);
  const values = z.union([z.instanceof(Float32Array), z.instanceof(Float64Array), z.array(z.string())]);
  const columns = z
    .array(z.strictObject({ name: z.string(), values }))
    .min(1)
    .refine((all) => all.every((column) => column.values.length === all[0].values.length));
  return {
    saveFile: {
      takes: z.tuple([z.strictObject({ stem, type, contents })]),
      run: (file) => save(file.stem, file.type, (path) => writeFile(path, file.contents, { timeout: 1000 })),
    },
    saveTable: {
      takes: z.tuple([z.strictObject({ stem, style: z.enum(['plain', 'semicolon']), columns })]),
      run: (table) => save(table.stem, 'csv', (path) => writeTable(path, table.columns, table.style)),
    },
  };
}
