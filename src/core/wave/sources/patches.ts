/** Gauss-Legendre quadrature over the sources that are surfaces. Lengths here are in spacings. */
import type { ValueAt } from '../../experiment/scope';
import { eachCombination, range } from '../../range';
import type { Quantity } from '../../schema/fields';
import { EPSILON, type Grid } from '../grid/grid';
import { dot, frameFacing, frameOf, minus, moved, norm, scaled, type SurfaceFrame, type Vector } from '../math/vectors';
import type { WaveSource } from '../schema/sources';

/** Receives each small patch of a surface, and the number of the transducer element that it belongs to. */
export type PatchVisitor = (place: Vector, area: number, element: number) => void;

type GaussRule = [at: number, weight: number][];

/** Gauss's rule of six points on [-1, 1], of which these are the upper three. */
const GAUSS: GaussRule = [
  [0.2386191860831969, 0.467913934572691],
  [0.6612093864662645, 0.3607615730481386],
  [0.932469514203152, 0.1713244923791704],
];
/** The quadrature points around a ring, for each spacing of its length. */
const RING_POINTS = 6;

/** Gauss's rule on each of `pieces` equal parts of a span. */
function ruleOver(from: number, to: number, pieces = to - from): GaussRule {
  const count = Math.max(Math.ceil(pieces - EPSILON), 1);
  const half = (to - from) / count / 2;
  return range(count).flatMap((piece) =>
    GAUSS.flatMap(([x, weight]): GaussRule => [-x, x].map((at) => [from + half * (2 * piece + 1 + at), half * weight])),
  );
}

/** Visits the patches of a ring around an axis. In 2D a ring is two points. */
function ring(
  middle: Vector,
  { along, across }: SurfaceFrame,
  radius: number,
  width: number,
  visit: PatchVisitor,
): void {
  const count = middle.length === 2 ? 2 : 4 * Math.ceil((Math.PI * radius * RING_POINTS) / 2 + 1);
  const area = middle.length === 2 ? width : (2 * Math.PI * radius * width) / count;
  for (const angle of range(count, middle.length === 2 ? 0 : Math.PI / count, (2 * Math.PI) / count))
    visit(moved(moved(middle, along, radius * Math.cos(angle)), across, radius * Math.sin(angle)), area, 0);
}

/** Visits the patches of a plane. They follow the elements of the axes that it lies most along, in the PMLs too. */
function plane({ axes }: Grid, middle: Vector, normal: Vector, visit: PatchVisitor): void {
  const rise = Math.max(...normal.map(Math.abs));
  const steep = normal.findIndex((part) => Math.abs(part) === rise);
  const rules = axes.map(({ before, cells }, axis): GaussRule =>
    axis === steep ? [[middle[axis], 1 / rise]] : ruleOver(-before, cells - before),
  );
  eachCombination(
    rules.map(({ length }) => range(length)),
    (picks) => {
      const place = picks.map((pick, axis) => rules[axis][pick][0]);
      place[steep] -= dot(minus(place, middle), normal) / normal[steep];
      const { low, cells } = axes[steep];
      const repeated = low === 'periodic' && rise < 1 && (place[steep] < 0 || place[steep] >= cells);
      const area = picks.reduce((all, pick, axis) => all * rules[axis][pick][1], 1);
      if (!repeated) visit(place, area, 0);
    },
  );
}

export function eachPatch(
  source: Exclude<WaveSource, { kind: 'point' }>,
  at: ValueAt,
  grid: Grid,
  visit: PatchVisitor,
): void {
  const length = (quantity: Quantity): number => at(quantity) / grid.spacing;
  const middle = source.position.map(length);
  const dimensions = grid.axes.length;
  if (source.kind === 'bowl') {
    const focus = source.focus.map(length);
    const radius = norm(minus(middle, focus));
    const outward = scaled(minus(middle, focus), 1 / radius);
    const opening = Math.asin(Math.min(length(source.diameter) / (2 * radius), 1));
    for (const [angle, weight] of ruleOver(0, opening, opening * radius)) {
      const centre = moved(focus, outward, radius * Math.cos(angle));
      ring(centre, frameFacing(outward), radius * Math.sin(angle), radius * weight, visit);
    }
    return;
  }
  const [angle, elevation] = [source.angle, source.elevation].map((given) => (given ? at(given) : 0));
  const frame = frameOf(angle, elevation, dimensions);
  if (source.kind === 'plane') return void plane(grid, middle, frame.normal, visit);
  if (source.kind === 'disc') {
    for (const [radius, weight] of ruleOver(0, length(source.diameter) / 2)) ring(middle, frame, radius, weight, visit);
    return;
  }
  const count = at(source.elements);
  const pitch = length(source.pitch);
  const width = source.width ? length(source.width) : pitch;
  const height = source.height ? length(source.height) : width;
  const upward: GaussRule = dimensions > 2 ? ruleOver(-height / 2, height / 2) : [[0, 1]];
  range(count, ((1 - count) * pitch) / 2, pitch).forEach((offset, element) => {
    for (const [x, wide] of ruleOver(offset - width / 2, offset + width / 2))
      for (const [y, high] of upward)
        visit(moved(moved(middle, frame.along, x), frame.across, y), wide * high, element);
  });
}
