/** Converts the backgrounds, borders and canvases of the page's boxes to shapes. */
import { box, shift, type Shape } from './shapes';

export const IDENTITY = new DOMMatrix();
/** For each CSS direction, the matrix that turns a gradient along x that way within the unit square. */
const DIRECTIONS: Record<string, number[] | undefined> = {
  'to right': [1, 0, 0, 1, 0, 0],
  'to top': [0, -1, 1, 0, 0, 1],
};

export const visibleColour = (colour: string) =>
  colour === 'none' || /^rgba.*, 0\)$/.test(colour) ? undefined : colour;
export const centreOf = ({ x, y, width, height }: DOMRect): DOMMatrix => shift(x + width / 2, y + height / 2);
export const boxOf = ({ x, y, width, height }: DOMRect): string => box(x, y, width, height);

function roundedBox({ x, y, width, height }: DOMRect, corner: string, inset: number): string {
  const across = width - 2 * inset;
  const down = height - 2 * inset;
  const r = Math.min(corner.endsWith('%') ? Infinity : parseFloat(corner), across / 2, down / 2);
  const turn = (right: number, low: number): string => `a${r} ${r} 0 0 1 ${right * r} ${low * r}`;
  const h = across - 2 * r;
  const v = down - 2 * r;
  return `M${x + inset + r} ${y + inset}h${h}${turn(1, 1)}v${v}${turn(-1, 1)}h${-h}${turn(-1, -1)}v${-v}${turn(1, -1)}z`;
}

/** Converts a `::before` that is positioned from its element's corner. */
export function pseudoElementShapes(element: HTMLElement, opacity: number): Shape[] {
  const style = getComputedStyle(element, '::before');
  if (style.content === 'none' || style.position !== 'absolute') return [];
  const sizes = [
    ['width', 'left', 'right'],
    ['height', 'top', 'bottom'],
  ].map(([size, ...sides]) =>
    [size, ...(style.boxSizing === 'border-box' ? [] : sides.map((side) => `border-${side}-width`))]
      .map((name) => parseFloat(style.getPropertyValue(name)))
      .reduce((sum, part) => sum + part),
  );
  const [right, down] = sizes.map((size, i) => {
    const move = style.translate.split(' ').at(i) ?? '';
    return (parseFloat(move) || 0) * (move.endsWith('%') ? size / 100 : 1);
  });
  const { x, y } = element.getBoundingClientRect();
  const bounds = new DOMRect(x + parseFloat(style.left) + right, y + parseFloat(style.top) + down, ...sizes);
  return boxShapes(bounds, style, opacity);
}

export function canvasShapes(canvas: HTMLCanvasElement, style: CSSStyleDeclaration, turn: DOMMatrix): Shape[] {
  const [width, height] = [style.width, style.height].map(parseFloat);
  const matrix = centreOf(canvas.getBoundingClientRect()).multiply(turn).scale(width, height).translate(-0.5, -0.5);
  const smooth = style.imageRendering !== 'pixelated';
  return canvas.width > 0 && canvas.height > 0 ? [{ kind: 'image', source: canvas, smooth, matrix }] : [];
}

export function boxShapes(bounds: DOMRect, style: CSSStyleDeclaration, opacity: number): Shape[] {
  const { x, y, width, height } = bounds;
  const shapes: Shape[] = [];
  const fill = visibleColour(style.backgroundColor);
  const corner = style.borderTopLeftRadius;
  if (corner !== '0px' && style.backgroundImage === 'none') {
    const thick = parseFloat(style.borderTopWidth);
    const stroke = thick > 0 ? visibleColour(style.borderTopColor) : undefined;
    const d = roundedBox(bounds, corner, thick / 2);
    return [{ kind: 'path', d, matrix: IDENTITY, fill, stroke, width: thick, opacity }];
  }
  if (fill) shapes.push({ kind: 'path', d: boxOf(bounds), matrix: IDENTITY, fill, opacity });
  if (style.backgroundImage.startsWith('linear-gradient')) {
    const direction = DIRECTIONS[/to \w+/.exec(style.backgroundImage)?.[0] ?? ''] ?? [0, 1, 1, 0, 0, 0];
    const colours = style.backgroundImage.match(/\w+\([^()]*\)/g) ?? [];
    const matrix = shift(x, y).scale(width, height).multiply(new DOMMatrix(direction));
    if (colours.length > 2) shapes.push({ kind: 'gradient', colours, matrix });
  }
  for (const side of ['top', 'right', 'bottom', 'left']) {
    const thick = parseFloat(style.getPropertyValue(`border-${side}-width`));
    const colour = thick > 0 && visibleColour(style.getPropertyValue(`border-${side}-color`));
    const left = side === 'right' ? x + width - thick : x;
    const top = side === 'bottom' ? y + height - thick : y;
    const d = side === 'top' || side === 'bottom' ? box(left, top, width, thick) : box(left, top, thick, height);
    if (colour) shapes.push({ kind: 'path', d, matrix: IDENTITY, fill: colour, opacity });
  }
  return shapes;
}
