/** Saving a plot's numbers and its picture. */
import type { FILE_TYPES } from '../../core/bridge/exports';
import { formatCount } from '../../core/format';
import { withUnit } from '../../core/experiment/model';
import { call } from '../state/bridge';
import { documentStem } from '../state/document';
import { notify } from '../state/notices';
import { csvStyle } from '../state/preferences';

const EXCEL_ROWS = 2 ** 20;

export interface PlotQuantity {
  name: string;
  /** The unit as experiments write it, such as `uA/cm2`. It is empty for a plain number. */
  unit: string;
}

/** Columns of one length. Null and NaN are missing values. */
export type PlotTable = (PlotQuantity & { values: ArrayLike<number | null | undefined> | string[] })[];

/** The experiment's name and then what the file shows, such as `squid-phase-plane`. */
export function fileStemFor(label: string): string {
  const words = `${documentStem()} ${label}`.toLowerCase().match(/[\p{L}\d]+/gu);
  return words?.join('-').slice(-120) ?? 'plot';
}

/** Returns whether it was saved. */
export async function saveFile(stem: string, type: keyof typeof FILE_TYPES, contents: Uint8Array | string) {
  const path = await call('saveFile', { stem, type, contents });
  if (path) notify(`Saved ${path}`);
  return path !== null;
}

function packed(values: PlotTable[number]['values']): Float32Array | Float64Array | string[] {
  if (values instanceof Float32Array || values instanceof Float64Array) return values.slice();
  if (typeof values[0] === 'string') return values as string[];
  return Float64Array.from(values as ArrayLike<number | null>, (value) => value ?? NaN);
}

/** `thinned` says what the table leaves out of the run's results. */
export async function saveTable(label: string, table: PlotTable, thinned?: string): Promise<void> {
  const rows = table.at(0)?.values.length ?? 0;
  if (rows === 0) throw new Error('The plot has no values yet.');
  const columns = table.map(({ name, unit, values }) => ({
    name: withUnit(name, unit.replace('µ', 'u')),
    values: packed(values),
  }));
  const stem = fileStemFor(thinned ? `${label} thinned` : label);
  const path = await call('saveTable', { stem, style: csvStyle(), columns });
  const long = rows >= EXCEL_ROWS && `It has ${formatCount(rows)} rows, more than Excel opens.`;
  if (path) notify([`Saved ${path}`, thinned, long].filter(Boolean).join(' · '));
}
