import { range } from '../../../../core/range';
import { basisAt } from '../../../../core/wave/dg/element';
import type { Grid } from '../../../../core/wave/grid/grid';
import type { Floats } from '../../../../core/wave/math/floats';
import { lengthOf, type Hyperslab } from '../../method/hyperslab';
import type { GridBlock } from '../../method/block';
import type { PlacedBuffer } from '../../method/method';
import type { DgBuffers, DgLayout } from '../layout';
import { selectionsOf, type DgSelection } from '../selections';

/** A hyperslab's entries along one axis. Entry e goes to `to[e]`, and sums the terms from `start[e]` up to the next. */
interface Entries {
  to: Int32Array;
  start: Int32Array;
  /** For each term, its weight and its place in `offsets`, which lists each value that is used once. */
  weight: Float64Array;
  term: Int32Array;
  offsets: Int32Array;
}

/** The selection along an axis that the grid lacks. */
const FLAT: DgSelection = {
  count: 1,
  first: 0,
  stride: 1,
  parts: 1,
  period: 1,
  last: 0,
  offset: 0,
  ownFrom: 0,
  ownCount: 1,
};

function entriesOf(selection: DgSelection, degree: number, apart: number, cellStep: number, nodeStep: number): Entries {
  const bases = range(selection.parts + 1).map((part) => basisAt(degree, part / selection.parts));
  const to: number[] = [];
  const start: number[] = [0];
  const weight: number[] = [];
  const term: number[] = [];
  const offsets = new Map<number, number>();
  for (let i = 0; i < selection.count; i++) {
    const reached = (selection.first + i * selection.stride) % selection.period;
    const element = Math.min(Math.floor(reached / selection.parts), selection.last);
    const cell = element + selection.offset;
    if (cell < selection.ownFrom || cell >= selection.ownFrom + selection.ownCount) continue;
    bases[reached - element * selection.parts].forEach((share, node) => {
      if (share === 0) return;
      const offset = cell * cellStep + node * nodeStep;
      const place = offsets.get(offset) ?? offsets.size;
      offsets.set(offset, place);
      weight.push(share);
      term.push(place);
    });
    to.push(i * apart);
    start.push(term.length);
  }
  return {
    to: Int32Array.from(to),
    start: Int32Array.from(start),
    weight: Float64Array.from(weight),
    term: Int32Array.from(term),
    offsets: Int32Array.from(offsets.keys()),
  };
}

function addLine(line: Float64Array, weight: number, values: Floats, first: number, offsets: Int32Array): void {
  for (let i = 0; i < line.length; i++) line[i] += weight * values[first + offsets[i]];
}

function writeLine(
  line: Float64Array,
  { to, start, weight, term }: Entries,
  least: number,
  into: Floats,
  first: number,
): void {
  for (let entry = 0, at = 0; entry < to.length; entry++) {
    let sum = 0;
    for (const end = start[entry + 1]; at < end; at++) sum += weight[at] * line[term[at]];
    into[first + to[entry]] = sum < least ? least : sum;
  }
}

/**
 * Evaluates the entries that lie in a block's own elements, by sum factorisation: each row is first reduced to one line
 * of nodes.
 */
export function readHyperslab(
  grid: Grid,
  block: GridBlock,
  layout: DgLayout,
  buffers: DgBuffers<PlacedBuffer<Floats>>,
  hyperslab: Hyperslab,
  into: Floats,
): void {
  const { degree, nodes, mapNames } = layout;
  const map = mapNames.indexOf(hyperslab.field);
  const [array, { buffer, start, step }] = map < 0 ? [layout.values, buffers.levels[0]] : [layout.maps, buffers.maps];
  const length = lengthOf(hyperslab) / hyperslab.members;
  let apart = length;
  let nodeStep = nodes * array.step;
  const entries = selectionsOf(grid, hyperslab, block).map((selection, axis) =>
    entriesOf(selection, degree, (apart /= selection.count), array.steps[axis], (nodeStep /= degree + 1)),
  );
  const flat = entriesOf(FLAT, degree, 0, 0, 0);
  const [planes, rows, cells] = [flat, flat, ...entries].slice(-3);
  const line = new Float64Array(cells.offsets.length);
  // Between its nodes, a map's polynomial may dip below 0.
  const least = map < 0 ? -Infinity : 0;
  for (let i = 0; i < hyperslab.members; i++) {
    const member = hyperslab.firstMember + i - block.firstMember;
    if (member < 0 || member >= block.members) continue;
    const first = start + member * step + array.origin + Math.max(map, 0) * nodes * array.step;
    for (let plane = 0; plane < planes.to.length; plane++) {
      for (let row = 0; row < rows.to.length; row++) {
        line.fill(0);
        for (let a = planes.start[plane]; a < planes.start[plane + 1]; a++) {
          for (let b = rows.start[row]; b < rows.start[row + 1]; b++) {
            const from = first + planes.offsets[planes.term[a]] + rows.offsets[rows.term[b]];
            addLine(line, planes.weight[a] * rows.weight[b], buffer, from, cells.offsets);
          }
        }
        writeLine(line, cells, least, into, i * length + planes.to[plane] + rows.to[row]);
      }
    }
  }
}
