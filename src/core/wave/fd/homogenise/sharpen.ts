/**
 * Corrects the lumps of linear finite elements to the order of the scheme. A link to the m-th neighbour has a hat
 * function m nodes wide, and a node should get the sum of those hats under the stencil's weights. That undoes the
 * smoothing by the short hats. The correction is applied as fluxes between neighbours, limited as in flux-corrected
 * transport, so the total is conserved and each value stays positive at any contrast.
 */
import { LINK_WEIGHTS, type SpatialOrder } from '../../scheme/scheme';
import { CUT, NEGLIGIBLE_DENSITY, type Lumps } from './lumps';

/** The flux limiter: the largest share of its value that a node gives away along one axis. */
const MOST_GIVEN = 0.6;

/** The cuts that are corrected. At a slanted wall the openings must stay as they are, for a steady flow to be exact. */
const SHARPENED = CUT.fluid | CUT.square;

/** A section of a row of nodes. */
interface RowSection {
  length: number;
  values: Float64Array;
  /** The density of the link from each node to the next, or 0 where no long link spans it. */
  densities: Float64Array;
  /** The corrective flux across each of those links. */
  flows: Float64Array;
}

function findFlows({ length, values, densities, flows }: RowSection, weights: number[]): void {
  for (let face = 0; face < length; face++) flows[face] = 0;
  for (let span = 2; span <= weights.length; span++) {
    const weight = span * weights[span - 1];
    for (let from = 0, to = span; to < length; from++, to++) {
      let mass = 0;
      let least = Infinity;
      for (let face = from; face < to; face++) {
        mass += densities[face];
        if (densities[face] < least) least = densities[face];
      }
      if (least === 0) continue;
      const floor = (NEGLIGIBLE_DENSITY * mass) / span;
      for (let face = from; least < floor && face < to; face++) if (densities[face] < floor) mass -= densities[face];
      // Each node inside the long link gives to both its ends. The share of the low end crosses the first face.
      let flow = 0;
      for (let node = from + 1, before = 0; node < to; node++) {
        if (densities[node - 1] >= floor) before += densities[node - 1];
        flow -= values[node] * (1 - before / mass);
      }
      for (let face = from; face < to; flow += values[++face]) flows[face] += weight * flow;
    }
  }
}

/** Applies the limited fluxes across the faces from `first` up to `end`. */
function transport(
  { values, flows }: RowSection,
  first: number,
  end: number,
  into: Float64Array,
  start: number,
  stride: number,
): void {
  for (let face = first; face < end; face++) {
    const giver = flows[face] > 0 ? face : face + 1;
    const given = (giver < end ? Math.max(flows[giver], 0) : 0) + (giver > first ? Math.max(-flows[giver - 1], 0) : 0);
    const most = MOST_GIVEN * values[giver];
    const flow = given > most ? (flows[face] * most) / given : flows[face];
    into[start + face * stride] -= flow;
    into[start + (face + 1) * stride] += flow;
  }
}

/**
 * Corrects the compressibility along every axis. With `withLinks` it also corrects each link's conductance along the
 * other axes.
 */
export function sharpen(lumps: Lumps, order: SpatialOrder, withLinks: boolean): void {
  const { counts, strides, cuts, compliances, conductances } = lumps;
  const reach = order / 2;
  if (reach === 1) return;
  const lumped = conductances.map((values) => values.slice());
  counts.forEach((count, axis) => {
    const stride = strides[axis];
    const kinds = cuts[axis];
    const links = lumped[axis];
    const [row, values, densities, flows] = [0, 1, 2, 3].map(() => new Float64Array(count));
    // A conductance is not corrected along its own axis, so the compressibility takes that entry of the list.
    conductances.with(axis, compliances[0]).forEach((target, other) => {
      const beside = other === axis ? 0 : strides[other];
      const kindAt = (at: number): number => kinds[at] | kinds[at + beside];
      /** Flows cross the faces from `first` up to `end`, and depend on the nodes within reach of those. */
      const sharpenFaces = (start: number, first: number, end: number): void => {
        const from = Math.max(first - reach + 1, 0);
        const length = Math.min(end + reach, count) - from;
        for (let i = 0, at = start + from * stride; i < length; i++, at += stride) {
          const spanned = !(kindAt(at) & CUT.narrowed) && links[at] * links[at + beside] > 0;
          values[i] = row[from + i];
          densities[i] = spanned ? 1 / links[at] + 1 / links[at + beside] : 0;
        }
        const section = { length, values, densities, flows };
        findFlows(section, LINK_WEIGHTS[order]);
        transport(section, first - from, end - from, target, start + from * stride, stride);
      };
      const sharpenRow = (start: number): void => {
        let first = -1;
        let end = -1;
        for (let face = 0; face < count - 1; face++) {
          if (!(kindAt(start + face * stride) & SHARPENED)) continue;
          for (let i = 0; end < 0 && i < count; i++) row[i] = target[start + i * stride];
          if (face - reach + 1 > end || end < 0) {
            if (end >= 0) sharpenFaces(start, first, end);
            first = Math.max(face - reach + 1, 0);
          }
          end = Math.min(face + reach, count - 1);
        }
        if (end >= 0) sharpenFaces(start, first, end);
      };
      if (count > 1 && (withLinks || other === axis)) lumps.eachRow(axis, sharpenRow, other);
    });
  });
}
