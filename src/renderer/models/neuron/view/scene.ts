import { Vector3 } from 'three';
import type { PopulationView } from '../../../../core/neuron/live';
import { FIELD_OF_VIEW, OrbitView, type PixelPosition } from '../../../ui/orbit-view';
import type { Arrangement } from './arrangement';
import { discBody, heightAt, paint, placedBody, type Body, type Hit } from './bodies';
import { layOut } from './discs';
import type { Link } from './connections';
import { colourMap, discard, LIFT_PER_MILLIVOLT, rangeOf, RESTING_VOLTAGE } from './meshes';
import type { Site } from '../watched';
import { wiresOf, type Wires } from './wires';

const PICK_PIXELS = 12;
const SLOPE = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);

/** Whether a frame is of the experiment that was arranged, and not of the one before an edit. */
const fits = ({ groups }: Arrangement, views: PopulationView[]): boolean =>
  groups.length === views.length &&
  groups.every(
    ({ name, size, shape }, i) =>
      name === views[i].name && size === views[i].size && (shape?.count ?? 1) === views[i].compartments,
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
  private links: Link[] | undefined;
  private bodies: Body[] = [];
  private wires: Wires[] = [];
  private halfWidth = 1;

  show(views: PopulationView[], variable: string, arrangement: Arrangement | undefined, links: Link[]): void {
    if (arrangement ? !fits(arrangement, views) : views.some(({ compartments }) => compartments > 1)) return;
    const sizes = (of: PopulationView[]) =>
      of.map(({ name, stride, values }) => [name, stride, values.v.length]).join();
    if (arrangement !== this.arrangement || sizes(views) !== sizes(this.views)) this.build(views, arrangement);
    if (links !== this.links) this.connect(links);
    this.views = views;
    this.shared.valueRange.value = rangeOf(variable);
    this.bodies.forEach((body, i) => paint(body, views[i], variable));
    for (const wires of this.wires) wires.paint(views);
    this.redraw();
  }

  /** What is at a spot of the canvas: the one in front where several are under it, else the nearest within reach. */
  pick({ x, y }: PixelPosition): Hit | undefined {
    let best: { body: Body; part: number; miss: number; depth: number } | undefined;
    const [a, b, spot] = [new Vector3(), new Vector3(), new Vector3()];
    for (const body of this.bodies) {
      const { array, itemSize } = body.voltage;
      for (let part = 0; part < body.count; part++) {
        const size = body.partAt(part, 0, a);
        a.y += heightAt(body, array[itemSize * part]);
        const depth = this.project(a);
        spot.set(x, y, 0).sub(a);
        if (itemSize > 1) {
          body.partAt(part, 1, b);
          b.y += heightAt(body, array[2 * part + 1]);
          this.project(b);
          spot.addScaledVector(b.sub(a), -Math.min(Math.max(spot.dot(b) / (b.lengthSq() || 1), 0), 1));
        }
        // The pieces of a thick cable overlap, so the nearest axis wins among them.
        const radius = (size * this.shared.pixelsAtUnitDepth.value) / devicePixelRatio / depth;
        const miss = Math.max(spot.length() - radius, itemSize > 1 ? spot.length() / radius / 100 : 0);
        if (
          depth > 0 &&
          spot.length() - radius < PICK_PIXELS &&
          (!best || miss < best.miss || (miss === best.miss && depth < best.depth))
        )
          best = { body, part, miss, depth };
      }
    }
    return best?.body.hitAt(best.part);
  }

  spotOf(site: Site): PixelPosition | undefined {
    const index = this.bodies.findIndex(({ name }) => name === site.population);
    const found = index < 0 ? undefined : this.bodies[index].locate(site);
    if (!found) return undefined;
    found.point.y += heightAt(this.bodies[index], this.views[index].values.v[found.shown]);
    return this.project(found.point) > 0 ? found.point : undefined;
  }

  /** Just in front of a population. */
  labelSpot(index: number): PixelPosition | undefined {
    const point = this.bodies.at(index)?.label.clone();
    return point && this.project(point) > 0 ? point : undefined;
  }

  /** At the point that the camera turns about. */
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
    if (arrangement.groups.some(({ flat }) => flat)) {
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
    this.links = undefined;
    if (arrangement) {
      this.bodies = views.map((view, i) => placedBody(view, arrangement.groups[i], this.shared));
    } else {
      const { discs, halfWidth } = layOut(views.map(({ values }) => values.v.length));
      this.halfWidth = halfWidth;
      this.bodies = views.map((view, i) => discBody(view, discs[i], this.shared));
    }
    for (const { object } of this.bodies) this.scene.add(object);
    this.frameAll();
  }

  private connect(links: Link[]): void {
    this.wires.forEach(discard);
    this.links = links;
    this.wires = [...new Set(links.map(({ kind }) => kind))].map((kind) =>
      wiresOf(kind, links, this.bodies, this.shared),
    );
    for (const { object } of this.wires) this.scene.add(object);
  }
}
