/** Turns an SWC file's rows into a tree of vertices that is rooted at the soma, with lengths in um. */
import type { SwcPoint } from './swc';

export const SOMA = 1;
export const AXON = 2;
const UNDEFINED = 0;
const FORK = 5;
const END = 6;

/** Lengths below this many um count as none. */
export const NO_LENGTH = 1e-4;

export interface Ball {
  x: number;
  y: number;
  z: number;
  radius: number;
}

export interface Vertex extends Ball {
  id: number;
  type: number;
  line: number;
  parent?: Vertex;
  /** The children are in the order of their ids. */
  children: Vertex[];
}

export const separation = (a: Ball, b: Ball): number => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** Finds the first row of the soma that holds the widest soma row, or else the file's root. */
function rootOf(rows: SwcPoint[]): number {
  let root = -1;
  rows.forEach(({ type, radius }, i) => {
    if (type === SOMA && (root < 0 || radius > rows[root].radius)) root = i;
  });
  if (root < 0) return rows.findIndex(({ parent }) => parent < 0);
  while (rows[root].parent >= 0 && rows[rows[root].parent].type === SOMA) root = rows[root].parent;
  return root;
}

/** navis marks forks with 5 and tips with 6, whatever part of the cell they are in. */
function marksForksAndEnds(rows: SwcPoint[]): boolean {
  const children = new Int32Array(rows.length);
  for (const { parent } of rows) if (parent >= 0) children[parent]++;
  return rows.every(
    ({ type, parent }, i) => parent < 0 || ((type !== FORK || children[i] > 1) && (type !== END || children[i] === 0)),
  );
}

function replaceMarks(vertices: Vertex[]): void {
  const isMark = ({ type }: Vertex): boolean => type === FORK || type === END;
  const isNeurite = (vertex: Vertex): boolean => vertex.type !== SOMA && !isMark(vertex);
  const marks = vertices.filter(isMark);
  for (const vertex of marks) if (vertex.parent && isNeurite(vertex.parent)) vertex.type = vertex.parent.type;
  for (const vertex of marks.toReversed()) {
    if (isMark(vertex)) vertex.type = vertex.children.find(isNeurite)?.type ?? vertex.type;
  }
  for (const vertex of marks) {
    if (isMark(vertex)) vertex.type = vertex.parent && isNeurite(vertex.parent) ? vertex.parent.type : UNDEFINED;
  }
}

/** Gives the vertices with the root first, and each after its parent. */
export function skeletonOf(rows: SwcPoint[], unit: number): Vertex[] {
  const all = rows.map(({ id, type, line, x, y, z, radius }): Vertex => ({
    id,
    type,
    line,
    x: x * unit,
    y: y * unit,
    z: z * unit,
    radius: radius * unit,
    parent: undefined,
    children: [],
  }));
  const root = rootOf(rows);
  const parents = rows.map(({ parent }) => parent);
  for (let i = root, from = -1; i >= 0; from = i, i = rows[i].parent) parents[i] = from;
  all.forEach((vertex, i) => {
    if (i === root) return;
    vertex.parent = all[parents[i]];
    vertex.parent.children.push(vertex);
  });
  const vertices = [all[root]];
  for (const vertex of vertices) for (const child of vertex.children) vertices.push(child);
  if (marksForksAndEnds(rows)) replaceMarks(vertices);
  return vertices;
}

/** Gives each vertex without a radius that of the nearest with one, but never from soma to branch or back. */
export function spreadRadii(vertices: Vertex[]): void {
  const known = vertices.filter(({ radius }) => radius > 0);
  for (const vertex of known) {
    for (const next of vertex.parent ? [vertex.parent, ...vertex.children] : vertex.children) {
      if (next.radius > 0 || (next.type === SOMA) !== (vertex.type === SOMA)) continue;
      next.radius = vertex.radius;
      known.push(next);
    }
  }
}
