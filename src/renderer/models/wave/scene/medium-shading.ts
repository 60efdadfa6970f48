/** The medium as it is drawn under the field. */
import { InputError } from '../../../../core/problem';
import { product } from '../../../../core/product';
import { latticeOf, type Grid } from '../../../../core/wave/grid/grid';
import type { Lattice } from '../../../../core/wave/live';
import { Medium } from '../../../../core/wave/medium/medium';
import type { MediumSample } from '../../../../core/wave/medium/strata';
import type { WaveScope } from '../../../../core/wave/schema/experiment';

/** Shades run from 0 to this less one. The next two are rigid and soft solids. */
export const SHADES = 24;

/** Points along an axis at which the medium's range is judged, for grids of one, two and three axes. */
const COARSE_POINTS = [1024, 96, 32];
const KEPT_PICTURES = 8;

export class MediumShading {
  readonly usualSpeed: number;
  private readonly coarse: MediumSample<Float32Array>;
  private readonly strongest: number;
  private readonly pictures = new Map<string, Uint8Array>();

  constructor(readonly medium: Medium) {
    this.coarse = this.over(latticeOf(medium.grid, COARSE_POINTS[medium.grid.axes.length - 1]));
    const { speed } = this.coarse;
    this.usualSpeed = speed.toSorted()[speed.length >> 1] || 1;
    this.strongest = speed.reduce((most, _, i) => Math.max(most, this.contrast(this.coarse, i)), 1e-6);
  }

  /** A shade for each point, which grows with the difference from the medium at the grid's first point. */
  shadesOver({ first, stride, count }: Lattice): Uint8Array {
    const key = [first, stride, count].join();
    const known = this.pictures.get(key);
    if (known) return known;
    const sample = this.over({ first, stride, count });
    const shades = new Uint8Array(sample.solid.length).map((_, i) =>
      sample.solid[i]
        ? SHADES - 1 + sample.solid[i]
        : Math.round((SHADES - 1) * Math.min(this.contrast(sample, i) / this.strongest, 1)),
    );
    if (this.pictures.size >= KEPT_PICTURES) this.pictures.clear();
    this.pictures.set(key, shades);
    return shades;
  }

  at(point: readonly number[]): MediumSample<number> {
    const ones = point.map(() => 1);
    const { speed, density, attenuation, power, solid } = this.over({ first: [...point], stride: ones, count: ones });
    return { speed: speed[0], density: density[0], attenuation: attenuation[0], power: power[0], solid: solid[0] };
  }

  /** Loading tries a formula at only some points. Where it fails at another, the run says so, and this is blank. */
  private over(lattice: Lattice): MediumSample<Float32Array> {
    try {
      return this.medium.over(lattice);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const blank = new Float32Array(product(lattice.count));
      return { speed: blank, density: blank, attenuation: blank, power: blank, solid: blank };
    }
  }

  private contrast({ speed, density, attenuation }: MediumSample<Float32Array>, i: number): number {
    const { coarse, medium } = this;
    const loss = medium.absorption.lossOf(speed[i], Math.abs(attenuation[i] - coarse.attenuation[0]));
    return (
      Math.abs(Math.log(speed[i] / coarse.speed[0])) +
      0.3 * Math.abs(Math.log(density[i] / coarse.density[0])) +
      3 * loss
    );
  }
}

let last: { key: string; files: Uint8Array[]; backdrop: MediumShading } | undefined;

/** An edit that leaves the medium as it is, such as a dragged source, keeps the pictures. */
export function mediumShadingOf(scope: WaveScope, grid: Grid): MediumShading {
  const { filled, inputs } = scope.experiment;
  const medium = new Medium(scope, 0, grid);
  const key = JSON.stringify([filled.medium, filled.parameters, grid, medium.absorption.key]);
  const files = [...scope.experiment.files.values()].map((name) => inputs.read(name));
  if (last?.key !== key || last.files.some((bytes, i) => bytes !== files[i]))
    last = { key, files, backdrop: new MediumShading(medium) };
  return last.backdrop;
}
