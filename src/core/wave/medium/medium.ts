/** The medium of one sweep point: a background, with regions painted over it. */
import { product } from '../../product';
import { range } from '../../range';
import { eachLine, NEARLY, type Grid, type GridLine } from '../grid/grid';
import { checkedAlong, scratch, type SpatialProfile } from '../grid/profile';
import type { Lattice } from '../live';
import type { Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import { Absorption } from './absorption';
import { PROPERTIES, SAMPLED, strataOf, type Matter, type MediumSample, type Stratum } from './strata';

export class Medium {
  /** From the bottom up. */
  readonly strata: Stratum[];
  readonly absorption: Absorption;
  readonly isPiecewiseConstant: boolean;
  private readonly workspaces = SAMPLED.map(() => scratch());
  private readonly spare = scratch();
  private readonly centres = new WeakMap<GridLine['points'], Float64Array>();
  private readonly constants = new Map<number, Matter>();

  constructor(
    scope: WaveScope,
    point: number,
    readonly grid: Grid,
  ) {
    this.strata = strataOf(scope, point, grid);
    this.absorption = new Absorption(scope, point, grid, this.strata);
    this.isPiecewiseConstant = this.strata.every((stratum) => PROPERTIES.every((name) => !stratum[name]?.axes.length));
  }

  /** The arrays hold until the next call. An element has the medium at its centre all through. */
  along(given: GridLine): MediumSample {
    const line = this.grid.degree ? this.throughCentres(given) : given;
    const [speed, density, attenuation, power, solid] = this.workspaces.map((workspace) =>
      workspace(line.points.length),
    );
    const sample = { speed, density, attenuation, power, solid: solid.fill(0) };
    for (const stratum of this.strata) {
      const covered = stratum.cover?.along(line);
      if (covered?.length === 0) continue;
      for (const i of covered ?? []) solid[i] = stratum.solid;
      for (const property of PROPERTIES) {
        const profile = stratum[property];
        const scale = property === 'attenuation' ? this.absorption.toCentre(stratum) : 1;
        if (profile) this.rasterise(profile, scale, line, covered, sample[property]);
      }
      if (!stratum.attenuation || !this.absorption.isLossy) continue;
      if (covered) for (const i of covered) power[i] = stratum.power;
      else power.fill(stratum.power);
    }
    return sample;
  }

  /** The medium at the points of a lattice, with the last axis fastest. */
  over({ first, stride, count }: Lattice): MediumSample<Float32Array> {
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

  private throughCentres({ at, axis, points }: GridLine): GridLine {
    const centre = (place: number, along: number): number =>
      Math.max(Math.min(Math.floor(place + NEARLY), this.grid.axes[along].points - 2), 0) + 0.5;
    // Formulas keep their values for a list of points that they know.
    const centres = this.centres.get(points) ?? Float64Array.from(points, (point) => centre(point, axis));
    this.centres.set(points, centres);
    return { at: at.map(centre), axis, points: centres };
  }

  private rasterise(
    profile: SpatialProfile,
    scale: number,
    line: GridLine,
    covered: number[] | undefined,
    into: Float64Array,
  ): void {
    const values = checkedAlong(profile, this.grid, line, covered ? this.spare(into.length) : into, covered);
    if (covered) for (const i of covered) into[i] = scale * values[i];
    else if (scale !== 1) for (let i = 0; i < into.length; i++) into[i] = scale * values[i];
    else if (values !== into) into.set(values);
  }
}
