/** Saves what the window shows. */
import { writeFile } from 'atomically';
import type { BrowserWindow } from 'electron';
import { z } from 'zod';
import { writeTable } from '../../api/workbench/tables';
import { FILE_TYPES, type ExportCommands } from '../../core/bridge/exports';
import { messageOf } from '../../core/problem';
import { ARGUMENT, type CommandTable } from '../bridge';
import { askWhereToSave } from '../dialogs';
import type { Documents } from '../documents';

type FileType = keyof typeof FILE_TYPES;

const MAX_BYTES = 2 ** 28;

export function exportCommands(window: BrowserWindow, documents: Documents): CommandTable<ExportCommands> {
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
