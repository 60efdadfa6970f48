/** Elements are driven by the sum of a point source's signal so far, so what it was before a change still counts. */
import { Scope } from '../../experiment/scope';
import { isSealed, type Grid } from '../grid/grid';
import { Medium } from '../medium/medium';
import type { WaveScope } from '../schema/experiment';
import type { WaveSource } from '../schema/sources';
import type { SourceChannel } from '../sources/channel';
import { signalOf } from '../sources/signals';

/** In a sealed scene a source is taken to have always been as it is, so that a change pumps nothing in. */
export const hasHistory = ({ experiment, settings, step }: WaveScope, grid: Grid): boolean =>
  grid.degree !== undefined && experiment.changes.some((change) => change.step <= step) && !isSealed(settings, grid);

/** Each earlier signal is weighed by the square of the speed that it met, as the equation has it. */
export function earlierOf(scope: WaveScope, grid: Grid, source: WaveSource, point: number): SourceChannel['earlier'] {
  const { experiment, points } = scope;
  const sourceAt = (step: number) => {
    const then = new Scope(experiment, points.subarray(point, point + 1), step);
    const at = source.position.map((quantity) => then.shared(quantity) / grid.spacing);
    const [speed] = new Medium(then, 0, grid).along({ at, axis: 0, nodes: [at[0]] }).speed;
    return { signal: signalOf(then, 0, source.signal).at, speed };
  };
  const now = sourceAt(scope.step);
  return experiment.changes
    .filter(({ step }) => step <= scope.step)
    .map(({ step }) => {
      const { signal, speed } = sourceAt(step - 1);
      return { until: step, at: (time) => (speed / now.speed) ** 2 * signal(time) };
    });
}
