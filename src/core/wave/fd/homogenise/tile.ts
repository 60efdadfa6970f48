/** Homogenises the medium of one box of grid nodes, so that its regions act with their exact extent. */
import { range } from '../../../range';
import { eachLine, nodeOfCell } from '../../grid/grid';
import type { Vector } from '../../math/vectors';
import type { Geometry } from '../../medium/geometry';
import type { Medium } from '../../medium/medium';
import { SOLIDS } from '../../medium/strata';
import type { Scheme } from '../../scheme/scheme';
import { FluidVoxels } from './fluid-voxel';
import { CUT, Lumps } from './lumps';
import { lumpRigid, type Voxel } from './rigid-voxels';
import { sharpen } from './sharpen';
import { groundLinks } from './soft-links';
import { markNarrowed, stabilise } from './stabilise';

/** A node with less than this share of its cell in the fluid counts as solid. */
const SLIVER = 1e-4;
/** An edge that only touches a voxel, within this distance, still cuts it. */
const TOUCH = 1e-8;

/** Gives each node its own medium, and each link the mean density of its ends. Returns each node's solid and density. */
function sampleInto(lumps: Lumps, medium: Medium): { solids: Uint8Array; densities: Float64Array } {
  const { first, counts, compliances, conductances } = lumps;
  const nodes = medium.grid.axes.map((axis, i) =>
    range(counts[i], first[i] + axis.before).map((cell) => nodeOfCell(axis, cell)),
  );
  const solids = new Uint8Array(lumps.length);
  const densities = new Float64Array(lumps.length);
  const fluidAt = medium.absorption.reader();
  let at = 0;
  eachLine(nodes, (line) => {
    const sample = medium.along(line);
    solids.set(sample.solid, at);
    densities.set(sample.density, at);
    for (let i = 0; i < line.nodes.length; i++, at++) {
      const own = fluidAt(sample, i).compliances;
      for (let term = 0; term < own.length; term++) compliances[term][at] = own[term];
    }
  });
  conductances.forEach((values, axis) =>
    lumps.eachLink(axis, (from, to) => (values[from] = 2 / (densities[from] + densities[to]))),
  );
  return { solids, densities };
}

/** Takes each cut voxel's share out of its corners and edges, since it is about to be lumped exactly. */
function clearCuts(lumps: Lumps, voxels: Voxel[], solids: Uint8Array): void {
  const { compliances, conductances, cuts, counts } = lumps;
  const corners = 2 ** counts.length;
  const [nodes, ...links] = range(1 + counts.length).map(() => new Uint8Array(lumps.length));
  for (const { origin, geometry } of voxels) {
    const hasFluids = geometry.cutting.some(({ solid }) => !solid);
    const kind = geometry.has(SOLIDS.rigid)
      ? CUT.rigid | (geometry.axes.length === 1 ? CUT.square : 0)
      : hasFluids
        ? CUT.fluid
        : 0;
    lumps.cornersOf(origin).forEach((index, corner) => {
      nodes[index]++;
      for (let axis = 0; axis < counts.length; axis++) {
        if ((corner >> axis) & 1) continue;
        links[axis][index]++;
        cuts[axis][index] |= kind;
      }
    });
  }
  for (let i = 0; i < lumps.length; i++) {
    const open = Number(solids[i] !== SOLIDS.rigid);
    if (nodes[i] === 0 && open) continue;
    for (const values of compliances) values[i] *= open * (1 - nodes[i] / corners);
    for (let axis = 0; axis < counts.length; axis++)
      conductances[axis][i] *= open * (1 - (2 * links[axis][i]) / corners);
  }
}

/** Fixes the pressure at 0 for the nodes in solids and in slivers, and closes their links. */
function closeSolids(lumps: Lumps, solids: Uint8Array, whole: Float64Array): void {
  const { compliances, conductances } = lumps;
  for (let i = 0; i < lumps.length; i++) {
    if (solids[i] === SOLIDS.soft || (solids[i] === SOLIDS.rigid && compliances[0][i] < SLIVER * whole[i]))
      for (const values of compliances) values[i] = 0;
  }
  conductances.forEach((values, axis) =>
    lumps.eachLink(axis, (from, to) => {
      if (compliances[0][from] === 0 || compliances[0][to] === 0) values[from] = 0;
    }),
  );
}

export interface Tile {
  lumps: Lumps;
  /** The first and last of the tile's nodes that take their values from the lumps. The rest keep their own medium. */
  inner: [Vector, Vector];
}

/** A cut changes the nodes up to half the order away, and they depend on those up to this far from the cut. */
const haloOf = ({ order }: Scheme): number => order / 2 + 3;

/** The part of a geometry on which the nodes from `low` to `high` depend. */
export const geometryFor = (whole: Geometry, low: Vector, high: Vector, scheme: Scheme): Geometry =>
  whole.within(
    low.map((x) => x - haloOf(scheme) - 1),
    high.map((x) => x + haloOf(scheme) + 1),
  );

/** The axes along which a geometry's regions, or the properties within any region, change. */
export function varyingAxes({ axes, medium }: Geometry): number[] {
  const profiles = medium.strata.flatMap(({ speed, density, attenuation, nonlinearity }) => [
    speed,
    density,
    attenuation,
    nonlinearity,
  ]);
  return [...axes, ...profiles.flatMap((profile) => profile?.axes ?? [])];
}

/**
 * Homogenises the nodes from `low` to `high`. Returns undefined if no region's edge affects them. See `stabilise` for
 * `bound`.
 */
export function homogenise(
  whole: Geometry,
  low: Vector,
  high: Vector,
  scheme: Scheme,
  bound: number,
): Tile | undefined {
  const { medium } = whole;
  const { order } = scheme;
  const spread = order / 2;
  const halo = haloOf(scheme);
  const from = low.map((x) => x - halo);
  const to = high.map((x) => x + halo);
  const geometry = geometryFor(whole, low, high, scheme);
  if (!geometry.isCut) return undefined;
  const varying = varyingAxes(geometry);
  const isFlat = (axis: number): boolean => !varying.includes(axis);

  const voxels: Voxel[] = [];
  const least = [...to];
  const most = [...from];
  const margin = geometry.has(SOLIDS.rigid) ? 0.5 + TOUCH : TOUCH;
  geometry.eachCut(
    from,
    to.map((x, axis) => (isFlat(axis) ? from[axis] + 1 : x)),
    margin,
    (origin, around) => {
      const own =
        margin > TOUCH
          ? around.within(
              origin.map((x) => x - TOUCH),
              origin.map((x) => x + 1 + TOUCH),
            )
          : around;
      if (!own.isCut) return;
      voxels.push({ origin, geometry: own, around });
      origin.forEach((x, axis) => {
        least[axis] = Math.min(least[axis], x);
        most[axis] = Math.max(most[axis], x + 1);
      });
    },
  );
  const inner: [Vector, Vector] = [
    low.map((x, axis) => (isFlat(axis) ? x : Math.max(x, least[axis] - spread - 1))),
    high.map((x, axis) => (isFlat(axis) ? x : Math.min(x, most[axis] + spread + 1))),
  ];
  if (voxels.length === 0 || inner[0].some((x, axis) => x > inner[1][axis])) return undefined;

  const first = from.map((x, axis) => (isFlat(axis) ? x : Math.max(x, least[axis] - halo)));
  const counts = to.map((x, axis) => (isFlat(axis) ? 1 : Math.min(x, most[axis] + halo) - first[axis] + 1));
  const lumps = new Lumps(first, counts, 1 + medium.absorption.rates.length);
  const { solids, densities } = sampleInto(lumps, medium);
  const sampled = lumps.compliances[0].slice();
  clearCuts(lumps, voxels, solids);
  const isRigid = (voxel: Voxel): boolean => voxel.geometry.has(SOLIDS.rigid);
  const fluids = new FluidVoxels(lumps, densities, scheme);
  for (const voxel of voxels) if (!isRigid(voxel)) fluids.lump(voxel.geometry, voxel.origin);
  fluids.finish();
  const anchors = lumpRigid(voxels.filter(isRigid), solids, lumps);
  groundLinks(
    voxels.filter((voxel) => voxel.geometry.has(SOLIDS.soft)),
    solids,
    anchors,
    lumps,
  );
  if (geometry.has(SOLIDS.rigid) || geometry.has(SOLIDS.soft)) {
    closeSolids(lumps, solids, sampled);
    markNarrowed(lumps);
  }
  sharpen(lumps, order, scheme.contrast);
  stabilise(lumps, bound);
  return { lumps, inner };
}
