/** Recognises the ways in which SWC files describe a soma. */
import { separation, NO_LENGTH, SOMA, type Ball, type Vertex } from './skeleton';

export interface Soma {
  /** The vertices that are joined to the root through soma vertices alone. A cell without a soma has none. */
  vertices: Vertex[];
  /** The sphere that the soma is read as. It is absent where the vertices are a chain of frusta. */
  sphere?: Ball;
  /** The vertices go round the soma, and not through it. */
  outline?: boolean;
}

export const somaChildren = ({ children }: Vertex): Vertex[] => children.filter(({ type }) => type === SOMA);

const sum = (vertices: Vertex[], of: (vertex: Vertex) => number): number =>
  vertices.reduce((total, vertex) => total + of(vertex), 0);

/** Recognises NeuroMorpho's three-point soma: its centre, and a bare vertex one radius to either side. */
function isThreePoint([centre, ...sides]: Vertex[], length: number): boolean {
  return (
    sides.length === 2 &&
    sides.every(({ parent, children, radius }) => parent === centre && !children.length && radius === centre.radius) &&
    Math.abs(length / (2 * centre.radius) - 1) < 0.01
  );
}

/** An outline is one line of vertices that ends near where it began. */
function isOutline(vertices: Vertex[], length: number): boolean {
  const ends = vertices.filter((vertex) => somaChildren(vertex).length + (vertex.parent ? 1 : 0) === 1);
  return vertices.length > 3 && ends.length === 2 && separation(ends[0], ends[1]) < 0.35 * length;
}

function sphereWithin(vertices: Vertex[]): Ball {
  const mean = (of: (vertex: Vertex) => number): number => sum(vertices, of) / vertices.length;
  const centre = { x: mean(({ x }) => x), y: mean(({ y }) => y), z: mean(({ z }) => z), radius: 0 };
  return { ...centre, radius: mean((vertex) => separation(vertex, centre)) };
}

export function somaOf(root: Vertex): Soma {
  if (root.type !== SOMA) return { vertices: [] };
  const vertices = [root];
  for (const vertex of vertices) for (const child of somaChildren(vertex)) vertices.push(child);
  const steps = vertices.map((vertex) => separation(vertex, vertex.parent ?? vertex));
  const length = steps.reduce((total, step) => total + step);
  if (steps.every((step) => step < NO_LENGTH)) {
    return { vertices, sphere: vertices.reduce((widest, vertex) => (vertex.radius > widest.radius ? vertex : widest)) };
  }
  if (isThreePoint(vertices, length)) return { vertices, sphere: root };
  return isOutline(vertices, length) ? { vertices, sphere: sphereWithin(vertices), outline: true } : { vertices };
}
