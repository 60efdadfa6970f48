/** Wraps a uPlot, so that it can be zoomed and exported as a vector picture. */
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { labelWithUnit, ticksIn } from '../ui/numbers';
import { axis } from './axes';
import { quantityOf, type PlotSpec } from './spec';
import { recordShapes } from './picture/canvas';
import { moved, type VectorPicture } from './picture/shapes';
import type { AxisRange, Viewport, Zoom } from './zoom';

/** The size of an exported picture, whatever size the plot has in the window. */
const PICTURE = { width: 720, height: 400 };
/** An exported picture has every sample up to this many. Past that it has the extremes of each column of pixels. */
const MOST_EXACT = 200_000;
const LOGARITHMIC: number = 3;

/** What a plot reports after each drawing. `area` is the box of the data, in CSS pixels. */
export interface PlotLayout {
  whole: Viewport;
  zoom: Zoom;
  area: { left: number; top: number; width: number; height: number };
}

function ownRange({ range }: uPlot.Scale, log: boolean, along: keyof Viewport): uPlot.Range.Function {
  if (typeof range === 'function') return range;
  return (_, min: number | null, max: number | null) => {
    if (Array.isArray(range)) return range;
    if (min === null || max === null) return log ? [1, 10] : [0, 1];
    if (along === 'x') return [min, max];
    return log ? uPlot.rangeLog(min, max, 10, false) : uPlot.rangeNum(min, max, 0.1, true);
  };
}

const exactPath: uPlot.Series.PathBuilder = (plot, index, first, last) => {
  const stroke = new Path2D();
  const { scale = 'y', spanGaps } = plot.series[index];
  for (let i = first, joined = false; i <= last; i++) {
    const value = plot.data[index][i] ?? NaN;
    if (Number.isFinite(value))
      stroke[joined ? 'lineTo' : 'moveTo'](
        plot.valToPos(plot.data[0][i], 'x', true),
        plot.valToPos(value, scale, true),
      );
    joined = Number.isFinite(value) || (joined && (spanGaps === true || plot.data[index][i] === undefined));
  }
  return { stroke };
};

/** Rolling plots share their zoom in time, since one may be stacked over another and use its axis. */
const rolling = new Set<LinePlot>();

export class LinePlot {
  readonly plot: uPlot;
  private readonly whole: Viewport = { x: { from: 0, to: 1 }, y: { from: 0, to: 1 } };

  /** In a rolling plot, `savedZoom.x` counts from the start of the whole range. */
  constructor(
    readonly spec: PlotSpec,
    element: HTMLElement,
    size: { width: number; height: number },
    public savedZoom: Zoom,
    onDrawn: (layout: PlotLayout) => void,
  ) {
    const other = [...rolling].at(0);
    if (spec.rolling && other) this.savedZoom = { ...savedZoom, x: other.savedZoom.x };
    if (spec.rolling) rolling.add(this);
    const drawn = ({ bbox }: uPlot): void => {
      const [left, top, width, height] = [bbox.left, bbox.top, bbox.width, bbox.height].map((n) => n / uPlot.pxRatio);
      const zoom = { x: this.zoomed('x'), y: this.zoomed('y') };
      onDrawn({ whole: { ...this.whole }, zoom, area: { left, top, width, height } });
    };
    this.plot = new uPlot({ ...this.options(), ...size, plugins: [{ hooks: { draw: drawn } }] }, undefined, element);
  }

  zoom({ x, y }: Zoom): void {
    const start = this.spec.rolling ? this.whole.x.from : 0;
    this.savedZoom = { x: x && { ...x, from: x.from - start, to: x.to - start }, y };
    for (const lines of this.spec.rolling ? rolling : [this]) {
      lines.savedZoom = { ...lines.savedZoom, x: this.savedZoom.x };
      lines.plot.setData(lines.plot.data);
    }
  }

  destroy(): void {
    rolling.delete(this);
    this.plot.destroy();
  }

  /** Draws the plot again, out of sight, with the x axis that a stacked plot leaves to the one below it. */
  picture(): VectorPicture {
    const options = this.options();
    const { name, unit } = quantityOf(this.spec, 'x');
    const axes = options.axes?.map((own, i) =>
      i === 0 && own.label === undefined
        ? axis(labelWithUnit(name, unit), { size: 22 })
        : { ...own, space: i ? 40 : 70 },
    );
    const few = this.plot.data[0].length * this.plot.data.length <= MOST_EXACT;
    const series = options.series.map((own, i) => (i > 0 && few && !own.fill ? { paths: exactPath, ...own } : own));
    const copy = new uPlot(
      { ...options, ...PICTURE, axes, series, padding: [8, 24, 0, 8], pxAlign: false },
      undefined,
      document.createElement('div'),
    );
    try {
      const shapes = recordShapes(copy.ctx, () => copy.batch(() => copy.setData(this.plot.data)));
      return { ...PICTURE, shapes: moved(shapes, new DOMMatrix().scale(1 / uPlot.pxRatio)) };
    } finally {
      // A drawing that is still queued must not find the paths that were made for the picture.
      copy.setData([[]]);
      copy.destroy();
    }
  }

  private zoomed(along: keyof Viewport): AxisRange | undefined {
    const savedZoom = this.savedZoom[along];
    const whole = this.whole[along];
    if (!savedZoom || along === 'y') return savedZoom;
    const start = this.spec.rolling ? whole.from : 0;
    const from = Math.max(savedZoom.from + start, whole.from);
    const to = Math.min(savedZoom.to + start, whole.to);
    return from < to ? { ...savedZoom, from, to } : undefined;
  }

  private options(): PlotSpec['options'] {
    const { scales = {}, axes, hooks } = this.spec.options;
    const isLog = (along: keyof Viewport): boolean => along in scales && Number(scales[along].distr) === LOGARITHMIC;
    const scale = (along: keyof Viewport): uPlot.Scale => ({
      ...scales[along],
      range: (...given) => {
        const [from, to] = ownRange({ ...scales[along] }, isLog(along), along)(...given);
        if (from === null || to === null) return [from, to];
        this.whole[along] = { from, to, log: isLog(along) };
        const shown = this.zoomed(along) ?? this.whole[along];
        return [shown.from, shown.to];
      },
    });
    // A spec's own drawing hooks do not expect data outside the axes.
    const clipped = (draw?: (plot: uPlot) => void) => (plot: uPlot) => {
      const { ctx, bbox } = plot;
      ctx.save();
      ctx.beginPath();
      ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
      if (this.savedZoom.x ?? this.savedZoom.y) ctx.clip();
      draw?.(plot);
      ctx.restore();
    };
    return {
      legend: { show: false },
      padding: [6, 14, 0, 0],
      ...this.spec.options,
      cursor: { show: false },
      scales: { ...scales, x: scale('x'), y: scale('y') },
      axes: axes?.map((own, i) => (i < 2 && isLog(i ? 'y' : 'x') ? zoomableLog(own, i ? 'y' : 'x') : own)),
      hooks: { ...hooks, draw: hooks?.draw?.map(clipped) ?? [] },
    };
  }
}

/** A narrow part of a logarithmic axis may hold no power of ten, so it gets plain round ticks. */
function zoomableLog(own: uPlot.Axis, along: keyof Viewport): uPlot.Axis {
  const narrow = ({ scales }: uPlot): boolean => (scales[along].max ?? 1) < 12 * (scales[along].min ?? 1);
  const wide = (least: number, most: number): number[] => {
    const first = Math.floor(Math.log10(least));
    const decades = Array.from({ length: Math.ceil(Math.log10(most)) - first + 1 }, (_, i) => first + i);
    const ticks = decades.flatMap((power) => [1, 3].map((digit) => Number(`${digit}e${power}`)));
    return ticks.filter((tick) => tick >= least && tick <= most);
  };
  const { splits, filter } = own;
  return {
    ...own,
    splits(plot, index, least, most, ...rest) {
      if (narrow(plot)) return ticksIn(least, most, 4);
      const ticks = typeof splits === 'function' ? splits(plot, index, least, most, ...rest) : splits;
      return ticks?.filter((tick) => tick >= least * 0.999999 && tick <= most * 1.000001) ?? wide(least, most);
    },
    filter: (plot, ticks, ...rest) => (narrow(plot) || !filter ? ticks : filter(plot, ticks, ...rest)),
  };
}
