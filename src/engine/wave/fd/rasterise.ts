/** Rasterises the medium and the initial pressure onto a block's arrays, a piece at a time. */
import { Coefficients } from '../../../core/wave/fd/coefficients';
import { nodeOfCell, type GridLine } from '../../../core/wave/grid/grid';
import { checkedAlong } from '../../../core/wave/grid/profile';
import { isZero, scratch, type SpatialProfile } from '../../../core/wave/grid/spatial-profile';
import { floats, NEGLIGIBLE, VECTOR, type Floats } from '../../../core/wave/math/floats';
import { pmlDamping } from '../../../core/wave/medium/pml';
import type { WaveMember, WavePlan } from '../../../core/wave/plan';
import { LAYER_STATE, layerCells, type BufferName, type FdArray, type FdDim, type FdLayout } from './layout';

/** Values for a member's buffer, from `offset` on. They are valid until the next piece is asked for. */
interface FdValues {
  buffer: BufferName;
  offset: number;
  values: Floats;
}

/** `length` values from `offset` on, which repeat the `period` values before them. */
interface FdRepeat {
  buffer: BufferName;
  offset: number;
  period: number;
  length: number;
}

export type FdPiece = FdValues | FdRepeat;

/** Fewer values than this are computed again, since a repeat costs a GPU a dispatch. */
const LEAST_REPEAT = 2 ** 14;
const PIECE_LENGTH = 2 ** 20;
const RUN_LENGTH = 2 ** 14;

/** Fills part of a row into `into`, from `at` on. The line counts cells, and those from `own[0]` up to `own[1]` are the block's. */
type Fill = (line: GridLine, own: [number, number], into: Floats[], at: number) => void;

/** Gathers lines of some whole arrays into pieces, in the order of memory. */
class PieceWriter {
  readonly into: Floats[];
  filled = 0;
  /** Where the gathered values begin, from the arrays' first cell. */
  private written: number;
  private readonly arrays: FdArray[];

  constructor(plan: WavePlan, { dims, arrays }: FdLayout, names: string[]) {
    const { steps, length } = arrays.pressure;
    this.arrays = names.map((name) => arrays[name]);
    this.into = names.map(() => floats(plan, Math.min(length, PIECE_LENGTH + RUN_LENGTH)));
    this.written = -dims[0].margin * steps[0] - dims[1].margin * steps[1] - VECTOR;
  }

  flush(): FdValues[] {
    const { written, filled } = this;
    this.written += filled;
    this.filled = 0;
    if (filled === 0) return [];
    return this.arrays.map(({ buffer, origin }, i) => ({
      buffer,
      offset: origin + written,
      values: this.into[i].subarray(0, filled),
    }));
  }

  /** Repeats the last `period` values. Call `flush` first. */
  repeat(period: number, times: number): FdRepeat[] {
    const { written } = this;
    const length = period * times;
    this.written += length;
    return this.arrays.map(({ buffer, origin }) => ({ buffer, offset: origin + written, period, length }));
  }
}

/**
 * Fills arrays that cover the whole block with its margins, in the order of memory. A plane or a row that `alikeAfter`
 * vouches for is copied from the one before it.
 */
function* wholeArrays(
  plan: WavePlan,
  layout: FdLayout,
  names: string[],
  fill: Fill,
  alikeAfter: Coefficients['alikeAfter'],
): Generator<FdPiece> {
  const [planes, rows, row] = layout.dims;
  const { steps } = layout.arrays.pressure;
  const runAt = (from: number) => {
    const count = Math.min(RUN_LENGTH, steps[1] - VECTOR - from);
    return { from, cells: new Int32Array(count).map((_, k) => row.first + from + k) };
  };
  const holds = ({ count }: FdDim, cell: number): boolean => cell >= 0 && cell < count;
  const at = plan.grid.axes.map(() => 0);
  const copiesOf = (dim: FdDim, cell: number): number => {
    if (dim.index === undefined || !holds(dim, cell)) return 0;
    const place = at.map((x, axis) => (axis === dim.index || axis === planes.index ? x : undefined));
    return Math.min(alikeAfter(place, dim.index), dim.count - 1 - cell);
  };
  const writer = new PieceWriter(plan, layout, names);
  let stretch = runAt(-VECTOR);

  for (let i = -planes.margin; i < planes.count + planes.margin; i++) {
    if (planes.index !== undefined) at[planes.index] = planes.first + i;
    for (let j = -rows.margin; j < rows.count + rows.margin; j++) {
      if (rows.index !== undefined) at[rows.index] = rows.first + j;
      const start = writer.filled;
      for (let from = -VECTOR; from < steps[1] - VECTOR; from += RUN_LENGTH) {
        if (stretch.from !== from) stretch = runAt(from);
        const own = holds(planes, i) && holds(rows, j) ? Math.min(row.count - from, stretch.cells.length) : 0;
        const line = { at, axis: row.index ?? 0, nodes: stretch.cells };
        fill(line, [Math.max(-from, 0), Math.max(own, 0)], writer.into, writer.filled);
        if ((writer.filled += stretch.cells.length) >= PIECE_LENGTH) yield* writer.flush();
      }
      // A flush leaves the values in place, so the row can still be copied after one.
      for (let left = steps[1] > RUN_LENGTH ? 0 : copiesOf(rows, j); left > 0; left--, j++) {
        for (const values of writer.into) values.copyWithin(writer.filled, start, start + steps[1]);
        if ((writer.filled += steps[1]) >= PIECE_LENGTH) yield* writer.flush();
      }
    }
    const copies = copiesOf(planes, i);
    if (copies * steps[0] < LEAST_REPEAT) continue;
    yield* writer.flush();
    yield* writer.repeat(steps[0], copies);
    i += copies;
  }
  yield* writer.flush();
}

function* absorptions(plan: WavePlan, { dims, arrays }: FdLayout, { pml, stretch }: WaveMember): Generator<FdPiece> {
  const lag = stretch / plan.dt + 0.5;
  if ('lag' in arrays) yield { buffer: 'medium', offset: arrays.lag.origin, values: floats(plan, VECTOR).fill(lag) };
  for (const [s, dim] of dims.entries()) {
    if (!dim.axis || layerCells(dim) === 0) continue;
    const { before, after, nodes } = dim.axis;
    const thickness = Math.max(before, after);
    for (const [face, name] of LAYER_STATE.entries()) {
      const { origin, length, steps } = arrays[`${name}Absorption${s}`];
      const values = floats(plan, length).map((_, i) => {
        const place = dim.first + Math.floor(i / steps[s]) - before + (face - 1) / 2;
        // The face between the PML and the grid must be undamped from both sides, so damping begins beyond it.
        const depth = Math.max(before && -place - 0.5, after && place - nodes + 0.5, 0);
        const courant = (pml.speeds[dim.index ?? 0][Number(place > 0)] * plan.dt) / plan.grid.spacing;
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
  const slowest = layout.dims[layout.outer].index ?? 0;
  const fill: Fill = (line, [from, to], into, at) => {
    coefficients.reach(slowest === line.axis ? line.nodes[0] : line.at[slowest]);
    coefficients.along(line, into, at);
    // A stiffness of 0 keeps the kernels from changing the margins.
    into[0].fill(0, at, at + from).fill(0, at + to, at + line.nodes.length);
  };
  yield* wholeArrays(plan, layout, names, fill, (place, axis) => coefficients.alikeAfter(place, axis));
  yield* absorptions(plan, layout, member);
  const uniform = (name: string, value: number): FdPiece => ({
    buffer: 'medium',
    offset: layout.arrays[name].origin,
    values: floats(plan, VECTOR).fill(value),
  });
  for (const [i, decay] of coefficients.decays.entries()) yield uniform(`decay${i}`, decay);
  for (const [i, frequency] of member.analysed.entries()) {
    const angle = 2 * Math.PI * frequency * plan.dt;
    yield* [uniform(`bend${i}`, -2 * Math.sin(angle / 2) ** 2), uniform(`turn${i}`, Math.sin(angle))];
  }
}

function copyFlushed(values: Float64Array, into: Floats, negligible: number): void {
  for (let k = 0, { length } = values; k < length; k++) into[k] = values[k] + negligible - negligible;
}

/** The initial pressure also covers solids, which the solver clears as it does after any change of medium. */
export function* initialPieces(plan: WavePlan, layout: FdLayout, initial: SpatialProfile): Generator<FdValues> {
  if (isZero(initial)) return;
  const workspace = scratch();
  const { axes } = plan.grid;
  const known = new WeakMap<object, Int32Array>();
  const fill: Fill = ({ at, axis, nodes: cells }, _, into, offset) => {
    const nodes = known.get(cells) ?? Int32Array.from(cells, (cell) => nodeOfCell(axes[axis], cell));
    known.set(cells, nodes);
    const line = { at: at.map((cell, i) => nodeOfCell(axes[i], cell)), axis, nodes };
    copyFlushed(checkedAlong(initial, plan.grid, line, workspace(nodes.length)), into[0].subarray(offset), NEGLIGIBLE);
  };
  for (const piece of wholeArrays(plan, layout, ['pressure'], fill, () => 0)) if ('values' in piece) yield piece;
}
