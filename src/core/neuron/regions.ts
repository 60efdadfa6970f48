/** Values that differ along a cell. A compartment that the edge of a region cuts takes the mean over its parts. */
import { pick, type Values } from '../experiment/scope';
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

/** Says whether a range of distance covers all of a compartment, a part of it, or none. */
function coverOf(part: CellRegion['part'], from: number, to: number, tree: CompartmentTree, compartment: number) {
  if (!PARTS[part](tree.type[compartment])) return 'none';
  const start = tree.distance[compartment] - tree.halfLength[compartment];
  const end = tree.distance[compartment] + tree.halfLength[compartment];
  if (from <= start && end <= to) return 'all';
  return Math.max(from, start) < Math.min(to, end) ? 'part' : 'none';
}

export const holdsMembrane = ({ part }: CellRegion, tree: CompartmentTree, from = 0, to = Infinity): boolean =>
  tree.area.some((area, compartment) => area > 0 && coverOf(part, from, to, tree, compartment) !== 'none');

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

type RegionValue = (region: CellRegion) => Quantity | undefined;

/** Overlays the cell's value with each region's, and averages it over some halves of each compartment. */
function meansByRegion(
  lanes: Lanes,
  base: Quantity,
  regionValue: RegionValue,
  halves: Half[],
  weightOf: (frustum: Frustum) => number,
): Values {
  const cellValues = lanes.of(base);
  const layers = [...lanes.population.cell.regions.values()].flatMap((region) => {
    const quantity = regionValue(region);
    if (!quantity) return [];
    const from = region.from ? lanes.of(region.from) : 0;
    const to = region.to ? lanes.of(region.to) : Infinity;
    return [{ part: region.part, from, to, values: lanes.of(quantity) }];
  });
  if (layers.length === 0) return cellValues;
  return lanes.each((lane, point, _, compartment) => {
    const tree = lanes.trees[point];
    let beneath = pick(cellValues, lane);
    let bands: Band[] = [];
    for (const layer of layers) {
      const from = pick(layer.from, lane);
      const to = pick(layer.to, lane);
      const cover = coverOf(layer.part, from, to, tree, compartment);
      if (cover === 'part') bands.push({ from, to, value: pick(layer.values, lane) });
      if (cover !== 'all') continue;
      beneath = pick(layer.values, lane);
      bands = [];
    }
    if (bands.length === 0) return beneath;
    const frusta = halves.flatMap((half) => tree.frustaOf(compartment, half));
    return meanOver(frusta, weightOf, beneath, bands);
  });
}

/** Gives each lane's mean by area of a density, such as a conductance or a capacitance. */
export const byRegion = (lanes: Lanes, base: Quantity, regionValue: RegionValue): Values =>
  meansByRegion(lanes, base, regionValue, [0, 1], areaOf);

export const capacitanceOf = (lanes: Lanes): Values =>
  byRegion(lanes, lanes.population.cell.capacitance, (region) => region.capacitance);

/** Gives the resistivity at which one half of each compartment has its true resistance. */
export const resistivityOf = (lanes: Lanes, half: Half): Values =>
  meansByRegion(
    lanes,
    lanes.population.cell.axialResistivity,
    (region) => region.axialResistivity,
    [half],
    resistanceOf,
  );

/** Gives the conductance from each compartment to its parent, in nS. */
export function axialConductances(lanes: Lanes): Float64Array {
  const near = resistivityOf(lanes, 0);
  const far = resistivityOf(lanes, 1);
  return lanes.each((lane, point, _, compartment) => {
    const { parent, ownResistance, parentResistance, atParentStart } = lanes.trees[point];
    if (compartment === 0) return 0;
    const parentResistivity = pick(atParentStart[compartment] ? near : far, lane - compartment + parent[compartment]);
    // 1 ohm·cm over 1 um is 1e4 ohm.
    return 1e5 / (pick(near, lane) * ownResistance[compartment] + parentResistivity * parentResistance[compartment]);
  });
}
