import { Vector3 } from 'three';
import type { PopulationView } from '../../../../core/neuron/live';
import { FIELD_OF_VIEW, OrbitView, type PixelPosition } from '../../../ui/orbit-view';
import type { Site } from '../watched';
import type { Arrangement } from './arrangement';
import { discBody, heightAt, placedBody, updateBody, type Body, type HitSite } from './bodies';
import type { DrawnConnection } from './connections';
import { layOut } from './discs';
import { colourMap, discard, LIFT_PER_MILLIVOLT, rangeOf, RESTING_VOLTAGE } from './meshes';
import { wiresOf, type Wires } from './wires';

const PICK_PIXELS = 12;
const SLOPE = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);

/** Says whether a frame is of the experiment that was arranged, and not of the one before an edit. */
const fits = ({ populations }: Arrangement, views: PopulationView[]): boolean =>
  populations.length === views.length &&
  populations.every(
    ({ name, size, tree }, i) =>
      name === views[i].name && size === views[i].size && (tree?.count ?? 1) === views[i].compartments,
  );

/** The populations in 3D. */
export class PopulationScene extends OrbitView {
  private readonly shared = {
    colourMap: { value: colourMap() },
    valueRange: { value: rangeOf('v') },
    restingVoltage: { value: RESTING_VOLTAGE },
    pixelsAtUnitDepth: { value: 1 },
  };
  private views: PopulationView[] = [];
  private arrangement: Arrangement | undefined;
  private connections: DrawnConnection[] | undefined;
  private bodies: Body[] = [];
  private wires: Wires[] = [];
  private halfWidth = 1;

  show(
    views: PopulationView[],
    variable: string,
    arrangement: Arrangement | undefined,
    connections: DrawnConnection[],
  ): void {
    if (arrangement ? !fits(arrangement, views) : views.some(({ compartments }) => compartments > 1)) return;
    const sizes = (of: PopulationView[]) =>
      of.map(({ name, stride, values }) => [name, stride, values.v.length]).join();
    if (arrangement !== this.arrangement || sizes(views) !== sizes(this.views)) this.build(views, arrangement);
    if (connections !== this.connections) this.connect(connections);
    this.views = views;
    this.shared.valueRange.value = rangeOf(variable);
    this.bodies.forEach((body, i) => updateBody(body, views[i], variable));
    for (const wires of this.wires) wires.update(views);
    this.redraw();
  }

  /** Finds the site at a pixel: the one in front where several are under it, or else the nearest within reach. */
  pick({ x, y }: PixelPosition): HitSite | undefined {
    let best: { body: Body; part: number; miss: number; depth: number } | undefined;
    const a = new Vector3();
    const b = new Vector3();
    const pixel = new Vector3();
    for (const body of this.bodies) {
      const { array, itemSize } = body.voltage;
      for (let part = 0; part < body.count; part++) {
        const size = body.partAt(part, 0, a);
        a.y += heightAt(body, array[itemSize * part]);
        const depth = this.project(a);
        pixel.set(x, y, 0).sub(a);
        if (itemSize > 1) {
          body.partAt(part, 1, b);
          b.y += heightAt(body, array[2 * part + 1]);
          this.project(b);
          pixel.addScaledVector(b.sub(a), -Math.min(Math.max(pixel.dot(b) / (b.lengthSq() || 1), 0), 1));
        }
        // The cones of a thick cable overlap, so the one with the nearest axis is taken.
        const radius = (size * this.shared.pixelsAtUnitDepth.value) / devicePixelRatio / depth;
        const miss = Math.max(pixel.length() - radius, itemSize > 1 ? pixel.length() / radius / 100 : 0);
        if (
          depth > 0 &&
          pixel.length() - radius < PICK_PIXELS &&
          (!best || miss < best.miss || (miss === best.miss && depth < best.depth))
        )
          best = { body, part, miss, depth };
      }
    }
    return best?.body.hitAt(best.part);
  }

  pixelOf(site: Site): PixelPosition | undefined {
    const index = this.bodies.findIndex(({ name }) => name === site.population);
    const found = index < 0 ? undefined : this.bodies[index].locate(site);
    if (!found) return undefined;
    found.position.y += heightAt(this.bodies[index], this.views[index].values.v[found.shown]);
    return this.project(found.position) > 0 ? found.position : undefined;
  }

  /** Gives the pixel of a population's name, just in front of the population. */
  labelPixel(index: number): PixelPosition | undefined {
    const position = this.bodies.at(index)?.label.clone();
    return position && this.project(position) > 0 ? position : undefined;
  }

  /** Gives the scale at the position that the camera orbits. */
  umPerPixel(): number | undefined {
    const depth = this.camera.position.distanceTo(this.controls.target);
    return (
      this.arrangement && (this.arrangement.umPerUnit * depth * devicePixelRatio) / this.shared.pixelsAtUnitDepth.value
    );
  }

  override dispose(): void {
    [...this.bodies, ...this.wires].forEach(discard);
    this.shared.colourMap.value.dispose();
    super.dispose();
  }

  protected aim(): void {
    const { camera, controls, arrangement } = this;
    if (!arrangement) {
      const distance = Math.max(0.76 / SLOPE, (1.3 * this.halfWidth) / (SLOPE * camera.aspect));
      controls.target.set(0, -0.03, 0);
      camera.position.setFromSphericalCoords(distance + 0.25, 1, 0);
      return;
    }
    const box = arrangement.box.clone();
    if (arrangement.populations.some(({ flat }) => flat)) {
      box.min.y = Math.max(box.min.y, -0.1);
      box.max.y = 110 * LIFT_PER_MILLIVOLT;
    }
    box.getCenter(controls.target);
    const back = new Vector3().setFromSphericalCoords(1, arrangement.upright ? Math.PI / 2 : 1, 0);
    const up = new Vector3(0, back.z, -back.y);
    const half = box.getSize(new Vector3()).divideScalar(2);
    const distances = [-1, 1].flatMap((y) =>
      [-1, 1].map((z) => {
        const corner = new Vector3(1, y, z).multiply(half);
        return corner.dot(back) + Math.max((1.2 * corner.x) / camera.aspect, 1.2 * Math.abs(corner.dot(up))) / SLOPE;
      }),
    );
    camera.position.copy(controls.target).addScaledVector(back, Math.max(...distances));
  }

  protected override resize(): void {
    super.resize();
    this.shared.pixelsAtUnitDepth.value = (this.canvas.height * this.camera.projectionMatrix.elements[5]) / 2;
  }

  private build(views: PopulationView[], arrangement: Arrangement | undefined): void {
    this.bodies.forEach(discard);
    this.arrangement = arrangement;
    this.connections = undefined;
    if (arrangement) {
      this.bodies = views.map((view, i) => placedBody(view, arrangement.populations[i], this.shared));
    } else {
      const { discs, halfWidth } = layOut(views.map(({ values }) => values.v.length));
      this.halfWidth = halfWidth;
      this.bodies = views.map((view, i) => discBody(view, discs[i], this.shared));
    }
    for (const { object } of this.bodies) this.scene.add(object);
    this.frameAll();
  }

  private connect(connections: DrawnConnection[]): void {
    this.wires.forEach(discard);
    this.connections = connections;
    this.wires = [...new Set(connections.map(({ kind }) => kind))].map((kind) =>
      wiresOf(kind, connections, this.bodies, this.shared),
    );
    for (const { object } of this.wires) this.scene.add(object);
  }
}
