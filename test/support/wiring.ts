import { inputsFrom } from '../../src/core/experiment/inputs';
import { readExperiment } from '../../src/core/models';
import { Scope } from '../../src/core/experiment/scope';

export const EXP = { kind: 'exp', tau: 5, reversal: 0 };
export const GAP = { kind: 'gap' };

/** A scope over all points of an experiment with the projection `p`, from `a` to `a` unless it says otherwise. */
export function wired(populations, projection, keys = {}, inputs = inputsFrom({})) {
  const experiment = readExperiment(
    {
      model: 'neuron',
      duration: 1,
      dt: 0.01,
      ...keys,
      populations: Object.fromEntries(
        Object.entries<object>(populations).map(([name, population]) => [name, { cell: 'squid', ...population }]),
      ),
      projections: { ...keys.projections, p: { from: 'a', to: 'a', synapse: EXP, weight: 1, ...projection } },
    },
    inputs,
  );
  return new Scope(
    experiment,
    new Uint32Array(experiment.points).map((_, i) => i),
  );
}

/** Each connection as [source, target], then its strength and delay where the wiring has them. */
export function rowsOf({ starts, targets, strengths, delays }): number[][] {
  const rows: number[][] = [];
  for (let source = 0; source + 1 < starts.length; source++) {
    for (let i = starts[source]; i < starts[source + 1]; i++)
      rows.push([source, targets[i], strengths?.[i], delays?.[i]].filter((value) => value !== undefined));
  }
  return rows;
}
