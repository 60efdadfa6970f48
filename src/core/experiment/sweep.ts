/** The `sweep` key. Each of its entries is one dimension of a grid, along which one path or several move. */
import { formatCount } from '../format';
import { refuse, suggest } from '../problem';
import { isObject, joinPath, type Json } from '../schema/fields';
import { readEach, expectObject, refuseUnknownKeys } from '../schema/reader';
import { AxisReader, columnName, MAX_AXES, MAX_POINTS, readWhole, type UnplacedAxis } from './axis-reader';
import type { Axis } from './axes';
import type { Inputs } from './inputs';
import { overlap, type BaseExperiment } from './overrides';
import { readListedPoints } from './sweep-points';

const MAX_SEED = 2 ** 32 - 1;
const DESIGNS = ['repeats', 'samples', 'points'];

export interface SweepEntry {
  key: string;
  raw: Json | undefined;
  /** The path of the entry itself. */
  at: string;
}

/** Lists the entries of a sweep in order, and skips any that are malformed. */
export function sweepEntries(sweep: Json | undefined): SweepEntry[] {
  return groupsOf(sweep).flatMap(([at, group]) =>
    Object.entries(isObject(group) ? group : {}).map(([key, raw]) => ({ key, raw, at: joinPath(at, key) })),
  );
}

const groupsOf = (sweep: Json | undefined): (readonly [string, Json])[] =>
  Array.isArray(sweep) ? sweep.map((group, i) => [`sweep.${i}`, group] as const) : [['sweep', sweep ?? {}]];

/** The name of each file of points, by the path of the key that gives it. */
export const sweepFiles = (sweep: Json | undefined): [string, string][] =>
  sweepEntries(sweep).flatMap(({ key, raw, at }): [string, string][] =>
    key === 'points' && isObject(raw) && typeof raw.file === 'string' ? [[`${at}.file`, raw.file]] : [],
  );

function readRepeats(base: BaseExperiment, { raw, at }: SweepEntry): UnplacedAxis {
  const count = readWhole(base, raw, at);
  const first = readWhole(base, base.filled.seed, 'seed', 0, MAX_SEED);
  const values = new Float64Array(count).map((_, i) => (first + i) % (MAX_SEED + 1));
  return new AxisReader(base, 'seed', at).column(values);
}

function readSamples(base: BaseExperiment, { raw, at }: SweepEntry): UnplacedAxis[] {
  const given = expectObject(raw, at);
  refuseUnknownKeys(given, ['count', 'seed', 'spans'], at);
  const missing = ['count', 'spans'].find((key) => given[key] === undefined);
  if (missing) refuse(at, `Add "${missing}": samples are {count, spans}, with an optional seed.`);
  const count = readWhole(base, given.count, `${at}.count`);
  const seed = readWhole(base, given.seed ?? 1, `${at}.seed`, 0, MAX_SEED);
  const spans = Object.entries(expectObject(given.spans, `${at}.spans`));
  if (spans.length === 0 || spans.length > MAX_AXES)
    refuse(`${at}.spans`, `Give from 1 to ${MAX_AXES} paths, each with {from, to}.`);
  return readEach(spans, ([path, span]) => new AxisReader(base, path, `${at}.spans.${path}`).sample(span, count, seed));
}

function readEntry(base: BaseExperiment, inputs: Inputs, entry: SweepEntry): UnplacedAxis[] {
  const { key, raw, at } = entry;
  if (key === 'repeats') return [readRepeats(base, entry)];
  if (key === 'samples') return readSamples(base, entry);
  if (key === 'points') return readListedPoints(base, inputs, raw, at);
  const hint = suggest(key, DESIGNS);
  if (hint.startsWith('Did') && base.filled[key] === undefined) refuse(at, `Unknown key. ${hint}`);
  return [new AxisReader(base, key, at).grid(raw)];
}

/** Reads the `sweep` key. Its entries make a full grid, in which the last entry varies fastest. */
export function readSweep(base: BaseExperiment, inputs: Inputs): { axes: Axis[]; points: number } {
  for (const [at, group] of groupsOf(base.filled.sweep)) expectObject(group, at);
  let points = 1;
  const seen: UnplacedAxis[] = [];
  const dimensions = readEach(sweepEntries(base.filled.sweep), (entry) => {
    const columns = readEntry(base, inputs, entry);
    for (const column of columns) {
      const rival = seen.find((other) => overlap(column.path, other.path));
      if (rival) refuse(column.errorPath, `Another axis already sets ${rival.path}. Remove one of the two.`);
      const name = columnName(column);
      if (seen.some((other) => columnName(other) === name))
        refuse(column.errorPath, `This would repeat the column ${name} in summary.csv. Rename one of the two.`);
      seen.push(column);
    }
    points *= columns[0].values.length;
    if (points > MAX_POINTS) {
      refuse(
        entry.at,
        `This brings the sweep to ${formatCount(points)} points. The limit is ${formatCount(MAX_POINTS)}.`,
      );
    }
    return { columns, scattered: entry.key === 'samples' || entry.key === 'points' };
  });
  let stride = points;
  const axes = dimensions.flatMap(({ columns, scattered }, dimension) => {
    stride /= columns[0].values.length;
    return columns.map(({ path, unit, values, log }) => ({ path, unit, values, log, stride, dimension, scattered }));
  });
  return { points, axes };
}
