/** Lays out cells that have no positions: each population is a disc (a sunflower spiral), with cell 0 in the middle. */

export interface Disc {
  /** The x, y and z of each cell. */
  positions: Float32Array;
  centre: number;
  radius: number;
  /** The diameter of one cell. */
  diameter: number;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GAP = 0.2;

/** Puts discs in a row along x, with areas in proportion to their counts. The largest has radius 1. */
export function layOut(counts: number[]): { discs: Disc[]; halfWidth: number } {
  const most = Math.max(...counts);
  const radii = counts.map((count) => Math.max(Math.sqrt(count / most), 0.2));
  const halfWidth = radii.reduce((sum, radius) => sum + radius, (GAP * (counts.length - 1)) / 2);
  let left = -halfWidth;
  const discs = counts.map((count, index) => {
    const radius = radii[index];
    const centre = left + radius;
    left += 2 * radius + GAP;
    const positions = new Float32Array(3 * count);
    for (let cell = 0; cell < count; cell++) {
      const distance = count > 1 ? radius * Math.sqrt((cell + 0.5) / count) : 0;
      positions[3 * cell] = centre + distance * Math.cos(cell * GOLDEN_ANGLE);
      positions[3 * cell + 2] = distance * Math.sin(cell * GOLDEN_ANGLE);
    }
    // Many small cells overlap into a surface; a few large ones stay apart.
    return {
      positions,
      centre,
      radius,
      diameter: radius * Math.min((count > 2000 ? 2.3 : 1.5) / Math.sqrt(count), 0.45),
    };
  });
  return { discs, halfWidth };
}
