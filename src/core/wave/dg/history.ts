/**
 * Discontinuous Galerkin injects the time integral of a point source's signal, so the signal before a change still
 * counts.
 */
import { Scope } from '../../experiment/scope';
import { isSealed, type Grid } from '../grid/grid';
import { Medium } from '../medium/medium';
import type { WaveScope } from '../schema/experiment';
import type { WaveSource } from '../schema/sources';
import type { SourceChannel } from '../sources/channel';
import { signalOf } from '../sources/signals';

/** Whether earlier signals count. In a sealed scene they do not, so that a change pumps no volume in. */
export const hasHistory = ({ experiment, settings, step }: WaveScope, grid: Grid): boolean =>
  grid.degree !== undefined && experiment.changes.some((change) => change.step <= step) && !isSealed(settings, grid);

/** The signals that held before each change. The wave equation weights each by the square of the speed at that time. */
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
