/** Turns a part of the page into shapes: boxes, text, canvases and inline SVG, but no controls. */
import { pseudoElementShapes, boxShapes, boxOf, centreOf, canvasShapes, IDENTITY, visibleColour } from './boxes';
import { measure, shift, type ShapeStyle, type VectorPath, type VectorPicture, type Shape } from './shapes';

const LEFT_OUT = 'button, select, input, title, [data-unexported]';
const SIDEWAYS = new DOMMatrix().rotate(90);

const fontOf = (style: CSSStyleDeclaration): string => `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;

function outlineOf(element: SVGElement): string | undefined {
  if (element instanceof SVGPathElement) return element.getAttribute('d') ?? undefined;
  if (element instanceof SVGRectElement) return boxOf(element.getBBox());
  if (element instanceof SVGLineElement) {
    const [x1, y1, x2, y2] = [element.x1, element.y1, element.x2, element.y2].map(({ baseVal }) => baseVal.value);
    return `M${x1} ${y1}L${x2} ${y2}`;
  }
  if (element instanceof SVGCircleElement) {
    const [x, y, r] = [element.cx, element.cy, element.r].map(({ baseVal }) => baseVal.value);
    return `M${x - r} ${y}a${r} ${r} 0 0 1 ${2 * r} 0a${r} ${r} 0 0 1 ${-2 * r} 0`;
  }
  return element instanceof SVGPolylineElement ? `M${element.getAttribute('points') ?? ''}` : undefined;
}

/** Makes a line of text that is centred on the origin of `matrix`. */
function centred(text: string, style: CSSStyleDeclaration, matrix: DOMMatrix, colours: ShapeStyle): Shape {
  const font = fontOf(style);
  const { fontBoundingBoxAscent: above, fontBoundingBoxDescent: below } = measure(text, font);
  return { kind: 'text', text, font, anchor: 'middle', matrix: matrix.translate(0, (above - below) / 2), ...colours };
}

function svgShapes(element: SVGGraphicsElement, style: CSSStyleDeclaration, opacity: number): Shape[] {
  const matrix = DOMMatrix.fromMatrix(element.getScreenCTM() ?? undefined);
  const colours = {
    fill: element instanceof SVGLineElement ? undefined : visibleColour(style.fill),
    stroke: visibleColour(style.stroke),
    width: parseFloat(style.strokeWidth),
    dash: style.strokeDasharray.match(/[\d.]+/g)?.map(Number),
    opacity: opacity * (visibleColour(style.stroke) ? 1 : Number(style.fillOpacity)),
  };
  if (element instanceof SVGTextElement)
    return [centred(element.textContent, style, matrix.multiply(centreOf(element.getBBox())), colours)];
  const d = outlineOf(element);
  return d && (colours.fill ?? colours.stroke) ? [{ kind: 'path', d, matrix, ...colours }] : [];
}

/** Text that wraps is placed word by word. */
function textShapes(node: Text, style: CSSStyleDeclaration, turn: DOMMatrix, opacity: number): Shape[] {
  const range = new Range();
  range.selectNode(node);
  const pieces = node.data.matchAll(range.getClientRects().length > 1 ? /\S+/g : /\S(.*\S)?/gs);
  return [...pieces].map(({ 0: text, index }) => {
    range.setStart(node, index);
    range.setEnd(node, index + text.length);
    const matrix = centreOf(range.getBoundingClientRect())
      .multiply(turn)
      .multiply(style.writingMode.startsWith('vertical') ? SIDEWAYS : IDENTITY);
    return centred(text, style, matrix, { fill: style.color, opacity });
  });
}

/** Later elements lie over earlier ones, whatever their z-index. Canvases are read when the picture is painted. */
export function pictureOfPage(root: HTMLElement): VectorPicture {
  const { x, y, width, height } = root.getBoundingClientRect();
  const origin = shift(-x, -y);
  const shapes: Shape[] = [];
  const visit = (element: Element, outer: { clips: VectorPath[]; turn: DOMMatrix; opacity: number }): void => {
    const style = getComputedStyle(element);
    if (element.matches(LEFT_OUT) || style.display === 'none' || style.visibility === 'hidden') return;
    const opacity = outer.opacity * Number(style.opacity);
    const { a, b, c, d } = new DOMMatrix(style.transform);
    const turn = outer.turn.multiply(new DOMMatrix([a, b, c, d, 0, 0])).rotate(parseFloat(style.rotate) || 0);
    const add = (found: Shape[], clips: VectorPath[]): void => {
      for (const shape of found) shapes.push({ ...shape, matrix: origin.multiply(shape.matrix), clips });
    };
    if (element instanceof HTMLCanvasElement) add(canvasShapes(element, style, turn), outer.clips);
    else if (element instanceof SVGSVGElement)
      add(element.ownerSVGElement ? [] : boxShapes(element.getBoundingClientRect(), style, opacity), outer.clips);
    else if (element instanceof HTMLElement)
      add(
        [...boxShapes(element.getBoundingClientRect(), style, opacity), ...pseudoElementShapes(element, opacity)],
        outer.clips,
      );
    else if (element instanceof SVGGraphicsElement) add(svgShapes(element, style, opacity), outer.clips);
    // The bounds of a nested <svg> are those of its contents, not of its viewport.
    const clipper = (element instanceof SVGSVGElement && element.ownerSVGElement) || element;
    const clips =
      style.overflowX !== 'visible' && element.hasChildNodes()
        ? [...outer.clips, { d: boxOf(clipper.getBoundingClientRect()), matrix: origin }]
        : outer.clips;
    for (const child of element.childNodes) {
      if (child instanceof Element) visit(child, { clips, turn, opacity });
      else if (child instanceof Text && element instanceof HTMLElement)
        add(textShapes(child, style, turn, opacity), clips);
    }
  };
  visit(root, { clips: [], turn: IDENTITY, opacity: 1 });
  return { width: Math.floor(width), height: Math.floor(height), shapes };
}
