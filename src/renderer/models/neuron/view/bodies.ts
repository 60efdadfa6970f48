/** A body is one population as it is drawn: spheres, or the cones of its cells. */
import { Vector3 } from 'three';
import type { PopulationView } from '../../../../core/neuron/live';
import type { Site } from '../watched';
import type { PlacedPopulation } from './arrangement';
import type { Disc } from './discs';
import { LIFT_PER_MILLIVOLT, RESTING_VOLTAGE, rods, spheres, type Drawn, type Uniforms } from './meshes';

/** The site that a click hit. */
export interface HitSite extends Site {
  cone?: number;
}

export interface Body extends Drawn {
  name: string;
  /** The height that a mV raises a cell by. */
  lift: number;
  crowded?: boolean;
  /** For each value of the attributes, its index in the frame's arrays. It is absent where the two agree. */
  sources?: Uint32Array;
  /** The position of the population's name. */
  label: Vector3;
  /** The number of spheres or cones. */
  count: number;
  /** Puts the resting position of a sphere, or of one end of a cone, into `into`, and returns its radius. */
  partAt(part: number, end: 0 | 1, into: Vector3): number;
  hitAt(part: number): HitSite;
  /** Gives a site's resting position and its index in a frame, or undefined if its cell is not drawn. */
  locate(site: Site): { position: Vector3; shown: number } | undefined;
}

export const heightAt = ({ lift }: Body, voltage: number): number =>
  lift * Math.min(Math.max(voltage - RESTING_VOLTAGE, -150), 150);

/** Gives a lane's index in a frame, or that of the nearest lane which the frame has. */
export const nearestShown = ({ stride, values }: PopulationView): ((lane: number) => number) => {
  const last = values.v.length - 1;
  return (lane) => Math.min(Math.round(lane / stride), last);
};

function sphereBody(view: PopulationView, positions: Float32Array, diameter: number, lift: number, uniforms: Uniforms) {
  const { name, stride } = view;
  return {
    ...spheres(positions, { ...uniforms, diameter: { value: diameter }, liftPerMillivolt: { value: lift } }),
    name,
    lift,
    count: positions.length / 3,
    partAt(part: number, _: 0 | 1, into: Vector3) {
      into.fromArray(positions, 3 * part);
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
    locate: ({ cell }) => ({ position: new Vector3().fromArray(positions, 3 * shownOf(cell)), shown: shownOf(cell) }),
  };
}

export function placedBody(view: PopulationView, population: PlacedPopulation, uniforms: Uniforms): Body {
  const { name, positions, cones, tree, box } = population;
  const shownOf = nearestShown(view);
  const lift = population.flat ? LIFT_PER_MILLIVOLT : 0;
  const label = new Vector3((box.min.x + box.max.x) / 2, population.flat ? 0 : box.min.y, box.max.z + 0.03);
  if (!tree) {
    const shown = new Float32Array(3 * view.values.v.length).map(
      (_, i) => positions[3 * view.stride * Math.floor(i / 3) + (i % 3)],
    );
    return {
      ...sphereBody(view, shown, population.diameter * Math.sqrt(view.stride), lift, uniforms),
      label,
      crowded: population.crowded,
      locate: ({ cell }) => ({ position: new Vector3().fromArray(positions, 3 * cell), shown: shownOf(cell) }),
    };
  }

  const { coneCompartment, parent } = tree;
  const each = coneCompartment.length;
  const cells = positions.length / 3;
  const ends = new Float32Array(cones.length * cells).map(
    (_, i) => cones[i % cones.length] + (i % 4 < 3 ? positions[3 * Math.floor(i / cones.length) + (i % 4)] : 0),
  );
  // A cable's cone starts at the voltage of the one before, so that the raised cones meet.
  const sources = new Uint32Array(2 * each * cells).map((_, i) => {
    const own = coneCompartment[(i >> 1) % each];
    return shownOf(Math.floor((i >> 1) / each) * tree.count + (lift && i % 2 === 0 ? Math.max(parent[own], 0) : own));
  });
  return {
    ...rods(ends, { ...uniforms, liftPerMillivolt: { value: lift } }),
    name,
    lift,
    sources,
    label,
    count: each * cells,
    partAt(part, end, into) {
      into.fromArray(ends, 8 * part + 4 * end);
      return ends[8 * part + 4 * end + 3];
    },
    hitAt: (part) => ({
      population: name,
      cell: Math.floor(part / each),
      compartment: coneCompartment[part % each],
      cone: part % each,
    }),
    locate({ cell, compartment = tree.soma }) {
      if (cell >= cells) return undefined;
      const at = 8 * (cell * each + Math.max(coneCompartment.indexOf(compartment), 0));
      const position = new Vector3().fromArray(ends, at).lerp(new Vector3().fromArray(ends, at + 4), 0.5);
      return { position, shown: shownOf(cell * tree.count + compartment) };
    },
  };
}

/** Gives a body its heights and colours from a frame. A population that lacks the variable gets the lowest colour. */
export function updateBody({ voltage, value, sources }: Body, { values }: PopulationView, variable: string): void {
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
