import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DoubleSide,
  LinearFilter,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
} from 'three';
import type { Picture } from '../../../../../core/wave/live';
import { SHADES } from '../../scene/medium-shading';
import { colourPixels, type Colouring } from '../../display/palette';
import type { Scene } from '../../scene/scene';
import fragmentShader from './surface.frag?raw';
import vertexShader from './surface.vert?raw';

const MOST_VERTICES = 256;
/** The height of a surface at the colour map's limit, as a share of the grid's longest side. */
const RELIEF = 0.016;

export function smoothTexture(bytes: Uint8Array, width: number, height: number): DataTexture {
  const texture = new DataTexture(bytes, width, height);
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

/** A textured mesh: a flat slice of a 3D field, or a 2D field raised into a surface. */
export class FieldSurface {
  private readonly picture = { value: smoothTexture(new Uint8Array(4), 1, 1) };
  private readonly gloss = { value: 0 };
  readonly mesh = new Mesh(
    new BufferGeometry(),
    new ShaderMaterial({
      vertexShader,
      fragmentShader,
      side: DoubleSide,
      uniforms: { picture: this.picture, gloss: this.gloss },
    }),
  );
  private bytes = new Uint8Array();
  private shape = '';
  /** The index in the picture of each row and each column of vertices. */
  private knots: number[][] = [];

  constructor() {
    this.mesh.frustumCulled = false;
  }

  /** `across` is the axis that the picture does not run along. */
  show(scene: Scene, picture: Picture, across: number, colouring: Colouring): void {
    const shape = [picture.first, picture.stride, picture.count, scene.grid.spacing].join();
    if (shape !== this.shape) this.build(scene, picture, across);
    this.shape = shape;
    const shades = scene.medium.shadesOver(picture);
    colourPixels(picture.values, shades, colouring, this.bytes.buffer);
    this.picture.value.needsUpdate = true;
    if (scene.dimensions === 2)
      this.raise(picture, shades, colouring.limit, RELIEF * scene.longest * (colouring.palette.signed ? 1 : 4));
  }

  dispose(): void {
    for (const resource of [this.picture.value, this.mesh.geometry, this.mesh.material]) resource.dispose();
  }

  private build({ dimensions, grid }: Scene, { first, stride, count }: Picture, across: number): void {
    const axes = [0, 1, 2].filter((axis) => axis !== across);
    const [rows, columns] = (this.knots = axes.map((axis) => {
      const length = dimensions === 2 ? Math.min(count[axis], MOST_VERTICES) : 2;
      return Array.from({ length }, (_, i) => Math.round((i * (count[axis] - 1)) / (length - 1)));
    }));
    const geometry = new PlaneGeometry(1, 1, columns.length - 1, rows.length - 1);
    const { position, uv } = geometry.attributes;
    rows.forEach((row, i) =>
      columns.forEach((column, j) => {
        const indices = [0, 0, 0].with(axes[0], row).with(axes[1], column);
        const [x, y, z] = indices.map(
          (index, axis) => ((first.at(axis) ?? 0) + index * (stride.at(axis) ?? 0)) * grid.spacing,
        );
        position.setXYZ(i * columns.length + j, x, y, z);
        uv.setXY(i * columns.length + j, (column + 0.5) / count[axes[1]], (row + 0.5) / count[axes[0]]);
      }),
    );
    geometry.setAttribute('slope', new BufferAttribute(new Float32Array(2 * position.count), 2));
    this.mesh.geometry.dispose();
    this.mesh.geometry = geometry;
    this.picture.value.dispose();
    this.bytes = new Uint8Array(4 * count[axes[0]] * count[axes[1]]);
    this.picture.value = smoothTexture(this.bytes, count[axes[1]], count[axes[0]]);
    this.gloss.value = Number(dimensions === 2);
  }

  private raise({ values, count }: Picture, shades: Uint8Array, limit: number, relief: number): void {
    const { position, slope } = this.mesh.geometry.attributes;
    const [rows, columns] = this.knots;
    const places = position.array;
    const slopes = slope.array;
    const width = columns.length;
    for (let i = 0, vertex = 0; i < rows.length; i++) {
      for (let j = 0; j < width; j++, vertex++) {
        const at = rows[i] * count[1] + columns[j];
        // A soft limit keeps a source from becoming a spike.
        const level = values[at] / limit || 0;
        places[3 * vertex + 2] = relief * (shades[at] >= SHADES ? 1.3 : level / Math.sqrt(1 + (level * level) / 4));
      }
    }
    const rise = (a: number, b: number, axis: number): number =>
      (places[3 * b + 2] - places[3 * a + 2]) / (places[3 * b + axis] - places[3 * a + axis]);
    for (let i = 0, vertex = 0; i < rows.length; i++) {
      for (let j = 0; j < width; j++, vertex++) {
        slopes[2 * vertex] = rise(i > 0 ? vertex - width : vertex, i < rows.length - 1 ? vertex + width : vertex, 0);
        slopes[2 * vertex + 1] = rise(j > 0 ? vertex - 1 : vertex, j < width - 1 ? vertex + 1 : vertex, 1);
      }
    }
    position.needsUpdate = slope.needsUpdate = true;
  }
}
