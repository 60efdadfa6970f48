/** One population as it is drawn: spheres, or the pieces of its cells. */
import { Vector3, type IUniform } from 'three';
import type { PopulationView } from '../../../../core/neuron/live';
import type { Group } from './arrangement';
import type { Disc } from './discs';
import { LIFT_PER_MILLIVOLT, RESTING_VOLTAGE, rods, spheres, type Drawn } from './meshes';
import type { Site } from '../watched';

/** What a click hit. */
export interface Hit extends Site {
  cone?: number;
}

export interface Body extends Drawn {
  name: string;
  /** Height for each mV. */
  lift: number;
  crowded?: boolean;
  /** For each value of the attributes, its place in the frame's arrays. Absent where the two agree. */
  sources?: Uint32Array;
  /** Where its name stands. */
  label: Vector3;
  /** How many spheres or pieces there are. */
  count: number;
  /** Puts the resting place of a part, or of one end of a piece, into `point`, and returns its radius. */
  partAt(part: number, end: 0 | 1, point: Vector3): number;
  hitAt(part: number): Hit;
  /** The resting place of a site, and where a frame has its voltage. Nothing if its cell is not drawn. */
  locate(site: Site): { point: Vector3; shown: number } | undefined;
}

export const heightAt = ({ lift }: Body, voltage: number): number =>
  lift * Math.min(Math.max(voltage - RESTING_VOLTAGE, -150), 150);

type Uniforms = Record<string, IUniform>;

/** Where a frame has an element, or the nearest that it has. */
export const nearestShown = ({ stride, values }: PopulationView): ((element: number) => number) => {
  const last = values.v.length - 1;
  return (element) => Math.min(Math.round(element / stride), last);
};

function sphereBody(view: PopulationView, positions: Float32Array, diameter: number, lift: number, uniforms: Uniforms) {
  const { name, stride } = view;
  return {
    ...spheres(positions, { ...uniforms, diameter: { value: diameter }, liftPerMillivolt: { value: lift } }),
    name,
    lift,
    count: positions.length / 3,
    partAt(part: number, _: 0 | 1, point: Vector3) {
      point.fromArray(positions, 3 * part);
      return diameter / 2;
    },
    hitAt: (part: number) => ({ population: name, cell: part * stride }),
  };
}

export function discBody(
  view: PopulationView,
  { positions, diameter, centre, radius }: Disc,
  uniforms: Uniforms,
): Body {
  const shownOf = nearestShown(view);
  return {
    ...sphereBody(view, positions, diameter, LIFT_PER_MILLIVOLT, uniforms),
    label: new Vector3(centre, 0, radius + 0.1),
    locate: ({ cell }) => ({ point: new Vector3().fromArray(positions, 3 * shownOf(cell)), shown: shownOf(cell) }),
  };
}

export function placedBody(view: PopulationView, group: Group, uniforms: Uniforms): Body {
  const { name, positions, cones, shape, box } = group;
  const shownOf = nearestShown(view);
  const lift = group.flat ? LIFT_PER_MILLIVOLT : 0;
  const label = new Vector3((box.min.x + box.max.x) / 2, group.flat ? 0 : box.min.y, box.max.z + 0.03);
  if (!shape) {
    const shown = new Float32Array(3 * view.values.v.length).map(
      (_, i) => positions[3 * view.stride * Math.floor(i / 3) + (i % 3)],
    );
    return {
      ...sphereBody(view, shown, group.diameter * Math.sqrt(view.stride), lift, uniforms),
      label,
      crowded: group.crowded,
      locate: ({ cell }) => ({ point: new Vector3().fromArray(positions, 3 * cell), shown: shownOf(cell) }),
    };
  }

  const { coneCompartment, parent } = shape;
  const [each, cells] = [coneCompartment.length, positions.length / 3];
  const ends = new Float32Array(cones.length * cells).map(
    (_, i) => cones[i % cones.length] + (i % 4 < 3 ? positions[3 * Math.floor(i / cones.length) + (i % 4)] : 0),
  );
  // A cable's piece starts at the voltage of the one before, so that the raised pieces meet.
  const sources = new Uint32Array(2 * each * cells).map((_, i) => {
    const own = coneCompartment[(i >> 1) % each];
    return shownOf(Math.floor((i >> 1) / each) * shape.count + (lift && i % 2 === 0 ? Math.max(parent[own], 0) : own));
  });
  return {
    ...rods(ends, { ...uniforms, liftPerMillivolt: { value: lift } }),
    name,
    lift,
    sources,
    label,
    count: each * cells,
    partAt(part, end, point) {
      point.fromArray(ends, 8 * part + 4 * end);
      return ends[8 * part + 4 * end + 3];
    },
    hitAt: (part) => ({
      population: name,
      cell: Math.floor(part / each),
      compartment: coneCompartment[part % each],
      cone: part % each,
    }),
    locate({ cell, compartment = shape.soma }) {
      if (cell >= cells) return undefined;
      const at = 8 * (cell * each + Math.max(coneCompartment.indexOf(compartment), 0));
      const point = new Vector3().fromArray(ends, at).lerp(new Vector3().fromArray(ends, at + 4), 0.5);
      return { point, shown: shownOf(cell * shape.count + compartment) };
    },
  };
}

/** A population that lacks the variable gets the lowest colour. */
export function paint({ voltage, value, sources }: Body, { values }: PopulationView, variable: string): void {
  for (const [attribute, name] of [
    [voltage, 'v'],
    [value, variable],
  ] as const) {
    const from = values[name];
    if (!(name in values)) attribute.array.fill(0);
    else if (sources) sources.forEach((source, i) => (attribute.array[i] = from[source]));
    else attribute.set(from);
    attribute.needsUpdate = true;
  }
}
