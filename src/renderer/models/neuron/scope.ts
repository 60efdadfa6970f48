/** Gives the panels the scope of the open experiment. */
import type { Experiment } from '../../../core/experiment/experiment';
import { Scope } from '../../../core/experiment/scope';
import type { NeuronScope, NeuronSettings } from '../../../core/neuron/schema';
import { valueAt } from '../../../core/schema/tree';
import { useDocument } from '../../state/document';

const scopes = new WeakMap<Experiment, NeuronScope>();

export function scopeOf(experiment: Experiment): NeuronScope {
  const scope = scopes.get(experiment) ?? new Scope(experiment as Experiment<NeuronSettings>);
  scopes.set(experiment, scope);
  return scope;
}

export const currentScope = (): NeuronScope => scopeOf(useDocument.getState().single.experiment);
export const useScope = (): NeuronScope => useDocument(({ single }) => scopeOf(single.experiment));

/** Memoises `make`. It runs again only when a key under `pathsOf`, or the result of `also`, has changed. */
export function memoisedByKeys<Made>(
  pathsOf: (scope: NeuronScope) => string[],
  make: (scope: NeuronScope) => Made,
  also: (scope: NeuronScope) => unknown,
): (scope: NeuronScope) => Made {
  let last: { scope: NeuronScope; key: string; made: Made } | undefined;
  return (scope) => {
    if (last?.scope === scope) return last.made;
    const { filled, quantities } = scope.experiment;
    const parts = pathsOf(scope).map((path) => [
      path,
      valueAt(filled, path),
      [...quantities.values()].filter((quantity) => `${quantity.path}.`.startsWith(`${path}.`)).map(scope.at(0)),
    ]);
    // A file of the same name may have other contents in another experiment.
    const key = JSON.stringify([useDocument.getState().generation, parts, also(scope)]);
    last = { scope, key, made: last?.key === key ? last.made : make(scope) };
    return last.made;
  };
}

/** Gives a cell's name, or else such as "cell 3". */
export function cellName({ populations }: NeuronSettings, population: string, cell: number): string {
  return populations.get(population)?.names?.at(cell) ?? `cell ${cell}`;
}
