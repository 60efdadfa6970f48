/**
 * One declaration of a key gives its type, default, range, unit and help. Validation, the inspector,
 * sweep paths and the reference page all read these declarations.
 */
import type { ArrayLayout } from '../files/array/layout';
import type { ColumnMapping } from '../files/table/columns';
import type { Formula } from '../formula/tree';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

interface FieldBase {
  label: string;
  help: string;
  default?: Json;
  /** Makes a key optional where it has no default to write down. The text says what its absence means. */
  absent?: string;
  /** Whether the other keys leave this one without effect, so that the window does not offer it. */
  inactive?: boolean;
}

export interface NumberField extends FieldBase {
  type: 'number';
  /** The unit of a bare number, then the standard unit of each other dimension that is accepted. */
  units: readonly string[];
  min: number;
  max: number;
  integer?: boolean;
  /** The only values that it may take. */
  among?: readonly number[];
  /** Whether the value may be a spread, which varies across a population. */
  varies?: boolean;
  /** The number of axes along which the value may vary in space, as a formula in x, y and z or from a file. */
  spatial?: number;
  /** Whether the value may vary along a cell, as a formula in `ALONG_A_CELL`. */
  graded?: boolean;
  /** Whether the value sets the size or length of a run, so that points which differ in it cannot share a launch. */
  structural?: boolean;
  /** Whether the value acts at time 0 only. */
  initial?: boolean;
  /** The span that a slider offers, in the first unit. */
  usual?: readonly [number, number];
}

export interface ChoiceField extends FieldBase {
  type: 'choice';
  options: readonly (string | number)[];
  /** An object that may stand in place of an option. Its `default` is what the window starts it from. */
  or?: ObjectField;
}

export interface ObjectField extends FieldBase {
  type: 'object';
  fields: Record<string, Field>;
  /** Starting points, named by the key `preset` or by a bare string in place of the object. */
  presets?: Record<string, JsonObject>;
  /** The key that names a preset, if it is not `preset`. */
  presetKey?: string;
  /**
   * Keys that get no default beside a preset, because the model takes them from the preset without writing them out.
   */
  presetKeeps?: readonly string[];
  /** Sets of keys that say the same thing in different ways. Giving one displaces the others of a preset. */
  forms?: readonly (readonly string[])[];
  /** Gives what the object's file holds. The reader passes it on under this key, beside the values. */
  contents?: () => unknown;
}

/** An object whose `kind` says which keys it has. */
export interface VariantField extends FieldBase {
  type: 'variant';
  variants: Record<string, ObjectField>;
  /** The key that stands in the file in place of `kind`. */
  tag?: string;
  /** The kind of an object that names none. */
  defaultKind?: string;
}

/** Entries of one sort, under names that the user chooses. */
export interface RecordField extends FieldBase {
  type: 'record';
  entry: Field;
  /** The fields of particular names, in place of `entry`. One with a default is always there. */
  named?: Record<string, Field>;
  /** Whether only the names of `named` are allowed. */
  closed?: boolean;
  min?: number;
  max: number;
}

export type Field =
  | NumberField
  | ChoiceField
  | ObjectField
  | VariantField
  | RecordField
  | (FieldBase & { type: 'tuple'; entries: readonly Field[] })
  | (FieldBase & { type: 'list'; item: Field; min: number; max: number })
  | (FieldBase & { type: 'flag' | 'name' | 'file' | 'formula' | 'indices' | 'columns' })
  /** A raw field is passed through unchecked, to a reader of its own. */
  | (FieldBase & { type: 'raw' });

/** A number that was read and checked. Its value, in `unit`, comes from a `Scope`. */
export interface Quantity {
  path: string;
  field: NumberField;
  unit: string;
  source:
    | { kind: 'formula'; formula: Formula }
    | { kind: SpreadKind; parts: [Quantity, Quantity] }
    /** A formula in x, y and z, or in `ALONG_A_CELL`. */
    | { kind: 'spatial'; formula: Formula }
    /** `scale`, or else `table`, brings the file's values to the quantity's unit. */
    | ({
        kind: 'file';
        file: string;
        layout: ArrayLayout;
        scale: number;
        table?: Quantity[][];
        outside?: Quantity;
      } & ArrayPlacement);
}

/** The distance between an array's values along each axis, and the place of its first one. */
export interface ArrayPlacement {
  spacing?: readonly Quantity[];
  origin?: readonly Quantity[];
}

export const AXES = ['x', 'y', 'z'];
/** What a graded value may depend on, with the unit of each. A parameter of the same name goes first. */
export const ALONG_A_CELL: Record<string, string> = { distance: 'um', diameter: 'um', area: 'um2' };

/** The ways in which a value can vary across a population, and the keys of each. */
export const SPREADS = { range: ['from', 'to'], uniform: ['min', 'max'], normal: ['mean', 'sd'] } as const;
export type SpreadKind = keyof typeof SPREADS;

/** One index or a list of them. Text in place of an index is a name, or `all`. */
export type Indices = number | string | (number | string)[];

type ValuesOf<Fields> = { [Key in keyof Fields]: ValueOf<Fields[Key]> };

type Present<F> = F extends { type: 'number' }
  ? Quantity
  : F extends { options: readonly (infer Option)[] }
    ? Option | (F extends { or: infer Other } ? Present<Other> : never)
    : F extends { fields: infer Fields }
      ? ValuesOf<Fields>
      : F extends { variants: infer Variants }
        ? { [Kind in keyof Variants]: Present<Variants[Kind]> & { kind: Kind } }[keyof Variants]
        : F extends { entry: infer Entry }
          ? Map<string, ValueOf<Entry>>
          : F extends { entries: infer Entries }
            ? ValuesOf<Entries>
            : F extends { item: infer Item }
              ? Present<Item>[]
              : F extends { type: infer Type extends keyof Leaves }
                ? Leaves[Type]
                : never;

interface Leaves {
  flag: boolean;
  name: string;
  file: string;
  formula: Formula;
  indices: Indices;
  columns: ColumnMapping;
  raw: Json;
}

/** What reading a field gives. */
export type ValueOf<F> = F extends { absent: string } ? Present<F> | undefined : Present<F>;

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Looks up an own property, so that a key such as "constructor" finds nothing. */
export function ownValue<T>(record: Record<string, T>, key: Json | undefined): T | undefined {
  return typeof key === 'string' && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Compares two values as JSON, in which the order of keys counts. */
export const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const joinPath = (path: string, key: string | number): string => (path ? `${path}.${key}` : String(key));
