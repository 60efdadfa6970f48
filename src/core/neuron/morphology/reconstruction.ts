/** Builds the compartments of a cell from an SWC file. */
import { FileError } from '../../files/error';
import type { Swc } from './swc';
import { formatCount, formatNumber, plural } from '../../format';
import { refuse, type Problem } from '../../problem';
import type { CompartmentTree } from './compartments';
import { discretise } from './discretise';
import type { SectionDivision } from './division';
import { unitOfFile } from './scale';
import { attaching, sectionsOf, sectionThrough, type SectionTree } from './sections';
import { AXON, NO_LENGTH, skeletonOf, SOMA, spreadRadii, type Vertex } from './skeleton';
import { somaOf, type Soma } from './soma';

/** The lengths, in um, that say how an SWC file is read. */
export interface SwcSettings {
  unit?: number;
  minRadius?: number;
  stubAxon?: number;
  division: SectionDivision;
}

const STUB_RADIUS = 0.5;
const MAX_SIZE = 1e9;

const firstLine = (vertices: Vertex[]): number => vertices.reduce((least, { line }) => Math.min(least, line), Infinity);

function checkSizes(vertices: Vertex[]): void {
  const huge = vertices.find(({ x, y, z, radius }) => Math.max(Math.hypot(x, y, z), radius) > MAX_SIZE);
  if (huge) throw new FileError(`Line ${huge.line} has a size of over 1 km. Correct it, or \`unit\`.`);
}

function repairRadii(vertices: Vertex[], minRadius: number | undefined, path: string): Problem[] {
  if (minRadius !== undefined) {
    for (const vertex of vertices) vertex.radius = Math.max(vertex.radius, minRadius);
    return [];
  }
  const bare = vertices.filter(({ radius }) => radius < NO_LENGTH);
  if (bare.length === 0) return [];
  for (const vertex of bare) vertex.radius = 0;
  spreadRadii(vertices);
  const left = bare.filter(({ radius }) => radius === 0);
  if (left.length > 0) {
    refuse(
      path,
      `The point on line ${firstLine(left)} has no radius, nor has the rest of its branch or soma. Set \`minRadius\`, or give radii in the file.`,
    );
  }
  const message = `The file has ${plural(bare.length, 'point')} with a radius of zero or less, first on line ${firstLine(bare)}. Each takes its nearest neighbour's. Set \`minRadius\` to choose a radius.`;
  return [{ path, message }];
}

function somaWarnings(vertices: Vertex[], soma: Soma): string[] {
  if (soma.vertices.length === 0) {
    return [`The file has no soma (type 1), so its root, point ${vertices[0].id}, stands for it.`];
  }
  const warnings: string[] = [];
  if (soma.outline && soma.sphere) {
    warnings.push(
      `The soma's ${formatCount(soma.vertices.length)} points trace an outline. It is read as a sphere of radius ${formatNumber(soma.sphere.radius)} um. For another size, give the soma as one point.`,
    );
  }
  const inSoma = new Set(soma.vertices);
  const strays = vertices.filter((vertex) => vertex.type === SOMA && !inSoma.has(vertex));
  if (strays.length > 0) {
    warnings.push(
      `The file has ${plural(strays.length, 'point')} of type 1 apart from the soma at point ${vertices[0].id}, first on line ${firstLine(strays)}. Such points are read as frusta of a branch, and count as soma in regions. Correct their type if that is not meant.`,
    );
  }
  return warnings;
}

/** Puts a cylinder that points away from the other branches, on the middle of the soma, in place of the axon. */
function withStubAxon(tree: SectionTree, length: number): SectionTree {
  const [soma] = tree.sections;
  const { x, y, z } = soma.sphere ?? soma.knots[soma.knots.length >> 1];
  const start = { x, y, z, radius: STUB_RADIUS };
  const stub = sectionThrough(start, [{ ...start, y: y - length, id: -1, type: AXON }], false);
  attaching()(stub, soma, soma.length / 2);
  return { ...tree, sections: [...tree.sections, stub] };
}

/** Takes away the axon, with all that grows from it. */
function withoutAxon(vertices: Vertex[]): Vertex[] {
  const kept = vertices.slice(0, 1);
  for (const vertex of kept) {
    vertex.children = vertex.children.filter(({ type }) => type !== AXON);
    for (const child of vertex.children) kept.push(child);
  }
  return kept;
}

const NEURON_NAMES = new Map([
  [AXON, 'axon'],
  [3, 'dend'],
  [4, 'apic'],
]);

/** Names the branches as NEURON's Import3d does, such as `apic[36]`: those of each type count up in the file's order. */
function withBranchNames(tree: SectionTree): SectionTree {
  const inOrder = tree.sections.toSorted((a, b) => a.knots[1].id - b.knots[1].id);
  const named = [...NEURON_NAMES].flatMap(([type, name]) =>
    inOrder
      .filter((section) => section.type === type)
      .map((section, i) => [`${name}[${i}]`, { section, from: 0, to: section.length }] as const),
  );
  return { ...tree, stretches: new Map(named) };
}

export function reconstruct(swc: Swc, settings: SwcSettings, path: string): CompartmentTree {
  const { unit, minRadius, stubAxon, division } = settings;
  const whole = skeletonOf(swc.points, unit ?? unitOfFile(swc, path));
  const vertices = stubAxon === undefined ? whole : withoutAxon(whole);
  checkSizes(vertices);
  // An outline's own radii mean nothing, and are often zero.
  const drawn = somaOf(vertices[0]);
  if (drawn.outline && drawn.sphere) for (const vertex of drawn.vertices) vertex.radius = drawn.sphere.radius;
  const warnings = repairRadii(vertices, minRadius, `${path}.minRadius`);
  const soma = somaOf(vertices[0]);
  for (const message of somaWarnings(vertices, soma)) warnings.push({ path: `${path}.file`, message });
  const sections = withBranchNames(sectionsOf(vertices, soma, swc.branchStarts));
  if (sections.sections.length === 0) throw new FileError('It has no soma and no length. Give a point the type 1.');
  return { ...discretise(stubAxon ? withStubAxon(sections, stubAxon) : sections, division, path), warnings };
}
