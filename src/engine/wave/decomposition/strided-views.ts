/** Strided views of buffers, like MPI's vector datatypes, and copies between them. */
import { product } from '../../../core/product';
import { sizesOf, type CellBox } from '../../../core/wave/grid/boxes';
import type { Floats } from '../../../core/wave/math/floats';
import { denseStrides } from '../../../core/wave/math/strides';
import type { CellArray } from '../method/method';

/** `counts` and `steps` run over the members, the components, and then the cells along each axis. */
export interface StridedView<Buffer> {
  buffer: Buffer;
  offset: number;
  counts: number[];
  steps: number[];
}

export interface Copy<From, To = From> {
  from: StridedView<From>;
  to: StridedView<To>;
}

export const viewLength = ({ counts }: Pick<StridedView<unknown>, 'counts'>): number => product(counts);
export const totalLength = (views: StridedView<unknown>[]): number =>
  views.reduce((sum, view) => sum + viewLength(view), 0);

/** The values of some cells and members in an array whose first cell is that of `within`. */
export function viewOf<Buffer>(
  { buffer, origin, components, steps }: Pick<CellArray<Buffer>, 'buffer' | 'origin' | 'components' | 'steps'>,
  within: CellBox,
  box: CellBox,
  [firstMember, members]: [number, number],
): StridedView<Buffer> {
  const offset = box.reduce((sum, [from], axis) => sum + (from - within[axis][0]) * steps[2 + axis], origin);
  return { buffer, offset: offset + firstMember * steps[0], counts: [members, components, ...sizesOf(box)], steps };
}

/** The copies that pack views into a buffer, one after another. */
export function packing<From, To>(views: StridedView<From>[], buffer: To, offset = 0): Copy<From, To>[] {
  return views.map((from) => {
    const to = { buffer, offset, counts: from.counts, steps: denseStrides(from.counts) };
    offset += viewLength(from);
    return { from, to };
  });
}

export const reversed = <From, To>(copies: Copy<From, To>[]): Copy<To, From>[] =>
  copies.map(({ from, to }) => ({ from: to, to: from }));

/** A copy's loops, outermost first. Loops of one iteration are dropped, and contiguous ones are fused. */
export function loopsOf({ from, to }: Copy<unknown>): { count: number; from: number; to: number }[] {
  const loops = from.counts
    .map((count, i) => ({ count, from: from.steps[i], to: to.steps[i] }))
    .filter(({ count }) => count > 1)
    .sort((a, b) => b.from + b.to - a.from - a.to);
  for (let i = loops.length - 1; i > 0; i--) {
    const outer = loops[i - 1];
    const inner = loops[i];
    if (outer.from === inner.count * inner.from && outer.to === inner.count * inner.to)
      loops.splice(i - 1, 2, { ...inner, count: outer.count * inner.count });
  }
  return loops.length > 0 ? loops : [{ count: 1, from: 1, to: 1 }];
}

/** From this length on, a row is quicker copied whole than value by value. */
const LONG_ROW = 48;

export function copyAll(copies: Copy<Floats>[]): void {
  for (const copy of copies) {
    const source = copy.from.buffer;
    const target = copy.to.buffer;
    const loops = loopsOf(copy);
    const walk = (level: number, read: number, write: number): void => {
      const { count, from, to } = loops[level];
      if (level < loops.length - 1) for (let i = 0; i < count; i++) walk(level + 1, read + i * from, write + i * to);
      else if (from === 1 && to === 1 && count >= LONG_ROW) target.set(source.subarray(read, read + count), write);
      else for (let i = 0; i < count; i++) target[write + i * to] = source[read + i * from];
    };
    walk(0, copy.from.offset, copy.to.offset);
  }
}
