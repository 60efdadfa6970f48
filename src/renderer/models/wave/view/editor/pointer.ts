import type { PointerEvent as ReactPointerEvent } from 'react';
import type { Vector } from '../../../../../core/wave/math/vectors';
import type { PixelPosition } from '../../../../ui/orbit-view';
import { useDisplay } from '../../display/state';

/** How a view maps the grid, in metres, to the screen. */
export interface ViewProjection {
  toScreen(place: Vector): PixelPosition;
  /** The place on the picture under a spot. */
  pick(spot: PixelPosition): Vector | undefined;
  /** Where a place goes when it is dragged to a spot: along the picture, or across the axis that most faces the eye. */
  slide(spot: PixelPosition, from: Vector, onPicture: boolean): Vector | undefined;
}

/** Within the view that the event's element belongs to. */
export function pointerPosition(
  element: Element,
  { clientX, clientY }: { clientX: number; clientY: number },
): PixelPosition {
  const { left, top } = (element.closest('.board') ?? element).getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** Follows a press of the main button. `start` gets its spot, and returns what to do with each later one. */
export function drag(
  event: ReactPointerEvent,
  start: (spot: PixelPosition) => ((spot: PixelPosition) => void) | undefined,
  end?: () => void,
): void {
  if (event.button !== 0) return;
  event.stopPropagation();
  const board = event.currentTarget.closest('.board') ?? event.currentTarget;
  const move = start(pointerPosition(board, event));
  if (!move) return;
  useDisplay.setState({ dragging: true });
  const stop = new AbortController();
  const finish = (): void => {
    stop.abort();
    useDisplay.setState({ dragging: false });
    end?.();
  };
  window.addEventListener('pointermove', (next) => move(pointerPosition(board, next)), { signal: stop.signal });
  for (const name of ['pointerup', 'pointercancel']) window.addEventListener(name, finish, { signal: stop.signal });
}

export const pathThrough = (spots: PixelPosition[]): string =>
  spots.map(({ x, y }, i) => `${i ? 'L' : 'M'}${x.toFixed(1)} ${y.toFixed(1)}`).join('');

export const svgPath = (projection: ViewProjection, lines: Vector[][]): string =>
  lines.map((line) => pathThrough(line.map((place) => projection.toScreen(place)))).join('');
