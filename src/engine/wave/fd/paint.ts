/** Makes the contents of a block's arrays, a piece at a time. */
import { absorption } from '../../../core/wave/absorber';
import { Coefficients } from '../../../core/wave/coefficients';
import { pointOfCell, type Line } from '../../../core/wave/grid';
import type { Lane, WavePlan } from '../../../core/wave/plan';
import { checkedAlong, isZero, scratch, type Profile } from '../../../core/wave/profile';
import { floats, type Floats } from '../floats';
import { LAYER_STATE, layerCells, VECTOR, type BufferName, type Layout, type Span } from './layout';

/** Values for a lane's buffer, from `offset` on. They hold until the next piece is asked for. */
export interface Piece {
  buffer: BufferName;
  offset: number;
  values: Floats;
}

const PIECE_LENGTH = 2 ** 20;
const STRETCH_LENGTH = 2 ** 14;
const NEGLIGIBLE = 2 ** -40;

/** Fills part of a row into `into`, from `at` on. The line counts cells, and those from `own[0]` up to `own[1]` are the block's. */
type Fill = (line: Line, own: [number, number], into: Floats[], at: number) => void;

/** Goes through sheets that cover the whole block, margins and all, in the order of memory. */
function* wholeSheets(plan: WavePlan, { spans, sheets }: Layout, names: string[], fill: Fill): Generator<Piece> {
  const [planes, rows, row] = spans;
  const { steps, length } = sheets.pressure;
  const stretchAt = (from: number) => {
    const count = Math.min(STRETCH_LENGTH, steps[1] - VECTOR - from);
    return { from, cells: new Int32Array(count).map((_, k) => row.first + from + k) };
  };
  const holds = ({ count }: Span, cell: number): boolean => cell >= 0 && cell < count;
  const into = names.map(() => floats(plan, Math.min(length, PIECE_LENGTH + STRETCH_LENGTH)));
  const at = plan.grid.axes.map(() => 0);
  let stretch = stretchAt(-VECTOR);
  let [written, filled] = [-planes.margin * steps[0] - rows.margin * steps[1] - VECTOR, 0];
  const flush = (): Piece[] => {
    const pieces = names.map((name, i) => ({
      buffer: sheets[name].buffer,
      offset: sheets[name].origin + written,
      values: into[i].subarray(0, filled),
    }));
    [written, filled] = [written + filled, 0];
    return pieces;
  };

  for (let i = -planes.margin; i < planes.count + planes.margin; i++) {
    for (let j = -rows.margin; j < rows.count + rows.margin; j++) {
      if (planes.index !== undefined) at[planes.index] = planes.first + i;
      if (rows.index !== undefined) at[rows.index] = rows.first + j;
      for (let from = -VECTOR; from < steps[1] - VECTOR; from += STRETCH_LENGTH) {
        if (stretch.from !== from) stretch = stretchAt(from);
        const own = holds(planes, i) && holds(rows, j) ? Math.min(row.count - from, stretch.cells.length) : 0;
        fill({ at, axis: row.index ?? 0, points: stretch.cells }, [Math.max(-from, 0), Math.max(own, 0)], into, filled);
        if ((filled += stretch.cells.length) >= PIECE_LENGTH) yield* flush();
      }
    }
  }
  yield* flush();
}

function* absorptions(plan: WavePlan, { spans, sheets }: Layout, { sides, stretch }: Lane): Generator<Piece> {
  const lag = stretch / plan.dt + 0.5;
  if ('lag' in sheets) yield { buffer: 'medium', offset: sheets.lag.origin, values: floats(plan, VECTOR).fill(lag) };
  for (const [s, span] of spans.entries()) {
    if (!span.axis || layerCells(span) === 0) continue;
    const { before, after, points } = span.axis;
    const thickness = Math.max(before, after);
    for (const [face, name] of LAYER_STATE.entries()) {
      const { origin, length, steps } = sheets[`${name}Absorption${s}`];
      const values = floats(plan, length).map((_, i) => {
        const place = span.first + Math.floor(i / steps[s]) - before + (face - 1) / 2;
        // The face that a layer shares with the grid is open from both sides, so damping begins beyond it.
        const depth = Math.max(before && -place - 0.5, after && place - points + 0.5, 0);
        const courant = (sides.speeds[span.index ?? 0][Number(place > 0)] * plan.dt) / plan.grid.spacing;
        const damping = courant * absorption(Math.min(depth / thickness, 1), thickness);
        return damping / (1 + damping * lag);
      });
      yield { buffer: 'medium', offset: origin, values };
    }
  }
}

export function* mediumPieces(plan: WavePlan, layout: Layout, lane: Lane): Generator<Piece> {
  const coefficients = new Coefficients(lane.medium, plan.scheme, plan.dt, lane.correction);
  const names = coefficients.fields.map(({ name }) => name);
  const slowest = layout.spans[layout.outer].index ?? 0;
  yield* wholeSheets(plan, layout, names, (line, [from, to], into, at) => {
    coefficients.reach(slowest === line.axis ? line.points[0] : line.at[slowest]);
    coefficients.along(line, into, at);
    // A margin never moves.
    into[0].fill(0, at, at + from).fill(0, at + to, at + line.points.length);
  });
  yield* absorptions(plan, layout, lane);
  for (const [i, decay] of coefficients.decays.entries())
    yield { buffer: 'medium', offset: layout.sheets[`decay${i}`].origin, values: floats(plan, VECTOR).fill(decay) };
}

/** The far tails of a pulse would be subnormal, and slow. */
function copyFlushed(values: Float64Array, into: Floats, negligible: number): void {
  for (let k = 0, { length } = values; k < length; k++) into[k] = values[k] + negligible - negligible;
}

/** Solids are not left out here. The solver clears them, as it must after any change of medium. */
export function* initialPieces(plan: WavePlan, layout: Layout, initial: Profile): Generator<Piece> {
  if (isZero(initial)) return;
  const room = scratch();
  const { axes } = plan.grid;
  const known = new WeakMap<object, Int32Array>();
  yield* wholeSheets(plan, layout, ['pressure'], ({ at, axis, points: cells }, _, into, offset) => {
    const points = known.get(cells) ?? Int32Array.from(cells, (cell) => pointOfCell(axes[axis], cell));
    known.set(cells, points);
    const line = { at: at.map((cell, i) => pointOfCell(axes[i], cell)), axis, points };
    copyFlushed(checkedAlong(initial, plan.grid, line, room(points.length)), into[0].subarray(offset), NEGLIGIBLE);
  });
}
