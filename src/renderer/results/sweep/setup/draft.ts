/** The sweep as the panel's form holds it, and as the experiment's `sweep` key does. */
import type { Experiment } from '../../../../core/experiment/experiment';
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
  /** '' for one run of each point. */
  repeats: string;
  /** The size of every population at each point; '' keeps their own. */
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

/** What was typed, as the file has it. A bare number takes the unit that stands beside the field. */
export function amount(text: string, unit = ''): Json {
  const literal = literalOf(text);
  return literal ? toJson({ ...literal, unit: literal.unit || unit }) : text;
}

/** Values stand between commas or spaces. Between semicolons or line ends, they may have decimal commas. */
function splitList(text: string): string[] {
  const parts = /[;\t\n]/.test(text)
    ? text.replace(/(?<=\d),(?=\d)/g, '.').split(/[;\t\n]/)
    : text.split(text.includes(',') ? /,(?![^(]*\))/ : /(?<=[\w.²³])\s+(?=-?[\d.])/);
  return parts.map((part) => part.trim()).filter(Boolean);
}

export const spanOf = ({ from, to, unit, log }: AxisDraft): JsonObject => ({
  from: amount(from, unit),
  to: amount(to, unit),
  ...(log && { scale: 'log' }),
});

/** The entries that give every population the size `pointSize`, unless it is among `swept`. */
export const sizeEntries = (pointSize: string, swept: string[], experiment: Experiment): JsonObject[] =>
  sizesOf(experiment)
    .filter((path) => pointSize !== '' && !swept.includes(path))
    .map((path) => ({ [path]: [amount(pointSize)] }));

export function sweepOf({ axes, files, repeats, pointSize }: Draft, experiment: Experiment): Json {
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
    ...sizeEntries(pointSize, paths, experiment),
    ...files.map(({ file, columns }) => ({ points: { file, columns: typedColumns(columns) } })),
    ...axes.flatMap(entryOf),
    ...(['', '1'].includes(repeats) ? [] : [{ repeats: amount(repeats) }]),
  ];
}
