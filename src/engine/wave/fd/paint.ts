/** Makes the contents of a block's arrays, a piece at a time. */
import { formatNumber, roundDown } from '../../../core/format';
import { refuse } from '../../../core/problem';
import { absorption } from '../../../core/wave/absorber';
import { describePlace, fold, pointOfCell, type Line } from '../../../core/wave/grid';
import { SOLIDS, type Medium, type Sample } from '../../../core/wave/medium';
import type { Lane, WavePlan } from '../../../core/wave/plan';
import { checkedAlong, isZero, scratch, type Profile } from '../../../core/wave/profile';
import { DEFAULT_DENSITY } from '../../../core/wave/schema/medium';
import { courantLimit, MAX_LOSS, relaxation, relaxationGain, stiffening } from '../../../core/wave/scheme';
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
/** A rigid solid is matter too heavy to move, in units of water's density. */
const RIGID_DENSITY = 1e12;

/** Whether the pressure at a cell of the block can change: it is in no margin, and on no soft side. */
const isFree = ({ axis, first, count }: Span, cell: number): boolean =>
  cell >= 0 && cell < count && (!axis || fold(axis, first + cell).sign !== 0);

/** Fills part of a row into `into`, from `at` on. `free` is 1 for the cells that can change. */
type Fill = (line: Line, free: Uint8Array, into: Floats[], at: number) => void;

/** Goes through sheets that cover the whole block, margins and all, in the order of memory. */
function* wholeSheets(plan: WavePlan, { spans, sheets }: Layout, names: string[], fill: Fill): Generator<Piece> {
  const [planes, rows, row] = spans;
  const { steps, length } = sheets.pressure;
  const pointOf = ({ axis, first }: Span, cell: number): number => (axis ? pointOfCell(axis, first + cell) : 0);
  const stretchAt = (from: number) => {
    const count = Math.min(STRETCH_LENGTH, steps[1] - VECTOR - from);
    const points = new Int32Array(count).map((_, k) => pointOf(row, from + k));
    return { from, points, free: new Uint8Array(count).map((_, k) => Number(isFree(row, from + k))) };
  };
  const into = names.map(() => floats(plan, Math.min(length, PIECE_LENGTH + STRETCH_LENGTH)));
  const [at, fixed] = [plan.grid.axes.map(() => 0), new Uint8Array(STRETCH_LENGTH)];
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
      if (planes.index !== undefined) at[planes.index] = pointOf(planes, i);
      if (rows.index !== undefined) at[rows.index] = pointOf(rows, j);
      for (let from = -VECTOR; from < steps[1] - VECTOR; from += STRETCH_LENGTH) {
        if (stretch.from !== from) stretch = stretchAt(from);
        const line = { at, axis: row.index ?? 0, points: stretch.points };
        fill(line, isFree(planes, i) && isFree(rows, j) ? stretch.free : fixed, into, filled);
        if ((filled += stretch.points.length) >= PIECE_LENGTH) yield* flush();
      }
    }
  }
  yield* flush();
}

/** Loading tries a formula at some of the points only, so a narrow peak shows first here. */
function refusePeak(plan: WavePlan, line: Line, index: number, speed: number, loss: number): never {
  const { grid, scheme } = plan;
  const place = `At ${describePlace(grid, line, index)}`;
  if (loss > MAX_LOSS) refuse('medium', `${place} the attenuation is above the limit of 13.6 dB a wavelength.`);
  const limit = (courantLimit(scheme, grid.axes.length) * grid.spacing) / (speed * Math.sqrt(stiffening(loss)));
  refuse(
    'dt',
    `${place} the speed is ${formatNumber(speed, 6)} m/s, which makes the step unstable. Give a dt below ${roundDown(limit, 4)} s.`,
  );
}

/** The squared Courant numbers of a line, with 0 for a cell that cannot change. Gives the greatest. */
function courantsOf({ speed, solid }: Sample, free: Uint8Array, squared: number, most: number, into: Floats): number {
  const [{ length }, { none }] = [speed, SOLIDS];
  let greatest = 0;
  for (let k = 0; k < length; k++) {
    const courant = free[k] === 1 && solid[k] === none ? speed[k] * speed[k] * squared : 0;
    if (courant > greatest) greatest = courant;
    into[k] = courant > most ? most : courant;
  }
  return greatest;
}

function mediumFill(plan: WavePlan, medium: Medium): Fill {
  const { grid, scheme, dt, precision } = plan;
  return (line, free, into, at) => {
    const sample = medium.along(line);
    const { speed, density, attenuation, solid } = sample;
    const [stiffnesses, densities, relaxations] = [into[0], into[1], into[into.length - 1]];
    const { loss: lossy, density: weighed } = scheme;
    const { none, rigid } = SOLIDS;
    const squared = (dt / grid.spacing) ** 2;
    const limit = courantLimit(scheme, grid.axes.length) ** 2;
    // Rounding must not take a step at the very limit past it.
    const most = limit * (1 - (precision === 'f32' ? 4e-7 : 1e-14));
    // The plainest medium has a loop of its own, which is faster.
    if (!lossy && !weighed && courantsOf(sample, free, squared, most, stiffnesses.subarray(at)) <= limit) return;
    for (let k = 0; k < speed.length; k++) {
      const moves = free[k] === 1 && solid[k] === none;
      const loss = lossy && moves ? medium.lossOf(speed[k], attenuation[k]) : 0;
      let courant = moves ? speed[k] * speed[k] * squared : 0;
      if (lossy) {
        courant *= stiffening(loss);
        relaxations[at + k] = relaxation(loss);
      }
      if (courant > limit * (1 + 1e-9) || loss > MAX_LOSS) refusePeak(plan, line, k, speed[k], loss);
      if (courant > most) courant = most;
      if (weighed) {
        densities[at + k] = solid[k] === rigid ? RIGID_DENSITY : density[k] / DEFAULT_DENSITY;
        courant *= densities[at + k];
      }
      stiffnesses[at + k] = courant;
    }
  };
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
  const { medium } = lane;
  const names = ['stiffness', 'density', 'relaxation'].filter((name) => name in layout.sheets);
  yield* wholeSheets(plan, layout, names, mediumFill(plan, medium));
  yield* absorptions(plan, layout, lane);
  if (!plan.scheme.loss) return;
  const gain = relaxationGain(medium.frequency, plan.dt);
  yield { buffer: 'medium', offset: layout.sheets.gain.origin, values: floats(plan, VECTOR).fill(gain) };
}

/** The far tails of a pulse would be subnormal, and slow. */
function copyFlushed(values: Float64Array, into: Floats, negligible: number): void {
  for (let k = 0, { length } = values; k < length; k++) into[k] = values[k] + negligible - negligible;
}

/** Solids are not left out here. The solver clears them, as it must after any change of medium. */
export function* initialPieces(plan: WavePlan, layout: Layout, initial: Profile): Generator<Piece> {
  if (isZero(initial)) return;
  const room = scratch();
  yield* wholeSheets(plan, layout, ['pressure'], (line, _, into, at) => {
    copyFlushed(checkedAlong(initial, plan.grid, line, room(line.points.length)), into[0].subarray(at), NEGLIGIBLE);
  });
}
