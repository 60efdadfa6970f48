/** Makes the contents of a block's arrays, a piece at a time. */
import { Coefficients } from '../../../core/wave/fd/coefficients';
import { pointOfCell, type GridLine } from '../../../core/wave/grid/grid';
import { checkedAlong, isZero, scratch, type SpatialProfile } from '../../../core/wave/grid/profile';
import { floats, type Floats } from '../../../core/wave/math/floats';
import { pmlDamping } from '../../../core/wave/medium/pml';
import type { WaveMember, WavePlan } from '../../../core/wave/plan';
import { LAYER_STATE, layerCells, VECTOR, type BufferName, type FdLayout, type FdSpan } from './layout';

/** Values for a lane's buffer, from `offset` on. They hold until the next piece is asked for. */
export interface FdPiece {
  buffer: BufferName;
  offset: number;
  values: Floats;
}

const PIECE_LENGTH = 2 ** 20;
const STRETCH_LENGTH = 2 ** 14;
const NEGLIGIBLE = 2 ** -40;

/** Fills part of a row into `into`, from `at` on. The line counts cells, and those from `own[0]` up to `own[1]` are the block's. */
type Fill = (line: GridLine, own: [number, number], into: Floats[], at: number) => void;

/** Goes through sheets that cover the whole block, margins and all, in the order of memory. */
function* wholeArrays(plan: WavePlan, { spans, arrays }: FdLayout, names: string[], fill: Fill): Generator<FdPiece> {
  const [planes, rows, row] = spans;
  const { steps, length } = arrays.pressure;
  const stretchAt = (from: number) => {
    const count = Math.min(STRETCH_LENGTH, steps[1] - VECTOR - from);
    return { from, cells: new Int32Array(count).map((_, k) => row.first + from + k) };
  };
  const holds = ({ count }: FdSpan, cell: number): boolean => cell >= 0 && cell < count;
  const into = names.map(() => floats(plan, Math.min(length, PIECE_LENGTH + STRETCH_LENGTH)));
  const at = plan.grid.axes.map(() => 0);
  let stretch = stretchAt(-VECTOR);
  let [written, filled] = [-planes.margin * steps[0] - rows.margin * steps[1] - VECTOR, 0];
  const flush = (): FdPiece[] => {
    const pieces = names.map((name, i) => ({
      buffer: arrays[name].buffer,
      offset: arrays[name].origin + written,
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

function* absorptions(plan: WavePlan, { spans, arrays }: FdLayout, { pml, stretch }: WaveMember): Generator<FdPiece> {
  const lag = stretch / plan.dt + 0.5;
  if ('lag' in arrays) yield { buffer: 'medium', offset: arrays.lag.origin, values: floats(plan, VECTOR).fill(lag) };
  for (const [s, span] of spans.entries()) {
    if (!span.axis || layerCells(span) === 0) continue;
    const { before, after, points } = span.axis;
    const thickness = Math.max(before, after);
    for (const [face, name] of LAYER_STATE.entries()) {
      const { origin, length, steps } = arrays[`${name}Absorption${s}`];
      const values = floats(plan, length).map((_, i) => {
        const place = span.first + Math.floor(i / steps[s]) - before + (face - 1) / 2;
        // The face that a layer shares with the grid is open from both sides, so damping begins beyond it.
        const depth = Math.max(before && -place - 0.5, after && place - points + 0.5, 0);
        const courant = (pml.speeds[span.index ?? 0][Number(place > 0)] * plan.dt) / plan.grid.spacing;
        const damping = courant * pmlDamping(Math.min(depth / thickness, 1), thickness);
        return damping / (1 + damping * lag);
      });
      yield { buffer: 'medium', offset: origin, values };
    }
  }
}

export function* mediumPieces(plan: WavePlan, layout: FdLayout, member: WaveMember): Generator<FdPiece> {
  const coefficients = new Coefficients(member.medium, plan.scheme, plan.dt, member.correction);
  const names = coefficients.fields.map(({ name }) => name);
  const slowest = layout.spans[layout.outer].index ?? 0;
  yield* wholeArrays(plan, layout, names, (line, [from, to], into, at) => {
    coefficients.reach(slowest === line.axis ? line.points[0] : line.at[slowest]);
    coefficients.along(line, into, at);
    // A margin never moves.
    into[0].fill(0, at, at + from).fill(0, at + to, at + line.points.length);
  });
  yield* absorptions(plan, layout, member);
  for (const [i, decay] of coefficients.decays.entries())
    yield { buffer: 'medium', offset: layout.arrays[`decay${i}`].origin, values: floats(plan, VECTOR).fill(decay) };
}

/** The far tails of a pulse would be subnormal, and slow. */
function copyFlushed(values: Float64Array, into: Floats, negligible: number): void {
  for (let k = 0, { length } = values; k < length; k++) into[k] = values[k] + negligible - negligible;
}

/** Solids are not left out here. The solver clears them, as it must after any change of medium. */
export function* initialPieces(plan: WavePlan, layout: FdLayout, initial: SpatialProfile): Generator<FdPiece> {
  if (isZero(initial)) return;
  const workspace = scratch();
  const { axes } = plan.grid;
  const known = new WeakMap<object, Int32Array>();
  yield* wholeArrays(plan, layout, ['pressure'], ({ at, axis, points: cells }, _, into, offset) => {
    const points = known.get(cells) ?? Int32Array.from(cells, (cell) => pointOfCell(axes[axis], cell));
    known.set(cells, points);
    const line = { at: at.map((cell, i) => pointOfCell(axes[i], cell)), axis, points };
    copyFlushed(checkedAlong(initial, plan.grid, line, workspace(points.length)), into[0].subarray(offset), NEGLIGIBLE);
  });
}
