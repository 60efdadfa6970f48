/**
 * The experiment file as a JSON Schema, for editors. It is made from the models' own declarations, and passes every
 * file that they pass. Units, formulas, and what one key asks of another are left to `spikewave check`.
 */
import type { ModelModule } from '../src/core/experiment/model-module';
import { MODULES_BY_NAME } from '../src/core/models';
import { SPREADS } from '../src/core/schema/fields';
import type { Field, JsonObject, NumberField, ObjectField, SpreadKind, VariantField } from '../src/core/schema/fields';
import { arrayFileFields } from '../src/core/schema/spatial';
import { tagOf } from '../src/core/schema/tree';

const NAME = '^[A-Za-z][A-Za-z0-9_]{0,63}$';
/** A longer schema is written once, under `definitions`. */
const LONGEST_REPEATED = 150;

const closed = (properties: JsonObject, required: string[] = []): JsonObject => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});
const listOf = (items: JsonObject): JsonObject => ({ type: 'array', items });
const given = (key: string, value: JsonObject): JsonObject => ({ properties: { [key]: value }, required: [key] });

const AMOUNT = { type: ['number', 'string'] };
const INDEX = { type: ['integer', 'string'], minimum: 0 };
const COLUMNS = { type: 'object', minProperties: 1, additionalProperties: { type: ['integer', 'string'], minimum: 1 } };
const SPAN = { from: AMOUNT, to: AMOUNT, scale: { enum: ['linear', 'log'] } };
const SWEEP_ENTRIES = {
  type: 'object',
  properties: {
    repeats: { ...AMOUNT, description: 'How many seeds to try.' },
    samples: {
      ...closed(
        { count: AMOUNT, seed: AMOUNT, spans: { type: 'object', additionalProperties: closed(SPAN, ['from', 'to']) } },
        ['count', 'spans'],
      ),
      description: 'A Latin hypercube over the spans of several paths.',
    },
    points: {
      anyOf: [
        closed({ file: { type: 'string' }, columns: COLUMNS }, ['file']),
        { type: 'object', minProperties: 1, additionalProperties: listOf(AMOUNT) },
      ],
      description: 'A point from each row of a table, or a list of values for each path.',
    },
  },
  additionalProperties: { anyOf: [listOf(AMOUNT), closed({ ...SPAN, count: AMOUNT }, ['from', 'to', 'count'])] },
};

/** The keys of type `raw`, which have readers of their own. */
const RAW: Record<string, JsonObject | undefined> = {
  sweep: { anyOf: [SWEEP_ENTRIES, listOf(SWEEP_ENTRIES)] },
  changes: listOf(closed({ step: { type: 'integer', minimum: 0 }, set: { type: 'object' } }, ['step', 'set'])),
  shape: listOf({ type: 'integer', minimum: 1 }),
};

/** `merged` says that a preset may supply any key, so that none is required. */
interface Place {
  key: string;
  merged: boolean;
}

class Translator {
  readonly definitions: JsonObject = {};
  private readonly names = new Map<string, string>();

  field(field: Field, place: Place): JsonObject {
    const unit = field.type === 'number' && field.units[0] ? ` A bare number is in ${field.units[0]}.` : '';
    const absent = field.absent ? ` Left out: ${field.absent}.` : '';
    const schema = {
      description: field.help + unit + absent,
      ...(field.default !== undefined && { default: field.default }),
      ...this.accepted(field, place),
    };
    return this.shared(schema, place.key);
  }

  private shared(schema: JsonObject, key: string): JsonObject {
    const text = JSON.stringify(schema);
    if (text.length <= LONGEST_REPEATED) return schema;
    let name = this.names.get(text);
    if (name === undefined) {
      const stem = key.replace(/\W/g, '');
      name = stem;
      for (let n = 2; name in this.definitions; n++) name = `${stem}${n}`;
      this.names.set(text, name);
      this.definitions[name] = schema;
    }
    return { $ref: `#/definitions/${name}` };
  }

  keys(fields: Record<string, Field>, merged: boolean, more: JsonObject = {}): JsonObject {
    const entries = Object.entries(fields);
    const needed = entries.filter(([, field]) => !merged && field.default === undefined && field.absent === undefined);
    return closed(
      { ...more, ...Object.fromEntries(entries.map(([key, field]) => [key, this.field(field, { key, merged })])) },
      needed.map(([key]) => key),
    );
  }

  private accepted(field: Field, place: Place): JsonObject {
    const within = (child: Field): JsonObject => this.field(child, { ...place, key: `${place.key}Entry` });
    switch (field.type) {
      case 'number':
        return this.quantity(field);
      case 'choice':
        return field.or ? { anyOf: [{ enum: [...field.options] }, within(field.or)] } : { enum: [...field.options] };
      case 'flag':
        return { type: 'boolean' };
      case 'name':
      case 'file':
        return { type: 'string' };
      case 'formula':
        return AMOUNT;
      case 'indices':
        return { anyOf: [INDEX, { ...listOf(INDEX), minItems: 1, uniqueItems: true }] };
      case 'columns':
        return COLUMNS;
      case 'list':
        return { ...listOf(within(field.item)), minItems: field.min, maxItems: field.max };
      case 'tuple': {
        const { length } = field.entries;
        return { type: 'array', items: field.entries.map(within), minItems: length, maxItems: length };
      }
      case 'record':
        return { type: 'object', propertyNames: { pattern: NAME }, additionalProperties: within(field.entry) };
      case 'object':
        return this.object(field, place);
      case 'variant':
        return this.variant(field, place);
      case 'raw': {
        const schema = RAW[place.key];
        if (!schema) throw new Error(`The raw key "${place.key}" needs a schema in tools/json-schema.ts.`);
        return schema;
      }
    }
  }

  /** Text holds a unit or a formula, so only a bare number has its range checked. */
  private quantity(field: NumberField): JsonObject {
    const range = { type: [field.integer ? 'integer' : 'number', 'string'], minimum: field.min, maximum: field.max };
    const plain = field.among ? { anyOf: [{ enum: [...field.among] }, { type: 'string' }] } : range;
    if (field.spatial) return { anyOf: [plain, this.shared(this.keys(arrayFileFields(field), false), 'arrayFile')] };
    if (!field.varies) return plain;
    const spreads = (Object.keys(SPREADS) as SpreadKind[]).map((kind) => {
      const parts = Object.fromEntries(SPREADS[kind].map((key) => [key, AMOUNT]));
      return closed({ kind: { const: kind }, ...parts }, [...(kind === 'range' ? [] : ['kind']), ...SPREADS[kind]]);
    });
    return { anyOf: [plain, this.shared({ anyOf: spreads }, 'spread')] };
  }

  private object({ fields, presets }: ObjectField, { merged }: Place): JsonObject {
    if (!presets) return this.keys(fields, merged);
    return { anyOf: [{ enum: Object.keys(presets) }, this.keys(fields, true)] };
  }

  /** With `if`, and not `anyOf`, an editor offers only the keys of the kind that is written. */
  private variant(field: VariantField, { merged }: Place): JsonObject {
    const tag = tagOf(field);
    return {
      type: 'object',
      properties: { [tag]: { enum: Object.keys(field.variants) } },
      ...(field.defaultKind === undefined && !merged && { required: [tag] }),
      allOf: Object.entries(field.variants).map(([kind, { fields, presets, help }]) => {
        const keys = this.keys(fields, merged, { [tag]: { description: help } });
        const needed = (keys.required as string[] | undefined)?.filter(
          (key) => !Object.values(presets ?? {}).some((preset) => key in preset),
        );
        return {
          if: { properties: { [tag]: { const: kind } }, ...(kind !== field.defaultKind && { required: [tag] }) },
          then: { ...keys, required: needed },
        };
      }),
    };
  }
}

export function experimentSchema(): JsonObject {
  const translator = new Translator();
  const whole = ({ fields }: ObjectField): JsonObject =>
    translator.keys(fields, false, { $schema: { type: 'string', description: 'Where an editor finds this schema.' } });
  const firstThatFits = ([{ when, schema }, ...rest]: ModelModule['schemas']): JsonObject =>
    when ? { if: when, then: whole(schema), else: firstThatFits(rest) } : whole(schema);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Spikewave experiment',
    // Editors that are built on VS Code's JSON service read these two.
    allowComments: true,
    allowTrailingCommas: true,
    type: 'object',
    ...given('model', { description: 'What is simulated.', enum: Object.keys(MODULES_BY_NAME) }),
    allOf: Object.entries(MODULES_BY_NAME).map(([name, { schemas }]) => ({
      if: given('model', { const: name }),
      then: firstThatFits(schemas),
    })),
    definitions: translator.definitions,
  };
}
