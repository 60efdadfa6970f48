/** Reads the one segment of a cell, and the segment groups that hold it. */
import { quote, suggest } from '../../problem';
import { allow, childrenOf, fail, onlyChild, optional, required, type NeuromlElement } from './element';
import { amount, positive, tidy } from './quantities';

export interface NeuromlSegment {
  /** The membrane area, in um2. */
  area: number;
  /** Says whether an element's `segment` or `segmentGroup` includes the segment. */
  has(element: NeuromlElement): boolean;
}

function areaOf(segment: NeuromlElement): number {
  allow(segment, ['name'], ['proximal', 'distal']);
  const [a, b] = ['proximal', 'distal'].map((tag) => {
    const end = onlyChild(segment, tag);
    allow(end, ['x', 'y', 'z', 'diameter']);
    return { at: ['x', 'y', 'z'].map((axis) => amount(end, axis)), radius: positive(end, 'diameter') / 2 };
  });
  const length = Math.hypot(...a.at.map((x, i) => x - b.at[i]));
  if (length > 0) return Math.PI * (a.radius + b.radius) * Math.hypot(length, a.radius - b.radius);
  if (a.radius !== b.radius) fail(segment, 'has no length, so it is a sphere. Give both ends the same diameter.');
  return 4 * Math.PI * a.radius ** 2;
}

export function readSegment(morphology: NeuromlElement): NeuromlSegment {
  const second = childrenOf(morphology, 'segment').at(1);
  if (second) fail(second, 'is a second segment. Only one is supported: give a shape as SWC, in cell.morphology.');
  allow(morphology, [], ['segment', 'segmentGroup']);
  const segment = onlyChild(morphology, 'segment');
  const groups = new Map(childrenOf(morphology, 'segmentGroup').map((group) => [required(group, 'id'), group]));

  const has = (element: NeuromlElement, seen: Set<NeuromlElement>): boolean => {
    const id = optional(element, 'segment');
    const name = optional(element, 'segmentGroup') ?? 'all';
    if (id !== undefined) return id === required(segment, 'id') || fail(element, `names no segment of this cell.`);
    if (name === 'all') return true;
    const group = groups.get(name);
    if (!group) fail(element, `names no segmentGroup with ${quote(name)}. ${suggest(name, [...groups.keys()])}`);
    if (seen.has(group)) return false;
    allow(group, [], ['member', 'include']);
    return group.children.some((child) => has(child, seen.add(group)));
  };
  const known = new Map<NeuromlElement, boolean>();
  const hasOnce = (element: NeuromlElement): boolean => {
    const found = known.get(element) ?? has(element, new Set());
    known.set(element, found);
    return found;
  };
  return { area: tidy(areaOf(segment)), has: hasOnce };
}
