/** Shades the medium under the field, by how much it differs from place to place. */
import { InputError } from '../../../../core/problem';
import { product } from '../../../../core/product';
import { latticeOf, type Grid } from '../../../../core/wave/grid/grid';
import type { Lattice } from '../../../../core/wave/live';
import { Medium } from '../../../../core/wave/medium/medium';
import type { MediumSample } from '../../../../core/wave/medium/strata';
import type { WaveScope } from '../../../../core/wave/schema/experiment';

/** The number of shades of fluid. The two indices after them stand for rigid and soft solids. */
export const SHADES = 24;

/** The nodes along an axis at which the medium's range is judged, for grids of one, two and three axes. */
const COARSE_NODES = [1024, 96, 32];
const KEPT_PICTURES = 8;

export class MediumShading {
  readonly usualSpeed: number;
  private readonly coarse: MediumSample<Float32Array>;
  private readonly strongest: number;
  private readonly pictures = new Map<string, Uint8Array>();

  constructor(readonly medium: Medium) {
    this.coarse = this.over(latticeOf(medium.grid, COARSE_NODES[medium.grid.axes.length - 1]));
    const { speed } = this.coarse;
    this.usualSpeed = speed.toSorted()[speed.length >> 1] || 1;
    this.strongest = speed.reduce((most, _, i) => Math.max(most, this.contrast(this.coarse, i)), 1e-6);
  }

  /** A shade for each node of a lattice, which grows with the difference from the medium at the grid's first node. */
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

  at(node: readonly number[]): MediumSample<number> {
    const ones = node.map(() => 1);
    const { speed, density, attenuation, power, solid } = this.over({ first: [...node], stride: ones, count: ones });
    return { speed: speed[0], density: density[0], attenuation: attenuation[0], power: power[0], solid: solid[0] };
  }

  /**
   * Loading tests a formula at only some nodes. If it fails at another, the run reports that, and the sample is blank.
   */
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

let last: { key: string; files: Uint8Array[]; shading: MediumShading } | undefined;

/** Reuses the last shading after an edit that leaves the medium as it is, such as dragging a source. */
export function mediumShadingOf(scope: WaveScope, grid: Grid): MediumShading {
  const { filled, inputs } = scope.experiment;
  const medium = new Medium(scope, 0, grid);
  const key = JSON.stringify([filled.medium, filled.parameters, grid, medium.absorption.key]);
  const files = [...scope.experiment.files.values()].map((name) => inputs.read(name));
  if (last?.key !== key || last.files.some((bytes, i) => bytes !== files[i]))
    last = { key, files, shading: new MediumShading(medium) };
  return last.shading;
}
