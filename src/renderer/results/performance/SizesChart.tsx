import { useCallback } from 'react';
import type uPlot from 'uplot';
import { formatQuantity, formatScaled } from '../../../core/format';
import { SIZE_BENCHMARKS } from '../../../core/models';
import { curvesOf, crossovers, type SizeTiming } from '../../../core/profile/sizes';
import { Legend, Plot } from '../../plots/Plot';
import { axis, LOG_SCALE } from '../../plots/axes';
import type { PlotSpec } from '../../plots/spec';
import { cssColour, seriesColour, seriesVariable } from '../../ui/theme';

/** Ticks at the powers of ten only. */
const decades = (show: (value: number) => string): uPlot.Axis => ({
  splits: (_plot, _axis, least, most) => {
    const first = Math.ceil(Math.log10(least) - 1e-9);
    return Array.from({ length: Math.floor(Math.log10(most) + 1e-9) - first + 1 }, (_, i) => 10 ** (first + i));
  },
  filter: (_, ticks) => ticks,
  values: (_, ticks) => ticks.map(show),
});

function sizesSpec(problem: string, timings: SizeTiming[]): PlotSpec {
  const { cases, nodeNoun } = SIZE_BENCHMARKS[problem];
  const sizes = cases.map(({ size }) => size);
  const curves = curvesOf(timings);
  const crossings = crossovers(timings, nodeNoun).filter(({ size }) => size > 0 && size < Infinity);
  const markCrossings = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.strokeStyle = cssColour('muted');
    ctx.lineWidth = devicePixelRatio;
    ctx.setLineDash([4, 4]);
    ctx.beginPath();
    for (const { size } of crossings) {
      ctx.moveTo(plot.valToPos(size, 'x', true), bbox.top);
      ctx.lineTo(plot.valToPos(size, 'x', true), bbox.top + bbox.height);
    }
    ctx.stroke();
    ctx.restore();
  };
  return {
    x: { name: `${nodeNoun}s`, unit: '' },
    y: { name: 'one step', unit: 's' },
    options: {
      padding: [8, 22, 0, 0],
      hooks: { draw: [markCrossings] },
      scales: {
        x: { time: false, ...LOG_SCALE, range: () => [sizes[0] / 1.5, sizes[sizes.length - 1] * 1.5] },
        y: {
          ...LOG_SCALE,
          range: (_, least, most) => [10 ** Math.floor(Math.log10(least)), 10 ** Math.ceil(Math.log10(most))],
        },
      },
      axes: [
        axis(`${nodeNoun}s`, { size: 22, ...decades((size) => formatScaled(size, '').trim()) }),
        axis('one step', { size: 52, ...decades((seconds) => formatQuantity(seconds, 's')) }),
      ],
      series: [
        {},
        ...curves.map(({ device }, i) => ({
          label: device.id,
          stroke: seriesColour(i),
          width: 2,
          points: { show: true, size: 5, fill: seriesColour(i) },
        })),
      ],
    },
    feed(plot) {
      const at = (own: SizeTiming[], size: number) => own.find((timing) => timing.size === size)?.stepSeconds ?? null;
      plot.setData([sizes, ...curves.map((curve) => sizes.map((size) => at(curve.timings, size)))]);
      return () => undefined;
    },
  };
}

export function SizesChart({ problem, timings }: { problem: string; timings: SizeTiming[] }) {
  const spec = useCallback(() => sizesSpec(problem, timings), [problem, timings]);
  const curves = curvesOf(timings);
  const findings = crossovers(timings, SIZE_BENCHMARKS[problem].nodeNoun).map(({ sentence }) => sentence);
  const entries = curves.map(({ device: { id, name, software } }, i) => ({
    name: `${id}: ${software ? 'software GPU' : name}`,
    colour: seriesVariable(i),
  }));
  return (
    <Plot label="Time against size" spec={spec}>
      <b>{findings.length > 0 ? findings.join(' ') : 'There is no GPU to compare with.'}</b>
      <span className="last" />
      <Legend entries={entries} />
    </Plot>
  );
}
