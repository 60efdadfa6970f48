import { Group, Matrix4, Raycaster, Vector2, Vector3 } from 'three';
import type { WaveView } from '../../../../../core/wave/live';
import { moved, type Vector } from '../../../../../core/wave/math/vectors';
import { FIELD_OF_VIEW, OrbitView, type PixelPosition } from '../../../../ui/orbit-view';
import type { Colouring } from '../../display/palette';
import type { ViewProjection } from '../editor/pointer';
import type { Scene } from '../../scene/scene';
import { FieldSurface } from './surface';
import { VolumeRenderer } from './volume';

/** A plane across one axis of the grid, on which the field is drawn. */
interface SlicePlane {
  axis: number;
  at: number;
}

/**
 * Draws a 2D field as a surface, or a 3D field as slices and a volume. Its parts are placed in metres along x, y and z.
 */
export class SpaceRenderer extends OrbitView {
  private readonly grid = new Group();
  private readonly surfaces = [new FieldSurface(), new FieldSurface(), new FieldSurface()];
  private readonly volume = new VolumeRenderer();
  private size: Vector = [1, 1];
  private planes: SlicePlane[] = [];
  private seenFrom = '';

  constructor(canvas: HTMLCanvasElement, onMoved: (projection: ViewProjection) => void) {
    super(canvas, () => {
      const { camera, grid } = this;
      const seenFrom = [camera.matrixWorld, camera.projectionMatrix, grid.matrix]
        .map(({ elements }) => elements)
        .join();
      if (seenFrom + String(canvas.width) !== this.seenFrom) onMoved(this.projection());
      this.seenFrom = seenFrom + String(canvas.width);
    });
    this.grid.matrixAutoUpdate = false;
    this.scene.add(this.grid.add(...this.surfaces.map(({ mesh }) => mesh), this.volume.mesh));
  }

  show(scene: Scene, view: WaveView | undefined, colouring: Colouring, slicesShown: boolean[]): void {
    if (scene.size.join() !== this.size.join()) this.fit(scene);
    const pictures = view?.pictures ?? [];
    this.planes = [];
    this.surfaces.forEach((surface, index) => {
      const picture = slicesShown[index] ? pictures.at(index) : undefined;
      surface.mesh.visible = picture !== undefined;
      if (!picture) return;
      const axis = scene.dimensions === 2 ? 2 : index;
      const plane = { axis, at: (picture.first.at(axis) ?? 0) * scene.grid.spacing };
      surface.show(scene, picture, axis, colouring);
      this.planes.push(plane);
    });
    const whole = pictures.at(3);
    this.volume.mesh.visible = whole !== undefined;
    if (whole) this.volume.show(scene, whole, colouring, this.planes);
    this.redraw();
  }

  override dispose(): void {
    for (const part of [...this.surfaces, this.volume]) part.dispose();
    super.dispose();
  }

  protected aim(): void {
    const slope = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    const [tilt, turn] = this.size.length === 2 ? [0.72, 0.12] : [1.15, 2.2];
    const eye = new Vector3().setFromSphericalCoords(1, tilt, turn);
    const right = new Vector3(0, 1, 0).cross(eye).normalize();
    const up = eye.clone().cross(right);
    const corners = Array.from({ length: 8 }, (_, bits) =>
      this.inWorld(this.size.map((length, axis) => length * ((bits >> axis) & 1))),
    );
    // The camera distance at which a corner is in view, with room for the axes' numbers.
    const needed = (corner: Vector3): number =>
      corner.dot(eye) +
      Math.max(1.12 * Math.abs(corner.dot(up)), (1.2 * Math.abs(corner.dot(right))) / this.camera.aspect) / slope;
    this.controls.target.set(0, -0.04, 0);
    this.camera.position
      .copy(eye)
      .multiplyScalar(Math.max(...corners.map(needed)))
      .add(this.controls.target);
  }

  /** In 3D, z is up. On a surface, y runs toward the camera, as it runs down the flat map. */
  private fit({ size, longest, dimensions }: Scene): void {
    const [x, y, z = 0] = (this.size = size);
    this.grid.matrix
      .set(1, 0, 0, 0, 0, 0, 1, 0, 0, dimensions === 2 ? 1 : -1, 0, 0, 0, 0, 0, 1)
      .multiply(new Matrix4().makeScale(1 / longest, 1 / longest, 1 / longest))
      .multiply(new Matrix4().makeTranslation(-x / 2, -y / 2, -z / 2));
    this.grid.matrixWorldNeedsUpdate = true;
    this.frameAll();
  }

  private inWorld([x, y, z = 0]: Vector): Vector3 {
    return new Vector3(x, y, z).applyMatrix4(this.grid.matrix);
  }

  private rayThrough({ x, y }: PixelPosition): { origin: Vector; direction: Vector } {
    const caster = new Raycaster();
    const { clientWidth, clientHeight } = this.canvas;
    caster.setFromCamera(new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.camera);
    const { origin, direction } = caster.ray.applyMatrix4(this.grid.matrix.clone().invert());
    return { origin: origin.toArray(), direction: direction.toArray() };
  }

  private intersect(pixel: PixelPosition, { axis, at }: SlicePlane): { distance: number; place: Vector } | undefined {
    const { origin, direction } = this.rayThrough(pixel);
    const distance = (at - origin[axis]) / direction[axis];
    const place = moved(origin, direction, distance).with(axis, at).slice(0, this.size.length);
    return distance > 0 && Number.isFinite(distance) ? { distance, place } : undefined;
  }

  private projection(): ViewProjection {
    return {
      toScreen: (place) => {
        const point = this.inWorld(place);
        return this.project(point) > 0 ? point : { x: -1e4, y: -1e4 };
      },
      pick: (pixel) =>
        this.planes
          .flatMap((plane) => this.intersect(pixel, plane) ?? [])
          .filter(({ place }) => place.every((value, axis) => value >= 0 && value <= this.size[axis] * (1 + 1e-9)))
          .sort((a, b) => a.distance - b.distance)
          .at(0)?.place,
      slide: (pixel, from, onPicture) => {
        if (from.length === 2) return this.intersect(pixel, { axis: 2, at: 0 })?.place;
        const facing = this.rayThrough({
          x: this.canvas.clientWidth / 2,
          y: this.canvas.clientHeight / 2,
        }).direction.map(Math.abs);
        const axis = facing.indexOf(Math.max(...facing));
        const held = onPicture ? this.planes.find((plane) => plane.at === from[plane.axis]) : undefined;
        return this.intersect(pixel, held ?? { axis, at: from[axis] })?.place;
      },
    };
  }
}
