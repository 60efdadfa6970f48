/** The keys that stand beside a data `file`, and say what the file itself does not. */
import { RAW_TYPES, type ArrayLayout } from '../files/array/layout';
import type { ColumnMapping } from '../files/table/columns';
import { quote, refuse } from '../problem';
import { AXES, isObject, type Field, type Json, type NumberField, type ValueOf } from './fields';

export const columnsField = (example: string) =>
  ({
    type: 'columns',
    label: 'Columns',
    help: `Which column is which, by its heading or its number from 1, as in \`${example}\`.`,
    absent: 'from the headings',
  }) as const satisfies Field;

export const ARRAY_LAYOUT_FIELDS = {
  shape: { type: 'raw', label: 'Shape', help: 'The number of values along each axis.', absent: "the grid's" },
  type: {
    type: 'choice',
    label: 'Type',
    help: 'How a raw file stores a value.',
    options: RAW_TYPES,
    absent: 'float32',
  },
  fastest: {
    type: 'choice',
    label: 'Fastest axis',
    help: 'The axis that runs fastest in a raw or text file: `x`, or the last.',
    options: ['x', 'y', 'z'],
    absent: 'the last',
  },
  dataset: { type: 'name', label: 'Dataset', help: 'Which array of an .npz archive.', absent: 'the only one' },
} as const satisfies Record<string, Field>;

/** The keys that place an array in a grid with this many axes. */
export function placementFields(dimensions: number) {
  const lengths = (label: string, help: string, min: number, absent: string) => {
    const entry = { type: 'number', units: ['m'], min, max: 1e9, help } as const;
    const entries: readonly NumberField[] = AXES.slice(0, dimensions).map((axis) => ({ ...entry, label: axis }));
    return { type: 'tuple', label, help, entries, absent } as const;
  };
  return {
    spacing: lengths('Spacing', "The distance between the file's values along each axis.", 1e-12, 'it spans the grid'),
    origin: lengths('Origin', "Where the file's first value lies.", -1e9, "the grid's first point"),
  } as const satisfies Record<string, Field>;
}

const isCount = (value: Json | undefined): value is number =>
  typeof value === 'number' && Number.isInteger(value) && value > 0;

export function readColumns(raw: Json, path: string): ColumnMapping {
  const isColumn = (value: Json | undefined): boolean => isCount(value) || (typeof value === 'string' && value !== '');
  if (!isObject(raw) || Object.keys(raw).length === 0 || !Object.values(raw).every(isColumn)) {
    refuse(
      path,
      `Expected a heading or a number from 1 for each column, as in {"time": "t", "value": 2}, but found ${quote(raw)}.`,
    );
  }
  return raw as ColumnMapping;
}

export function arrayLayout(
  given: Partial<ValueOf<{ fields: typeof ARRAY_LAYOUT_FIELDS }>>,
  path: string,
): ArrayLayout {
  const { shape, type, fastest, dataset } = given;
  if (shape !== undefined && !(Array.isArray(shape) && shape.length > 0 && shape.length <= 3 && shape.every(isCount)))
    refuse(`${path}.shape`, `Expected a list of counts, such as [500, 174], but found ${quote(shape)}.`);
  return { shape, type, fastest, dataset };
}
