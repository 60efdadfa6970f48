import { formatCount } from '../format';
import type { Outline } from '../model';
import { refuse } from '../problem';
import type { Experiment } from './experiment';
import { dependenciesOf, Scope } from './scope';

/** Sweep points of one size and length, which can be lanes of one launch. */
export interface Shape {
  points: Uint32Array;
  outline: Outline;
}

/** Each shape is checked and set up on its own, and again after each change. */
const MAX_SETUPS = 20_000;

function groupPoints({ quantities, axes, points, changes }: Experiment): Uint32Array[] {
  const shaping = new Set<string>();
  for (const quantity of quantities.values()) if (quantity.field.shapes) dependenciesOf(quantities, quantity, shaping);
  const shapeAxes = axes.filter(({ path }) => shaping.has(path));
  const count = shapeAxes.reduce((product, { values }) => product * values.length, 1);
  if (count * (changes.length + 1) > MAX_SETUPS) {
    refuse(
      count > 1 ? 'sweep' : 'changes',
      `This needs ${formatCount(count * (changes.length + 1))} set-ups: one for each size or length of run, and again at each change. The limit is ${formatCount(MAX_SETUPS)}.`,
    );
  }
  const each = points / count;
  const ordered = new Uint32Array(points);
  const filled = new Uint32Array(count);
  for (let point = 0; point < points; point++) {
    let group = 0;
    for (const { values, stride } of shapeAxes)
      group = group * values.length + (Math.floor(point / stride) % values.length);
    ordered[group * each + filled[group]++] = point;
  }
  return Array.from({ length: count }, (_, group) => ordered.subarray(group * each, (group + 1) * each));
}

/** Groups the points by shape. On the way it checks every point, before and after every change. */
export function shapesOf(experiment: Experiment): Shape[] {
  const check = (scope: Scope): Outline => {
    for (const quantity of experiment.quantities.values()) scope.perPoint(quantity);
    return experiment.model.outline(scope);
  };
  return groupPoints(experiment).map((points) => {
    const outline = check(new Scope(experiment, points));
    for (const { step } of experiment.changes) check(new Scope(experiment, points, step));
    return { points, outline };
  });
}
