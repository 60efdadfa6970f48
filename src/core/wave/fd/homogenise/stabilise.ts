/**
 * Keeps cut cells from limiting the time step. The step is stable if every link has conductance × (the sum of its two
 * ends' moduli) within one bound, which uncut cells meet at the highest speed.
 */
import { CUT, type Lumps } from './lumps';

/**
 * Marks the links that a solid closes or narrows. Where two neighbouring links differ, the narrower is marked, so that
 * a long link spans only equal ones.
 */
export function markNarrowed(lumps: Lumps): void {
  lumps.conductances.forEach((values, axis) => {
    const cuts = lumps.cuts[axis];
    lumps.eachLink(axis, (from, to) => {
      const isWider = (other: number): boolean =>
        ((cuts[from] | cuts[other]) & CUT.rigid) > 0 && values[from] < values[other] * (1 - 1e-5);
      if (values[from] === 0 || isWider(to) || isWider(2 * from - to)) cuts[from] |= CUT.narrowed;
    });
  });
}

/**
 * A node that lies very near to a soft or light neighbour has almost no pressure, so it can be made more
 * compressible at little cost. A sliver beside a rigid wall takes almost no flow, so its links can be weakened.
 */
export function stabilise(lumps: Lumps, bound: number): void {
  const { compliances, conductances, cuts, strongest } = lumps;
  const [compliance] = compliances;
  const least = strongest.map((conductance) => conductance / bound);
  conductances.forEach((values, axis) =>
    lumps.eachLink(axis, (from, to) => {
      if (values[from] === 0 || cuts[axis][from] & CUT.rigid) return;
      const slack = bound / values[from];
      least[from] = Math.max(least[from], 1 / Math.max(slack - 1 / compliance[to], slack / 2));
      least[to] = Math.max(least[to], 1 / Math.max(slack - 1 / compliance[from], slack / 2));
    }),
  );
  for (let i = 0; i < least.length; i++) if (compliance[i] > 0 && compliance[i] < least[i]) compliance[i] = least[i];
  conductances.forEach((values, axis) =>
    lumps.eachLink(axis, (from, to) => {
      if (values[from] > 0 && cuts[axis][from] & CUT.rigid)
        values[from] = Math.min(values[from], bound / (1 / compliance[from] + 1 / compliance[to]));
    }),
  );
}
