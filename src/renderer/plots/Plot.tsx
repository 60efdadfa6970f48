import { useEffect, useRef, type ReactNode } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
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

export interface PlotDesign {
  options: Omit<uPlot.Options, 'width' | 'height'>;
  /** Starts feeding the plot, and returns the means to stop. */
  feed: (plot: uPlot) => () => void;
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
      {entries.map(({ name, colour }) => (
        <span key={name}>
          <i style={{ background: colour }} />
          {name}
        </span>
      ))}
    </span>
  );
}
