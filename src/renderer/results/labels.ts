/** The labels of paths, measures and values in plots and tables. */
import { axisValue, type Axis } from '../../core/experiment/axes';
import { splitUnit, withUnit } from '../../core/experiment/model';
import { formatNumber, prettyUnit } from '../../core/format';
import { MODULES } from '../../core/models';
import { AXES, ownValue } from '../../core/schema/fields';
import { readableUnit } from '../inspector/amounts';
import { labelWithUnit } from '../ui/numbers';

const LABELS = MODULES.map(({ labels }) => labels);
const MEASURE_NAMES = Object.fromEntries(LABELS.flatMap(({ measures = {} }) => Object.entries(measures)));
const anyOf = (paths: string[]): string => `(?:${paths.join('|').replaceAll('.', '\\.')})`;
const RECORD = new RegExp(`^${anyOf(['parameters', ...LABELS.flatMap(({ records }) => records)])}\\.`);
const SILENT_KEY = new RegExp(`\\.${anyOf(LABELS.flatMap(({ silentKeys }) => silentKeys))}(?=\\.)`, 'g');

/** Shortens a path for a label, by leaving out the parts that all paths of its sort have. */
export const shortName = (path: string): string =>
  path
    .replace(RECORD, '')
    .replace(SILENT_KEY, '')
    .replace(/\.([012])$/, (_, axis: string) => (path.startsWith('record.') ? `.${axis}` : ` ${AXES[Number(axis)]}`));

export function describeValue(value: number, unit: string, digits: number): string {
  const shown = readableUnit(Math.abs(value), unit);
  return `${formatNumber(value / shown.factor, digits)} ${prettyUnit(shown.unit)}`.trim();
}

/** The values of some axes at a point, with their names. */
export const describePoint = (axes: Axis[], point: number): string =>
  axes.map((axis) => `${shortName(axis.path)} ${describeValue(axisValue(axis, point), axis.unit, 5)}`).join(', ');

export const describeValues = (axes: Axis[], point: number): string =>
  axes.map((axis) => describeValue(axisValue(axis, point), axis.unit, 4)).join(', ');

/** The name under which a search's thresholds stand among its measures. No model's measure lacks a dot. */
export const thresholdMeasure = (unit: string): string => withUnit('threshold', unit);

const THRESHOLD_MEASURE = /^threshold(?:_([^.]+))?$/;

/** 'mic.peak_Pa' is 'mic: peak', in Pa. */
export function measureOf(column: string): { name: string; unit: string } {
  const threshold = THRESHOLD_MEASURE.exec(column);
  if (threshold) return { name: 'threshold', unit: threshold.at(1) ?? '' };
  const { name, unit } = splitUnit(column);
  const [thing, measure] = name.split('.');
  return { name: `${thing}: ${ownValue(MEASURE_NAMES, measure) ?? measure.replaceAll('_', ' ')}`, unit };
}

/** A measure's name for an axis or a colour bar, under a title that has the whole name. */
export const briefName = (column: string): string =>
  THRESHOLD_MEASURE.test(column) ? 'threshold' : splitUnit(column).name.replace(/^.*\./, '').replaceAll('_', ' ');

export function measureLabel(column: string): string {
  const { name, unit } = measureOf(column);
  return labelWithUnit(name, unit);
}

/** The chosen measure if it is among these, or else the first with a usual ending. */
export function measureAmong(measures: string[], chosen: string | undefined, endings: string[]): string {
  const usual = endings.flatMap((ending) => measures.filter((name) => name.endsWith(ending)));
  return measures.find((name) => name === chosen) ?? usual.at(0) ?? measures[0];
}
