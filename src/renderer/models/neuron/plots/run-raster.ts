/** The spikes of one point, or of two over each other. */
import uPlot from 'uplot';
import { Scope } from '../../../../core/experiment/scope';
import { timingOf } from '../../../../core/experiment/timing';
import { formatCount } from '../../../../core/format';
import { LARGEST_STEP } from '../../../../core/mechanism/keys';
import { countAxis, scaledAxis } from '../../../plots/axes';
import { scattered, type PlotSpec } from '../../../plots/spec';
import type { RasterLayer } from '../../../presentation';

/** The first row of each population, and the rows and the time that hold all of every side, firing or not. */
function extentOf(sides: RasterLayer[]) {
  const sizes = new Map<string, number>();
  let end = 0;
  for (const { experiment, point } of sides) {
    const scope = new Scope(experiment, Uint32Array.of(point));
    // The model's resource estimate checks the whole experiment, and may refuse one that an earlier release ran.
    const { dt, steps } = timingOf(scope, LARGEST_STEP);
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

/** Of two sides, the first's ticks stand on their row, and the second's hang from it. */
export function runRaster(sides: RasterLayer[]): PlotSpec {
  const { firsts, cells, end } = extentOf(sides);
  const drawn = sides.flatMap(({ spikes, colourOf }, side) => {
    if (!spikes) return [];
    const { populations, population, cell } = spikes;
    const rows = Float64Array.from(cell, (index, i) => (firsts.get(populations[population[i]]) ?? 0) + index);
    return [{ ...spikes, rows, side, colours: populations.map((_, i) => colourOf(i)) }];
  });
  const draw = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    const pitch = Math.abs(plot.valToPos(1, 'y', true) - plot.valToPos(0, 'y', true));
    const width = 1.5 * uPlot.pxRatio;
    const height = Math.max(Math.min(0.8 * pitch, bbox.height / 3) / sides.length, width);
    for (const { time, rows, population, colours, side } of drawn) {
      const lift = sides.length > 1 ? (1 - side) * height : height / 2;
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
      some && `${formatCount(some.time.length)} of ${formatCount(some.total)} spikes are shown. spikes.csv has all.`,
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
