/** The live plots, as uPlot designs. */
import uPlot from 'uplot';
import type { NeuronView } from '../../core/messages';
import { axis, timeRange, type PlotDesign } from '../plots/Plot';
import type { FrameOf } from '../state/feed';
import { cssColour, seriesColour } from '../ui/theme';
import { onFrames } from './watched';

const VALUE_AXIS = { size: 42, space: 22 };
const timeAxis = (labelled: boolean): uPlot.Axis =>
  labelled ? axis('time (ms)', { size: 20, space: 60 }) : axis(undefined, { size: 6, space: 60, values: () => [] });

interface Traces {
  names: string[];
  colours: number[];
  label: string;
  /** The range grows from this to hold the data. */
  least: [number, number];
  span: number;
  withTime: boolean;
}

export function traceDesign({ names, colours, label, least, span, withTime }: Traces): PlotDesign {
  let times: [number, number] = [0, span];
  const range = (_: uPlot, min: number | null, max: number | null): uPlot.Range.MinMax => {
    const [low, high] = [Math.min(min ?? 0, least[0]), Math.max(max ?? 0, least[1])];
    const [wideLow, wideHigh] = uPlot.rangeNum(low, high, 0.05, true);
    return [low < least[0] ? wideLow : low, high > least[1] ? wideHigh : high];
  };
  return {
    options: {
      scales: { x: { time: false, range: () => times }, y: { range } },
      axes: [timeAxis(withTime), axis(label, VALUE_AXIS)],
      series: [
        {},
        ...colours.map((colour) => ({
          stroke: seriesColour(colour),
          width: 1.5,
          points: { show: false },
          pxAlign: false,
        })),
      ],
    },
    feed: (plot) =>
      onFrames((frame) => {
        const { time, values } = frame.view.traces;
        times = timeRange(frame, span);
        if (names.every((name) => name in values)) plot.setData([time, ...names.map((name) => values[name])]);
      }),
  };
}

export function rasterDesign(span: number, several: boolean): PlotDesign {
  let latest: FrameOf<NeuronView> | undefined;
  const cells = (): number => latest?.view.populations.reduce((sum, { size }) => sum + size, 0) ?? 1;
  const colours = [0, 1, 2, 3, 4, 5].map(seriesColour);
  const ink = cssColour('text');

  const drawSpikes = (plot: uPlot): void => {
    if (!latest) return;
    const { ctx, bbox } = plot;
    const { populations, raster } = latest.view;
    const [width, height] = [
      1.5 * uPlot.pxRatio,
      Math.min(Math.max(bbox.height / raster.cells, 1.5 * uPlot.pxRatio), bbox.height / 4),
    ];
    let first = 0;
    ctx.save();
    populations.forEach(({ size }, index) => {
      ctx.fillStyle = populations.length > 1 ? colours[index % colours.length] : ink;
      raster.row.forEach((row, i) => {
        const x = plot.valToPos(raster.time[i], 'x', true);
        if (row >= first && row < first + size && x >= bbox.left)
          ctx.fillRect(x - width / 2, plot.valToPos(row, 'y', true) - height / 2, width, height);
      });
      first += size;
    });
    ctx.restore();
  };

  const whole = [1, 2, 5]
    .flatMap((digit) => [0, 1, 2, 3, 4, 5, 6, 7].map((power) => digit * 10 ** power))
    .sort((a, b) => a - b);
  const values = (_: uPlot, ticks: number[]): string[] =>
    ticks.map((tick) => (tick >= 1e6 ? `${tick / 1e6}M` : tick >= 1000 ? `${tick / 1000}k` : String(Math.abs(tick))));
  return {
    options: {
      scales: {
        x: { time: false, range: () => (latest ? timeRange(latest, span) : [0, span]) },
        y: { range: () => [-0.5, cells() - 0.5] },
      },
      axes: [
        timeAxis(true),
        axis(several ? 'cell, counted over all' : 'cell', { ...VALUE_AXIS, space: 30, incrs: whole, values }),
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [drawSpikes] },
    },
    feed: (plot) =>
      onFrames((frame) => {
        latest = frame;
        plot.setData([timeRange(frame, span), [0, 0]]);
      }),
  };
}
