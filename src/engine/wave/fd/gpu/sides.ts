/**
 * Prints the code by which kernels/wave/fd/stencil.wgsl mirrors the sides as it reads, so that the margins need no pass
 * of their own. It has no branches, since loads do not overlap across them.
 */
import { range } from '../../../../core/range';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { FdLayout } from '../layout';
import { mirrorsOf } from '../mirrors';
import { offsetsOf } from './shaders';

/**
 * Prints the stencil of pressures along a dimension other than the row. Each pressure is read from its mirror image.
 */
function printAcross(layout: FdLayout, dim: number): string {
  const { axis, count, margin } = layout.dims[dim];
  const sides = mirrorsOf(layout).filter((mirror) => mirror.dim === dim);
  const mirrored = (image: string, high: boolean): string => {
    const side = high ? axis?.high : axis?.low;
    const last = count - 1;
    const [slope, offset] = side === 'periodic' ? [1, high ? -count : count] : [-1, high ? 2 * last : 0];
    return `mirrored(${image}, ${String(high)}, ${last}, ${slope}, ${offset}, ${side === 'soft' ? -1 : 1})`;
  };
  const reads = offsetsOf(layout.scheme).map((offset) => {
    // On a thin axis, an image may lie beyond a side again.
    const met =
      count > margin
        ? sides.filter(({ high }) => (high ? offset > 0 : offset < 0))
        : range(margin).flatMap(() => sides);
    const image = met.reduce((inner, { high }) => mirrored(inner, high), `Image(i32(place) + ${offset}, 1)`);
    return `imageAt(${image}, place, at, VECTOR_STEPS[${dim}])`;
  });
  return `Stencil(${reads.join(', ')})`;
}

/**
 * Prints the mirroring along a row. It sets those values of `row`, the three vectors around `place`, that lie beyond a
 * side.
 */
function printAlong(layout: FdLayout): string {
  const { margin, extent } = layout.dims[2];
  const images = mirrorsOf(layout).flatMap((mirror) => (mirror.dim === 2 ? mirror.images : []));
  const lines = images.flatMap(({ to, from, sign }) =>
    range(3, Math.floor(to / VECTOR) - 1)
      .filter((place) => place >= 0 && place < extent / VECTOR)
      .filter((place) => to >= VECTOR * place - margin && to < VECTOR * (place + 1) + margin)
      .map((place) => {
        const [into, read] = [to, from].map((cell) => cell - VECTOR * (place - 1));
        const slot = (i: number): string => `[${i >> 2}][${i & 3}]`;
        return read >= 0 && read < 3 * VECTOR
          ? `row${slot(into)} = select(row${slot(into)}, ${sign} * read${slot(read)}, place == ${place}u);`
          : `if (place == ${place}u) { row${slot(into)} = ${sign} * pressureAt(4u * (pressureMember + at - place) + ${from}u); }`;
      }),
  );
  return lines.join('\n');
}

export const printSides = (layout: FdLayout): Record<string, string> => ({
  acrossPlanes: printAcross(layout, 0),
  acrossRows: printAcross(layout, 1),
  rowImages: printAlong(layout),
});
