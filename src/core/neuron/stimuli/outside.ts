/** Plans a stimulus that acts from outside the cell: a point electrode, a uniform field, or a potential from a file. */
import { present } from '../../assert';
import { readInput } from '../../experiment/inputs';
import { pick, zip, type Values } from '../../experiment/scope';
import { formatNumber } from '../../format';
import { quote, refuse } from '../../problem';
import { axialSums, byPlace, pointSource, sheathAxial } from '../extracellular';
import type { Lanes } from '../lanes';
import { axialConductances } from '../regions';
import type { WaveformStimulus } from '../schema';
import { potentialAt, readPotential } from './potential-file';

export const isOutside = ({ electrode, field, potential }: WaveformStimulus): boolean =>
  (electrode ?? field ?? potential) !== undefined;

/** Gives the mV at one place of each compartment of whole cells, for 1 nA or 1 V/m. */
export function potentialOf(
  lanes: Lanes,
  { electrode, field, potential }: WaveformStimulus,
  path: string,
  which = 1,
): Values {
  if (electrode) return pointSource(lanes, electrode, which);
  if (field) {
    const direction = field.direction.map(lanes.of);
    return byPlace(lanes, direction, (placeOf, _, lane) => {
      const heading = direction.map((part) => pick(part, lane));
      const norm = Math.hypot(...heading) || refuse(`${path}.field.direction`, 'A direction cannot be 0.');
      return placeOf(which).reduce((sum, x, axis) => sum - (x * heading[axis]) / norm, 0) / 1000;
    });
  }
  const { file, columns, current } = present(potential, 'a potential');
  const at = `${path}.potential.file`;
  const grid = readInput(lanes.scope.experiment.inputs, file, at, JSON.stringify(['potential', columns]), (bytes) =>
    readPotential(bytes, columns),
  );
  const milliamperes = lanes.of(current);
  return byPlace(lanes, [milliamperes], (placeOf, _, lane) => {
    const value = potentialAt(grid, placeOf(which));
    const middle = Number.isNaN(value) ? potentialAt(grid, placeOf(1)) : value;
    if (Number.isNaN(middle))
      refuse(
        at,
        `${quote(file)} does not reach the compartment at [${placeOf(1)
          .map((x) => formatNumber(x))
          .join(', ')}] um. Export a larger grid.`,
      );
    return middle / (1e6 * (pick(milliamperes, lane) || refuse(current.path, 'This current cannot be 0.')));
  });
}

/** What 1 nA or 1 V/m does in each compartment of whole cells. */
export interface OutsideEffect {
  /** The activating function, in uA/cm2. */
  membrane: Values;
  /** The same for the periaxonal space of a fibre. */
  sheath?: Values;
  /** The mV by which the end of a cable differs from the middle of its last compartment. */
  endDrop?: Values;
}

export function outsideEffect(whole: Lanes, stimulus: WaveformStimulus, path: string): OutsideEffect {
  const [tree] = whole.trees;
  const potential = potentialOf(whole, stimulus, path);
  const density = (axial: Values): Values => whole.perArea(axialSums(tree, axial, potential), 100);
  const effect = {
    membrane: density(axialConductances(whole)),
    ...(tree.sheath && { sheath: density(sheathAxial(whole)) }),
  };
  if (whole.population.cell.morphology?.kind !== 'cable') return effect;
  const isFirst = whole.along((_, k) => Number(k === 0));
  const atEnd = zip(
    (first, start, end) => (first ? start : end),
    isFirst,
    ...[0, 2].map((which) => potentialOf(whole, stimulus, path, which)),
  );
  return { ...effect, endDrop: zip((middle, end) => middle - end, potential, atEnd) };
}
