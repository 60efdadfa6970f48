/** Reads a `<morphology>`: its segments, and the groups that hold them. */
import { quote, suggest } from '../../problem';
import { MAX_COMPARTMENTS } from '../schema/morphology';
import { allow, atMostOne, childrenOf, fail, onlyChild, optional, required, type NeuromlElement } from './element';
import { amount, positive, tidy } from './quantities';

interface SegmentEnd {
  x: number;
  y: number;
  z: number;
  radius: number;
}

export interface NeuromlSegment {
  id: number;
  parent?: NeuromlSegment;
  /** Where on its parent the segment starts, from 0 to 1. */
  fraction: number;
  proximal: SegmentEnd;
  distal: SegmentEnd;
  length: number;
  /** The path length from the root's start to this segment's, in um. */
  distance: number;
  element: NeuromlElement;
}

/** The ids by which the Gene Ontology and NeuroLex mark groups. */
const CABLE = 'sao864921383';
const SWC_TYPES: [type: number, lexicon: string, name: RegExp][] = [
  [1, 'GO:0043025', /^soma(_group|tic)?$/i],
  [2, 'GO:0030424', /^axon(_group|al)?$/i],
  [4, '', /^apic(al)?(_dends|_dendrites?|_group)?$/i],
];
const BASAL = 3;

function readEnd(end: NeuromlElement): SegmentEnd {
  allow(end, ['x', 'y', 'z', 'diameter']);
  const [x, y, z] = ['x', 'y', 'z'].map((axis) => amount(end, axis));
  return { x, y, z, radius: positive(end, 'diameter') / 2 };
}

function readSegment(element: NeuromlElement, parent: NeuromlSegment | undefined): NeuromlSegment {
  allow(element, ['name'], ['parent', 'proximal', 'distal']);
  const link = atMostOne(childrenOf(element, 'parent'));
  if (link) allow(link, ['segment', 'fractionAlong']);
  const fraction = link && optional(link, 'fractionAlong') !== undefined ? amount(link, 'fractionAlong') : 1;
  if (link && !(fraction >= 0 && fraction <= 1)) fail(link, 'needs a fractionAlong from 0 to 1.');
  const mix = (key: keyof SegmentEnd): number =>
    parent ? parent.proximal[key] * (1 - fraction) + parent.distal[key] * fraction : 0;
  const proximal =
    parent && childrenOf(element, 'proximal').length === 0
      ? { x: mix('x'), y: mix('y'), z: mix('z'), radius: mix('radius') }
      : readEnd(onlyChild(element, 'proximal'));
  const distal = readEnd(onlyChild(element, 'distal'));
  const length = Math.hypot(distal.x - proximal.x, distal.y - proximal.y, distal.z - proximal.z);
  const distance = parent ? parent.distance + fraction * parent.length : 0;
  return { id: amount(element, 'id'), parent, fraction, proximal, distal, length, distance, element };
}

/** Gives the segments with each after its parent. */
function readSegments(morphology: NeuromlElement): NeuromlSegment[] {
  const elements = childrenOf(morphology, 'segment');
  const children = new Map<number | undefined, NeuromlElement[]>();
  const ids = new Set<number>();
  for (const element of elements) {
    if (ids.size === ids.add(amount(element, 'id')).size) fail(element, 'has the id of another. Give each its own.');
    const link = childrenOf(element, 'parent').at(0);
    const parent = link && amount(link, 'segment');
    children
      .set(parent, children.get(parent) ?? [])
      .get(parent)
      ?.push(element);
  }
  const [root, second] = (children.get(undefined) ?? []) as (NeuromlElement | undefined)[];
  if (!root) fail(morphology, 'needs a <segment> with no parent.');
  if (second) fail(second, `has no parent, and neither has the segment on line ${root.line}. A cell has one root.`);
  const segments = [readSegment(root, undefined)];
  for (const parent of segments)
    for (const element of children.get(parent.id) ?? []) segments.push(readSegment(element, parent));
  const reached = new Set(segments.map(({ element }) => element));
  const loose = elements.find((element) => !reached.has(element));
  if (loose) fail(loose, 'is not joined to the root. Correct its <parent>.');
  return segments;
}

export class NeuromlMorphology {
  readonly segments: NeuromlSegment[];
  readonly groups: Map<string, NeuromlElement>;
  private readonly ids: Set<number>;
  private readonly members = new Map<NeuromlElement, Set<number> | undefined>();

  constructor(morphology: NeuromlElement) {
    allow(morphology, [], ['segment', 'segmentGroup'], MAX_COMPARTMENTS);
    this.segments = readSegments(morphology);
    this.ids = new Set(this.segments.map(({ id }) => id));
    this.groups = new Map(childrenOf(morphology, 'segmentGroup').map((group) => [required(group, 'id'), group]));
  }

  /** The membrane area of the first segment, in um2. */
  get area(): number {
    const [{ proximal: a, distal: b, length, element }] = this.segments;
    if (length > 0) return tidy(Math.PI * (a.radius + b.radius) * Math.hypot(length, a.radius - b.radius));
    if (a.radius !== b.radius) fail(element, 'has no length, so it is a sphere. Give both ends the same diameter.');
    return tidy(4 * Math.PI * a.radius ** 2);
  }

  /** Gives the segments that an element's `segment` or `segmentGroup` names, which by default are all. */
  segmentsAt(element: NeuromlElement, depth = 0): Set<number> {
    if (optional(element, 'segment') !== undefined) {
      const id = amount(element, 'segment');
      return this.ids.has(id) ? new Set([id]) : fail(element, 'names no segment of this cell.');
    }
    const name = optional(element, 'segmentGroup') ?? 'all';
    const group = this.groups.get(name);
    if (name === 'all') return this.ids;
    if (!group) fail(element, `names no segmentGroup with ${quote(name)}. ${suggest(name, [...this.groups.keys()])}`);
    return this.membersOf(group, depth);
  }

  membersOf(group: NeuromlElement, depth = 0): Set<number> {
    const known = this.members.get(group);
    if (known) return known;
    if (this.members.has(group) || depth > 300) fail(group, 'includes itself, or its groups nest too deeply.');
    this.members.set(group, undefined);
    try {
      allow(group, [], ['member', 'include', 'inhomogeneousParameter'], MAX_COMPARTMENTS);
      const members = new Set(
        childrenOf(group, 'member', 'include').flatMap((child) => [...this.segmentsAt(child, depth + 1)]),
      );
      this.members.set(group, members);
      return members;
    } finally {
      if (!this.members.get(group)) this.members.delete(group);
    }
  }

  /**
   * Gives each segment its SWC type, and a key that it shares with those that may lie in one section with it: the segments
   * of one cable that the same other groups hold. `share` is the part of the cable's divisions that each um takes.
   */
  classify(): Map<number, { type: number; key: string; share?: number }> {
    const classes = new Map(
      this.segments.map(({ id, parent }) => [
        id,
        { type: parent ? BASAL : 1, key: '', share: undefined as number | undefined },
      ]),
    );
    const lengths = new Map(this.segments.map(({ id, length }) => [id, length]));
    const readable = [...this.groups].filter(([, group]) => childrenOf(group, 'path', 'subTree').length === 0);
    readable.forEach(([name, group], i) => {
      const members = [...this.membersOf(group)];
      const lexicon = optional(group, 'neuroLexId');
      const type = SWC_TYPES.find(([, id, pattern]) => id === lexicon || pattern.test(name))?.[0];
      const divisions = Number(group.properties.numberInternalDivisions ?? 1);
      if (!Number.isInteger(divisions) || divisions < 1)
        fail(group, 'needs a whole numberInternalDivisions, from 1 up.');
      const length = members.reduce((sum, id) => sum + (lengths.get(id) ?? 0), 0);
      for (const own of members.flatMap((id) => classes.get(id) ?? [])) {
        own.key += `${i} `;
        own.type = type ?? own.type;
        if (lexicon === CABLE) own.share = divisions / length;
      }
    });
    return classes;
  }
}

const known = new WeakMap<NeuromlElement, NeuromlMorphology>();

export function readMorphology(element: NeuromlElement): NeuromlMorphology {
  const morphology = known.get(element) ?? new NeuromlMorphology(element);
  known.set(element, morphology);
  return morphology;
}
