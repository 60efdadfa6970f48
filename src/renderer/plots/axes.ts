import type uPlot from 'uplot';
import type { LiveFrame } from '../../core/live';
import { labelWithUnit, rounded, unitFor } from '../ui/numbers';
import { cssColour } from '../ui/theme';
import type { QuantityAxis } from './spec';

const FONT = '11px system-ui, sans-serif';

/** Spread this into a uPlot scale to make it logarithmic. uPlot's enum for that exists only as a type. */
export const LOG_SCALE: object = { distr: 3 };

/** An axis in the theme's colours. */
export function axis(label: string | undefined, extra: uPlot.Axis = {}): uPlot.Axis {
  const grid = { stroke: cssColour('grid'), width: 1 };
  return {
    label,
    font: FONT,
    labelFont: FONT,
    labelSize: 16,
    stroke: cssColour('muted'),
    grid,
    ticks: { ...grid, size: 4 },
    gap: 2,
    ...extra,
  };
}

/** An axis whose unit takes the prefix that suits its range. */
export function scaledAxis(scale: 'x' | 'y', name: string, unit: string, extra: uPlot.Axis = {}): QuantityAxis {
  const shown = ({ scales }: uPlot) =>
    unitFor(Math.max(Math.abs(scales[scale].min ?? 0), Math.abs(scales[scale].max ?? 0)), unit);
  const scaled = axis(undefined, {
    label: (plot) => labelWithUnit(name, shown(plot).unit),
    values: (plot, ticks: (number | null)[]) =>
      ticks.map((tick) => (tick === null ? null : rounded(tick / shown(plot).factor))),
    ...extra,
  });
  return { ...scaled, quantity: { name, unit } };
}

const WHOLE_STEPS = Array.from({ length: 24 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));

const shortCount = (count: number): string =>
  count >= 1e6 ? `${count / 1e6}M` : count >= 1000 ? `${count / 1000}k` : String(Math.abs(count));

/** An axis of whole numbers, which may be millions. */
export const countAxis = (label: string, extra: uPlot.Axis): uPlot.Axis =>
  axis(label, { ...extra, space: 30, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(shortCount) });

/** The times that a plot of the last `span` covers. */
export function timeRange({ step, dt }: LiveFrame, span: number): [number, number] {
  const end = Math.max(step * dt, span);
  return [end - span, end];
}
