/** Rasterises the medium and the initial pressure onto a block's elements, a piece of a row at a time. */
import { eachCombination, range } from '../../../core/range';
import { lobattoNodesOf } from '../../../core/wave/dg/element';
import { foldElement } from '../../../core/wave/dg/weights';
import { checkedAlong } from '../../../core/wave/grid/profile';
import { isZero, scratch } from '../../../core/wave/grid/spatial-profile';
import { NEGLIGIBLE } from '../../../core/wave/math/floats';
import { frontSpeed, relaxedShare } from '../../../core/wave/medium/absorption';
import { refusePeak } from '../../../core/wave/medium/bounds';
import { elementPmlDamping } from '../../../core/wave/medium/pml';
import { MAX_LOSS } from '../../../core/wave/medium/relaxation';
import { SOLIDS } from '../../../core/wave/medium/strata';
import type { WaveMember, WavePlan } from '../../../core/wave/plan';
import { stableCourant } from '../../../core/wave/scheme/dg-stability';
import type { DgLayout } from './layout';

/**
 * The first `width` values of each of some cells, from `place` on along the last axis. They are valid until the next
 * piece.
 */
export interface DgPiece {
  place: number[];
  width: number;
  values: Float64Array;
}

const PIECE_CELLS = 2 ** 12;
/**
 * Impedances are relative to water's. A rigid solid has one that is in effect infinite, and a soft solid one that is in
 * effect 0.
 */
const IMPEDANCE = { unit: 1.5e6, rigid: 1e18, soft: 1e-18 };

/**
 * The elements of a piece along one axis, counted from the grid's first node, and the solid that stands for each beyond
 * a side.
 */
interface ElementRun {
  first: number;
  elements: number[];
  solids: number[];
}

/** Goes through the block and a margin around it, in the order of memory. */
function* piecesOf({ grid }: WavePlan, { dims }: DgLayout, margin: number): Generator<ElementRun[]> {
  const lists = dims.map(({ first, count }, axis) => {
    const most = axis === dims.length - 1 ? PIECE_CELLS : 1;
    return range(Math.ceil((count + 2 * margin) / most), -margin, most).map((from): ElementRun => {
      const cells = range(Math.min(most, count + margin - from), first + from);
      const folded = cells.map((cell) => foldElement(grid.axes[axis], cell));
      const elements = folded.map(({ cell }) => cell - grid.axes[axis].before);
      return { first: from, elements, solids: folded.map(({ solid }) => solid) };
    });
  });
  function* walk(runs: ElementRun[]): Generator<ElementRun[]> {
    if (runs.length === lists.length) yield runs;
    else for (const run of lists[runs.length]) yield* walk([...runs, run]);
  }
  yield* walk([]);
}

/** The PML's `scale` and `damping` in an element. */
function stretchingOf({ grid, dt }: WavePlan, { pml, stretch }: WaveMember, axis: number, element: number): number[] {
  const { nodes, before, after } = grid.axes[axis];
  const depth = Math.max(-element, element + 2 - nodes, 0);
  if (depth === 0) return [1, 0];
  const rate =
    (pml.speeds[axis][Number(element > 0)] / grid.spacing) * elementPmlDamping(depth, Math.max(before, after));
  const scale = 1 / (1 + stretch * rate);
  return [scale, scale * rate * dt];
}

export function* mediumPieces(plan: WavePlan, layout: DgLayout, member: WaveMember): Generator<DgPiece> {
  const { grid, dt } = plan;
  const { medium } = member;
  const axis = grid.axes.length - 1;
  const width = layout.mediumNames.length;
  const workspace = scratch();
  const fluidAt = medium.absorption.reader();
  const decays = medium.absorption.rates.map((rate) => rate * dt);
  const layers = grid.axes.map((_, i) => layout.mediumNames.indexOf(`scale${i}`));
  for (const runs of piecesOf(plan, layout, 1)) {
    const line = { at: runs.map(({ elements }) => elements[0]), axis, nodes: runs[axis].elements };
    const sample = medium.along(line);
    const { speed, density, attenuation, solid } = sample;
    const side = Math.max(0, ...runs.slice(0, -1).map(({ solids }) => solids[0]));
    const values = workspace(width * speed.length).fill(0);
    for (let k = 0, at = 0; k < speed.length; k++, at += width) {
      const wall = side || runs[axis].solids[k] || solid[k];
      if (wall) {
        values[at + 2] = wall === SOLIDS.rigid ? IMPEDANCE.rigid : IMPEDANCE.soft;
        continue;
      }
      const fluid = fluidAt(sample, k);
      const front = frontSpeed(fluid);
      const loss = medium.absorption.lossOf(speed[k], attenuation[k]);
      const courant = (front * dt) / grid.spacing;
      const limit = stableCourant(layout, axis + 1, relaxedShare(fluid));
      if (!(courant <= limit * (1 + 1e-9)) || loss > MAX_LOSS) refusePeak(grid, line, k, front, loss, limit);
      values[at] = courant;
      values[at + 1] = 1 / courant;
      values[at + 2] = (front * density[k]) / IMPEDANCE.unit;
      const [unrelaxed, ...strengths] = fluid.compliances;
      const yields = decays.map((decay, i) => (decay * strengths[i]) / unrelaxed);
      // Relaxation is limited to a rate of 1 a step. Only a band far beyond what the elements resolve would pass that.
      const excess = Math.max(
        yields.reduce((sum, one) => sum + one, Math.max(0, ...decays)),
        1,
      );
      decays.forEach((decay, i) => values.set([yields[i] / excess, decay / excess], at + 3 + 2 * i));
      for (let i = 0; i <= axis; i++)
        if (layers[i] >= 0)
          values.set(stretchingOf(plan, member, i, runs[i].elements[i === axis ? k : 0]), at + layers[i]);
    }
    yield { place: runs.map(({ first }) => first), width, values };
  }
}

/**
 * The initial pressure at the nodes. It also covers solids, which the solver clears as it does after any change of
 * medium.
 */
export function* initialPieces(plan: WavePlan, layout: DgLayout, { initial }: WaveMember): Generator<DgPiece> {
  if (isZero(initial)) return;
  const { grid } = plan;
  const axis = grid.axes.length - 1;
  const nodes = lobattoNodesOf(layout.degree);
  const width = layout.nodes;
  const workspace = scratch();
  const spare = scratch();
  const known = new WeakMap<ElementRun, number[]>();
  const placesOf = (run: ElementRun, along: number): number[] => {
    const inside = (place: number): number => Math.min(Math.max(place, 0), grid.axes[along].nodes - 1);
    const places = known.get(run) ?? run.elements.flatMap((element) => nodes.map((node) => inside(element + node)));
    known.set(run, places);
    return places;
  };
  for (const runs of piecesOf(plan, layout, 0)) {
    const places = runs.map(placesOf);
    const side = nodes.length;
    const cells = runs[axis].elements.length;
    const values = workspace(width * cells);
    let first = 0;
    eachCombination(places.slice(0, -1), (at) => {
      const line = { at: [...at, 0], axis, nodes: places[axis] };
      const given = checkedAlong(initial, grid, line, spare(side * cells));
      for (let k = 0; k < cells; k++)
        for (let i = 0; i < side; i++) values[k * width + first + i] = given[k * side + i] + NEGLIGIBLE - NEGLIGIBLE;
      first += side;
    });
    yield { place: runs.map((run) => run.first), width, values };
  }
}
