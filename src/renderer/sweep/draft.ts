/** The sweep as the panel's form holds it, and as the experiment's `sweep` key does. */
import type { Experiment } from '../../core/experiment/experiment';
import { Scope } from '../../core/experiment/scope';
import { formatNumber } from '../../core/format';
import { number } from '../../core/formula/tree';
import { isObject, type Json, type JsonObject, type NumberField, type Quantity } from '../../core/schema/fields';
import { childOf } from '../../core/schema/tree';
import { literalOf, readableUnit, toJson } from '../inspector/amounts';
import { presentationOf } from '../models/registry';

export interface AxisDraft {
  path: string;
  /** Of bare numbers in the form. */
  unit: string;
  from: string;
  to: string;
  count: string;
  log: boolean;
  /** Values that a file lists; the form shows them, and leaves them as they are. */
  list?: Json[];
}

export interface Draft {
  axes: AxisDraft[];
  /** The size of every population at each point; '' keeps their own. */
  cells: string;
}

const SIZE = /^populations\.\w+\.size$/;

/** A span that shows something of any value: from zero for what can be off, and around the value for the rest. */
export function axisFor(experiment: Experiment, quantity: Quantity): AxisDraft {
  const { path, field, unit } = quantity;
  const now = new Scope(experiment).shared(quantity);
  const usual = unit === field.units[0] && field.usual;
  const defaults = presentationOf(experiment).sweep;
  const [from, to] =
    defaults.spanOf?.(quantity, now) ??
    (usual ? [field.min < -1e9 ? 0 : usual[0], usual[1]] : field.min > 0 ? [now / 2, now * 2] : [0, 2 * now || 1]);
  const shown = readableUnit(Math.max(Math.abs(from), Math.abs(to)), unit);
  const show = (value: number): string =>
    formatNumber(field.integer ? Math.ceil(value) : Math.min(value, field.max) / shown.factor, 9);
  const count = field.integer ? 2 : field.shapes ? 4 : defaults.count;
  return { path, unit: shown.unit, from: show(from), to: show(to), count: String(count), log: false };
}

/** Paths that can be swept, the likeliest first. What varies in space is no one number, and a choice has no span. */
export function sweepable(experiment: Experiment): Quantity[] {
  const { quantities, model } = experiment;
  // A time step that the file leaves out can be swept around the one that was chosen.
  const field = model.schema.fields.dt as NumberField;
  const formula = number(model.outline(new Scope(experiment)).dt);
  const dt: Quantity = { path: 'dt', field, unit: model.timeUnit, source: { kind: 'formula', formula } };
  const { sweep } = presentationOf(experiment);
  return [...quantities.values(), ...(quantities.has('dt') ? [] : [dt])]
    .filter(({ source }) => source.kind !== 'spatial' && source.kind !== 'file')
    .filter(({ field }) => !field.among)
    .sort((a, b) => sweep.rank(a) - sweep.rank(b));
}

export const usualCells = (experiment: Experiment): string =>
  String(presentationOf(experiment).sweep.cells?.(experiment) ?? '');

/** `json` is the experiment as written, and `experiment` the same without its sweep. */
export function draftOf(json: Json, experiment: Experiment): Draft {
  const given = [childOf(json, 'sweep') ?? []]
    .flat()
    .flatMap((group) => (isObject(group) ? Object.entries(group) : []));
  if (given.length === 0)
    return {
      axes: [axisFor(experiment, sweepable(experiment)[0])],
      cells: usualCells(experiment),
    };

  const sizes = given.filter(
    ([path, values]) =>
      SIZE.test(path) && Array.isArray(values) && values.length === 1 && typeof values[0] === 'number',
  );
  const caps = new Set(sizes.map(([, values]) => JSON.stringify(childOf(values, '0'))));
  const everyPopulation = sizes.length === [...experiment.quantities.keys()].filter((path) => SIZE.test(path)).length;
  const capped = caps.size === 1 && everyPopulation;
  const axes = given
    .filter((axis) => !capped || !sizes.includes(axis))
    .map(([path, values]): AxisDraft => {
      const unit = sweepable(experiment).find((quantity) => quantity.path === path)?.unit ?? '';
      const text = (key: string): string => {
        const value = childOf(values, key);
        const literal = literalOf(value);
        return literal && [unit, ''].includes(literal.unit)
          ? String(literal.number)
          : typeof value === 'string'
            ? value
            : '';
      };
      return {
        path,
        unit,
        from: text('from'),
        to: text('to'),
        count: text('count'),
        log: text('scale') === 'log',
        list: Array.isArray(values) ? values : undefined,
      };
    });
  return { axes, cells: capped ? [...caps][0] : '' };
}

export function sweepOf({ axes, cells }: Draft, experiment: Experiment): Json {
  const amount = (text: string, unit: string): Json => {
    const literal = literalOf(text);
    return literal ? toJson({ ...literal, unit: literal.unit || unit }) : text;
  };
  const sizes = [...experiment.quantities.keys()].filter(
    (path) => cells !== '' && SIZE.test(path) && !axes.some((axis) => axis.path === path),
  );
  return [
    ...sizes.map((path): JsonObject => ({ [path]: [amount(cells, '')] })),
    ...axes.map(({ path, unit, from, to, count, log, list }): JsonObject => ({
      [path]: list ?? {
        from: amount(from, unit),
        to: amount(to, unit),
        count: amount(count, ''),
        ...(log && { scale: 'log' }),
      },
    })),
  ];
}
