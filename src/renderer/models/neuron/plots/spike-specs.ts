/** The specs of the live plots of spikes. */
import uPlot from 'uplot';
import { formatCount } from '../../../../core/format';
import type { NeuronView } from '../../../../core/neuron/live';
import { axis, countAxis, timeRange } from '../../../plots/axes';
import { nearestMarker } from '../../../plots/readings';
import type { PlotSpec } from '../../../plots/spec';
import type { FrameOf } from '../../../state/feed';
import { useFeed } from '../../../state/live';
import { cssColour, seriesColour } from '../../../ui/theme';
import { growing, line, ROLLING, timeAxis, VALUE_AXIS } from './specs';
import { onFrames } from '../watched';

function thinnedInCells(): string | undefined {
  const view = useFeed.getState().frame?.view as NeuronView | undefined;
  if (view?.model !== 'neuron') return undefined;
  const total = view.populations.reduce((sum, { size }) => sum + size, 0);
  return view.raster.cells < total
    ? `Thinned to evenly spaced cells of the ${formatCount(total)}. “Export CSV…” gives full results.`
    : undefined;
}

function cellAt({ populations }: NeuronView, row: number): { population: string; cell: number } {
  let index = 0;
  let cell = row;
  while (index < populations.length - 1 && cell >= populations[index].size) cell -= populations[index++].size;
  return { population: populations[index].name, cell };
}

/** Gives a raster's cursor readout and its table. */
function spikesOf(latest: () => NeuronView | undefined, names: string[]): Pick<PlotSpec, 'read' | 'table'> {
  return {
    read(x, y, shown) {
      const view = latest();
      const i = view ? nearestMarker(view.raster.time, view.raster.row, x, y, shown) : -1;
      if (!view || i < 0) return undefined;
      const time = view.raster.time[i];
      const row = view.raster.row[i];
      const { population, cell } = cellAt(view, row);
      const which = { name: population, unit: '', value: row, text: names.at(row) ?? `cell ${cell}` };
      return { x: time, y: row, values: [{ ...ROLLING.x, value: time }, which] };
    },
    table() {
      const view = latest();
      if (!view) return [];
      const spikes = Array.from(view.raster.time, (time, i) => ({ time, ...cellAt(view, view.raster.row[i]) }));
      spikes.sort((a, b) => a.time - b.time);
      return [
        { name: 'population', unit: '', values: spikes.map(({ population }) => population) },
        { name: 'cell', unit: '', values: spikes.map(({ cell }) => cell) },
        { ...ROLLING.x, values: spikes.map(({ time }) => time) },
      ];
    },
  };
}

/** `series` gives each population's colour. `names` label the rows, if there are any. */
export function rasterSpec(span: number, series: number[], withTime: boolean, names: string[]): PlotSpec {
  let latest: FrameOf<NeuronView> | undefined;
  const cells = (): number => latest?.view.populations.reduce((sum, { size }) => sum + size, 0) ?? 1;
  const colours = series.map(seriesColour);
  const several = series.length > 1;
  const ink = cssColour('text');

  const drawSpikes = (plot: uPlot): void => {
    if (!latest) return;
    const { ctx, bbox } = plot;
    const { populations, raster } = latest.view;
    const width = 1.5 * uPlot.pxRatio;
    const height = Math.min(Math.max(bbox.height / raster.cells, 1.5 * uPlot.pxRatio), bbox.height / 4);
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

  return {
    ...ROLLING,
    ...spikesOf(() => latest?.view, names),
    thinned: thinnedInCells,
    legend: () =>
      several && !withTime ? (latest?.view.populations.map(({ name }, i) => ({ name, colour: colours[i] })) ?? []) : [],
    options: {
      scales: {
        x: { time: false, range: () => (latest ? timeRange(latest, span) : [0, span]) },
        y: { range: () => [-0.5, cells() - 0.5] },
      },
      axes: [
        timeAxis(withTime),
        names.length > 0
          ? axis(undefined, { size: 58, space: 11, incrs: [1], values: (_, ticks) => ticks.map((tick) => names[tick]) })
          : countAxis(several && withTime ? 'cell, counted over all' : 'cell', VALUE_AXIS),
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

export function rateSpec(populations: string[], series: number[], span: number): PlotSpec {
  let times: [number, number] = [0, span];
  return {
    ...ROLLING,
    thinned: thinnedInCells,
    options: {
      scales: { x: { time: false, range: () => times }, y: { range: growing([0, 10]) } },
      axes: [timeAxis(true), axis('rate (Hz)', VALUE_AXIS)],
      series: [{}, ...series.map((index, i) => ({ ...line(index), label: populations[i] }))],
    },
    feed: (plot) =>
      onFrames((frame) => {
        const { start, bin, values } = frame.view.rates;
        times = timeRange(frame, span);
        if (!populations.every((name) => name in values)) return;
        const middles = Array.from(values[populations[0]], (_, i) => start + (i + 0.5) * bin);
        plot.setData([middles, ...populations.map((name) => values[name])]);
      }),
  };
}
