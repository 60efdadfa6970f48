import { Scope } from '../../core/experiment/scope';
import type { Frame } from '../../core/messages';
import type { NeuronSettings } from '../../core/neuron/schema';
import { variablesOf, type Variable } from '../../core/neuron/variables';
import { useDocument } from '../state/document';
import { useFeed, useLive } from '../state/live';

interface Watched {
  population: string;
  cell: number;
  variables: Variable[];
  populations: string[];
}

/** The cell whose traces are shown. If an edit took it away, the nearest one that is left. */
export function useWatched(): Watched {
  const experiment = useDocument(({ single }) => single.experiment);
  const watch = useLive((state) => state.watch);
  const all = [...(experiment.settings as NeuronSettings).populations];
  const [name, population] = all.find(([key]) => key === watch.population) ?? all[0];
  const cell = Math.min(watch.cell, new Scope(experiment).shared(population.size) - 1);
  return { population: name, cell, variables: variablesOf(population), populations: all.map(([key]) => key) };
}

/** Calls `draw` with the latest frame and each new one, until the returned function is called. */
export function onFrames(draw: (frame: Frame) => void): () => void {
  const { frame } = useFeed.getState();
  if (frame) draw(frame);
  return useFeed.subscribe((now, before) => {
    if (now.frame && now.frame !== before.frame) draw(now.frame);
  });
}
