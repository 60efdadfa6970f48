/** The rows of cells.csv and connections.csv. */
import { pick } from '../../../core/experiment/scope';
import { clock } from '../../../core/experiment/timing';
import { commonValue, delaySteps } from '../../../core/neuron/network/projections';
import { wiringOf } from '../../../core/neuron/network/wiring';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { NeuronScope } from '../../../core/neuron/schema';
import { plainRows, type PackedRows } from '../../rows';

function namedCells({ settings, points }: NeuronScope): Float64Array {
  const cells = [...settings.populations.values()].flatMap(({ names = [] }, population) =>
    names.map((_, cell) => [population, cell]),
  );
  const rows = new Float64Array(4 * cells.length * points.length);
  points.forEach((point, i) =>
    cells.forEach((cell, name) => rows.set([point, ...cell, name], 4 * (i * cells.length + name))),
  );
  return rows;
}

function connections(scope: NeuronScope, { dt }: NeuronPlan): Float64Array {
  const projections = [...scope.settings.projections];
  const wirings = Array.from(scope.points, (_, i) => projections.map(([name]) => wiringOf(scope, name, i)));
  const rows = new Float64Array(6 * wirings.flat().reduce((sum, { targets }) => sum + targets.length, 0));
  const timeOf = clock(dt);
  let at = 0;
  scope.points.forEach((point, i) => {
    projections.forEach(([, projection], index) => {
      const { starts, targets, strengths, delays } = wirings[i][index];
      const weight = pick(commonValue(scope, projection.weight, 1), i);
      const delay = pick(commonValue(scope, projection.delay, 0), i);
      for (let from = 0; from < starts.length - 1; from++) {
        for (let k = starts[from]; k < starts[from + 1]; k++, at += 6) {
          const own = strengths ? Number((weight * strengths[k]).toPrecision(8)) : weight;
          rows.set([point, index, from, targets[k], own, timeOf(delaySteps(delay + (delays?.[k] ?? 0), dt))], at);
        }
      }
    });
  });
  return rows;
}

/** Gives the rows of each of the two files that the experiment writes. */
export function listings(scope: NeuronScope, plan: NeuronPlan): PackedRows[] {
  const names = namedCells(scope);
  return [
    ...(names.length > 0 ? [plainRows(names, 4)] : []),
    ...(scope.settings.record.connections ? [plainRows(connections(scope, plan), 6)] : []),
  ];
}
