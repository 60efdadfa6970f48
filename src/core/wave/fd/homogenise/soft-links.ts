/**
 * Soft solids, by the symmetric ghost-fluid method of Gibou and others: a link that meets one is cut, and each end
 * that lies in the fluid is tied to zero pressure through its own part of the link.
 */
import type { Vector } from '../../math/vectors';
import { massOf, type MaterialSpan } from '../../medium/geometry';
import { SOLIDS } from '../../medium/strata';
import { cornerOf, CUT, type Lumps } from './lumps';
import type { Voxel } from './rigid-voxels';

/** Cuts the links that meet a soft solid, and marks in `solids` the nodes that turn out to lie in one. */
export function groundLinks(voxels: Voxel[], solids: Uint8Array, anchors: Map<number, Vector>, lumps: Lumps): void {
  const { conductances, compliances, cuts, grounding, strongest } = lumps;
  for (const { origin, around } of voxels) {
    const corners = lumps.cornersOf(origin);
    const places = corners.map((index, corner) => anchors.get(index) ?? cornerOf(origin, corner));
    corners.forEach((index, corner) => {
      if (around.solidAt(places[corner]) === SOLIDS.soft) solids[index] = SOLIDS.soft;
    });
    conductances.forEach((values, axis) =>
      corners.forEach((link, low) => {
        const high = low | (1 << axis);
        if (high === low || cuts[axis][link] & CUT.soft) return;
        const spans = around.spans(places[low], places[high]);
        const ends = [low, high].map((corner) => corners[corner]);
        const isSoft = ({ material }: MaterialSpan): boolean => material.solid === SOLIDS.soft;
        if (!spans.some(isSoft) && ends.every((end) => solids[end] !== SOLIDS.soft)) return;
        [spans, spans.toReversed()].forEach((path, i) => {
          if (solids[ends[i]] === SOLIDS.soft || values[link] === 0) return;
          const open = path.some(isSoft) ? path.slice(0, path.findIndex(isSoft)) : path;
          const share = Math.max(massOf(open) / massOf(spans), 1e-9);
          grounding[ends[i]] += values[link] / share;
          strongest[ends[i]] = Math.max(strongest[ends[i]], values[link] / share);
          // The node's hat function ends at the wall.
          for (const terms of compliances) terms[ends[i]] *= (1 + share) / 2;
        });
        values[link] = 0;
        cuts[axis][link] |= CUT.soft;
      }),
    );
  }
}
