/** The meshes of the scene. Each takes its voltages and colours from a frame. */
import { interpolatePlasma } from 'd3-scale-chromatic';
import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  DataTexture,
  DoubleSide,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  LinearFilter,
  Mesh,
  OneFactor,
  Points,
  ShaderMaterial,
  type IUniform,
} from 'three';
import cellsFragment from './cells.frag?raw';
import cellsVertex from './cells.vert?raw';
import rodsFragment from './rods.frag?raw';
import rodsVertex from './rods.vert?raw';

/** The plasma colour map is used without its darkest end, which is lost on a dark background. */
export const colourOf = (share: number): string => interpolatePlasma(0.08 + 0.92 * share);
export const rangeOf = (variable: string): [number, number] => (variable === 'v' ? [-80, 40] : [0, 1]);

export const LIFT_PER_MILLIVOLT = 0.0017;
export const RESTING_VOLTAGE = -65;

export type Uniforms = Record<string, IUniform>;

export interface Drawn {
  object: Points<BufferGeometry, ShaderMaterial> | Mesh<BufferGeometry, ShaderMaterial>;
  /** The voltage raises each sphere, or each end of a rod. */
  voltage: BufferAttribute;
  /** The value colours it. */
  value: BufferAttribute;
}

export const channelsOf = (hex: string): number[] => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export function colourMap(): DataTexture {
  const bytes = Uint8Array.from(Array.from({ length: 256 }, (_, i) => [...channelsOf(colourOf(i / 255)), 255]).flat());
  const texture = new DataTexture(bytes, 256, 1);
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

export function spheres(positions: Float32Array, uniforms: Uniforms): Drawn {
  const [voltage, value] = [0, 1].map(() =>
    new BufferAttribute(new Float32Array(positions.length / 3), 1).setUsage(DynamicDrawUsage),
  );
  const geometry = new BufferGeometry()
    .setAttribute('position', new BufferAttribute(positions, 3))
    .setAttribute('voltage', voltage)
    .setAttribute('value', value);
  const object = new Points(
    geometry,
    new ShaderMaterial({ vertexShader: cellsVertex, fragmentShader: cellsFragment, uniforms }),
  );
  object.frustumCulled = false;
  return { object, voltage, value };
}

/** `ends` has x, y, z and radius of each end of each rod. With a tint they are see-through. */
export function rods(ends: Float32Array, uniforms: Uniforms, tint?: number[]): Drawn {
  const count = ends.length / 8;
  const side = (first: number) =>
    new InstancedBufferAttribute(
      new Float32Array(4 * count).map((_, i) => ends[8 * (i >> 2) + first + (i & 3)]),
      4,
    );
  const [voltage, value] = [0, 1].map(() =>
    new InstancedBufferAttribute(new Float32Array(2 * count), 2).setUsage(DynamicDrawUsage),
  );
  const geometry = new InstancedBufferGeometry()
    .setIndex([0, 1, 2, 2, 1, 3])
    .setAttribute('position', new BufferAttribute(Float32Array.of(0, -1, 0, 1, -1, 0, 0, 1, 0, 1, 1, 0), 3))
    .setAttribute('start', side(0))
    .setAttribute('end', side(4))
    .setAttribute('voltage', voltage)
    .setAttribute('value', value);
  geometry.instanceCount = count;
  const material = new ShaderMaterial({
    vertexShader: rodsVertex,
    fragmentShader: rodsFragment,
    side: DoubleSide,
    uniforms: {
      ...uniforms,
      caps: { value: tint ? 0 : 1 },
      tint: { value: tint ?? [0, 0, 0, 0] },
      leastPixels: { value: (tint ? 0.8 : 1.1) * devicePixelRatio },
    },
    ...(tint && { blending: CustomBlending, blendSrc: OneFactor, depthWrite: false }),
  });
  const object = new Mesh(geometry, material);
  object.frustumCulled = false;
  object.renderOrder = tint ? 1 : 0;
  return { object, voltage, value };
}

export function discard({ object }: Drawn): void {
  object.removeFromParent().geometry.dispose();
  object.material.dispose();
}
