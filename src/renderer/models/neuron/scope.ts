/** Questions about the open experiment that several panels ask. */
import type { Experiment } from '../../../core/experiment/experiment';
import { Scope } from '../../../core/experiment/scope';
import type { NeuronSettings, Stimulus } from '../../../core/neuron/schema';
import { valueAt } from '../../../core/schema/tree';
import { useDocument } from '../../state/document';

export type NeuronScope = Scope<NeuronSettings>;
export type Clamp = Extract<Stimulus, { kind: 'clamp' }>;

const scopes = new WeakMap<Experiment, NeuronScope>();

export function scopeOf(experiment: Experiment): NeuronScope {
  const scope = scopes.get(experiment) ?? new Scope(experiment as Experiment<NeuronSettings>);
  scopes.set(experiment, scope);
  return scope;
}

export const currentScope = (): NeuronScope => scopeOf(useDocument.getState().single.experiment);
export const useScope = (): NeuronScope => useDocument(({ single }) => scopeOf(single.experiment));

/** Makes something again only when a key under `pathsOf`, or the answer of `also`, has changed. */
export function following<Made>(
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

export function clampOf({ stimuli }: NeuronSettings, population: string): Clamp | undefined {
  return [...stimuli.values()].find(
    (stimulus): stimulus is Clamp => stimulus.kind === 'clamp' && stimulus.target === population,
  );
}

/** Its name, or else "cell 3". */
export function cellName({ populations }: NeuronSettings, population: string, cell: number): string {
  return populations.get(population)?.names?.at(cell) ?? `cell ${cell}`;
}
