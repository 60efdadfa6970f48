/** The raster of one point of a finished run, or of two points over each other. */
import uPlot from 'uplot';
import { Scope } from '../../../../core/experiment/scope';
import { timingOf } from '../../../../core/experiment/timing';
import { formatCount } from '../../../../core/format';
import type { NeuronSettings } from '../../../../core/neuron/schema';
import { largestStepOf } from '../../../../core/neuron/variables';
import { countAxis, scaledAxis } from '../../../plots/axes';
import { scattered, type PlotSpec } from '../../../plots/spec';
import type { RasterLayer } from '../../../presentation';

/** Gives each population's first row, and the number of rows and the time that cover every layer. */
function extentOf(layers: RasterLayer[]) {
  const sizes = new Map<string, number>();
  let end = 0;
  for (const { experiment, point } of layers) {
    const scope = new Scope(experiment, Uint32Array.of(point));
    // The model's resource estimate checks the whole experiment, and may refuse one that an earlier release ran.
    const { dt, steps } = timingOf(scope, largestStepOf(scope.settings as NeuronSettings));
    end = Math.max(end, dt * steps);
    for (const [path, quantity] of experiment.quantities) {
      const name = /^populations\.(\w+)\.size$/.exec(path)?.[1];
      if (name) sizes.set(name, Math.max(sizes.get(name) ?? 0, scope.shared(quantity)));
    }
  }
  const firsts = new Map<string, number>();
  const cells = [...sizes].reduce((first, [name, size]) => (firsts.set(name, first), first + size), 0);
  return { firsts, cells, end };
}

/** With two layers, the ticks of the first stand above their row, and those of the second hang below it. */
export function runRaster(layers: RasterLayer[]): PlotSpec {
  const { firsts, cells, end } = extentOf(layers);
  const drawn = layers.flatMap(({ spikes, colourOf }, layer) => {
    if (!spikes) return [];
    const { populations, population, cell } = spikes;
    const rows = Float64Array.from(cell, (index, i) => (firsts.get(populations[population[i]]) ?? 0) + index);
    return [{ ...spikes, rows, layer, colours: populations.map((_, i) => colourOf(i)) }];
  });
  const draw = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    const pitch = Math.abs(plot.valToPos(1, 'y', true) - plot.valToPos(0, 'y', true));
    const width = 1.5 * uPlot.pxRatio;
    const height = Math.max(Math.min(0.8 * pitch, bbox.height / 3) / layers.length, width);
    for (const { time, rows, population, colours, layer } of drawn) {
      const lift = layers.length > 1 ? (1 - layer) * height : height / 2;
      time.forEach((at, i) => {
        if (population[i] !== population[i - 1]) ctx.fillStyle = colours[population[i]];
        ctx.fillRect(plot.valToPos(at, 'x', true) - width / 2, plot.valToPos(rows[i], 'y', true) - lift, width, height);
      });
    }
  };
  const all = [drawn.flatMap(({ time }) => [...time]), drawn.flatMap(({ rows }) => [...rows])];
  const some = drawn.find(({ time, total }) => time.length < total);
  return {
    ...scattered({ name: 'time', unit: 'ms' }, { name: 'cell', unit: '' }, () => all),
    thinned: () =>
      some && `${formatCount(some.time.length)} of ${formatCount(some.total)} spikes are shown. The results have all.`,
    options: {
      scales: { x: { time: false, range: () => [0, end] }, y: { range: () => [-0.5, cells - 0.5] } },
      axes: [scaledAxis('x', 'time', 'ms', { size: 22 }), countAxis('cell', { size: 46 })],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw] },
    },
    feed(plot) {
      plot.setData([
        [0, end],
        [0, 0],
      ]);
      return () => undefined;
    },
  };
}
