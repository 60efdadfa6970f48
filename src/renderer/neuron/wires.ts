/** Connections of one kind as they are drawn. A few are arrows that bow aside, and many are straight lines. */
import { Vector3, type IUniform } from 'three';
import type { PopulationView } from '../../core/messages';
import { heightAt, type Body } from './bodies';
import { LINK_KINDS, type Link, type LinkKind } from './links';
import { channelsOf, LIFT_PER_MILLIVOLT, rangeOf, RESTING_VOLTAGE, rods, type Drawn } from './meshes';
import type { Site } from './watched';

const MAX_ARROWS = 200;
const ARROW_STEPS = 14;
const UP = new Vector3(0, 1, 0);

export interface Wires extends Drawn {
  paint(views: PopulationView[]): void;
}

export function wiresOf(kind: LinkKind, all: Link[], bodies: Body[], uniforms: Record<string, IUniform>): Wires {
  const endOf = (site: Site) => {
    const index = bodies.findIndex(({ name }) => name === site.population);
    const found = index < 0 ? undefined : bodies[index].locate(site);
    return found && { ...found, index, radius: bodies[index].sources ? 0 : bodies[index].partAt(0, 0, new Vector3()) };
  };
  const pairs = all
    .filter((link) => link.kind === kind)
    .flatMap((link) => {
      const [from, to] = [endOf(link.from), endOf(link.to)];
      return from && to ? [{ from, to }] : [];
    });
  const steps = all.length <= MAX_ARROWS ? ARROW_STEPS : 1;
  const radius = steps > 1 ? 0.008 / Math.sqrt(all.length) : 0;
  const ends: number[] = [];
  const shares: number[] = [];
  for (const { from, to } of pairs) {
    const span = to.point.clone().sub(from.point);
    const bow = kind === 'gap' ? new Vector3() : span.clone().cross(UP).multiplyScalar(0.6);
    const add = (share: number, thickness: number): void => {
      ends.push(
        ...from.point
          .clone()
          .addScaledVector(span, share)
          .addScaledVector(bow, share * (1 - share)),
        thickness,
      );
      shares.push(share);
    };
    const pointed = steps > 1 && kind !== 'gap';
    const length = Math.max(span.length(), 1e-6);
    const tip = pointed ? Math.max(1 - to.radius / length, 0.5) : 1;
    const head = pointed ? Math.min((0.025 + 8 * radius) / length, 0.25) : 0;
    for (let step = 0; step < steps; step++) {
      add(((tip - head) * step) / steps, radius);
      add(((tip - head) * (step + 1)) / steps, radius);
    }
    if (!pointed) continue;
    add(tip - head, 0.4 * head * length);
    add(tip, 0);
  }

  const opacity = Math.min(Math.max(3 / Math.sqrt(all.length), 0.09), 0.55);
  const drawn = rods(
    Float32Array.from(ends),
    { ...uniforms, valueRange: { value: rangeOf('v') }, liftPerMillivolt: { value: LIFT_PER_MILLIVOLT } },
    [...channelsOf(LINK_KINDS[kind]).map((byte) => byte / 255), opacity],
  );
  const each = shares.length / pairs.length;
  return {
    ...drawn,
    paint(views) {
      pairs.forEach(({ from, to }, pair) => {
        const [source, target] = [from, to].map(({ index, shown }) => views[index].values.v[shown]);
        const [low, high] = [heightAt(bodies[from.index], source), heightAt(bodies[to.index], target)];
        for (let at = pair * each; at < (pair + 1) * each; at++) {
          drawn.voltage.array[at] = RESTING_VOLTAGE + (low + shares[at] * (high - low)) / LIFT_PER_MILLIVOLT;
          drawn.value.array[at] = kind === 'gap' ? Math.max(source, target) : source;
        }
      });
      drawn.voltage.needsUpdate = drawn.value.needsUpdate = true;
    },
  };
}
