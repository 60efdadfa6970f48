/** The title and legend over an exported picture. */
import { cssColour } from '../../ui/theme';
import { box, measure, moved, shift, type VectorPicture, type Shape } from './shapes';

const MARGIN = 12;
const LINE = 19;
const SWATCH = 16;

export interface Heading {
  title: string;
  legend: { name: string; colour: string }[];
}

function wordsOf(node: Node): string {
  if (node instanceof HTMLInputElement) return node.type === 'text' ? node.value : '';
  if (node instanceof Element && node.matches('button, select.last, .legend, [data-unexported]')) return '';
  if (node instanceof HTMLSelectElement) return node.selectedOptions.item(0)?.text ?? '';
  if (node instanceof Text) return node.data;
  return [...node.childNodes].map(wordsOf).join(node instanceof Element && node.matches('figcaption') ? ' ' : '');
}

/** Reads the title and the legend from a caption. A control counts as the value that it shows. */
export function headingOf(caption: Element): Heading {
  return {
    title: wordsOf(caption).replace(/\s+/g, ' ').trim(),
    legend: [...caption.querySelectorAll('.legend i')].map((swatch) => ({
      name: swatch.parentElement?.textContent ?? '',
      colour: getComputedStyle(swatch).backgroundColor,
    })),
  };
}

/** Puts the picture on the theme's background, under its heading. */
export function withHeading({ width, height, shapes }: VectorPicture, { title, legend }: Heading): VectorPicture {
  const heading: Shape[] = [];
  const fill = cssColour('text');
  let x = MARGIN;
  let y = LINE + 2;
  const flow = (text: string, font: string, gap: number, colour?: string): void => {
    const indent = colour ? SWATCH : 0;
    const length = indent + measure(text, font).width;
    if (x > MARGIN && x + length > width - MARGIN) {
      x = MARGIN;
      y = y + LINE;
    }
    if (colour) heading.push({ kind: 'path', d: box(0, -5.5, 12, 3), matrix: shift(x, y), fill: colour });
    heading.push({ kind: 'text', text, font, anchor: 'start', matrix: shift(x + indent, y), fill });
    x += length + gap;
  };
  const bold = '600 13px system-ui, sans-serif';
  const fits = measure(title, bold).width < width - 2 * MARGIN;
  for (const piece of fits ? [title] : title.split(' ')) flow(piece, bold, 4);
  x += 14;
  for (const { name, colour } of legend) flow(name, '12px system-ui, sans-serif', 12, colour);
  const whole = { width: width + MARGIN, height: height + y + MARGIN };
  const background: Shape = {
    kind: 'path',
    d: box(0, 0, whole.width, whole.height),
    matrix: shift(0, 0),
    fill: cssColour('stage'),
  };
  return { ...whole, shapes: [background, ...heading, ...moved(shapes, shift(MARGIN / 2, y + MARGIN / 2))] };
}
