/** Values that differ along a cell. */
import { pick, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { Region } from '../schema';
import type { Compartments } from './compartments';

const PARTS: Record<Region['part'], (type: number) => boolean> = {
  all: () => true,
  soma: (type) => type === 1,
  axon: (type) => type === 2,
  basal: (type) => type === 3,
  apical: (type) => type === 4,
  dendrites: (type) => type === 3 || type === 4,
  neurites: (type) => type !== 1,
};

export const inRegion = (
  { part }: Region,
  shape: Compartments,
  compartment: number,
  from = 0,
  to = Infinity,
): boolean =>
  PARTS[part](shape.type[compartment]) && shape.distance[compartment] >= from && shape.distance[compartment] <= to;

/** The cell's value, under that of each region which has its own. */
export function byRegion(lanes: Lanes, base: Quantity, own: (region: Region) => Quantity | undefined): Values {
  let values = lanes.of(base);
  for (const region of lanes.population.cell.regions.values()) {
    const quantity = own(region);
    if (!quantity) continue;
    const [under, over] = [values, lanes.of(quantity)];
    const [from, to] = [region.from ? lanes.of(region.from) : 0, region.to ? lanes.of(region.to) : Infinity];
    values = lanes.each((lane, point, _, compartment) =>
      pick(inRegion(region, lanes.shapes[point], compartment, pick(from, lane), pick(to, lane)) ? over : under, lane),
    );
  }
  return values;
}

/** From each compartment to its parent, in nS. */
export function axialConductances(lanes: Lanes): Float64Array {
  const resistivity = byRegion(lanes, lanes.population.cell.axialResistivity, (region) => region.axialResistivity);
  return lanes.each((lane, point, _, compartment) => {
    const { parent, ownReach, parentReach } = lanes.shapes[point];
    if (compartment === 0) return 0;
    const theirs = pick(resistivity, lane - compartment + parent[compartment]);
    // 1 ohm·cm over 1 um is 1e4 ohm.
    return 1e5 / (pick(resistivity, lane) * ownReach[compartment] + theirs * parentReach[compartment]);
  });
}
