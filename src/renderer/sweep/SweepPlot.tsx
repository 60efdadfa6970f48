import { interpolateViridis } from 'd3-scale-chromatic';
import { useCallback, useMemo, useState } from 'react';
import uPlot from 'uplot';
import type { Axis } from '../../core/experiment/experiment';
import { formatCount } from '../../core/format';
import { usePresentation } from '../models/registry';
import { Legend, Plot, scaledAxis, type PlotDesign } from '../plots/Plot';
import { Select } from '../ui/controls';
import { seriesColour } from '../ui/theme';
import {
  curvesOf,
  describeValue,
  isLogarithmic,
  measureAmong,
  measureLabel,
  measureOf,
  shortName,
  type Curves,
} from './curves';
import { useSweep } from './state';

const colourOf = (index: number, count: number): string =>
  count > 1 ? interpolateViridis(0.2 + (0.7 * index) / (count - 1)) : seriesColour(0);
const LOG_SCALE: object = { distr: 3 };
const LOG_TICKS: uPlot.Axis = {
  filter: (_, ticks) => ticks.map((tick) => (/^[13]e/.test(tick.toExponential(0)) ? tick : null)),
};

function design(
  { x, order, curves }: Curves,
  measures: string[],
  measure: number,
  leastTop: number,
  readOut: (text: string) => void,
): PlotDesign {
  const xs = order.map((i) => x.values[i]);
  const [least, most] = [xs[0], xs[xs.length - 1]];
  const { name, unit } = measureOf(measures[measure]);
  const setCursor = ({ cursor: { idx }, data }: uPlot): void => {
    const ys = typeof idx === 'number' ? data.slice(1).map((curve) => curve[idx]) : [];
    readOut(
      typeof idx === 'number'
        ? `${describeValue(xs[idx], x.unit, 5)} → ${ys.map((y) => (typeof y === 'number' ? describeValue(y, unit, 4) : '–')).join(', ')}`
        : '',
    );
  };
  return {
    options: {
      padding: [6, 22, 0, 0],
      cursor: { y: false, drag: { x: false } },
      hooks: { setCursor: [setCursor] },
      scales: {
        x: {
          time: false,
          ...(isLogarithmic(x) && LOG_SCALE),
          range: () => (least < most ? [least, most] : [least - 1, most + 1]),
        },
        y: {
          range: (_plot, min: number | null, max: number | null) => {
            const low = Math.min(min ?? 0, 0);
            const high = Math.max(max ?? 0, 0);
            return uPlot.rangeNum(low, low < high ? high : leastTop || 1, 0.05, true);
          },
        },
      },
      axes: [
        scaledAxis('x', shortName(x.path), x.unit, { size: 22, ...(isLogarithmic(x) && LOG_TICKS) }),
        scaledAxis('y', name.replace(/^.*: /, ''), unit, { size: 50, space: 30 }),
      ],
      series: [
        {},
        ...curves.map((_, i) => ({
          stroke: colourOf(i, curves.length),
          width: 2,
          points: { show: xs.length <= 120, size: 5, fill: colourOf(i, curves.length) },
        })),
      ],
    },
    feed(plot) {
      const draw = (): void => {
        const values = useSweep.getState().results?.values;
        const at = (point: number): number | null => {
          const value = values?.[point * measures.length + measure] ?? NaN;
          return Number.isNaN(value) ? null : value;
        };
        plot.setData([xs, ...curves.map(({ firstPoint }) => order.map((i) => at(firstPoint + i * x.stride)))]);
      };
      draw();
      return useSweep.subscribe((now, before) => {
        if (now.results !== before.results) draw();
      });
    },
  };
}

export function SweepPlot({ axes, points, measures }: { axes: Axis[]; points: number; measures: string[] }) {
  const chosen = useSweep((state) => state.measure);
  const [readout, setReadout] = useState('');
  const { measures: usual, leastTop } = usePresentation().sweep;
  const measure = measures.indexOf(measureAmong(measures, chosen, usual));
  const none = useSweep(
    ({ status, results }) =>
      status === 'finished' &&
      results?.values.every((value, i) => i % measures.length !== measure || Number.isNaN(value)),
  );
  const cut = useMemo(() => curvesOf(axes, points), [axes, points]);
  const plotDesign = useCallback(
    () => design(cut, measures, measure, leastTop, setReadout),
    [cut, measures, measure, leastTop],
  );
  const { curves, total } = cut;
  return (
    <Plot label="Sweep curve" design={plotDesign}>
      <Select
        label="Measure"
        className="title"
        value={measures[measure]}
        options={measures.map((name) => [name, measureLabel(name)] as const)}
        onChange={(name) => useSweep.setState({ measure: name })}
      />
      {none && <span className="muted">No point has a value for this</span>}
      {curves.length > 1 && (
        <Legend entries={curves.map(({ name }, i) => ({ name, colour: colourOf(i, curves.length) }))} />
      )}
      {curves.length < total && (
        <span className="muted">
          {curves.length} of {formatCount(total)} curves
        </span>
      )}
      <span className="last muted readout">{readout}</span>
    </Plot>
  );
}
