/** An element has one medium all through, so a region must end on the faces of elements. */
import { formatNumber } from '../../format';
import { refuse } from '../../problem';
import { range } from '../../range';
import { Geometry } from '../medium/geometry';
import type { Medium } from '../medium/medium';

/** An edge that lies this near to a face, in elements, is on it. */
const ON_FACE = 1e-3;

export function refuseCutElements(medium: Medium): void {
  const { spacing, axes } = medium.grid;
  const first = axes.map(() => 0);
  const last = axes.map(({ nodes }) => nodes - 1);
  Geometry.of(medium).eachCut(first, last, -ON_FACE, (origin, geometry) => {
    const cornerAt = (bits: number): number[] =>
      origin.map((x, axis) => x + ((bits >> axis) & 1 ? 1 - ON_FACE : ON_FACE));
    const corners = range(2 ** axes.length).map(cornerAt);
    const materials = corners
      .flatMap((from, i) => corners.slice(i + 1).flatMap((to) => geometry.spans(from, to)))
      .map(({ material }) => material);
    if (materials.every(({ key, solid }) => (solid ? solid === materials[0].solid : key === materials[0].key))) return;
    const place = origin.map((x) => formatNumber((x + 0.5) * spacing, 6)).join(', ');
    refuse(
      geometry.cutting.at(-1)?.path ?? 'medium',
      `Its edge passes through the element at (${place}) m, and method dg has one medium in an element. Put it on multiples of the spacing, ${formatNumber(spacing, 6)} m, or use method fd, which takes any shape.`,
    );
  });
}
