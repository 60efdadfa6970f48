/** Values that differ along a cell. A compartment that the edge of a region cuts takes the mean over its parts. */
import { pick, type Values } from '../experiment/scope';
import type { Quantity } from '../schema/fields';
import type { Lanes } from './lanes';
import type { Region } from './schema';
import type { Compartments } from './morphology/compartments';
import { areaOf, clip, reachOf, type Frustum, type Half } from './morphology/frusta';

const PARTS: Record<Region['part'], (type: number) => boolean> = {
  all: () => true,
  soma: (type) => type === 1,
  axon: (type) => type === 2,
  basal: (type) => type === 3,
  apical: (type) => type === 4,
  dendrites: (type) => type === 3 || type === 4,
  neurites: (type) => type !== 1,
};

/** Whether a stretch of distance covers all of a compartment, a part, or none. */
function coverOf(part: Region['part'], from: number, to: number, shape: Compartments, compartment: number) {
  if (!PARTS[part](shape.type[compartment])) return 'none';
  const start = shape.distance[compartment] - shape.halfLength[compartment];
  const end = shape.distance[compartment] + shape.halfLength[compartment];
  if (from <= start && end <= to) return 'all';
  return Math.max(from, start) < Math.min(to, end) ? 'part' : 'none';
}

export const holdsMembrane = ({ part }: Region, shape: Compartments, from = 0, to = Infinity): boolean =>
  shape.area.some((area, compartment) => area > 0 && coverOf(part, from, to, shape, compartment) !== 'none');

/** A value over a stretch of distance. */
interface Patch {
  from: number;
  to: number;
  value: number;
}

/** The weighted mean of `base` under patches, of which the later lie over the earlier. */
function meanOver(frusta: Frustum[], weightOf: (frustum: Frustum) => number, base: number, patches: Patch[]): number {
  const edges = [-Infinity, ...patches.flatMap(({ from, to }) => [from, to]).sort((a, b) => a - b), Infinity];
  let sum = 0;
  let weights = 0;
  for (let i = 1; i < edges.length; i++) {
    const top = patches.findLast(({ from, to }) => from <= edges[i - 1] && edges[i] <= to);
    const weight = clip(frusta, edges[i - 1], edges[i]).reduce((total, frustum) => total + weightOf(frustum), 0);
    sum += weight * (top?.value ?? base);
    weights += weight;
  }
  return sum / weights;
}

type OwnValue = (region: Region) => Quantity | undefined;

/** The cell's value, under that of each region which has its own, as a mean over some halves of each compartment. */
function meansByRegion(
  lanes: Lanes,
  base: Quantity,
  own: OwnValue,
  halves: Half[],
  weightOf: (frustum: Frustum) => number,
): Values {
  const cellValues = lanes.of(base);
  const layers = [...lanes.population.cell.regions.values()].flatMap((region) => {
    const quantity = own(region);
    if (!quantity) return [];
    const from = region.from ? lanes.of(region.from) : 0;
    const to = region.to ? lanes.of(region.to) : Infinity;
    return [{ part: region.part, from, to, values: lanes.of(quantity) }];
  });
  if (layers.length === 0) return cellValues;
  return lanes.each((lane, point, _, compartment) => {
    const shape = lanes.shapes[point];
    let beneath = pick(cellValues, lane);
    let patches: Patch[] = [];
    for (const layer of layers) {
      const from = pick(layer.from, lane);
      const to = pick(layer.to, lane);
      const cover = coverOf(layer.part, from, to, shape, compartment);
      if (cover === 'part') patches.push({ from, to, value: pick(layer.values, lane) });
      if (cover !== 'all') continue;
      beneath = pick(layer.values, lane);
      patches = [];
    }
    if (patches.length === 0) return beneath;
    const frusta = halves.flatMap((half) => shape.frustaOf(compartment, half));
    return meanOver(frusta, weightOf, beneath, patches);
  });
}

/** A value for each unit of area, such as a conductance or a capacitance. */
export const byRegion = (lanes: Lanes, base: Quantity, own: OwnValue): Values =>
  meansByRegion(lanes, base, own, [0, 1], areaOf);

/** The resistivity that gives a half of each compartment its resistance. */
export const resistivityOf = (lanes: Lanes, half: Half): Values =>
  meansByRegion(lanes, lanes.population.cell.axialResistivity, (region) => region.axialResistivity, [half], reachOf);

/** From each compartment to its parent, in nS. */
export function axialConductances(lanes: Lanes): Float64Array {
  const near = resistivityOf(lanes, 0);
  const far = resistivityOf(lanes, 1);
  return lanes.each((lane, point, _, compartment) => {
    const { parent, ownReach, parentReach, atParentStart } = lanes.shapes[point];
    if (compartment === 0) return 0;
    const theirs = pick(atParentStart[compartment] ? near : far, lane - compartment + parent[compartment]);
    // 1 ohm·cm over 1 um is 1e4 ohm.
    return 1e5 / (pick(near, lane) * ownReach[compartment] + theirs * parentReach[compartment]);
  });
}
