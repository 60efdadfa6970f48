import { rounded, ticksIn } from '../../ui/numbers';
import { cssColour } from '../../ui/theme';
import { shift, type VectorPicture, type Shape } from './shapes';

const WIDTH = 62;
const TOP = 24;
const BOTTOM = 34;

/** Adds a colour bar at the right, for a map that has no room for one in the window. */
export function withColourBar(
  { width, height, shapes }: VectorPicture,
  caption: string,
  [low, high]: [number, number],
  colourOf: (share: number) => string,
): VectorPicture {
  const length = height - TOP - BOTTOM;
  const label = (text: string, x: number, y: number): Shape => ({
    kind: 'text',
    text,
    font: '11px system-ui, sans-serif',
    anchor: 'start',
    matrix: shift(width + x, y + 4),
    fill: cssColour('muted'),
  });
  const bar: Shape = {
    kind: 'gradient',
    colours: Array.from({ length: 17 }, (_, i) => colourOf(i / 16)),
    matrix: new DOMMatrix([0, -length, 11, 0, width, TOP + length]),
  };
  const ticks = ticksIn(low, high, length / 40).map((tick) =>
    label(String(rounded(tick)), 16, TOP + (length * (high - tick)) / (high - low)),
  );
  return { width: width + WIDTH, height, shapes: [...shapes, bar, label(caption, 0, 10), ...ticks] };
}
