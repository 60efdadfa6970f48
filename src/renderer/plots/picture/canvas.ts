/** Turns what is drawn on a canvas into shapes, so that a plot's own drawing code gives its vector picture. */
import { box, shift, type VectorPath, type Shape } from './shapes';

const TURN = 2 * Math.PI;

/** Stands in for `Path2D`, whose contents cannot be read. */
class PathRecorder {
  d: string;

  constructor(from?: PathRecorder) {
    this.d = from?.d ?? '';
  }

  moveTo(x: number, y: number): void {
    if (Number.isFinite(x + y)) this.d += `M${x} ${y}`;
  }

  lineTo(x: number, y: number): void {
    if (Number.isFinite(x + y)) this.d += `${this.d ? 'L' : 'M'}${x} ${y}`;
  }

  rect(x: number, y: number, width: number, height: number): void {
    if (Number.isFinite(x + y + width + height)) this.d += box(x, y, width, height);
  }

  arc(x: number, y: number, radius: number, from: number, to: number): void {
    if (!Number.isFinite(x + y)) return;
    const at = (angle: number) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)] as const;
    const sweep = Math.min(to < from ? to - from + TURN : to - from, TURN);
    this.lineTo(...at(from));
    // One SVG arc cannot be a whole circle.
    for (const share of [0.5, 1]) this.d += `A${radius} ${radius} 0 0 1 ${at(from + share * sweep).join(' ')}`;
  }

  closePath(): void {
    if (this.d) this.d += 'z';
  }
}

const ANCHORS = { left: 'start', start: 'start', center: 'middle', right: 'end', end: 'end' } as const;

/** Knows lines, rectangles, clockwise arcs and text, in plain colours. `draw` must do all its work at once. */
export function recordShapes(context: CanvasRenderingContext2D, draw: () => void): Shape[] {
  const shapes: Shape[] = [];
  const saved: VectorPath[][] = [];
  let clips: VectorPath[] = [];
  let pen = new PathRecorder();
  const colour = (style: unknown) => (typeof style === 'string' && !style.endsWith(', 0)') ? style : undefined);
  const common = () => ({ matrix: context.getTransform(), clips, opacity: context.globalAlpha });
  const fill = ({ d } = pen): void => {
    if (d && colour(context.fillStyle)) shapes.push({ kind: 'path', d, ...common(), fill: colour(context.fillStyle) });
  };
  const stroke = ({ d } = pen): void => {
    const ink = { stroke: colour(context.strokeStyle), width: context.lineWidth, dash: context.getLineDash() };
    if (d && ink.stroke) shapes.push({ kind: 'path', d, ...common(), ...ink });
  };
  const rectangle = (...sides: Parameters<PathRecorder['rect']>): PathRecorder => {
    const path = new PathRecorder();
    path.rect(...sides);
    return path;
  };
  const [save, restore] = [context.save.bind(context), context.restore.bind(context)];
  const listeners = {
    beginPath: () => (pen = new PathRecorder()),
    moveTo: (x: number, y: number) => pen.moveTo(x, y),
    lineTo: (x: number, y: number) => pen.lineTo(x, y),
    rect: (...sides: Parameters<PathRecorder['rect']>) => pen.rect(...sides),
    arc: (...arc: Parameters<PathRecorder['arc']>) => pen.arc(...arc),
    closePath: () => pen.closePath(),
    fill,
    stroke,
    fillRect: (...sides: Parameters<PathRecorder['rect']>) => fill(rectangle(...sides)),
    strokeRect: (...sides: Parameters<PathRecorder['rect']>) => stroke(rectangle(...sides)),
    clip: ({ d } = pen) => (clips = [...clips, { d, matrix: context.getTransform() }]),
    save() {
      saved.push(clips);
      save();
    },
    restore() {
      clips = saved.pop() ?? [];
      restore();
    },
    fillText(given: unknown, x: number, y: number) {
      const text = String(given);
      const baseline = y - context.measureText(text).alphabeticBaseline;
      const letters = { text, font: context.font, anchor: ANCHORS[context.textAlign], fill: colour(context.fillStyle) };
      shapes.push({
        kind: 'text',
        ...letters,
        ...common(),
        matrix: context.getTransform().multiply(shift(x, baseline)),
      });
    },
  };

  const { Path2D } = window;
  Object.assign(context, listeners);
  Object.assign(window, { Path2D: PathRecorder });
  try {
    draw();
  } finally {
    Object.assign(window, { Path2D });
    for (const name of Object.keys(listeners)) Reflect.deleteProperty(context, name);
  }
  return joined(shapes);
}

/** A raster's thousands of ticks become one path. */
function joined(shapes: Shape[]): Shape[] {
  const kept: Shape[] = [];
  const inkOf = (shape: Shape): string => JSON.stringify({ ...shape, d: '', clips: [], matrix: String(shape.matrix) });
  for (const shape of shapes) {
    const last = kept.at(-1);
    if (last?.kind === 'path' && shape.kind === 'path' && last.clips === shape.clips && inkOf(last) === inkOf(shape))
      last.d += shape.d;
    else kept.push(shape);
  }
  return kept;
}
