import { Maximize } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react';
import { Button } from '../ui/controls';
import { clamp, percent } from '../ui/numbers';
import { Cursors } from './Cursors';
import type { Reading } from './readings';
import { partOf, shareOf, valueAt, type Viewport, type Zoom } from './zoom';
import './interaction.css';

/** A position as fractions of the plot's area, from its bottom left. */
type AreaPosition = Record<keyof Viewport, number>;

/** `x` and `y` say whether the drag has gone far enough to count along each axis. */
interface Drag extends Record<keyof Viewport, boolean> {
  from: AreaPosition;
  to: AreaPosition;
  /** The viewport when the drag began. */
  shown: Viewport;
  pans: boolean;
}

export interface PlotInteractionProps {
  /** What the axes cover without a zoom. */
  whole: Viewport;
  zoom: Zoom;
  onZoom: (zoom: Zoom) => void;
  /** Reads the data at or near a position. */
  read: (x: number, y: number, shown: Viewport) => Reading | undefined;
  /** The wheel and keys zoom both axes, as suits a map. Otherwise they zoom x, and y with Shift. */
  zoomsBothAxes?: boolean;
  /** Handles clicks and Enter. With it, marks are set with Shift held. */
  onPick?: (reading: Reading) => void;
  /** Handles a dragged box. With it, a zoom is dragged with Ctrl held. */
  onBox?: (box: Viewport) => void;
}

/** A drag of fewer pixels than this along an axis leaves that axis alone. */
const LEAST_DRAG = 8;
const KEY_STEP = 0.01;
const ARROWS: Record<string, AreaPosition | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowDown: { x: 0, y: -1 },
  ArrowUp: { x: 0, y: 1 },
};
const MIDDLE = { x: 0.5, y: 0.5 };
const clamped = (share: number): number => clamp(share, 0, 1);
const endsOf = (drag: Drag | undefined, axis: keyof Viewport): [number, number] | false =>
  !!drag?.[axis] && [Math.min(drag.from[axis], drag.to[axis]), Math.max(drag.from[axis], drag.to[axis])];

/** Cursors, marks and zoom, by pointer and keyboard. It fills the positioned box that holds a plot's data. */
export function PlotInteraction({ whole, zoom, onZoom, read, zoomsBothAxes, onPick, onBox }: PlotInteractionProps) {
  const area = useRef<HTMLDivElement>(null);
  const [pointer, setPointer] = useState<AreaPosition>();
  const [drag, setDrag] = useState<Drag>();
  const [marks, setMarks] = useState<Reading[]>([]);
  const shown = { x: zoom.x ?? whole.x, y: zoom.y ?? whole.y };
  const readAt = ({ x, y }: AreaPosition) => read(valueAt(shown.x, x), valueAt(shown.y, y), shown);
  const reading = pointer && !drag?.x && !drag?.y ? readAt(pointer) : undefined;

  const positionOf = ({ clientX, clientY }: MouseEvent | WheelEvent): AreaPosition => {
    const { left, bottom, width, height } = area.current?.getBoundingClientRect() ?? new DOMRect();
    return { x: clamped((clientX - left) / width), y: clamped((bottom - clientY) / height) };
  };
  const show = (ends: (axis: keyof Viewport) => [number, number] | false, of = shown): void => {
    const part = (axis: keyof Viewport) => {
      const shares = ends(axis);
      return shares ? partOf(whole[axis], of[axis], ...shares) : zoom[axis];
    };
    onZoom({ x: part('x'), y: part('y') });
  };
  const scale = (by: number, about: AreaPosition, upward: boolean): void =>
    show(
      (axis) =>
        (upward ? axis === 'y' : axis === 'x' || !!zoomsBothAxes) && [
          about[axis] * (1 - by),
          about[axis] * (1 - by) + by,
        ],
    );
  const pan = (by: AreaPosition, of = shown): void => show((axis) => !!zoom[axis] && [by[axis], 1 + by[axis]], of);
  const choose = (at: AreaPosition, marking: boolean): void => {
    const found = readAt(at);
    if (found && onPick && !marking) onPick(found);
    else if (found) setMarks(marks.length === 1 ? [marks[0], found] : [found]);
  };
  const restore = (): void => {
    onZoom({});
    setMarks([]);
  };

  // React's own wheel listeners cannot keep a panel from scrolling.
  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    scale(Math.exp(0.002 * (event.deltaY || (event.shiftKey ? event.deltaX : 0))), positionOf(event), event.shiftKey);
  });
  useEffect(() => {
    const stop = new AbortController();
    area.current?.addEventListener('wheel', (event) => onWheel(event), { passive: false, signal: stop.signal });
    return () => stop.abort();
  }, []);

  /**
   * Extends a drag to an event. It reads the event and not the state, since a busy page gets a release before it
   * renders the moves.
   */
  const extended = (now: Drag, event: MouseEvent): Drag => {
    const to = positionOf(event);
    const { clientWidth, clientHeight } = event.currentTarget;
    const far = (axis: keyof Viewport, pixels: number): boolean =>
      Math.abs(to[axis] - now.from[axis]) * pixels > LEAST_DRAG;
    return { ...now, to, x: far('x', clientWidth), y: far('y', clientHeight) };
  };
  const move = (event: MouseEvent): void => {
    setPointer(positionOf(event));
    if (!drag) return;
    const now = extended(drag, event);
    setDrag(now);
    if (now.pans) pan({ x: now.from.x - now.to.x, y: now.from.y - now.to.y }, now.shown);
  };
  const release = (event: MouseEvent): void => {
    setDrag(undefined);
    if (!drag) return;
    const last = extended(drag, event);
    const side = (axis: keyof Viewport) => {
      const [from, to] = (endsOf(last, axis) || [0, 1]).map((share) => valueAt(shown[axis], share));
      return { ...shown[axis], from, to };
    };
    if (!last.x && !last.y) choose(last.to, event.shiftKey);
    else if (last.pans) return;
    else if (onBox && !event.ctrlKey && !event.metaKey) onBox({ x: side('x'), y: side('y') });
    else show((axis) => endsOf(last, axis));
  };

  /** Moves the cursor until it rests on another sample, so that each key press has a visible effect. */
  const stepped = (from: AreaPosition, by: AreaPosition): AreaPosition => {
    const start = readAt(from);
    for (let far = KEY_STEP; ; far += KEY_STEP) {
      const to = { x: clamped(from.x + far * by.x), y: clamped(from.y + far * by.y) };
      const found = readAt(to);
      if (far > 1 || !start || found?.x !== start.x || found.y !== start.y) return to;
    }
  };
  const press = (event: KeyboardEvent): void => {
    const { key, shiftKey, altKey } = event;
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return;
    const at = pointer ?? MIDDLE;
    const arrow = ARROWS[key];
    const about = reading ? { ...at, x: clamped(shareOf(shown.x, reading.x)) } : at;
    if (arrow && shiftKey) pan({ x: arrow.x / 5, y: arrow.y / 5 });
    else if (arrow) setPointer(stepped(at, arrow));
    else if (key === '+' || key === '=' || key === '-') scale(key === '-' ? 2 : 0.5, about, altKey);
    else if (key === 'Enter') choose(at, shiftKey);
    else if (key === '0') onZoom({});
    else if (key === 'Escape' && (marks.length > 0 || zoom.x || zoom.y)) restore();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const [left, right] = endsOf(drag, 'x') || [0, 1];
  const [bottom, top] = endsOf(drag, 'y') || [0, 1];
  return (
    <div
      ref={area}
      className="plot-interaction"
      role="application"
      aria-label="Cursor and zoom"
      aria-description="Arrows move the cursor, Enter sets a mark, plus and minus zoom, and Escape goes back."
      tabIndex={0}
      data-unexported
      onPointerDown={(event) => {
        if (event.button > 1 || event.target !== event.currentTarget) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        const from = positionOf(event);
        setDrag({ from, to: from, shown, pans: event.shiftKey || event.button === 1, x: false, y: false });
      }}
      onPointerMove={move}
      onPointerUp={release}
      onPointerCancel={() => setDrag(undefined)}
      onPointerLeave={() => setPointer(undefined)}
      onBlur={() => setPointer(undefined)}
      onDoubleClick={restore}
      onKeyDown={press}
    >
      <Cursors shown={shown} reading={reading} marks={marks} onClear={() => setMarks([])} />
      {drag && !drag.pans && (drag.x || drag.y) && (
        <div className="dragged" style={{ inset: [1 - top, 1 - right, bottom, left].map(percent).join(' ') }} />
      )}
      {(zoom.x ?? zoom.y) && (
        <Button className="unzoom" icon={Maximize} title="Double-click, or Esc" onClick={() => onZoom({})}>
          Show all
        </Button>
      )}
    </div>
  );
}
