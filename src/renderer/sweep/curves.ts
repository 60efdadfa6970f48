/** Cuts a sweep's grid into curves along one axis. */
import { axisValue, type Axis } from '../../core/experiment/experiment';
import { formatNumber, prettyUnit } from '../../core/format';
import { AXES, own } from '../../core/schema/fields';
import { readableUnit } from '../inspector/amounts';
import { labelWithUnit } from '../ui/numbers';

const MAX_CURVES = 8;

const MEASURE_NAMES = {
  latency: 'first-spike latency',
  isi_mean: 'mean interval',
  isi_cv: 'CV of intervals',
  velocity: 'conduction velocity',
  clamp_peak: 'peak clamp current',
  clamp_inward: 'peak inward current',
  clamp_end: 'current at the end',
};

export interface Curves {
  x: Axis;
  /** The indices of the x axis, by ascending value. */
  order: number[];
  curves: { name: string; firstPoint: number }[];
  /** How many there would be without thinning. */
  total: number;
}

/** A path without the words that every path of its sort has. */
export const shortName = (path: string): string =>
  path
    .replace(/^(stimuli|populations|projections|parameters|sources|medium\.regions)\./, '')
    .replace(/\.(cell|channels|gates|signal|morphology|connect|synapse)(?=\.)/g, '')
    .replace(/\.([012])$/, (_, axis: string) => (path.startsWith('record.') ? `.${axis}` : ` ${AXES[Number(axis)]}`));

export function describeValue(value: number, unit: string, digits: number): string {
  const shown = readableUnit(Math.abs(value), unit);
  return `${formatNumber(value / shown.factor, digits)} ${prettyUnit(shown.unit)}`.trim();
}

/** 'mic.peak_Pa' is 'mic: peak', in Pa. */
export function measureOf(column: string): { name: string; unit: string } {
  const unit = /_(Hz|Pa|s|ms|mV|nA|m\/s|uA\/cm2)$/.exec(column)?.[1] ?? '';
  const [thing, measure] = column.slice(0, column.length - (unit ? unit.length + 1 : 0)).split('.');
  return { name: `${thing}: ${own(MEASURE_NAMES, measure) ?? measure.replaceAll('_', ' ')}`, unit };
}

export function measureLabel(column: string): string {
  const { name, unit } = measureOf(column);
  return labelWithUnit(name, unit);
}

/** The chosen measure if it is among these, or else the first with a usual ending. */
export function measureAmong(measures: string[], chosen: string | undefined, endings: string[]): string {
  const usual = endings.flatMap((ending) => measures.filter((name) => name.endsWith(ending)));
  return measures.find((name) => name === chosen) ?? usual.at(0) ?? measures[0];
}

/** The x axis is the one with the most values. Every combination of the others is a curve, thinned evenly to a few. */
export function curvesOf(axes: Axis[], points: number): Curves {
  const x = axes.reduce((best, axis) => (axis.values.length > best.values.length ? axis : best));
  const others = axes.filter((axis) => axis !== x && axis.values.length > 1);
  const total = points / x.values.length;
  const count = Math.min(total, MAX_CURVES);
  const curves = Array.from({ length: count }, (_, i) => {
    const index = Math.round((i * (total - 1)) / Math.max(count - 1, 1));
    const firstPoint = Math.floor(index / x.stride) * x.stride * x.values.length + (index % x.stride);
    return {
      firstPoint,
      name: others.map((axis) => describeValue(axisValue(axis, firstPoint), axis.unit, 4)).join(', '),
    };
  });
  return { x, curves, total, order: [...x.values.keys()].sort((a, b) => x.values[a] - x.values[b]) };
}

/** Whether values are evenly spaced on a log scale, and not on a linear one. */
export function isLogarithmic({ values }: Axis): boolean {
  const [a, b, c] = values;
  return values.length > 3 && a > 0 && b !== a && Math.abs((c * a) / (b * b) - 1) < 1e-9;
}
