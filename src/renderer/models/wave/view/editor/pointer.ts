import type { PointerEvent as ReactPointerEvent } from 'react';
import type { Vector } from '../../../../../core/wave/math/vectors';
import type { PixelPosition } from '../../../../ui/orbit-view';
import { useDisplay } from '../../display/state';

/** How a view maps the grid, in metres, to the screen. */
export interface ViewProjection {
  toScreen(place: Vector): PixelPosition;
  /** The position in the grid that the picture shows at a pixel. */
  pick(pixel: PixelPosition): Vector | undefined;
  /**
   * Where a position goes when it is dragged to a pixel: along the picture, or in the plane that most faces the camera.
   */
  slide(pixel: PixelPosition, from: Vector, onPicture: boolean): Vector | undefined;
}

/** The pointer's position within the view that `element` belongs to. */
export function pointerPosition(
  element: Element,
  { clientX, clientY }: { clientX: number; clientY: number },
): PixelPosition {
  const { left, top } = (element.closest('.scene-view') ?? element).getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** Follows a drag with the main button. `start` gets the first pixel, and returns the handler for each later one. */
export function drag(
  event: ReactPointerEvent,
  start: (pixel: PixelPosition) => ((pixel: PixelPosition) => void) | undefined,
  end?: () => void,
): void {
  if (event.button !== 0) return;
  event.stopPropagation();
  const view = event.currentTarget.closest('.scene-view') ?? event.currentTarget;
  const move = start(pointerPosition(view, event));
  if (!move) return;
  useDisplay.setState({ dragging: true });
  const stop = new AbortController();
  const finish = (): void => {
    stop.abort();
    useDisplay.setState({ dragging: false });
    end?.();
  };
  window.addEventListener('pointermove', (next) => move(pointerPosition(view, next)), { signal: stop.signal });
  for (const name of ['pointerup', 'pointercancel']) window.addEventListener(name, finish, { signal: stop.signal });
}

export const pathThrough = (pixels: PixelPosition[]): string =>
  pixels.map(({ x, y }, i) => `${i ? 'L' : 'M'}${x.toFixed(1)} ${y.toFixed(1)}`).join('');

export const svgPath = (projection: ViewProjection, lines: Vector[][]): string =>
  lines.map((line) => pathThrough(line.map((place) => projection.toScreen(place)))).join('');
