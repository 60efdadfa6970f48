import {
  BackSide,
  BoxGeometry,
  CustomBlending,
  Data3DTexture,
  LinearFilter,
  Mesh,
  OneFactor,
  RedFormat,
  ShaderMaterial,
  Vector3,
} from 'three';
import type { Picture } from '../../../../../core/wave/live';
import { colourIndexer, LEVELS, type Colouring } from '../../display/palette';
import type { Scene } from '../../scene/scene';
import { smoothTexture } from './surface';
import fragmentShader from './volume.frag?raw';
import vertexShader from './volume.vert?raw';

/** Ray-marches a 3D field as a cloud that is denser where the field is stronger. */
export class VolumeRenderer {
  private readonly colours = new Uint32Array(LEVELS);
  private readonly uniforms = {
    levels: { value: new Data3DTexture() },
    colours: { value: smoothTexture(new Uint8Array(this.colours.buffer), LEVELS, 1) },
    counts: { value: new Vector3() },
    slices: { value: new Vector3() },
    still: { value: 0 },
  };
  readonly mesh = new Mesh(
    new BoxGeometry().translate(0.5, 0.5, 0.5),
    new ShaderMaterial({
      vertexShader,
      fragmentShader,
      uniforms: this.uniforms,
      side: BackSide,
      transparent: true,
      depthTest: false,
      blending: CustomBlending,
      blendSrc: OneFactor,
    }),
  );
  private levels = new Uint8Array();

  show(
    { grid }: Scene,
    { values, stride, count }: Picture,
    colouring: Colouring,
    slices: { axis: number; at: number }[],
  ): void {
    const { levels, colours, counts, still } = this.uniforms;
    if (counts.value.toArray().join() !== count.join()) {
      counts.value.fromArray(count);
      levels.value.dispose();
      this.levels = new Uint8Array(values.length);
      levels.value = new Data3DTexture(this.levels, count[2], count[1], count[0]);
      Object.assign(levels.value, { format: RedFormat, minFilter: LinearFilter, magFilter: LinearFilter });
    }
    const levelOf = colourIndexer(colouring);
    for (let i = 0; i < values.length; i++) this.levels[i] = levelOf(values[i]);
    this.colours.set(colouring.palette.table.subarray(0, LEVELS));
    levels.value.needsUpdate = colours.value.needsUpdate = true;
    still.value = levelOf(0) / 255;

    const size = count.map((points, axis) => Math.max(points - 1, 1) * stride[axis] * grid.spacing);
    this.mesh.scale.fromArray(size);
    this.uniforms.slices.value.setScalar(-1);
    for (const { axis, at } of slices) this.uniforms.slices.value.setComponent(axis, at / size[axis]);
  }

  dispose(): void {
    const { levels, colours } = this.uniforms;
    for (const resource of [levels.value, colours.value, this.mesh.geometry, this.mesh.material]) resource.dispose();
  }
}
