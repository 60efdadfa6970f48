/** Connections of one kind as they are drawn. A few are arrows, and many are plain arches. */
import { Vector3 } from 'three';
import type { PopulationView } from '../../../../core/neuron/live';
import type { Site } from '../watched';
import { heightAt, type Body } from './bodies';
import { CONNECTION_COLOURS, type ConnectionKind, type DrawnConnection } from './connections';
import { channelsOf, LIFT_PER_MILLIVOLT, rangeOf, RESTING_VOLTAGE, rods, type Drawn, type Uniforms } from './meshes';

const MAX_ARROWS = 200;
const MAX_FLAT = 12;
const UP = new Vector3(0, 1, 0);

export interface Wires extends Drawn {
  update(views: PopulationView[]): void;
}

export function wiresOf(kind: ConnectionKind, all: DrawnConnection[], bodies: Body[], uniforms: Uniforms): Wires {
  const endOf = (site: Site) => {
    const index = bodies.findIndex(({ name }) => name === site.population);
    const found = index < 0 ? undefined : bodies[index].locate(site);
    return found && { ...found, index, radius: bodies[index].sources ? 0 : bodies[index].partAt(0, 0, new Vector3()) };
  };
  const pairs = all
    .filter((connection) => connection.kind === kind)
    .flatMap((connection) => {
      const from = endOf(connection.from);
      const to = endOf(connection.to);
      return from && to ? [{ from, to }] : [];
    });
  const few = all.length <= MAX_ARROWS;
  const steps = few ? 14 : 6;
  const pointed = few && kind !== 'gap';
  const radius = few ? 0.008 / Math.sqrt(all.length) : 0;
  const ends: number[] = [];
  const shares: number[] = [];
  for (const { from, to } of pairs) {
    const span = to.position.clone().sub(from.position);
    const length = Math.max(span.length(), 1e-6);
    // Arches clear the cells between, and a bow to the side separates the two directions of a pair.
    const bow = pointed ? span.clone().cross(UP).multiplyScalar(0.6) : new Vector3();
    if (bodies[from.index].crowded && all.length > MAX_FLAT) bow.y += 0.7 * length;
    const add = (share: number, thickness: number): void => {
      const position = from.position.clone().addScaledVector(span, share);
      ends.push(...position.addScaledVector(bow, share * (1 - share)), thickness);
      shares.push(share);
    };
    const tail = Math.min(from.radius / length, 0.4);
    const tip = Math.max(1 - to.radius / length, 0.6);
    const head = pointed ? Math.min((0.025 + 8 * radius) / length, (tip - tail) / 2) : 0;
    for (let step = 0; step < steps; step++) {
      for (const end of [step, step + 1]) add(tail + ((tip - head - tail) * end) / steps, radius);
    }
    if (!pointed) continue;
    add(tip - head, 0.4 * head * length);
    add(tip, 0);
  }

  const opacity = Math.min(Math.max(3.5 / Math.sqrt(all.length), 0.12), 0.6);
  const drawn = rods(
    Float32Array.from(ends),
    { ...uniforms, valueRange: { value: rangeOf('v') }, liftPerMillivolt: { value: LIFT_PER_MILLIVOLT } },
    [...channelsOf(CONNECTION_COLOURS[kind]).map((byte) => byte / 255), opacity],
  );
  const each = shares.length / pairs.length;
  return {
    ...drawn,
    update(views) {
      pairs.forEach(({ from, to }, pair) => {
        const [source, target] = [from, to].map(({ index, shown }) => views[index].values.v[shown]);
        const low = heightAt(bodies[from.index], source);
        const high = heightAt(bodies[to.index], target);
        for (let at = pair * each; at < (pair + 1) * each; at++) {
          drawn.voltage.array[at] = RESTING_VOLTAGE + (low + shares[at] * (high - low)) / LIFT_PER_MILLIVOLT;
          drawn.value.array[at] = kind === 'gap' ? Math.max(source, target) : source;
        }
      });
      drawn.voltage.needsUpdate = drawn.value.needsUpdate = true;
    },
  };
}
