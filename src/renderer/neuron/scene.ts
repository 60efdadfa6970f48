import { interpolatePlasma } from 'd3-scale-chromatic';
import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DynamicDrawUsage,
  LinearFilter,
  Points,
  ShaderMaterial,
  Vector3,
} from 'three';
import type { PopulationView } from '../../core/messages';
import { FIELD_OF_VIEW, Stage, type Spot } from '../ui/stage';
import fragmentShader from './cells.frag?raw';
import vertexShader from './cells.vert?raw';
import { layOut, type Disc } from './layout';

export const colourOf = interpolatePlasma;
export const rangeOf = (variable: string): [number, number] => (variable === 'v' ? [-80, 40] : [0, 1]);

const LIFT_PER_MILLIVOLT = 0.0017;
const RESTING_VOLTAGE = -65;
const PICK_PIXELS = 12;

export interface CellRef {
  population: string;
  cell: number;
}

interface Cloud extends Disc {
  points: Points<BufferGeometry, ShaderMaterial>;
  voltage: BufferAttribute;
  value: BufferAttribute;
}

function colourMap(): DataTexture {
  const channels = (hex: string): number[] => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const bytes = Uint8Array.from(Array.from({ length: 256 }, (_, i) => [...channels(colourOf(i / 255)), 255]).flat());
  const texture = new DataTexture(bytes, 256, 1);
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

/** The populations in 3D. */
export class PopulationScene extends Stage {
  private readonly shared = {
    colourMap: { value: colourMap() },
    valueRange: { value: rangeOf('v') },
    liftPerMillivolt: { value: LIFT_PER_MILLIVOLT },
    restingVoltage: { value: RESTING_VOLTAGE },
    pixelsAtUnitDepth: { value: 1 },
  };
  private populations: PopulationView[] = [];
  private clouds: Cloud[] = [];
  private halfWidth = 1;

  /** A population that lacks the variable gets the lowest colour. */
  show(populations: PopulationView[], variable: string): void {
    const counts = populations.map(({ values }) => values.v.length);
    if (counts.join() !== this.clouds.map(({ voltage }) => voltage.count).join()) this.build(counts);
    this.populations = populations;
    this.shared.valueRange.value = rangeOf(variable);
    this.clouds.forEach(({ voltage, value }, i) => {
      const { values } = populations[i];
      voltage.set(values.v).needsUpdate = true;
      value.set(variable in values ? values[variable] : new Float32Array(value.count)).needsUpdate = true;
    });
    this.redraw();
  }

  /** The cell at a spot of the canvas: the one in front where several are under it, else the nearest within reach. */
  pick({ x, y }: Spot): CellRef | undefined {
    let best: { index: number; shown: number; miss: number; depth: number } | undefined;
    const point = new Vector3();
    for (const [index, cloud] of this.clouds.entries()) {
      for (let shown = 0; shown < cloud.voltage.count; shown++) {
        const depth = this.projectCell(cloud, shown, point);
        const radius = (cloud.diameter * this.shared.pixelsAtUnitDepth.value) / devicePixelRatio / depth / 2;
        const miss = Math.max(Math.sqrt((point.x - x) ** 2 + (point.y - y) ** 2) - radius, 0);
        if (
          depth > 0 &&
          miss < PICK_PIXELS &&
          (!best || miss < best.miss || (miss === best.miss && depth < best.depth))
        )
          best = { index, shown, miss, depth };
      }
    }
    if (!best) return undefined;
    const { name, stride } = this.populations[best.index];
    return { population: name, cell: best.shown * stride };
  }

  spotOf({ population, cell }: CellRef): Spot | undefined {
    const index = this.populations.findIndex(({ name }) => name === population);
    if (index < 0) return undefined;
    const [cloud, point] = [this.clouds[index], new Vector3()];
    return this.projectCell(
      cloud,
      Math.min(Math.round(cell / this.populations[index].stride), cloud.voltage.count - 1),
      point,
    ) > 0
      ? point
      : undefined;
  }

  /** Just in front of a population's disc. */
  labelSpot(index: number): Spot | undefined {
    const cloud = this.clouds.at(index);
    const point = cloud && new Vector3(cloud.centre, 0, cloud.radius + 0.1);
    return point && this.project(point) > 0 ? point : undefined;
  }

  override dispose(): void {
    this.clear();
    this.shared.colourMap.value.dispose();
    super.dispose();
  }

  protected aim(): void {
    const slope = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    const distance = Math.max(0.76 / slope, (1.3 * this.halfWidth) / (slope * this.camera.aspect));
    this.controls.target.set(0, -0.03, 0);
    this.camera.position.setFromSphericalCoords(distance + 0.25, 1, 0);
  }

  protected override resize(): void {
    super.resize();
    this.shared.pixelsAtUnitDepth.value = (this.canvas.height * this.camera.projectionMatrix.elements[5]) / 2;
  }

  private projectCell({ positions, voltage }: Cloud, shown: number, into: Vector3): number {
    const lift = LIFT_PER_MILLIVOLT * Math.min(Math.max(voltage.array[shown] - RESTING_VOLTAGE, -150), 150);
    return this.project(into.fromArray(positions, 3 * shown).setY(lift));
  }

  private clear(): void {
    for (const { points } of this.clouds.splice(0)) {
      points.removeFromParent().geometry.dispose();
      points.material.dispose();
    }
  }

  private build(counts: number[]): void {
    this.clear();
    const { discs, halfWidth } = layOut(counts);
    this.halfWidth = halfWidth;
    this.clouds = discs.map((disc, i) => {
      const [voltage, value] = [0, 1].map(() =>
        new BufferAttribute(new Float32Array(counts[i]), 1).setUsage(DynamicDrawUsage),
      );
      const geometry = new BufferGeometry()
        .setAttribute('position', new BufferAttribute(disc.positions, 3))
        .setAttribute('voltage', voltage)
        .setAttribute('value', value);
      const points = new Points(
        geometry,
        new ShaderMaterial({
          vertexShader,
          fragmentShader,
          uniforms: { ...this.shared, diameter: { value: disc.diameter } },
        }),
      );
      points.frustumCulled = false;
      this.scene.add(points);
      return { ...disc, points, voltage, value };
    });
    this.frameAll();
  }
}
