/** Divides a skeleton into sections, as in NEURON: unbranched runs of one type. */
import { separation, NO_LENGTH, SOMA, type Ball, type Vertex } from './skeleton';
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
  /** Where the section is attached to its parent. The first section has no anchor. */
  anchor?: Anchor;
  /** The section is part of the soma, from which distances are measured. */
  isSoma: boolean;
  /** The sphere that the section stands for, as a cylinder of the same area. */
  sphere?: Ball;
  /** The path distance of the section's start from the soma. */
  distance: number;
  /** The number of compartments, where the file or the experiment gives it. */
  parts?: number;
}

/** A location on a section. */
export interface Anchor {
  section: Section;
  arc: number;
  /** How many sections start here. */
  branches: number;
}

export interface SectionTree {
  /** Each section comes after its parent. */
  sections: Section[];
  /** The location of each vertex, by its id. */
  anchors: Map<number, Anchor>;
  /** The lines from a spherical soma to the first vertex of a branch. They have no membrane and no resistance. */
  wires: [from: Ball, to: Vertex][];
  /** The sections of each named group. */
  groups?: Map<string, () => Section[]>;
  /** The stretch of a section that each NeuroML segment or named branch is. */
  stretches?: Map<number | string, { section: Section; from: number; to: number }>;
}

export function sectionThrough(start: Ball, run: (Ball & Pick<Vertex, 'id' | 'type'>)[], isSoma: boolean): Section {
  const knots: Knot[] = [{ x: start.x, y: start.y, z: start.z, radius: start.radius, id: -1, arc: 0 }];
  let arc = 0;
  for (const { x, y, z, radius, id } of run) {
    arc += separation(knots[knots.length - 1], { x, y, z, radius });
    knots.push({ x, y, z, radius, id, arc });
  }
  return { type: run[0].type, knots, length: arc, isSoma, distance: 0 };
}

export function sphereSection(sphere: Ball, root: Pick<Vertex, 'id' | 'type'>): Section {
  const { x, y, z, radius } = sphere;
  const end = { ...root, x: x + radius, y, z, radius };
  return { ...sectionThrough({ x: x - radius, y, z, radius }, [end], true), sphere };
}

/** Makes a function that starts a section from a place on another. Sections that start at one place share its anchor. */
export function attaching(): (section: Section, parent: Section, arc: number) => void {
  const known = new Map<Section, Map<number, Anchor>>();
  return (section, parent, arc) => {
    const anchors = known.get(parent) ?? new Map<number, Anchor>();
    const anchor = (arc === 0 ? parent.anchor : undefined) ?? anchors.get(arc) ?? { section: parent, arc, branches: 0 };
    known.set(parent, anchors.set(arc, anchor));
    anchor.branches++;
    section.anchor = anchor;
    section.distance = parent.isSoma ? 0 : parent.distance + (parent.sphere ? 0 : arc);
  };
}

/** Follows the vertices to the end of a section. Branches do not break the soma, which would leave it in slivers. */
function runFrom(first: Vertex, isSoma: boolean, branchStarts?: Set<number>): Vertex[] {
  const run = [first];
  for (const vertex of run) {
    const next = isSoma ? somaChildren(vertex) : vertex.children;
    if (next.length === 1 && next[0].type === first.type && !branchStarts?.has(next[0].id)) run.push(next[0]);
  }
  return run;
}

export function sectionsOf(vertices: Vertex[], soma: Soma, branchStarts?: Set<number>): SectionTree {
  const sections: Section[] = [];
  const anchors = new Map<number, Anchor>();
  const wires: SectionTree['wires'] = [];
  const inSoma = new Set(soma.vertices);
  const done = new Set([vertices[0]]);
  /** The vertices at the root that are met before there is a section for them to lie on. */
  const waiting = [vertices[0]];

  if (soma.sphere) {
    const section = sphereSection(soma.sphere, vertices[0]);
    const middle = { section, arc: section.length / 2, branches: 0 };
    sections.push(section);
    for (const vertex of soma.vertices) {
      anchors.set(vertex.id, middle);
      done.add(vertex);
    }
  }

  for (const first of [...soma.vertices, ...vertices]) {
    const { parent } = first;
    if (!parent || done.has(first)) continue;
    const isSoma = inSoma.has(first);
    const run = runFrom(first, isSoma, branchStarts);
    for (const vertex of run) done.add(vertex);

    const startsAnew = branchStarts?.has(first.id) || (parent.type === SOMA && first.type !== SOMA);
    let start: Ball = startsAnew ? { ...parent, radius: first.radius } : parent;
    // As in NEURON, a branch of a single vertex keeps its joining segment, without which it would be nothing.
    if (soma.sphere && inSoma.has(parent) && (run.length > 1 || first.children.length > 1)) {
      wires.push([soma.sphere, first]);
      start = first;
    }
    const section = sectionThrough(start, run, isSoma);
    const anchor = anchors.get(parent.id);
    if (section.length < NO_LENGTH) {
      for (const vertex of run) {
        if (anchor) anchors.set(vertex.id, anchor);
        else waiting.push(vertex);
      }
      continue;
    }

    if (anchor) {
      anchor.branches++;
      section.anchor = anchor;
      section.distance = anchor.section.isSoma ? 0 : anchor.section.distance + anchor.arc;
    } else {
      const origin = { section, arc: 0, branches: 0 };
      for (const { id } of waiting) anchors.set(id, origin);
    }
    sections.push(section);
    let current = section.anchor ?? anchors.get(parent.id);
    for (const { id, arc } of section.knots.slice(1)) {
      // Vertices at one spot share an anchor, so that their branches share a joint.
      if (current?.section !== section || current.arc !== arc) current = { section, arc, branches: 0 };
      anchors.set(id, current);
    }
  }
  return { sections, anchors, wires };
}
