/** A picture as a list of shapes, which is painted for a PNG or a video, and written out for an SVG. */

/** A path in SVG's syntax, and the transform from its coordinates to the picture's pixels. */
export interface VectorPath {
  d: string;
  matrix: DOMMatrix;
}

export interface ShapeStyle {
  fill?: string;
  stroke?: string;
  width?: number;
  dash?: number[];
  opacity?: number;
}

export type Shape = { matrix: DOMMatrix; clips?: VectorPath[] } & (
  | ({ kind: 'path'; d: string } & ShapeStyle)
  /** The origin is on the baseline. A stroke lies under the letters. */
  | ({ kind: 'text'; text: string; font: string; anchor: 'start' | 'middle' | 'end' } & ShapeStyle)
  /** Images and gradients fill the unit square. A gradient's colours are evenly spaced along x. */
  | { kind: 'image'; source: HTMLCanvasElement; smooth: boolean }
  | { kind: 'gradient'; colours: string[] }
);

export interface VectorPicture {
  width: number;
  height: number;
  shapes: Shape[];
}

export const box = (x: number, y: number, width: number, height: number): string =>
  `M${x} ${y}h${width}v${height}h${-width}z`;

export const shift = (x: number, y: number): DOMMatrix => new DOMMatrix().translate(x, y);

export function moved(shapes: Shape[], by: DOMMatrix): Shape[] {
  return shapes.map((shape) => ({
    ...shape,
    matrix: by.multiply(shape.matrix),
    clips: shape.clips?.map(({ d, matrix }) => ({ d, matrix: by.multiply(matrix) })),
  }));
}

export function contextOf(canvas: HTMLCanvasElement, settings?: CanvasRenderingContext2DSettings) {
  const context = canvas.getContext('2d', settings);
  if (!context) throw new Error('There is no memory for the picture.');
  return context;
}

/** A spare canvas for measuring text and converting colours. */
export const scratch = contextOf(document.createElement('canvas'), { willReadFrequently: true });

export function measure(text: string, font: string): TextMetrics {
  scratch.font = font;
  return scratch.measureText(text);
}

function paintShape(context: CanvasRenderingContext2D, shape: Shape): void {
  if (shape.kind === 'image') {
    context.imageSmoothingEnabled = shape.smooth;
    context.drawImage(shape.source, 0, 0, 1, 1);
  } else if (shape.kind === 'gradient') {
    const gradient = context.createLinearGradient(0, 0, 1, 0);
    shape.colours.forEach((colour, i, all) => gradient.addColorStop(i / (all.length - 1), colour));
    context.fillStyle = gradient;
    context.fillRect(0, 0, 1, 1);
  } else {
    const { fill, stroke, width = 1, dash = [], opacity = 1 } = shape;
    Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width, globalAlpha: opacity });
    context.lineJoin = 'round';
    context.setLineDash(dash);
    if (shape.kind === 'text') {
      Object.assign(context, { font: shape.font, textAlign: shape.anchor === 'middle' ? 'center' : shape.anchor });
      if (stroke) context.strokeText(shape.text, 0, 0);
      if (fill) context.fillText(shape.text, 0, 0);
    } else {
      const path = new Path2D(shape.d);
      if (fill) context.fill(path);
      if (stroke) context.stroke(path);
    }
  }
}

/** Paints under the context's own transform. */
export function paint(context: CanvasRenderingContext2D, shapes: Shape[]): void {
  const base = context.getTransform();
  for (const shape of shapes) {
    context.save();
    for (const { d, matrix } of shape.clips ?? []) {
      context.setTransform(base.multiply(matrix));
      context.clip(new Path2D(d));
    }
    context.setTransform(base.multiply(shape.matrix));
    paintShape(context, shape);
    context.restore();
  }
}

/** The PNG has two pixels for each CSS pixel, or as many as the screen has if that is more. */
export async function pngOf({ width, height, shapes }: VectorPicture): Promise<Uint8Array> {
  const scale = Math.max(devicePixelRatio, 2);
  const canvas = document.createElement('canvas');
  canvas.width = Math.floor(width * scale);
  canvas.height = Math.floor(height * scale);
  const context = contextOf(canvas, { willReadFrequently: true });
  context.scale(scale, scale);
  paint(context, shapes);
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!blob) throw new Error('The picture could not be encoded.');
  return new Uint8Array(await blob.arrayBuffer());
}
