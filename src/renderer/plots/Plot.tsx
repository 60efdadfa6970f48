import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { createStore, useStore, type StoreApi } from 'zustand';
import { present } from '../../core/assert';
import { useDocument } from '../state/document';
import { useDark } from '../ui/theme';
import { quantityOf, readingOf, tableOf, type PlotSpec } from './spec';
import { PlotInteraction, type PlotInteractionProps } from './PlotInteraction';
import { LinePlot, type PlotLayout } from './line-plot';
import { PlotFrame } from './PlotFrame';

/** Returns the same object for as long as `value` is equal as JSON, so that an edit does not rebuild a plot. */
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

/** The zoom and the marks are kept for as long as `subject` stays the same. */
type DrawnPlot = (PlotLayout & { lines: LinePlot; subject: string }) | undefined;

/** This is a component of its own, so that it alone renders again after each drawing. */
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
        read={(x, y, shown) => readingOf(lines.spec, lines.plot, x, y, shown)}
      />
    </div>
  );
}

/** A uPlot that fills its box, under a caption, with cursors, zoom and an export menu. */
export function Plot({ label, spec: makeSpec, children, ...gestures }: PlotProps) {
  const box = useRef<HTMLDivElement>(null);
  const [drawn] = useState(() => createStore<DrawnPlot>(() => undefined));
  const dark = useDark();
  const generation = useDocument((state) => state.generation);
  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const size = () => ({ width: Math.max(element.clientWidth, 80), height: Math.max(element.clientHeight, 50) });
    const spec = makeSpec();
    const subject = JSON.stringify([generation, quantityOf(spec, 'x'), quantityOf(spec, 'y')]);
    const before = drawn.getState();
    const lines: LinePlot = new LinePlot(
      spec,
      element,
      size(),
      before?.subject === subject ? before.lines.savedZoom : {},
      (layout) => drawn.setState({ ...layout, lines, subject }, true),
    );
    const stop = spec.feed(lines.plot);
    const observer = new ResizeObserver(() => lines.plot.setSize(size()));
    observer.observe(element);
    return () => {
      stop();
      observer.disconnect();
      lines.destroy();
    };
  }, [makeSpec, dark, generation, drawn]);
  const lines = (): LinePlot => present(drawn.getState(), 'a drawn plot').lines;
  return (
    <PlotFrame
      label={label}
      caption={children}
      table={() => tableOf(lines().spec, lines().plot)}
      thinned={() => lines().spec.thinned?.()}
      legend={() => lines().spec.legend?.() ?? []}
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
