/** The medium of one sweep point: a background, with regions painted over it. */
import type { Scope } from '../experiment/scope';
import type { Lattice } from './live';
import { product } from '../product';
import { ownValue } from '../schema/fields';
import { Absorption, type Fluid } from './absorption';
import { eachLine, NEARLY, range, type Grid, type Line } from './grid';
import { MATERIAL_FREQUENCY, MATERIAL_LOSSES } from './materials';
import { checkedAlong, constantProfile, profileOf, scratch, type Profile } from './profile';
import { coverOf, type Cover } from './regions';
import type { WaveSettings } from './schema/experiment';
import { ATTENUATION } from './schema/medium';
import type { Vector } from './vectors';

const PROPERTIES = ['speed', 'density', 'attenuation'] as const;
export const SOLIDS = { none: 0, rigid: 1, soft: 2 } as const;

/** The background or a region. What it leaves out shows through from beneath. */
export interface Stratum extends Partial<Record<(typeof PROPERTIES)[number], Profile>> {
  /** Its place, from the bottom up. */
  index: number;
  path: string;
  cover?: Cover;
  solid: number;
  /** Its attenuation is given at this frequency, and grows with this power of it. */
  reference: number;
  power: number;
}

const SAMPLED = [...PROPERTIES, 'power', 'solid'] as const;

/** In m/s, kg/m³, dB/cm at the centre of the band, the power of the attenuation's law, and as in `SOLIDS`. */
export type Sample<Values = Float64Array> = Record<(typeof SAMPLED)[number], Values>;

/** The medium at one place. In a solid, the rest is what lies beneath. */
export interface Matter extends Fluid {
  /** Equal where the same regions give its properties. */
  key: number;
  solid: number;
}

function strataOf(scope: Scope<WaveSettings>, point: number, grid: Grid): Stratum[] {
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
    for (const property of PROPERTIES) {
      const quantity = given[property];
      if (quantity) stratum[property] = profileOf(scope, point, grid, quantity);
    }
    const typical = ownValue(MATERIAL_LOSSES, given.material);
    if (typical === undefined || given.attenuation) return stratum;
    const attenuation = constantProfile({ path: `${path}.material`, unit: 'dB/cm', field: ATTENUATION }, typical);
    return { ...stratum, attenuation, reference: MATERIAL_FREQUENCY };
  });
}

export class Medium {
  /** From the bottom up. */
  readonly strata: Stratum[];
  readonly absorption: Absorption;
  readonly isPiecewiseConstant: boolean;
  private readonly rooms = SAMPLED.map(() => scratch());
  private readonly spare = scratch();
  private readonly centres = new WeakMap<Line['points'], Float64Array>();
  private readonly constants = new Map<number, Matter>();

  constructor(
    scope: Scope<WaveSettings>,
    point: number,
    readonly grid: Grid,
  ) {
    this.strata = strataOf(scope, point, grid);
    this.absorption = new Absorption(scope, point, grid, this.strata);
    this.isPiecewiseConstant = this.strata.every((stratum) => PROPERTIES.every((name) => !stratum[name]?.axes.length));
  }

  /** The arrays hold until the next call. An element has the medium at its centre all through. */
  along(given: Line): Sample {
    const line = this.grid.degree ? this.throughCentres(given) : given;
    const [speed, density, attenuation, power, solid] = this.rooms.map((room) => room(line.points.length));
    const sample = { speed, density, attenuation, power, solid: solid.fill(0) };
    for (const stratum of this.strata) {
      const covered = stratum.cover?.along(line);
      if (covered?.length === 0) continue;
      for (const i of covered ?? []) solid[i] = stratum.solid;
      for (const property of PROPERTIES) {
        const profile = stratum[property];
        const scale = property === 'attenuation' ? this.absorption.toCentre(stratum) : 1;
        if (profile) this.paint(profile, scale, line, covered, sample[property]);
      }
      if (!stratum.attenuation || !this.absorption.isLossy) continue;
      if (covered) for (const i of covered) power[i] = stratum.power;
      else power.fill(stratum.power);
    }
    return sample;
  }

  /** The medium at the points of a lattice, with the last axis fastest. */
  over({ first, stride, count }: Lattice): Sample<Float32Array> {
    const [speed, density, attenuation, power, solid] = SAMPLED.map(() => new Float32Array(product(count)));
    const whole = { speed, density, attenuation, power, solid };
    let at = 0;
    eachLine(
      count.map((points, axis) => range(points, first[axis], stride[axis])),
      (line) => {
        const sample = this.along(line);
        for (const key of SAMPLED) whole[key].set(sample[key], at);
        at += line.points.length;
      },
    );
    return whole;
  }

  /** The matter at a place within the grid, given the stratum that each property comes from. */
  matterOf(speed: Stratum, density: Stratum, lossy: Stratum, solid: number, place: Vector): Matter {
    const { length } = this.strata;
    const key = 3 * ((speed.index * length + density.index) * length + lossy.index) + solid;
    const known = this.constants.get(key);
    if (known) return known;

    const profiles = [speed.speed, density.density, lossy.attenuation];
    const [c, rho, alpha] = profiles.map((profile) => profile?.at(place) ?? 0);
    const matter = {
      key,
      solid,
      ...this.absorption.fluidOf(c, rho, alpha * this.absorption.toCentre(lossy), lossy.power),
    };
    if (profiles.every((profile) => !profile?.axes.length)) this.constants.set(key, matter);
    return matter;
  }

  private throughCentres({ at, axis, points }: Line): Line {
    const centre = (place: number, along: number): number =>
      Math.max(Math.min(Math.floor(place + NEARLY), this.grid.axes[along].points - 2), 0) + 0.5;
    // Formulas keep their values for a list of points that they know.
    const centres = this.centres.get(points) ?? Float64Array.from(points, (point) => centre(point, axis));
    this.centres.set(points, centres);
    return { at: at.map(centre), axis, points: centres };
  }

  private paint(profile: Profile, scale: number, line: Line, covered: number[] | undefined, into: Float64Array): void {
    const values = checkedAlong(profile, this.grid, line, covered ? this.spare(into.length) : into, covered);
    if (covered) for (const i of covered) into[i] = scale * values[i];
    else if (scale !== 1) for (let i = 0; i < into.length; i++) into[i] = scale * values[i];
    else if (values !== into) into.set(values);
  }
}
