import { compartmentsOf } from '../../../core/neuron/morphology';
import { livePotentials, variablesOf, type Variable } from '../../../core/neuron/variables';
import type { NeuronView, NeuronWatch } from '../../../core/neuron/live';
import { feedOf } from '../../state/feed';
import { useScope } from './scope';

export const { useWatch, watch, useFrame, onFrames, stepsApart } = feedOf<NeuronWatch, NeuronView>('neuron');

/** The spans of time that plots can show, in ms. */
export const SPANS = [5, 10, 25, 50, 100, 200, 500, 1000];

export interface Site {
  population: string;
  cell: number;
  /** Only a cell with a morphology has a compartment. */
  compartment?: number;
}

interface Watched extends Site {
  variables: Variable[];
  populations: string[];
}

/** Gives the cell whose traces are shown. If an edit removed that cell, it gives the nearest that is left. */
export function useWatched(): Watched {
  const scope = useScope();
  const wanted = useWatch();
  const all = [...scope.settings.populations];
  const [name, { size }] = all.find(([key]) => key === wanted.population) ?? all[0];
  const tree = compartmentsOf(scope, name);
  return {
    population: name,
    cell: Math.min(wanted.cell, scope.shared(size) - 1),
    compartment: tree && Math.min(wanted.compartment ?? tree.soma, tree.count - 1),
    variables: [...variablesOf(scope.settings, name), ...livePotentials(scope, name)],
    populations: all.map(([key]) => key),
  };
}
