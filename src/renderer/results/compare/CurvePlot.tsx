import { useCallback } from 'react';
import type uPlot from 'uplot';
import { axisValue, type Axis } from '../../../core/experiment/axes';
import { LOG_SCALE, scaledAxis } from '../../plots/axes';
import type { PlotSpec } from '../../plots/spec';
import { presentationOf } from '../../presentation';
import { Plot, useStable } from '../../plots/Plot';
import type { Reading } from '../../plots/readings';
import { measureAmong, measureLabel, measureOf, shortName } from '../labels';
import { pickPoint } from '../runs/view';
import { Select } from '../../ui/controls';
import { cssColour, seriesColour } from '../../ui/theme';
import { sideLine, useComparison, type ComparedPoint } from './comparison';
import { aligned } from '../trace-spec';
import { pointsAlong } from './matching';
import { SideLegend } from './PointPlots';
import { useRuns, type OpenRun } from '../runs/state';

const MOST_POINTS = 5000;

const runsNow = (): (OpenRun | undefined)[] => [useRuns.getState().open, useComparison.getState().other];

/** Plots a measure along one axis. Each run's curve goes through that run's point, with its other axes held there. */
function comparedCurvesSpec(sides: ComparedPoint[], x: Axis, measure: string): PlotSpec {
  const curves = sides.flatMap(({ name, point }, i) => {
    const axis = runsNow()[i]?.experiment.axes.find(({ path, unit }) => path === x.path && unit === x.unit);
    return axis ? [{ name, i, axis, points: pointsAlong(axis, point, MOST_POINTS) }] : [];
  });
  const { name, unit } = measureOf(measure);
  const log = curves.every(({ axis }) => axis.log && axis.values[0] > 0);
  const markColour = cssColour('muted');
  const markPoint = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    ctx.fillStyle = markColour;
    ctx.fillRect(plot.valToPos(axisValue(x, sides[0].point), 'x', true), bbox.top, 1, bbox.height);
  };
  return {
    thinned: () =>
      curves.some(({ axis }) => axis.values.length > MOST_POINTS) ? 'Thinned to evenly spaced points.' : undefined,
    options: {
      padding: [6, 22, 0, 0],
      hooks: { draw: [markPoint] },
      scales: { x: { time: false, ...(log && LOG_SCALE) } },
      axes: [
        scaledAxis('x', shortName(x.path), x.unit, { size: 22 }),
        scaledAxis('y', name.replace(/^.*: /, ''), unit, { size: 46, space: 30 }),
      ],
      series: [
        {},
        ...curves.map(({ name, i, axis, points }) => ({
          ...sideLine(i, name),
          ...(axis.scattered && { paths: () => null }),
          points: { show: axis.scattered || points.length <= 120, size: 5, fill: seriesColour(i) },
        })),
      ],
    },
    feed(plot) {
      const draw = (): void => {
        const lines = curves.map(({ i, axis, points }) => {
          const { measures = [], values = [] } = runsNow()[i]?.summary ?? {};
          const column = measures.indexOf(measure);
          const found = points.map((point) => (column < 0 ? NaN : values[point * measures.length + column]));
          return [
            points.map((point) => axisValue(axis, point)),
            found.map((value) => (Number.isFinite(value) ? value : null)),
          ];
        });
        plot.setData(aligned(lines));
      };
      draw();
      const stops = [
        useRuns.subscribe(({ open }, before) => open && open !== before.open && draw()),
        useComparison.subscribe(({ other }, before) => other && other !== before.other && draw()),
      ];
      return () => stops.forEach((stop) => stop());
    },
  };
}

function axisAmong(axes: Axis[], path: string | undefined): Axis {
  const longest = axes.reduce((best, axis) => (axis.values.length > best.values.length ? axis : best));
  return axes.find((axis) => axis.path === path) ?? longest;
}

export function CurvePlot({ run, sides }: { run: OpenRun; sides: ComparedPoint[] }) {
  const { experiment } = run;
  const { measures } = run.summary;
  const usual = experiment.study ? [] : presentationOf(experiment).sweep.measures;
  const measure = useComparison((state) => measureAmong(measures, state.measure, usual));
  const x = useComparison((state) => axisAmong(experiment.axes, state.axis));
  const stable = useStable(sides.map((side) => ({ ...side, ready: true })));
  const spec = useCallback(() => comparedCurvesSpec(stable, x, measure), [stable, x, measure]);
  const pick = ({ x: value }: Reading): void => {
    const off = (point: number): number => Math.abs(axisValue(x, point) - value);
    const points = pointsAlong(x, sides[0].point, MOST_POINTS);
    pickPoint(points.reduce((best, point) => (off(point) < off(best) ? point : best)));
  };
  return (
    <Plot label="Curves of the runs" spec={spec} onPick={pick}>
      <Select
        label="Measure to compare"
        className="title"
        value={measure}
        options={measures.map((name) => [name, measureLabel(name)] as const)}
        onChange={(name) => useComparison.setState({ measure: name })}
      />
      {experiment.axes.length > 1 && (
        <Select
          label="Axis to compare along"
          value={x.path}
          options={experiment.axes.map((axis) => [axis.path, shortName(axis.path)] as const)}
          onChange={(axis) => useComparison.setState({ axis })}
        />
      )}
      <SideLegend sides={sides} />
    </Plot>
  );
}
