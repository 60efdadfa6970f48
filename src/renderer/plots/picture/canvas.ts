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

/**
 * Records the lines, rectangles, clockwise arcs and text that `draw` draws in plain colours. `draw` must be
 * synchronous.
 */
export function recordShapes(context: CanvasRenderingContext2D, draw: () => void): Shape[] {
  const shapes: Shape[] = [];
  const saved: VectorPath[][] = [];
  let clips: VectorPath[] = [];
  let recorder = new PathRecorder();
  const colour = (style: unknown) => (typeof style === 'string' && !style.endsWith(', 0)') ? style : undefined);
  const common = () => ({ matrix: context.getTransform(), clips, opacity: context.globalAlpha });
  const fill = ({ d } = recorder): void => {
    if (d && colour(context.fillStyle)) shapes.push({ kind: 'path', d, ...common(), fill: colour(context.fillStyle) });
  };
  const stroke = ({ d } = recorder): void => {
    const outline = { stroke: colour(context.strokeStyle), width: context.lineWidth, dash: context.getLineDash() };
    if (d && outline.stroke) shapes.push({ kind: 'path', d, ...common(), ...outline });
  };
  const rectangle = (...sides: Parameters<PathRecorder['rect']>): PathRecorder => {
    const path = new PathRecorder();
    path.rect(...sides);
    return path;
  };
  const save = context.save.bind(context);
  const restore = context.restore.bind(context);
  const overrides = {
    beginPath: () => (recorder = new PathRecorder()),
    moveTo: (x: number, y: number) => recorder.moveTo(x, y),
    lineTo: (x: number, y: number) => recorder.lineTo(x, y),
    rect: (...sides: Parameters<PathRecorder['rect']>) => recorder.rect(...sides),
    arc: (...arc: Parameters<PathRecorder['arc']>) => recorder.arc(...arc),
    closePath: () => recorder.closePath(),
    fill,
    stroke,
    fillRect: (...sides: Parameters<PathRecorder['rect']>) => fill(rectangle(...sides)),
    strokeRect: (...sides: Parameters<PathRecorder['rect']>) => stroke(rectangle(...sides)),
    clip: ({ d } = recorder) => (clips = [...clips, { d, matrix: context.getTransform() }]),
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
  Object.assign(context, overrides);
  Object.assign(window, { Path2D: PathRecorder });
  try {
    draw();
  } finally {
    Object.assign(window, { Path2D });
    for (const name of Object.keys(overrides)) Reflect.deleteProperty(context, name);
  }
  return joined(shapes);
}

/** Joins consecutive paths of one style, so that thousands of ticks become one path. */
function joined(shapes: Shape[]): Shape[] {
  const kept: Shape[] = [];
  const styleKey = (shape: Shape): string =>
    JSON.stringify({ ...shape, d: '', clips: [], matrix: String(shape.matrix) });
  for (const shape of shapes) {
    const last = kept.at(-1);
    if (
      last?.kind === 'path' &&
      shape.kind === 'path' &&
      last.clips === shape.clips &&
      styleKey(last) === styleKey(shape)
    )
      last.d += shape.d;
    else kept.push(shape);
  }
  return kept;
}
