/** A skeleton as unbranched runs of one type, and where each hangs on another. */
import { gap, NO_LENGTH, SOMA, type Ball, type Point } from './skeleton';
import { somaChildren, type Soma } from './soma';

export interface Knot extends Ball {
  id: number;
  /** The length of the section up to here. */
  arc: number;
}

export interface Section {
  type: number;
  knots: Knot[];
  length: number;
  /** Absent in the first section. */
  anchor?: Anchor;
  /** Part of the soma, from which distances are measured. */
  central: boolean;
  /** Stands for a sphere, as a cylinder of the same area. */
  sphere?: Ball;
  /** Of its start, from the soma. */
  distance: number;
}

/** A place on a section. */
export interface Anchor {
  section: Section;
  arc: number;
  /** How many sections start here. */
  branches: number;
}

export interface Sections {
  /** Each comes after the one that it hangs on. */
  sections: Section[];
  /** Where each point is, by its id. */
  places: Map<number, Anchor>;
  /** From a spherical soma to the first point of a branch. These have no membrane and no resistance. */
  wires: [from: Ball, to: Point][];
}

function sectionThrough(start: Ball, run: Point[], central: boolean): Section {
  const knots: Knot[] = [{ x: start.x, y: start.y, z: start.z, radius: start.radius, id: -1, arc: 0 }];
  let arc = 0;
  for (const { x, y, z, radius, id } of run) {
    arc += gap(knots[knots.length - 1], { x, y, z, radius });
    knots.push({ x, y, z, radius, id, arc });
  }
  return { type: run[0].type, knots, length: arc, central, distance: 0 };
}

function sphereSection(sphere: Ball, root: Point): Section {
  const { x, y, z, radius } = sphere;
  const end = { ...root, x: x + radius, y, z, radius };
  return { ...sectionThrough({ x: x - radius, y, z, radius }, [end], true), sphere };
}

/** Branches do not break the soma, which would leave it in slivers. */
function runFrom(first: Point, central: boolean): Point[] {
  const run = [first];
  for (const point of run) {
    const next = central ? somaChildren(point) : point.children;
    if (next.length === 1 && next[0].type === first.type) run.push(next[0]);
  }
  return run;
}

export function sectionsOf(points: Point[], soma: Soma): Sections {
  const sections: Section[] = [];
  const places = new Map<number, Anchor>();
  const wires: Sections['wires'] = [];
  const inSoma = new Set(soma.points);
  const done = new Set([points[0]]);
  /** Points at the root, met before there is a section for them to lie on. */
  const waiting = [points[0]];

  if (soma.sphere) {
    const section = sphereSection(soma.sphere, points[0]);
    const middle = { section, arc: section.length / 2, branches: 0 };
    sections.push(section);
    for (const point of soma.points) {
      places.set(point.id, middle);
      done.add(point);
    }
  }

  for (const first of [...soma.points, ...points]) {
    const { parent } = first;
    if (!parent || done.has(first)) continue;
    const central = inSoma.has(first);
    const run = runFrom(first, central);
    for (const point of run) done.add(point);

    let start: Ball = parent.type === SOMA && first.type !== SOMA ? { ...parent, radius: first.radius } : parent;
    // As in NEURON, a branch of a single point keeps its joining segment, without which it would be nothing.
    if (soma.sphere && inSoma.has(parent) && (run.length > 1 || first.children.length > 1)) {
      wires.push([soma.sphere, first]);
      start = first;
    }
    const section = sectionThrough(start, run, central);
    const anchor = places.get(parent.id);
    if (section.length < NO_LENGTH) {
      for (const point of run) {
        if (anchor) places.set(point.id, anchor);
        else waiting.push(point);
      }
      continue;
    }

    if (anchor) {
      anchor.branches++;
      section.anchor = anchor;
      section.distance = anchor.section.central ? 0 : anchor.section.distance + anchor.arc;
    } else {
      const origin = { section, arc: 0, branches: 0 };
      for (const { id } of waiting) places.set(id, origin);
    }
    sections.push(section);
    let place = section.anchor ?? places.get(parent.id);
    for (const { id, arc } of section.knots.slice(1)) {
      // Points at one spot share an anchor, so that their branches share a joint.
      if (place?.section !== section || place.arc !== arc) place = { section, arc, branches: 0 };
      places.set(id, place);
    }
  }
  return { sections, places, wires };
}
