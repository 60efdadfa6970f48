/** Zoom for the flat views. All their pictures share it, and it scales every axis of the grid alike. */
import { Maximize } from 'lucide-react';
import type { KeyboardEvent, PointerEvent, ReactNode, WheelEvent } from 'react';
import { partOf, valueAt, type AxisRange } from '../../../../plots/zoom';
import { Button } from '../../../../ui/controls';
import type { Area } from '../../../../ui/size';
import type { ChartAxis } from '../../chart/Chart';
import { gridAxis } from '../../chart/axes';
import { drag, pointerPosition } from '../editor/pointer';
import { useScene } from '../../scene/scene';
import { useDisplay } from '../../display/state';

const WHOLE: AxisRange = { from: 0, to: 1, least: 1 / 50 };
const MIDDLE = [0.5, 0.5];
const ARROWS: Record<string, number[] | undefined> = {
  ArrowLeft: [-0.2, 0],
  ArrowRight: [0.2, 0],
  ArrowUp: [0, -0.2],
  ArrowDown: [0, 0.2],
};

/** The part of each axis of the grid that is in view. */
export function useVisibleAxes(): ChartAxis[] {
  const scene = useScene();
  const zoom = useDisplay((state) => state.zoom);
  return scene.size.map((_, axis) => {
    const whole = gridAxis(scene, axis);
    return zoom ? { ...whole, from: valueAt(whole, zoom[axis].from), to: valueAt(whole, zoom[axis].to) } : whole;
  });
}

/** Zooms to a part of `of`. `starts` and `size` are fractions of it. */
function show(starts: number[], size: number, of = useDisplay.getState().zoom): void {
  const parts = starts.map((start, axis) => partOf(WHOLE, of?.[axis] ?? WHOLE, start, start + size));
  useDisplay.setState({ zoom: parts.every((part) => part !== undefined) ? parts : undefined });
}

function scale(wanted: number, about: number[]): void {
  const { from, to } = useDisplay.getState().zoom?.[0] ?? WHOLE;
  const by = Math.max(wanted, (WHOLE.least ?? 0) / (to - from));
  show(
    about.map((share) => share * (1 - by)),
    by,
  );
}

const showAll = (): void => useDisplay.setState({ zoom: undefined });

function onKey(event: KeyboardEvent): void {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS[key];
  if (arrow) show(arrow, 1);
  else if (key === '+' || key === '=' || key === '-') scale(key === '-' ? 2 : 0.5, MIDDLE);
  else if (key === '0') showAll();
  else return;
  event.preventDefault();
}

export function Zoomable({ area: { width, height }, children }: { area: Area; children: ReactNode }) {
  const zoom = useDisplay((state) => state.zoom);
  const onWheel = (event: WheelEvent): void => {
    const { x, y } = pointerPosition(event.currentTarget, event);
    scale(Math.exp(0.002 * event.deltaY), [x / width, y / height]);
  };
  const pan = (event: PointerEvent): void =>
    drag(event, (first) => zoom && (({ x, y }) => show([(first.x - x) / width, (first.y - y) / height], 1, zoom)));
  return (
    <>
      <div
        className={zoom ? 'zoomable zoomed' : 'zoomable'}
        role="application"
        aria-label="Zoom of the view"
        aria-description="Plus and minus zoom, the arrows move, and 0 shows all."
        tabIndex={0}
        onWheel={onWheel}
        onKeyDown={onKey}
        // Shift pans even over a region or with a tool, which would take a plain drag.
        onPointerDownCapture={(event) => event.shiftKey && pan(event)}
        onPointerDown={pan}
      >
        {children}
      </div>
      {zoom && (
        <Button className="unzoom" icon={Maximize} title="0" onClick={showAll}>
          Show all
        </Button>
      )}
    </>
  );
}
