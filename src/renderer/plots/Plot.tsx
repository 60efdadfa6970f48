import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { createStore, useStore, type StoreApi } from 'zustand';
import { present } from '../../core/assert';
import { useDocument } from '../state/document';
import { useDark } from '../ui/theme';
import { quantityOf, readingOf, tableOf, type PlotSpec } from './spec';
import { PlotInteraction, type PlotInteractionProps } from './PlotInteraction';
import { LinePlot, type PlotLayout } from './line-plot';
import { PlotFrame } from './PlotFrame';

/** Plain data that keeps its identity while it stays equal, so that an edit does not build a plot again. */
export function useStable<Value>(value: Value): Value {
  const text = JSON.stringify(value);
  return useMemo(() => JSON.parse(text) as Value, [text]);
}

type Gestures = Pick<PlotInteractionProps, 'zoomsBothAxes' | 'onPick' | 'onBox'>;

interface PlotProps extends Gestures {
  label: string;
  /** The plot is built again when this function changes, or the theme does. */
  spec: () => PlotSpec;
  children?: ReactNode;
}

/** A zoom and its marks last while `subject` stays the same. */
type DrawnPlot = (PlotLayout & { lines: LinePlot; subject: string }) | undefined;

/** Apart from the plot, since it alone must follow each drawing. */
function Overlay({ drawn, ...gestures }: Gestures & { drawn: StoreApi<DrawnPlot> }) {
  const now = useStore(drawn);
  if (!now) return null;
  const { lines, subject, area, whole, zoom } = now;
  return (
    <div className="data-area" style={area}>
      <PlotInteraction
        key={subject}
        {...gestures}
        whole={whole}
        zoom={zoom}
        onZoom={(next) => lines.zoom(next)}
        read={(x, y, shown) => readingOf(lines.design, lines.plot, x, y, shown)}
      />
    </div>
  );
}

/** A uPlot that fills its box, under a caption, with cursors, zoom and an export menu. */
export function Plot({ label, spec: design, children, ...gestures }: PlotProps) {
  const box = useRef<HTMLDivElement>(null);
  const [drawn] = useState(() => createStore<DrawnPlot>(() => undefined));
  const dark = useDark();
  const generation = useDocument((state) => state.generation);
  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const size = () => ({ width: Math.max(element.clientWidth, 80), height: Math.max(element.clientHeight, 50) });
    const made = design();
    const subject = JSON.stringify([generation, quantityOf(made, 'x'), quantityOf(made, 'y')]);
    const before = drawn.getState();
    const lines: LinePlot = new LinePlot(
      made,
      element,
      size(),
      before?.subject === subject ? before.lines.held : {},
      (layout) => drawn.setState({ ...layout, lines, subject }, true),
    );
    const stop = made.feed(lines.plot);
    const observer = new ResizeObserver(() => lines.plot.setSize(size()));
    observer.observe(element);
    return () => {
      stop();
      observer.disconnect();
      lines.destroy();
    };
  }, [design, dark, generation, drawn]);
  const lines = (): LinePlot => present(drawn.getState(), 'a drawn plot').lines;
  return (
    <PlotFrame
      label={label}
      caption={children}
      table={() => tableOf(lines().design, lines().plot)}
      thinned={() => lines().design.thinned?.()}
      legend={() => lines().design.legend?.() ?? []}
      picture={() => lines().picture()}
    >
      <div ref={box} className="canvas" />
      <Overlay drawn={drawn} {...gestures} />
    </PlotFrame>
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
