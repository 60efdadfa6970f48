/** Reads the `threshold` key. The search itself is in src/core/study. */
import { formatCount } from '../format';
import { quote, refuse, suggest } from '../problem';
import { isObject, type Json, type NumberField } from '../schema/fields';
import { readAmount, type Amount } from '../schema/quantity';
import { expectObject, SchemaReader } from '../schema/reader';
import { valueAt } from '../schema/tree';
import type { Axis } from './axes';
import { THRESHOLD_FIELD, type CommonSettings } from './common-keys';
import type { Experiment } from './experiment';
import type { ThresholdPlan } from './study-plan';
import { MAX_SETUPS, seeksStructure } from './launch-groups';
import { splitUnit, THRESHOLD_FILE } from './model';
import { amountInFile, numberFieldAt, overlap, readOverride, type BaseExperiment } from './overrides';
import { evenSteps, type SweepSpan } from './spans';

/** The values in a scan of a span, its ends included. */
export const SCAN_VALUES = 17;
/** Without `within`, the search ends at a bracket of this share of the threshold. */
export const USUAL_SHARE = 1e-4;
/** A larger sweep is checked at the two ends of the span, and a smaller one at every value of the first scan. */
const FULLY_CHECKED_POINTS = 4096;

/** The searched path, with the two ends of its span as `values`. */
export interface SearchedSpan extends Pick<Axis, 'path' | 'unit' | 'log' | 'values'> {
  whole: boolean;
  within?: number;
}

/** The values of a scan, from `from` to `to`. A narrow span has fewer. */
export function scanOf(span: SweepSpan, whole: boolean): number[] {
  const values = [...evenSteps(span, SCAN_VALUES)];
  return [...new Set(whole ? values.map(Math.round) : values)];
}

function constantOf({ formula }: Amount, at: string): number {
  return formula.kind === 'number' ? formula.value : refuse(at, 'Give a fixed value, which uses no parameter.');
}

const anyAmount = (units: readonly string[]): NumberField => ({
  type: 'number',
  label: '',
  help: '',
  units,
  min: -1e30,
  max: 1e30,
});

/** Reads the part of the key that the settings depend on: the path and its span. */
export function readSearchedSpan(base: BaseExperiment, axes: Axis[]): SearchedSpan | undefined {
  const read = new SchemaReader(base.units).read(THRESHOLD_FIELD, base.filled.threshold, 'threshold');
  if (!read) return undefined;
  const given = expectObject(base.filled.threshold, 'threshold');
  const { path } = read;
  const field = numberFieldAt(base, path, 'threshold.path');
  if (field.among) refuse('threshold.path', `${path} takes only the values ${field.among.join(', ')}. Sweep them.`);
  const rival = axes.find((axis) => overlap(axis.path, path));
  if (rival)
    refuse('threshold.path', `The sweep sets ${rival.path} too. Take it out of the sweep, or search another key.`);
  // The search replaces the file's own value, but a mistake there is still a mistake.
  const inFile = valueAt(base.filled, path);
  if (inFile !== undefined) new SchemaReader(base.units).read(field, inFile, path);

  const original = amountInFile(base, path, field);
  const { unit } = readOverride(base, field, original, given.from, 'threshold.from');
  const valueOf = (key: string, accepted: NumberField): number => {
    const at = `threshold.${key}`;
    const amount = readOverride(base, accepted, original, given[key], at);
    if (amount.unit !== unit)
      refuse(at, `${quote(given[key])} is another kind of quantity than "from". Give each its unit.`);
    return constantOf(amount, at);
  };
  const from = valueOf('from', field);
  const to = valueOf('to', field);
  if (from === to) refuse('threshold.to', 'Give the span two different ends.');
  const log = read.scale === 'log';
  if (log && !(from * to > 0))
    refuse('threshold.scale', 'A log scale needs "from" and "to" of one sign, and neither zero.');
  const within = given.within === undefined ? undefined : valueOf('within', anyAmount(field.units));
  if (within !== undefined && within <= 0) refuse('threshold.within', 'Give a width above 0.');
  return { path, unit, log, values: Float64Array.of(from, to), whole: field.integer === true, within };
}

/** A measure is named by its column, with or without the unit. */
function readMeasure({ model, settings, filled }: Experiment, name: string): string {
  const columnIn = (of: CommonSettings): string | undefined =>
    model.measures(of).find((column) => column === name || splitUnit(column).name === name);
  const column = columnIn(settings);
  if (column) return column;
  const { record } = settings as { record?: object };
  for (const [flag, value] of Object.entries(isObject(filled.record) ? filled.record : {})) {
    if (value === false && columnIn({ ...settings, record: { ...record, [flag]: true } } as CommonSettings))
      refuse('threshold.measure', `${quote(name)} is not measured unless record.${flag} is true. Set that.`);
  }
  const measures = model.measures(settings);
  const hint = measures.length > 0 ? suggest(name, measures) : 'This experiment measures nothing: add a probe.';
  return refuse('threshold.measure', `There is no measure ${quote(name)}. ${hint}`);
}

function readLevel(base: BaseExperiment, raw: Json | undefined, measure: string): number | undefined {
  if (raw === undefined) return measure.endsWith('_count') ? 1 : undefined;
  const at = 'threshold.reaches';
  return constantOf(readAmount(anyAmount([splitUnit(measure).unit]), raw, at, base.units), at);
}

/** The halvings that narrow the widest bracket of the first scan. */
function halvingsOf(scan: number[], { whole, within }: SearchedSpan): number {
  const brackets = scan.slice(1).map((end, i) => {
    const size = Math.max(Math.abs(end), Math.abs(scan[i]));
    return Math.abs(end - scan[i]) / Math.max(within ?? USUAL_SHARE * size, whole ? 1 : 1e-13 * size);
  });
  return Math.ceil(Math.log2(Math.max(1, ...brackets)));
}

/** Reads the rest of the key, which depends on the settings. */
export function readThreshold(base: BaseExperiment, span: SearchedSpan, experiment: Experiment): ThresholdPlan {
  const { axes, points, changes } = experiment;
  const { path, unit, log, whole, within } = span;
  const [from, to] = span.values;
  const given = expectObject(base.filled.threshold, 'threshold');
  const measure = readMeasure(experiment, given.measure as string);
  const scan = scanOf({ from, to, log }, whole);
  const values = points > FULLY_CHECKED_POINTS ? span.values : Float64Array.from(scan);
  const across: Axis = { path, unit, log, values, stride: 1, dimension: axes.length, scattered: false };
  const study: ThresholdPlan = {
    file: THRESHOLD_FILE,
    sought: [{ path, unit, log }],
    trialsPerPoint: scan.length + halvingsOf(scan, span),
    envelope: {
      axes: [...axes.map((axis) => ({ ...axis, stride: axis.stride * values.length })), across],
      points: points * values.length,
    },
    from,
    to,
    log,
    whole,
    measure,
    level: readLevel(base, given.reaches, measure),
    within,
  };
  const mostPoints = Math.floor(MAX_SETUPS / SCAN_VALUES / (changes.length + 1));
  if (points > Math.max(mostPoints, 1) && seeksStructure({ ...experiment, study })) {
    refuse(
      'threshold.path',
      `${path} sets the size or length of the run, so each value tried needs a set-up of its own. The sweep may then have ${formatCount(mostPoints)} points at most.`,
    );
  }
  return study;
}
