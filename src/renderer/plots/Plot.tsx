import { useEffect, useMemo, useRef, type ReactNode } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Frame } from '../../core/messages';
import { labelWithUnit, rounded, unitFor } from '../ui/numbers';
import { cssColour, useDark } from '../ui/theme';
import './plots.css';

const FONT = '11px system-ui, sans-serif';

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
export function scaledAxis(scale: 'x' | 'y', name: string, unit: string, extra: uPlot.Axis = {}): uPlot.Axis {
  const shown = ({ scales }: uPlot) =>
    unitFor(Math.max(Math.abs(scales[scale].min ?? 0), Math.abs(scales[scale].max ?? 0)), unit);
  return axis(undefined, {
    label: (plot) => labelWithUnit(name, shown(plot).unit),
    values: (plot, ticks: (number | null)[]) =>
      ticks.map((tick) => (tick === null ? null : rounded(tick / shown(plot).factor))),
    ...extra,
  });
}

/** The times that a plot of the last `span` covers. */
export function timeRange({ step, dt }: Frame, span: number): [number, number] {
  const end = Math.max(step * dt, span);
  return [end - span, end];
}

export interface PlotDesign {
  options: Omit<uPlot.Options, 'width' | 'height'>;
  /** Starts feeding the plot, and returns the means to stop. */
  feed: (plot: uPlot) => () => void;
}

/** Plain data that keeps its identity while it stays equal, so that an edit does not build a plot again. */
export function useSteady<Value>(value: Value): Value {
  const text = JSON.stringify(value);
  return useMemo(() => JSON.parse(text) as Value, [text]);
}

interface PlotProps {
  label: string;
  /** The plot is built again when this function changes, or the theme does. */
  design: () => PlotDesign;
  children?: ReactNode;
}

/** A uPlot that fills its box, under a caption. */
export function Plot({ label, design, children }: PlotProps) {
  const box = useRef<HTMLDivElement>(null);
  const dark = useDark();
  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const size = () => ({ width: Math.max(element.clientWidth, 80), height: Math.max(element.clientHeight, 50) });
    const { options, feed } = design();
    const plot = new uPlot(
      { legend: { show: false }, cursor: { show: false }, padding: [6, 14, 0, 0], ...options, ...size() },
      undefined,
      element,
    );
    const stop = feed(plot);
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      stop();
      observer.disconnect();
      plot.destroy();
    };
  }, [design, dark]);
  return (
    <figure className="plot" aria-label={label}>
      <figcaption>{children}</figcaption>
      <div ref={box} className="canvas" />
    </figure>
  );
}

export function Legend({ entries }: { entries: { name: string; colour: string }[] }) {
  return (
    <span className="legend">
      {entries.map(({ name, colour }, i) => (
        <span key={i}>
          <i style={{ background: colour }} />
          {name}
        </span>
      ))}
    </span>
  );
}
