/** The background and the regions of a medium as a stack of strata, and the values that they give. */
import { ownValue } from '../../schema/fields';
import { coverOf, type RegionCover } from '../geometry/regions';
import type { Grid } from '../grid/grid';
import { constantProfile, profileOf } from '../grid/profile';
import type { SpatialProfile } from '../grid/spatial-profile';
import type { WaveScope } from '../schema/experiment';
import { MATERIAL_FREQUENCY, MATERIAL_LOSSES } from '../schema/materials';
import { ATTENUATION } from '../schema/medium';

export const PROPERTIES = ['speed', 'density', 'attenuation'] as const;
export const SOLIDS = { none: 0, rigid: 1, soft: 2 } as const;

/** The background or a region. A property that it leaves out comes from the strata beneath it. */
export interface Stratum extends Partial<Record<(typeof PROPERTIES)[number], SpatialProfile>> {
  /** The stratum's index, from the bottom up. */
  index: number;
  path: string;
  cover?: RegionCover;
  /** B/A. */
  nonlinearity?: SpatialProfile;
  solid: number;
  /** Its attenuation is given at this frequency, and grows with this power of it. */
  reference: number;
  power: number;
}

export const SAMPLED = [...PROPERTIES, 'power', 'solid'] as const;

/**
 * The speed in m/s, the density in kg/m³, the attenuation in dB/cm at the centre of the band with its power, and a
 * value of `SOLIDS`.
 */
export type MediumSample<Values = Float64Array> = Record<(typeof SAMPLED)[number], Values>;

export interface Fluid {
  density: number;
  /** The phase speed at the centre of the band. */
  speed: number;
  /** In 1/Pa: the unrelaxed compressibility, and then the strength of each relaxation. */
  compliances: number[];
}

/** The medium at one place. In a solid, the fluid's properties are those of the strata beneath it. */
export interface Material extends Fluid {
  /** A key that is equal wherever the same strata give the properties. */
  key: number;
  solid: number;
}

export function strataOf(scope: WaveScope, point: number, grid: Grid): Stratum[] {
  const { medium } = scope.settings;
  const at = scope.at(point);
  const regions = [...medium.regions].sort(([, a], [, b]) => at(a.layer) - at(b.layer));
  return [undefined, ...regions].map((entry, index) => {
    const [name, region] = entry ?? [];
    const [given, path] = region ? [region, `medium.regions.${String(name)}`] : [medium, 'medium'];
    const stratum: Stratum = {
      index,
      path,
      cover: region && coverOf(scope, point, grid, region, path),
      solid: SOLIDS[region?.solid ?? 'none'],
      reference: at(given.referenceFrequency ?? medium.referenceFrequency),
      power: at(given.attenuationPower ?? medium.attenuationPower),
    };
    if (stratum.solid) return stratum;
    for (const property of [...PROPERTIES, 'nonlinearity'] as const) {
      const quantity = given[property];
      if (quantity) stratum[property] = profileOf(scope, point, grid, quantity);
    }
    if (given.attenuation?.unit === 'dB/cm/MHz') return { ...stratum, reference: 1e6 };
    const typical = ownValue(MATERIAL_LOSSES, given.material);
    if (typical === undefined || given.attenuation) return stratum;
    const attenuation = constantProfile({ path: `${path}.material`, unit: 'dB/cm', field: ATTENUATION }, typical);
    return { ...stratum, attenuation, reference: MATERIAL_FREQUENCY };
  });
}
