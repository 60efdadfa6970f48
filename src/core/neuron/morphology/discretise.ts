/** Divides sections into compartments. */
import { present } from '../../assert';
import { formatCount } from '../../format';
import { refuse } from '../../problem';
import { MAX_COMPARTMENTS } from '../schema/morphology';
import { POINT_VALUES, type CompartmentTree } from './compartments';
import { partsOf, type SectionDivision } from './division';
import { areaOf, resistanceOf, type Frustum } from './frusta';
import type { Anchor, Knot, Section, SectionTree } from './sections';
import { AXON, NO_LENGTH, SOMA, type Ball } from './skeleton';

const atEnd = ({ section, arc }: Anchor): boolean => arc === 0 || arc === section.length;

const needsJoint = (anchor: Anchor): boolean => anchor.branches > 1 && atEnd(anchor);

function countCompartments(sections: Section[], parts: (section: Section) => number, path: string): number {
  const joints = new Set(sections.map(({ anchor }) => anchor).filter((anchor) => anchor && needsJoint(anchor)));
  const count = sections.reduce((sum, section) => sum + parts(section), joints.size);
  if (count <= MAX_COMPARTMENTS) return count;
  const remedy =
    joints.size + sections.length > MAX_COMPARTMENTS
      ? 'It has too many branches for any `maxLength`, so prune it.'
      : 'Raise `maxLength`, or check `unit`.';
  return refuse(
    `${path}.maxLength`,
    `The cell would have ${formatCount(count)} compartments, and the limit is ${formatCount(MAX_COMPARTMENTS)}. ${remedy}`,
  );
}

function between(a: Knot, b: Knot, arc: number): Knot {
  if (arc >= b.arc) return b;
  const mix = (key: keyof Ball): number => a[key] + ((b[key] - a[key]) * (arc - a.arc)) / (b.arc - a.arc);
  return { x: mix('x'), y: mix('y'), z: mix('z'), radius: mix('radius'), id: b.id, arc };
}

/** Visits the frusta of a section, split so that each lies in one of its equal parts. */
function slice({ knots, length }: Section, parts: number, visit: (part: number, a: Knot, b: Knot) => void): void {
  let part = 0;
  for (let i = 1; i < knots.length; i++) {
    let from = knots[i - 1];
    for (; part < parts - 1 && (length * (part + 1)) / parts < knots[i].arc; part++) {
      const to = between(knots[i - 1], knots[i], (length * (part + 1)) / parts);
      visit(part, from, to);
      from = to;
    }
    visit(part, from, knots[i]);
  }
}

/** Gives the sections from the soma to the farthest tip of the axon, or else of any branch. */
function trunkOf(sections: Section[]): Section[] {
  const branches = sections.filter(({ isSoma }) => !isSoma);
  const axon = branches.filter(({ type }) => type === AXON);
  let tip: Section | undefined;
  for (const section of axon.length > 0 ? axon : branches) {
    if (!tip || section.distance + section.length > tip.distance + tip.length) tip = section;
  }
  const trunk: Section[] = [];
  for (; tip && !tip.isSoma; tip = tip.distance > 0 ? tip.anchor?.section : undefined) trunk.push(tip);
  return trunk.reverse();
}

function sectionAt(trunk: Section[], distance: number): Section {
  let low = 0;
  let high = trunk.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (trunk[middle].distance <= distance) low = middle;
    else high = middle - 1;
  }
  return trunk[low];
}

/** `path` is the morphology's key in the experiment. */
export function discretise(tree: SectionTree, division: SectionDivision, path: string): CompartmentTree {
  const { sections, anchors, wires, groups = [], stretches } = tree;
  const counts = new Map(sections.map((section) => [section, partsOf(section, division)]));
  const countOf = (section: Section): number => present(counts.get(section), 'section');
  const count = countCompartments(sections, countOf, path);
  const points = new Float64Array(POINT_VALUES * count);
  const jointsOf = new Map<Section, number[]>();
  const parent = new Int32Array(count);
  const type = new Int32Array(count);
  const [area, ownResistance, parentResistance, farResistance, distance, halfLength, diameter] = Array.from(
    { length: 7 },
    () => new Float64Array(count),
  );
  const atParentStart = new Uint8Array(count);
  const frusta = Array.from({ length: 2 * count }, (): Frustum[] => []);
  const firsts = new Map<Section, number>();
  const joints = new Map<Anchor, number>();
  const cones: number[] = [];
  const coneCompartment: number[] = [];
  const coneNode: number[] = [];
  let next = 0;

  const compartmentAt = (section: Section, arc: number): number => {
    const parts = countOf(section);
    return present(firsts.get(section), 'section') + Math.min(parts - 1, Math.floor((arc / section.length) * parts));
  };
  const draw = (a: Ball, b: Ball, compartment: number, id: number): void => {
    cones.push(a.x, a.y, a.z, a.radius, b.x, b.y, b.z, b.radius);
    coneCompartment.push(compartment);
    coneNode.push(id);
  };
  const attach = (i: number, anchor: Anchor): void => {
    parent[i] = compartmentAt(anchor.section, anchor.arc);
    if (atEnd(anchor)) parentResistance[i] = (anchor.arc === 0 ? ownResistance : farResistance)[parent[i]];
    atParentStart[i] = Number(anchor.arc === 0);
  };

  for (const section of sections) {
    const { anchor, isSoma, sphere, length } = section;
    if (anchor && needsJoint(anchor) && !joints.has(anchor)) {
      attach(next, anchor);
      type[next] = anchor.section.type;
      distance[next] = section.distance;
      const { x, y, z, radius } = section.knots[0];
      points.set([x, y, z, x, y, z, x, y, z], POINT_VALUES * next);
      diameter[next] = 2 * radius;
      jointsOf.set(anchor.section, [...(jointsOf.get(anchor.section) ?? []), next]);
      joints.set(anchor, next++);
    }
    const first = next;
    const parts = countOf(section);
    firsts.set(section, first);
    next += parts;
    slice(section, 2 * parts, (half, a, b) => {
      const i = first + (half >> 1);
      const frustum = {
        start: section.distance + a.arc,
        length: b.arc - a.arc,
        startRadius: a.radius,
        endRadius: b.radius,
      };
      frusta[2 * first + half].push(frustum);
      if (frusta[2 * first + half].length === 1) points.set([a.x, a.y, a.z], POINT_VALUES * i + 3 * (half % 2));
      points.set([b.x, b.y, b.z], POINT_VALUES * i + 6);
      diameter[i] += ((a.radius + b.radius) * frustum.length * parts) / length;
      area[i] += areaOf(frustum);
      (half % 2 ? farResistance : ownResistance)[i] += resistanceOf(frustum);
    });
    if (sphere) draw(sphere, sphere, first, section.knots[1].id);
    else {
      slice(section, parts, (part, a, b) => {
        if (b.arc - a.arc >= NO_LENGTH) draw(a, b, first + part, b.id);
      });
    }
    for (let i = first; i < next; i++) {
      type[i] = section.type;
      halfLength[i] = isSoma || sphere ? 0 : length / parts / 2;
      distance[i] = isSoma ? 0 : section.distance + (sphere ? 0 : ((i - first + 0.5) * length) / parts);
      parent[i] = i - 1;
      if (i > first) parentResistance[i] = farResistance[i - 1];
    }
    const joint = anchor && joints.get(anchor);
    if (joint !== undefined) parent[first] = joint;
    else if (anchor) attach(first, anchor);
  }

  const bySwcId = new Map<number, number>();
  anchors.forEach(({ section, arc }, id) => bySwcId.set(id, compartmentAt(section, arc)));
  for (const [{ x, y, z }, to] of wires) {
    draw({ x, y, z, radius: to.radius }, to, present(bySwcId.get(to.id), 'point'), to.id);
  }
  const soma = sections[0].type === SOMA ? compartmentAt(sections[0], sections[0].length / 2) : 0;
  const compartmentsIn = (section: Section): number[] => [
    ...Array.from({ length: countOf(section) }, (_, i) => present(firsts.get(section), 'section') + i),
    ...(jointsOf.get(section) ?? []),
  ];
  const trunk = trunkOf(sections);
  const tip = trunk.at(-1);
  return {
    count,
    parent,
    area,
    ownResistance,
    parentResistance,
    atParentStart,
    type,
    distance,
    halfLength,
    diameter,
    points,
    groups: new Map([...groups].map(([name, members]) => [name, () => new Set(members().flatMap(compartmentsIn))])),
    frustaOf: (i, half) => frusta[2 * i + half],
    soma,
    at(share) {
      if (!tip || share <= 0) return soma;
      const along = share * (tip.distance + tip.length);
      const section = sectionAt(trunk, along);
      return compartmentAt(section, along - section.distance);
    },
    ofNode: (id) => bySwcId.get(id),
    branches: [...(stretches?.keys() ?? [])].filter((name) => typeof name === 'string'),
    along(name, share) {
      const stretch = stretches?.get(name);
      return stretch && compartmentAt(stretch.section, stretch.from + share * (stretch.to - stretch.from));
    },
    warnings: [],
    cones: Float32Array.from(cones),
    coneCompartment: Int32Array.from(coneCompartment),
    coneNode: Float64Array.from(coneNode),
  };
}
