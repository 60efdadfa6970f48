/** Rounds an automatic spacing so that it divides the lengths that the experiment gives. */
import { refuse } from '../../problem';
import { AXES } from '../../schema/fields';
import { sideOf, type WaveScope } from '../schema/experiment';

/** The nodes along the longest axis of the trial grid, for one, two and three axes. */
const TRIAL_NODES = [2048, 256, 64];
/**
 * How many times finer than needed a grid may be: to divide the lengths that it must, to divide all, and for elements.
 */
const MOST_FINER = { needed: 1.6, all: 1.12, elements: 16 };

function sizeOf(scope: WaveScope): number[] {
  const { size } = scope.settings.grid;
  if (!size) refuse('grid.spacing', 'A grid of "points" needs its spacing. With "size" instead, one is chosen.');
  return size.map((length) => scope.shared(length));
}

/** The coordinates at which boxes end, where elements must have their faces. */
function boxFaces(scope: WaveScope, size: number[]): number[] {
  return [...scope.settings.medium.regions.values()].flatMap((region) =>
    (region.kind === 'box' ? [region.min, region.max] : []).flatMap((corner) =>
      corner.map((quantity) => scope.shared(quantity)).filter((x, axis) => x > 0 && x < size[axis]),
    ),
  );
}

/**
 * The widest spacing up to `widest` that divides the axes that end at a wall, and if it can, the others. An axis that
 * it does not divide grows by less than half a spacing.
 */
export function fittedSpacing(scope: WaveScope, widest: number): number {
  const { method } = scope.settings;
  const size = sizeOf(scope);
  const walled = size.filter((_, axis) => sideOf(scope.settings, `${AXES[axis]}+`) !== 'absorbing');
  const needed = method === 'dg' ? [...walled, ...boxFaces(scope, size)] : walled;
  const length = Math.max(...(walled.length > 0 ? walled : size));
  const first = Math.ceil(length / widest - 1e-9);
  const growth = (lengths: number[], count: number): number =>
    Math.max(0, ...lengths.map((own) => Math.ceil((own * count) / length - 1e-9) - (own * count) / length));
  const firstWith = (finer: number, fits: (count: number) => boolean): number | undefined => {
    for (let count = first; count <= finer * first; count++) if (fits(count)) return count;
    return undefined;
  };
  const count =
    firstWith(MOST_FINER.all, (own) => growth([...size, ...needed], own) < 1e-9) ??
    firstWith(
      method === 'dg' ? MOST_FINER.elements : MOST_FINER.needed,
      (own) => growth(needed, own) < 1e-9 && growth(size, own) < 0.49,
    ) ??
    firstWith(MOST_FINER.needed, (own) => growth(needed, own) < 0.05 && growth(size, own) < 0.49) ??
    firstWith(Infinity, (own) => growth(size, own) < 0.49);
  return length / (count ?? first);
}

/** The spacing of a trial grid, which is only fine enough to find the extremes of the medium. */
export function trialSpacing(scope: WaveScope): number {
  const size = sizeOf(scope);
  const read = [...scope.experiment.quantities.values()].find(({ source }) => source.kind === 'file');
  if (read) refuse('grid.spacing', `${read.path} is a file, so give a spacing: that of its values, or a finer one.`);
  return fittedSpacing(scope, Math.min(Math.max(...size) / TRIAL_NODES[size.length - 1], ...size));
}
