/** Values that differ along a cell. A compartment that the edge of a region cuts takes the mean over its parts. */
import { pick, type Values } from '../experiment/scope';
import { present } from '../assert';
import type { Quantity } from '../schema/fields';
import type { Lanes } from './lanes';
import type { CellRegion } from './schema';
import type { CompartmentTree } from './morphology/compartments';
import { areaOf, clip, resistanceOf, type Frustum, type Half } from './morphology/frusta';

const PARTS: Record<CellRegion['part'], (type: number) => boolean> = {
  all: () => true,
  soma: (type) => type === 1,
  axon: (type) => type === 2,
  basal: (type) => type === 3,
  apical: (type) => type === 4,
  dendrites: (type) => type === 3 || type === 4,
  neurites: (type) => type !== 1,
};

const groupMembers = new WeakMap<CompartmentTree, Map<string, Set<number>>>();

function isInGroup(tree: CompartmentTree, group: string, compartment: number): boolean {
  const known = groupMembers.get(tree) ?? new Map<string, Set<number>>();
  const members = known.get(group) ?? tree.groups.get(group)?.() ?? new Set<number>();
  groupMembers.set(tree, known.set(group, members));
  return members.has(compartment);
}

/** A region at one point. */
export interface RegionExtent extends Pick<CellRegion, 'part' | 'group'> {
  type?: number;
  from: number;
  to: number;
}

export const extentOf = (
  { part, group, type, from, to }: CellRegion,
  value: (quantity: Quantity) => number,
): RegionExtent => ({
  part,
  group,
  type: type && value(type),
  from: from ? value(from) : 0,
  to: to ? value(to) : Infinity,
});

/** Says whether a region covers all of a compartment, a part of it, or none. */
export function coverOf({ part, group, type, from, to }: RegionExtent, tree: CompartmentTree, compartment: number) {
  const own = tree.type[compartment];
  if (!PARTS[part](own) || own !== (type ?? own)) return 'none';
  if (group !== undefined && !isInGroup(tree, group, compartment)) return 'none';
  // The first node of a fibre begins just before 0.
  const start = Math.max(tree.distance[compartment] - tree.halfLength[compartment], 0);
  const end = tree.distance[compartment] + tree.halfLength[compartment];
  if (from <= start && end <= to) return 'all';
  return Math.max(from, start) < Math.min(to, end) ? 'part' : 'none';
}

export const holdsMembrane = (extent: RegionExtent, tree: CompartmentTree): boolean =>
  tree.area.some((area, compartment) => area > 0 && coverOf(extent, tree, compartment) !== 'none');

/** A value that holds over a range of distance. */
interface Band {
  from: number;
  to: number;
  value: number;
}

/** Gives the weighted mean over frusta of `base`, overlaid by bands. A later band lies over an earlier one. */
function meanOver(frusta: Frustum[], weightOf: (frustum: Frustum) => number, base: number, bands: Band[]): number {
  const edges = [-Infinity, ...bands.flatMap(({ from, to }) => [from, to]).sort((a, b) => a - b), Infinity];
  let sum = 0;
  let weights = 0;
  for (let i = 1; i < edges.length; i++) {
    const top = bands.findLast(({ from, to }) => from <= edges[i - 1] && edges[i] <= to);
    const weight = clip(frusta, edges[i - 1], edges[i]).reduce((total, frustum) => total + weightOf(frustum), 0);
    sum += weight * (top?.value ?? base);
    weights += weight;
  }
  return sum / weights;
}

/** A region's value in each lane. `used` marks the lanes that the region reaches. */
export type RegionLayer = (region: CellRegion, used: () => Values) => Values | undefined;

/** Overlays the cell's values with each region's, and averages them over some halves of each compartment. */
function meansByRegion(
  lanes: Lanes,
  cellValues: Values,
  layerOf: RegionLayer,
  halves: Half[],
  weightOf: (frustum: Frustum) => number,
): Values {
  const layers = [...lanes.population.cell.regions.values()].flatMap((region) => {
    const [from, to] = [region.from ? lanes.of(region.from) : 0, region.to ? lanes.of(region.to) : Infinity];
    const first = extentOf(region, lanes.scope.at(0));
    const isFixed = typeof from === 'number' && typeof to === 'number';
    const extentAt = (lane: number): RegionExtent =>
      isFixed ? first : { ...first, from: pick(from, lane), to: pick(to, lane) };
    const used = (): Values =>
      lanes.along((tree, k, lane) => Number(coverOf(extentAt(lane), tree, k) !== 'none'), [from, to]);
    const values = layerOf(region, used);
    // A region that reaches none of the lanes must not make their values differ from cell to cell.
    return values === undefined || used() === 0 ? [] : [{ extentAt, values, inputs: [from, to, values] }];
  });
  if (layers.length === 0) return cellValues;
  const meanIn = (tree: CompartmentTree, compartment: number, lane: number): number => {
    let beneath = pick(cellValues, lane);
    let bands: Band[] = [];
    for (const { extentAt, values } of layers) {
      const extent = extentAt(lane);
      const cover = coverOf(extent, tree, compartment);
      if (cover === 'part') bands.push({ ...extent, value: pick(values, lane) });
      if (cover !== 'all') continue;
      beneath = pick(values, lane);
      bands = [];
    }
    if (bands.length === 0) return beneath;
    const frusta = halves.flatMap((half) => tree.frustaOf(compartment, half));
    return meanOver(frusta, weightOf, beneath, bands);
  };
  return lanes.along(meanIn, [cellValues, ...layers.flatMap(({ inputs }) => inputs)]);
}

/** Gives each lane's mean by area of the cell's values under those of the regions. */
export const overlaid = (lanes: Lanes, cellValues: Values, layerOf: RegionLayer): Values =>
  meansByRegion(lanes, cellValues, layerOf, [0, 1], areaOf);

type RegionValue = (region: CellRegion) => Quantity | undefined;

export const layerOf =
  (lanes: Lanes, regionValue: RegionValue): RegionLayer =>
  (region, used) => {
    const quantity = regionValue(region);
    return quantity && lanes.within(quantity, used());
  };

/** The same for a key of the cell that regions may have too. `used` marks the lanes in which the key matters. */
export const byRegion = (lanes: Lanes, base: Quantity, regionValue: RegionValue, used: Values = 1): Values =>
  overlaid(lanes, lanes.within(base, used), layerOf(lanes, regionValue));

/** Gives the share of each lane's area that lies in some regions, or 1 if none are named. */
export function shareWithin(lanes: Lanes, names: string[] | undefined): Values {
  if (!names) return 1;
  const named = new Set(names.map((name) => present(lanes.population.cell.regions.get(name), `region ${name}`)));
  return overlaid(lanes, 0, (region) => (named.has(region) ? 1 : undefined));
}

export const capacitanceOf = (lanes: Lanes): Values =>
  byRegion(lanes, lanes.population.cell.capacitance, (region) => region.capacitance);

/** Gives the resistivity at which one half of each compartment has its true resistance. */
export const resistivityOf = (lanes: Lanes, half: Half): Values =>
  meansByRegion(
    lanes,
    lanes.within(lanes.population.cell.axialResistivity, 1),
    layerOf(lanes, (region) => region.axialResistivity),
    [half],
    resistanceOf,
  );

/** Gives the conductance from each compartment to its parent, in nS. The lanes must be those of whole cells. */
export function axialConductances(lanes: Lanes): Values {
  const near = resistivityOf(lanes, 0);
  const far = resistivityOf(lanes, 1);
  return lanes.along(
    ({ parent, ownResistance, parentResistance, atParentStart }, compartment, lane) => {
      if (compartment === 0) return 0;
      const parentResistivity = pick(atParentStart[compartment] ? near : far, lane - compartment + parent[compartment]);
      // 1 ohm·cm over 1 um is 1e4 ohm.
      return 1e5 / (pick(near, lane) * ownResistance[compartment] + parentResistivity * parentResistance[compartment]);
    },
    [near, far],
  );
}
