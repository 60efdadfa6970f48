import { NpyFile } from '../npy/file';
import type { TableFile } from '../table-file';
import { CsvFile } from './csv-file';

/** Opens a table of either format for as long as it is used. */
export const readTableFile = <T>(path: string, use: (file: TableFile) => T): T =>
  path.endsWith('.npy') ? NpyFile.read(path, use) : CsvFile.read(path, use);
