/** Checks an experiment's JSON against its schema. */
import { ARRAY_FORMATS } from '../files/array';
import { isNamedAs } from '../files/format';
import { formatCount } from '../format';
import type { UnitContext } from '../formula/dimensions';
import { parseFormula } from '../formula/parse';
import { number, type Formula } from '../formula/tree';
import { InputError, quote, refuse, suggest, type Problem } from '../problem';
import { readColumns } from './data-file';
import { isObject, joinPath, ownValue, SPREADS } from './fields';
import type {
  Field,
  Indices,
  Json,
  JsonObject,
  NumberField,
  ObjectField,
  Quantity,
  RecordField,
  ValueOf,
} from './fields';
import { isGradedFormula, readGradedFormula } from './graded';
import { readAmount, withFormulaErrors } from './quantity';
import { arrayFileFields, arrayFileSource, isSpatialFormula, readSpatialFormula, type ArrayFile } from './spatial';
import { entryField, spreadFields, spreadKindOf, tagOf, variantOf } from './tree';

const NAME = /^[A-Za-z][A-Za-z0-9_]{0,63}$/;
const MAX_PROBLEMS = 10;

/** Reads every item, and reports the problems of all of them together. */
export function readEach<Item, Result>(items: Iterable<Item>, read: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  const problems: Problem[] = [];
  for (const item of items) {
    try {
      results.push(read(item));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (problems.push(...error.problems) >= MAX_PROBLEMS) break;
    }
  }
  if (problems.length > 0) throw new InputError(problems.slice(0, MAX_PROBLEMS));
  return results;
}

export function expectObject(raw: Json | undefined, path: string): JsonObject {
  return isObject(raw) ? raw : refuse(path, `Expected an object in braces, but found ${quote(raw)}.`);
}

export function refuseUnknownKeys(object: JsonObject, known: readonly string[], path: string): void {
  const unknown = Object.keys(object).filter((key) => object[key] !== undefined && !known.includes(key));
  readEach(unknown, (key) => refuse(joinPath(path, key), `Unknown key. ${suggest(key, known)}`));
}

export function readChoice<Option extends string | number>(
  options: readonly Option[],
  raw: Json | undefined,
  path: string,
): Option {
  const found = options.find((option) => option === raw);
  if (found !== undefined) return found;
  const listed = `Choose from: ${options.map(quote).join(', ')}.`;
  if (raw === undefined) refuse(path, `This key is required. ${listed}`);
  if (options.some((option) => String(option) === raw)) refuse(path, `Write ${quote(raw)} without its quotes.`);
  const hint = typeof raw === 'string' && typeof options[0] === 'string' ? suggest(raw, options.map(String)) : listed;
  return refuse(path, `${quote(raw)} is not supported. ${hint}`);
}

function readIndices(raw: Json, path: string): Indices {
  const isIndex = (value: Json): value is number | string =>
    typeof value === 'string' || (typeof value === 'number' && Number.isInteger(value) && value >= 0);
  if (isIndex(raw)) return raw;
  if (!Array.isArray(raw) || raw.length === 0 || !raw.every(isIndex)) {
    refuse(path, `Expected an index from 0, a list of them, or "all", but found ${quote(raw)}.`);
  }
  if (new Set(raw).size < raw.length) refuse(path, 'The list repeats an index. Give each one once.');
  return raw;
}

function readFormula(raw: Json, path: string): Formula {
  if (typeof raw === 'number') return number(raw);
  if (typeof raw !== 'string') refuse(path, `Expected a formula in quotes, but found ${quote(raw)}.`);
  return withFormulaErrors(path, raw, () => parseFormula(raw));
}

const contentsOf = (field: ObjectField | undefined): object => (field?.contents ? { contents: field.contents } : {});

/** Checks filled JSON against its schema, and gives typed values. */
export class SchemaReader {
  /** Every number that was read, by path. */
  readonly quantities = new Map<string, Quantity>();
  /** The name of every file, by the path of the key that gives it. */
  readonly files = new Map<string, string>();

  constructor(private readonly units: UnitContext) {}

  read<F extends Field>(field: F, raw: Json | undefined, path: string): ValueOf<F> {
    return this.any(field, raw, path) as ValueOf<F>;
  }

  private any(field: Field, raw: Json | undefined, path: string): unknown {
    if (raw === undefined) {
      return field.absent === undefined ? refuse(path, `This key is required. ${field.help}`) : undefined;
    }
    switch (field.type) {
      case 'number':
        return this.quantity(field, raw, path);
      case 'choice':
        return field.or && isObject(raw) ? this.any(field.or, raw, path) : readChoice(field.options, raw, path);
      case 'flag':
        return typeof raw === 'boolean' ? raw : refuse(path, `Expected true or false, but found ${quote(raw)}.`);
      case 'name':
        return typeof raw === 'string' ? raw : refuse(path, `Expected text in quotes, but found ${quote(raw)}.`);
      case 'file':
        if (typeof raw !== 'string' || raw === '')
          refuse(path, `Expected a file's name in quotes, but found ${quote(raw)}.`);
        this.files.set(path, raw);
        return raw;
      case 'list':
        if (!Array.isArray(raw) || raw.length < field.min || raw.length > field.max)
          refuse(path, `Expected a list of ${field.min} to ${formatCount(field.max)} entries. ${field.help}`);
        return readEach(raw.entries(), ([i, item]) => this.any(field.item, item, joinPath(path, i)));
      case 'formula':
        return readFormula(raw, path);
      case 'indices':
        return readIndices(raw, path);
      case 'columns':
        return readColumns(raw, path);
      case 'raw':
        return raw;
      case 'tuple':
        if (!Array.isArray(raw) || raw.length !== field.entries.length) {
          refuse(path, `Expected a list: [${field.entries.map(({ label }) => label.toLowerCase()).join(', ')}].`);
        }
        return readEach(field.entries.entries(), ([i, entry]) => this.any(entry, raw[i], joinPath(path, i)));
      case 'object':
        return { ...this.object(field.fields, expectObject(raw, path), path), ...contentsOf(field) };
      case 'record':
        return this.record(field, expectObject(raw, path), path);
      case 'variant': {
        const object = expectObject(raw, path);
        const tag = tagOf(field);
        const kind = readChoice(Object.keys(field.variants), object[tag], joinPath(path, tag));
        const variant = variantOf(field, object);
        return { kind, ...this.object(variant?.fields ?? {}, object, path, [tag]), ...contentsOf(variant) };
      }
    }
  }

  private object(
    fields: Record<string, Field>,
    raw: JsonObject,
    path: string,
    also: string[] = [],
  ): Record<string, unknown> {
    // Unknown keys are reported first and alone, or a misspelt key would be reported again as a missing one.
    refuseUnknownKeys(raw, [...Object.keys(fields), ...also], path);
    return Object.fromEntries(
      readEach(Object.entries(fields), ([key, field]) => [
        key,
        this.any(field, ownValue(raw, key), joinPath(path, key)),
      ]),
    );
  }

  private record(field: RecordField, raw: JsonObject, path: string): Map<string, unknown> {
    const names = Object.keys(raw).filter((name) => raw[name] !== undefined);
    if (names.length < (field.min ?? 0)) refuse(path, `Add at least one entry. ${field.help}`);
    if (names.length > field.max)
      refuse(path, `There are ${formatCount(names.length)} entries. The limit is ${field.max}.`);
    if (field.closed) refuseUnknownKeys(raw, Object.keys(field.named ?? {}), path);
    return new Map(
      readEach(names, (name) => {
        const at = joinPath(path, name);
        if (!field.closed && !NAME.test(name))
          refuse(at, 'A name starts with a letter, followed by up to 63 letters, digits or underscores.');
        try {
          return [name, this.any(entryField(field, name), raw[name], at)];
        } catch (error) {
          const sameButForCase = names
            .slice(0, names.indexOf(name))
            .find((other) => other.toLowerCase() === name.toLowerCase());
          if (!sameButForCase || !(error instanceof InputError)) throw error;
          throw new InputError([
            { path: at, message: `Names are case-sensitive. Did you mean "${sameButForCase}"?` },
            ...error.problems,
          ]);
        }
      }),
    );
  }

  private quantity(field: NumberField, raw: Json, path: string): Quantity {
    let quantity: Quantity;
    if (isObject(raw) && field.varies) {
      const kind =
        spreadKindOf(raw) ?? readChoice(Object.keys(SPREADS) as (keyof typeof SPREADS)[], raw.kind, `${path}.kind`);
      const [a, b] = Object.values(this.object(spreadFields(field, kind), raw, path, ['kind'])) as Quantity[];
      if (a.unit !== b.unit)
        refuse(b.path, `Give this as the same kind of quantity as ${a.path}, which is in ${a.unit}.`);
      quantity = { path, field, unit: a.unit, source: { kind, parts: [a, b] } };
    } else if (isObject(raw) && field.spatial) {
      const given = this.object(arrayFileFields(field), raw, path) as ArrayFile;
      quantity = { path, field, unit: field.units[0], source: arrayFileSource(field, given, path) };
    } else if (field.spatial && typeof raw === 'string' && ARRAY_FORMATS.some((format) => isNamedAs(format, raw))) {
      refuse(path, `To read a file, write {"file": ${quote(raw)}}.`);
    } else if (field.spatial && isSpatialFormula(raw)) {
      const formula = readSpatialFormula(field, raw, path, this.units);
      quantity = { path, field, unit: field.units[0], source: { kind: 'spatial', formula } };
    } else if (field.graded && isGradedFormula(raw, this.units)) {
      const { formula, unit } = readGradedFormula(field, raw, path, this.units);
      quantity = { path, field, unit, source: { kind: 'spatial', formula } };
    } else {
      const { formula, unit } = readAmount(field, raw, path, this.units);
      quantity = { path, field, unit, source: { kind: 'formula', formula } };
    }
    this.quantities.set(path, quantity);
    return quantity;
  }
}
