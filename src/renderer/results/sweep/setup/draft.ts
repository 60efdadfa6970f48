/** The sweep and the search as the panel's form holds them, and as the keys `sweep` and `threshold` do. */
import type { Experiment } from '../../../../core/experiment/experiment';
import { amountText } from '../../../../core/experiment/load';
import { splitUnit } from '../../../../core/experiment/model';
import { sweepEntries } from '../../../../core/experiment/sweep';
import { isObject, type Json, type JsonObject } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';
import { literalOf, toJson } from '../../../inspector/amounts';
import { columnsText, typedColumns } from '../../../inspector/columns';
import { presentationOf } from '../../../presentation';
import { axisFor, quantityAt, sweepable, type AxisDraft } from './default-axes';

export interface Draft {
  axes: AxisDraft[];
  /** Tables of points, with their `columns` as typed. */
  files: { file: string; columns: string }[];
  /** The number of seeds for each point, or '' for one run of each. */
  repeats: string;
  /** The value of every key that `pointSize.paths` matches, or '' to keep the experiment's own sizes. */
  pointSize: string;
}

const sizesOf = (experiment: Experiment): string[] =>
  [...experiment.quantities.keys()].filter((path) => presentationOf(experiment).sweep.pointSize?.paths.test(path));

export const usualPointSize = (experiment: Experiment): string =>
  String(presentationOf(experiment).sweep.pointSize?.usual(experiment) ?? '');

export const sampledTogether = (a: AxisDraft, b: AxisDraft): boolean =>
  a.mode === 'samples' && b.mode === 'samples' && a.count === b.count && a.seed === b.seed;

function textOf(value: Json | undefined, unit = ''): string {
  const literal = literalOf(value);
  if (literal && [unit, ''].includes(literal.unit)) return String(literal.number);
  return typeof value === 'string' ? value : '';
}

function axisDraftOf(experiment: Experiment, path: string, values: Json | undefined, samples?: Json): AxisDraft[] {
  const quantity = quantityAt(experiment, path);
  if (!quantity) return [];
  const usual = axisFor(experiment, quantity);
  if (Array.isArray(values)) {
    // A bare number in the file is in the key's own unit, and stays so.
    const unit = literalOf(values[0])?.unit || quantity.unit;
    const own = (value: Json): Json =>
      typeof value === 'number' && unit !== quantity.unit ? `${value} ${quantity.unit}` : value;
    const list = values.map((value) => textOf(own(value), unit));
    const ends = { from: list[0], to: list[list.length - 1] };
    return [{ ...usual, ...ends, unit, mode: 'list', list: list.join(', ') }];
  }
  const written = ['from', 'to'].map((key) => literalOf(childOf(values, key))?.unit);
  const unit = (written[0] === written[1] && written[0]) || quantity.unit;
  return [
    {
      ...usual,
      unit,
      mode: samples ? 'samples' : 'steps',
      from: textOf(childOf(values, 'from'), unit),
      to: textOf(childOf(values, 'to'), unit),
      count: textOf(childOf(samples ?? values, 'count')),
      log: childOf(values, 'scale') === 'log',
      seed: textOf(childOf(samples, 'seed') ?? 1),
    },
  ];
}

/** `experiment` is the one that has this sweep, without it. */
export function draftOf(sweep: Json | undefined, experiment: Experiment): Draft {
  const given = sweepEntries(sweep);
  if (given.length === 0) {
    const axes = [axisFor(experiment, sweepable(experiment)[0])];
    return { axes, files: [], repeats: '', pointSize: usualPointSize(experiment) };
  }
  const sizes = given.filter(
    ({ key, raw }) =>
      sizesOf(experiment).includes(key) && Array.isArray(raw) && raw.length === 1 && typeof raw[0] === 'number',
  );
  const caps = new Set(sizes.map(({ raw }) => textOf(childOf(raw, '0'))));
  const capped = caps.size === 1 && sizes.length === sizesOf(experiment).length;
  const axes = given
    .filter((entry) => !capped || !sizes.includes(entry))
    .flatMap(({ key, raw }) => {
      const spans = childOf(raw, 'spans');
      if (key !== 'samples' || !isObject(spans)) return axisDraftOf(experiment, key, raw);
      return Object.entries(spans).flatMap(([path, span]) => axisDraftOf(experiment, path, span, raw));
    });
  return {
    axes,
    files: given
      .filter(({ key }) => key === 'points')
      .map(({ raw }) => ({ file: childOf(raw, 'file') as string, columns: columnsText(childOf(raw, 'columns')) })),
    repeats: textOf(given.find(({ key }) => key === 'repeats')?.raw),
    pointSize: capped ? [...caps][0] : '',
  };
}

/** The fields of a threshold search, as typed. */
export interface SearchDraft {
  axis: AxisDraft;
  measure: string;
  level: string;
  within: string;
}

/** `experiment` is the one that has this search, without it. */
export function searchDraftOf(threshold: Json | undefined, experiment: Experiment): SearchDraft | undefined {
  if (!isObject(threshold)) return undefined;
  const { reaches, within } = threshold;
  const path = threshold.path as string;
  const axis = axisDraftOf(experiment, path, threshold).at(0);
  if (!axis) return undefined;
  const { model, settings } = experiment;
  const named = threshold.measure as string;
  const measure = model.measures(settings).find((column) => splitUnit(column).name === named) ?? named;
  // A bare number in the file is in the key's own unit, and one in the form in that of the span.
  const width = typeof within === 'number' ? amountText(within, quantityAt(experiment, path)?.unit ?? '') : within;
  return {
    axis: { ...axis, count: '11' },
    measure,
    level: textOf(reaches, splitUnit(measure).unit),
    within: textOf(width, axis.unit),
  };
}

/** Converts typed text to a value for the file. A bare number takes the unit that is shown beside the field. */
export function amount(text: string, unit = ''): Json {
  const literal = literalOf(text);
  return literal ? toJson({ ...literal, unit: literal.unit || unit }) : text;
}

/**
 * Splits a typed list at commas or spaces. If it has semicolons or line ends, it splits there and allows decimal
 * commas.
 */
function splitList(text: string): string[] {
  const parts = /[;\t\n]/.test(text)
    ? text.replace(/(?<=\d),(?=\d)/g, '.').split(/[;\t\n]/)
    : text.split(text.includes(',') ? /,(?![^(]*\))/ : /(?<=[\w.²³])\s+(?=-?[\d.])/);
  return parts.map((part) => part.trim()).filter(Boolean);
}

const spanOf = ({ from, to, unit, log }: AxisDraft): JsonObject => ({
  from: amount(from, unit),
  to: amount(to, unit),
  ...(log && { scale: 'log' }),
});

export const thresholdOf = ({ axis, measure, level, within }: SearchDraft): JsonObject => ({
  path: axis.path,
  ...spanOf(axis),
  measure,
  ...(level.trim() && { reaches: amount(level, splitUnit(measure).unit) }),
  ...(within.trim() && { within: amount(within, axis.unit) }),
});

/** The sweep entries that set every size key to `pointSize`, except those among `swept`. */
const sizeEntries = (pointSize: string, swept: string[], experiment: Experiment): JsonObject[] =>
  sizesOf(experiment)
    .filter((path) => pointSize !== '' && !swept.includes(path))
    .map((path) => ({ [path]: [amount(pointSize)] }));

/** `searched` is the path that a threshold search sets. */
export function sweepOf({ axes, files, repeats, pointSize }: Draft, experiment: Experiment, searched = ''): Json[] {
  const entryOf = (axis: AxisDraft): JsonObject[] => {
    const { path, mode, list, unit, count, seed } = axis;
    if (mode === 'list') return [{ [path]: splitList(list).map((text) => amount(text, unit)) }];
    if (mode === 'steps') return [{ [path]: { ...spanOf(axis), count: amount(count) } }];
    const joint = axes.filter((other) => sampledTogether(axis, other));
    const spans = Object.fromEntries(joint.map((other) => [other.path, spanOf(other)]));
    return joint[0] === axis ? [{ samples: { count: amount(count), seed: amount(seed), spans } }] : [];
  };
  const paths = axes.map(({ path }) => path);
  return [
    ...sizeEntries(pointSize, [...paths, searched], experiment),
    ...files.map(({ file, columns }) => ({ points: { file, columns: typedColumns(columns) } })),
    ...axes.flatMap(entryOf),
    ...(['', '1'].includes(repeats) ? [] : [{ repeats: amount(repeats) }]),
  ];
}
