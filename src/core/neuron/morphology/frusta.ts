/** The truncated cones that compartments are made of, in um. */

/** The half of a compartment before its middle, or the half after it. */
export type Half = 0 | 1;

export interface Frustum {
  /** The path distance at which the frustum starts. */
  start: number;
  length: number;
  startRadius: number;
  endRadius: number;
}

/** Gives the area of a frustum's side. A frustum of no length is the ring between its radii. */
export const areaOf = ({ length, startRadius, endRadius }: Frustum): number =>
  Math.PI * (startRadius + endRadius) * Math.hypot(length, startRadius - endRadius);

/** Gives the axial resistance at a resistivity of 1, ∫ dx / (pi r²). */
export const resistanceOf = ({ length, startRadius, endRadius }: Frustum): number =>
  length / (Math.PI * startRadius * endRadius);

/** The parts of frusta that lie between two distances. */
export function clip(frusta: Frustum[], from: number, to: number): Frustum[] {
  return frusta.flatMap((frustum) => {
    const { start, length, startRadius, endRadius } = frustum;
    if (length === 0) return from <= start && start < to ? [frustum] : [];
    const first = Math.max(from - start, 0);
    const last = Math.min(to - start, length);
    if (last <= first) return [];
    const radiusAt = (along: number): number => startRadius + ((endRadius - startRadius) * along) / length;
    return [{ start: start + first, length: last - first, startRadius: radiusAt(first), endRadius: radiusAt(last) }];
  });
}
