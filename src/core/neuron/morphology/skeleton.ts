/** An SWC file's points as a tree in um that grows from the soma. */
import type { SwcPoint } from '../../files/swc';

export const SOMA = 1;
export const AXON = 2;
const [UNDEFINED, FORK, END] = [0, 5, 6];

/** Lengths below this many um count as none. */
export const NO_LENGTH = 1e-4;

export interface Ball {
  x: number;
  y: number;
  z: number;
  radius: number;
}

export interface Point extends Ball {
  id: number;
  type: number;
  line: number;
  parent?: Point;
  /** In the order of their ids. */
  children: Point[];
}

export const gap = (a: Ball, b: Ball): number => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** The first point of the soma that holds the widest soma point, or else the file's root. */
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

function replaceMarks(points: Point[]): void {
  const isMark = ({ type }: Point): boolean => type === FORK || type === END;
  const isNeurite = (point: Point): boolean => point.type !== SOMA && !isMark(point);
  const marks = points.filter(isMark);
  for (const point of marks) if (point.parent && isNeurite(point.parent)) point.type = point.parent.type;
  for (const point of marks.toReversed()) {
    if (isMark(point)) point.type = point.children.find(isNeurite)?.type ?? point.type;
  }
  for (const point of marks) {
    if (isMark(point)) point.type = point.parent && isNeurite(point.parent) ? point.parent.type : UNDEFINED;
  }
}

/** The root is first, and each point comes after its parent. */
export function skeletonOf(rows: SwcPoint[], unit: number): Point[] {
  const all = rows.map(({ id, type, line, x, y, z, radius }): Point => {
    return {
      id,
      type,
      line,
      x: x * unit,
      y: y * unit,
      z: z * unit,
      radius: radius * unit,
      parent: undefined,
      children: [],
    };
  });
  const root = rootOf(rows);
  const parents = rows.map(({ parent }) => parent);
  for (let i = root, from = -1; i >= 0; from = i, i = rows[i].parent) parents[i] = from;
  all.forEach((point, i) => {
    if (i === root) return;
    point.parent = all[parents[i]];
    point.parent.children.push(point);
  });
  const points = [all[root]];
  for (const point of points) for (const child of point.children) points.push(child);
  if (marksForksAndEnds(rows)) replaceMarks(points);
  return points;
}

/** Gives each point without a radius that of the nearest with one, never from soma to branch or back. */
export function spreadRadii(points: Point[]): void {
  const known = points.filter(({ radius }) => radius > 0);
  for (const point of known) {
    for (const next of point.parent ? [point.parent, ...point.children] : point.children) {
      if (next.radius > 0 || (next.type === SOMA) !== (point.type === SOMA)) continue;
      next.radius = point.radius;
      known.push(next);
    }
  }
}
