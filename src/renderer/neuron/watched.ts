import { Scope } from '../../core/experiment/scope';
import type { NeuronSettings } from '../../core/neuron/schema';
import { variablesOf, type Variable } from '../../core/neuron/variables';
import { useDocument } from '../state/document';
import { feedOf } from '../state/feed';

export const { useWatch, watch, useFrame, onFrames } = feedOf('neuron');

/** The lengths of the past that plots can show, in ms. */
export const SPANS = [25, 50, 100, 200];

interface Watched {
  population: string;
  cell: number;
  variables: Variable[];
  populations: string[];
}

/** The cell whose traces are shown. If an edit took it away, the nearest one that is left. */
export function useWatched(): Watched {
  const experiment = useDocument(({ single }) => single.experiment);
  const wanted = useWatch();
  const all = [...(experiment.settings as NeuronSettings).populations];
  const [name, population] = all.find(([key]) => key === wanted.population) ?? all[0];
  const cell = Math.min(wanted.cell, new Scope(experiment).shared(population.size) - 1);
  return { population: name, cell, variables: variablesOf(population), populations: all.map(([key]) => key) };
}
