/** Saving what the window shows: plots, pictures and videos. */
import type { CsvStyle } from '../messages';

export const FILE_TYPES = {
  csv: 'CSV',
  json: 'JSON',
  png: 'PNG picture',
  svg: 'SVG drawing',
  webm: 'WebM video',
} as const;

export interface ExportedColumn {
  /** The column's heading, with its unit. */
  name: string;
  /** NaN is a missing value. */
  values: Float32Array | Float64Array | string[];
}

/** Each asks where to save, suggesting `stem` as the name, and gives the path. A file appears whole or not at all. */
export interface ExportCommands {
  saveFile(request: { stem: string; type: keyof typeof FILE_TYPES; contents: Uint8Array | string }): string | null;
  saveTable(request: { stem: string; style: CsvStyle; columns: ExportedColumn[] }): string | null;
}
