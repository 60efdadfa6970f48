/** The medium of one sweep point: a background, with regions laid over it. */
import { product } from '../../product';
import { eachCombination, range } from '../../range';
import { EPSILON, type Grid, type GridLine } from '../grid/grid';
import { checkedAlong } from '../grid/profile';
import { scratch, type SpatialProfile } from '../grid/spatial-profile';
import type { Lattice } from '../live';
import type { Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import { Absorption } from './absorption';
import { PROPERTIES, SAMPLED, strataOf, type Material, type MediumSample, type Stratum } from './strata';
import { admittanceOf, wallsOf } from './walls';

export class Medium {
  /** The background and then the regions, from the bottom up. */
  readonly strata: Stratum[];
  readonly absorption: Absorption;
  /** For each axis, the admittances of its two sides, as shares of the medium's own. */
  readonly admittances: number[][];
  readonly isPiecewiseConstant: boolean;
  private readonly workspaces = SAMPLED.map(() => scratch());
  private readonly spare = scratch();
  private readonly centres = new WeakMap<GridLine['nodes'], Float64Array>();
  private readonly constants = new Map<number, Material>();

  constructor(
    scope: WaveScope,
    point: number,
    readonly grid: Grid,
  ) {
    this.strata = strataOf(scope, point, grid);
    this.absorption = new Absorption(scope, point, grid, this.strata);
    this.admittances = wallsOf(scope.settings, grid.axes.length).map((walls) =>
      walls.map((wall) => (wall ? admittanceOf(wall, scope.at(point)) : 0)),
    );
    this.isPiecewiseConstant = this.strata.every((stratum) => PROPERTIES.every((name) => !stratum[name]?.axes.length));
  }

  /**
   * Samples the medium along a line. The arrays are valid until the next call. An element takes the medium at its
   * centre.
   */
  along(given: GridLine): MediumSample {
    const line = this.grid.degree ? this.throughCentres(given) : given;
    const [speed, density, attenuation, power, solid] = this.workspaces.map((workspace) =>
      workspace(line.nodes.length),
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

  /** Samples the density alone. The array is that of `along`. */
  densityAlong(line: GridLine): Float64Array {
    const into = this.workspaces[SAMPLED.indexOf('density')](line.nodes.length);
    for (const { density, cover } of this.strata) {
      const covered = density && cover?.along(line);
      if (density && covered?.length !== 0) this.rasterise(density, 1, line, covered, into);
    }
    return into;
  }

  /** Gives the coefficient of nonlinearity, 1 + B/2A, along a line. It is 0 where the medium is linear. */
  nonlinearityAlong(line: GridLine): Float64Array {
    const ratios = new Float64Array(line.nodes.length).fill(-2);
    for (const { nonlinearity, cover } of this.strata)
      if (nonlinearity) this.rasterise(nonlinearity, 1, line, cover?.along(line), ratios);
    return ratios.map((ratio) => 1 + ratio / 2);
  }

  /** The medium at the nodes of a lattice, with the last axis fastest. */
  over({ first, stride, count }: Lattice): MediumSample<Float32Array> {
    const [speed, density, attenuation, power, solid] = SAMPLED.map(() => new Float32Array(product(count)));
    const whole = { speed, density, attenuation, power, solid };
    let at = 0;
    const nodes = count.map((length, axis) => range(length, first[axis], stride[axis]));
    // Lines of one node would be slow, so they follow the last axis that has more.
    const axis = Math.max(
      count.findLastIndex((length) => length > 1),
      0,
    );
    eachCombination(nodes.with(axis, [0]), (place) => {
      const sample = this.along({ at: [...place], axis, nodes: nodes[axis] });
      for (const key of SAMPLED) whole[key].set(sample[key], at);
      at += count[axis];
    });
    return whole;
  }

  /** The material at a place within the grid, given the stratum that each property comes from. */
  materialOf(speed: Stratum, density: Stratum, lossy: Stratum, solid: number, place: Vector): Material {
    const { length } = this.strata;
    const key = 3 * ((speed.index * length + density.index) * length + lossy.index) + solid;
    const known = this.constants.get(key);
    if (known) return known;

    const profiles = [speed.speed, density.density, lossy.attenuation];
    const [c, rho, alpha] = profiles.map((profile) => profile?.at(place) ?? 0);
    const material = {
      key,
      solid,
      ...this.absorption.fluidOf(c, rho, alpha * this.absorption.toCentre(lossy), lossy.power),
    };
    if (profiles.every((profile) => !profile?.axes.length)) this.constants.set(key, material);
    return material;
  }

  private throughCentres({ at, axis, nodes }: GridLine): GridLine {
    const centre = (place: number, along: number): number =>
      Math.max(Math.min(Math.floor(place + EPSILON), this.grid.axes[along].nodes - 2), 0) + 0.5;
    // The list is cached, since a formula reuses its values only for a list of nodes that it has seen.
    const centres = this.centres.get(nodes) ?? Float64Array.from(nodes, (node) => centre(node, axis));
    this.centres.set(nodes, centres);
    return { at: at.map(centre), axis, nodes: centres };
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
