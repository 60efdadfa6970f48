/** Writes a picture as SVG 1.1, which drawing programs open too. Only canvases are embedded as pixels. */
import { scratch, type ShapeStyle, type VectorPath, type VectorPicture, type Shape } from './shapes';

type Attributes = Record<string, string | number | undefined>;

const escaped = (text: string): string =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Attributes, inner?: string): string {
  const list = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(String(value))}"`,
  );
  return `<${name}${list.join('')}${inner === undefined ? '/>' : `>${inner}</${name}>`}`;
}

/** Converts a CSS colour to sRGB, since drawing programs lack the other colour spaces of style sheets. */
function plainColour(colour: string): { hex: string; alpha?: number } {
  scratch.clearRect(0, 0, 1, 1);
  scratch.fillStyle = colour;
  scratch.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = scratch.getImageData(0, 0, 1, 1).data;
  const hex = `#${[red, green, blue].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
  return alpha < 255 ? { hex, alpha: Number((alpha / 255).toFixed(3)) } : { hex };
}

function styleAttributes({ fill, stroke, width, dash, opacity = 1 }: ShapeStyle): Attributes {
  const [inside, edge] = [fill, stroke].map((colour) => (colour ? plainColour(colour) : undefined));
  return {
    fill: inside?.hex ?? 'none',
    'fill-opacity': inside?.alpha,
    ...(edge && { stroke: edge.hex, 'stroke-opacity': edge.alpha, 'stroke-width': width }),
    'stroke-dasharray': dash?.length ? dash.join(' ') : undefined,
    opacity: opacity < 1 ? opacity : undefined,
  };
}

function transformOf({ isIdentity, a, b, c, d, e, f }: DOMMatrix): string | undefined {
  return isIdentity ? undefined : `matrix(${[a, b, c, d, e, f].map((part) => Number(part.toFixed(4))).join(' ')})`;
}

const pathOf = ({ d, matrix }: VectorPath): Attributes => ({
  d: d.replace(/(\.\d{3})\d+(?![\de])/g, '$1'),
  transform: transformOf(matrix),
});

function markup(shape: Shape, define: (name: string, attributes: Attributes, inner: string) => string): string {
  const transform = transformOf(shape.matrix);
  const square = { width: 1, height: 1, transform };
  switch (shape.kind) {
    case 'path':
      return element('path', { ...pathOf(shape), ...styleAttributes(shape) });
    case 'text': {
      const [, weight, size, family] = /(\d00|bold)? ?([\d.]+)px (.*)/.exec(shape.font) ?? [];
      const font = { 'font-weight': weight, 'font-size': size, 'font-family': family, 'text-anchor': shape.anchor };
      const letters = (style: ShapeStyle): string =>
        element('text', { transform, ...font, ...styleAttributes(style) }, escaped(shape.text));
      return (shape.stroke ? letters(shape) : '') + letters({ ...shape, stroke: undefined });
    }
    case 'image':
      return element('image', {
        ...square,
        preserveAspectRatio: 'none',
        ...(!shape.smooth && { 'image-rendering': 'optimizeSpeed', style: 'image-rendering:pixelated' }),
        'xlink:href': shape.source.toDataURL(),
      });
    case 'gradient': {
      const stops = shape.colours.map((colour, i, all) =>
        element('stop', { offset: i / (all.length - 1), 'stop-color': plainColour(colour).hex }),
      );
      return element('rect', { ...square, fill: define('linearGradient', {}, stops.join('')) });
    }
  }
}

export function svgOf({ width, height, shapes }: VectorPicture, title: string): string {
  const definitions = new Map<string, { id: string; text: string }>();
  const define = (name: string, attributes: Attributes, inner: string): string => {
    const id = definitions.get(inner)?.id ?? `d${definitions.size}`;
    definitions.set(inner, { id, text: element(name, { id, ...attributes }, inner) });
    return `url(#${id})`;
  };
  const body = shapes.map((shape) =>
    (shape.clips ?? []).reduce(
      (inner, clip) => element('g', { 'clip-path': define('clipPath', {}, element('path', pathOf(clip))) }, inner),
      markup(shape, define),
    ),
  );
  const defined = [...definitions.values()].map(({ text }) => text).join('\n');
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    'xmlns:xlink': 'http://www.w3.org/1999/xlink',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    'stroke-linejoin': 'round',
  };
  const lines = ['', element('title', {}, escaped(title)), element('defs', {}, defined), ...body, ''];
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('svg', root, lines.join('\n'))}\n`;
}
