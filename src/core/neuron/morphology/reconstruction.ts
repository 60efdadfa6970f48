/** The compartments of a cell from an SWC file. */
import { FileError } from '../../files/error';
import type { Swc } from '../../files/swc';
import { formatCount, formatNumber, plural } from '../../format';
import { refuse, type Problem } from '../../problem';
import { MAX_COMPARTMENTS } from '../schema/morphology';
import type { Compartments } from './compartments';
import { countOf, cut } from './discretise';
import { unitOfFile } from './scale';
import { sectionsOf, type Sections } from './sections';
import { NO_LENGTH, skeletonOf, SOMA, spreadRadii, type Point } from './skeleton';
import { somaOf, type Soma } from './soma';

/** In um. */
export interface SwcSettings {
  unit?: number;
  minRadius?: number;
  maxLength: number;
}

const MAX_SIZE = 1e9;

const firstLine = (points: Point[]): number => points.reduce((least, { line }) => Math.min(least, line), Infinity);

function checkSizes(points: Point[]): void {
  const huge = points.find(({ x, y, z, radius }) => Math.max(Math.hypot(x, y, z), radius) > MAX_SIZE);
  if (huge) throw new FileError(`Line ${huge.line} has a size of over 1 km. Correct it, or \`unit\`.`);
}

function mendRadii(points: Point[], minRadius: number | undefined, path: string): Problem[] {
  if (minRadius !== undefined) {
    for (const point of points) point.radius = Math.max(point.radius, minRadius);
    return [];
  }
  const bare = points.filter(({ radius }) => radius < NO_LENGTH);
  if (bare.length === 0) return [];
  for (const point of bare) point.radius = 0;
  spreadRadii(points);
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

function doubtsOf(points: Point[], soma: Soma): string[] {
  if (soma.points.length === 0) {
    return [`The file has no soma (type 1), so its root, point ${points[0].id}, stands for it.`];
  }
  const doubts: string[] = [];
  if (soma.outline && soma.sphere) {
    doubts.push(
      `The soma's ${formatCount(soma.points.length)} points trace an outline. It is read as a sphere of radius ${formatNumber(soma.sphere.radius)} um. For another size, give the soma as one point.`,
    );
  }
  const inSoma = new Set(soma.points);
  const strays = points.filter((point) => point.type === SOMA && !inSoma.has(point));
  if (strays.length > 0) {
    doubts.push(
      `The file has ${plural(strays.length, 'point')} of type 1 apart from the soma at point ${points[0].id}, first on line ${firstLine(strays)}. Such points are read as frusta of a branch, and count as soma in regions. Correct their type if that is not meant.`,
    );
  }
  return doubts;
}

function checkCount(tree: Sections, maxLength: number, path: string): void {
  if (tree.sections.length === 0) throw new FileError('It has no soma and no length. Give a point the type 1.');
  const count = countOf(tree, maxLength);
  if (count <= MAX_COMPARTMENTS) return;
  const remedy =
    countOf(tree, Infinity) > MAX_COMPARTMENTS
      ? 'It has too many branches for any `maxLength`, so prune it.'
      : 'Raise `maxLength`, or check `unit`.';
  refuse(
    `${path}.maxLength`,
    `The cell would have ${formatCount(count)} compartments, and the limit is ${formatCount(MAX_COMPARTMENTS)}. ${remedy}`,
  );
}

export function reconstruct(swc: Swc, { unit, minRadius, maxLength }: SwcSettings, path: string): Compartments {
  const points = skeletonOf(swc.points, unit ?? unitOfFile(swc, path));
  checkSizes(points);
  // An outline's own radii mean nothing, and are often zero.
  const drawn = somaOf(points[0]);
  if (drawn.outline && drawn.sphere) for (const point of drawn.points) point.radius = drawn.sphere.radius;
  const warnings = mendRadii(points, minRadius, `${path}.minRadius`);
  const soma = somaOf(points[0]);
  for (const message of doubtsOf(points, soma)) warnings.push({ path: `${path}.file`, message });
  const tree = sectionsOf(points, soma);
  checkCount(tree, maxLength, path);
  return { ...cut(tree, maxLength), warnings };
}
