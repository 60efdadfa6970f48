import type { Presentation } from '../models/presentation';
import { cellsForSweep, neuronForms } from './forms';
import { LivePlots } from './LivePlots';
import { PopulationView } from './PopulationView';
import { SPANS } from './watched';

export const neuronPresentation: Presentation = {
  View: PopulationView,
  Plots: LivePlots,
  plotsHeight: '44%',
  /** The first cell, over a span that suits the experiment, at a speed that fills the span in about five seconds. */
  start({ experiment, shapes }) {
    const { steps, dt } = shapes[0].outline;
    const span = SPANS.find((option) => option >= Math.min(steps * dt, 100) - dt) ?? 100;
    const [population] = Object.keys(experiment.filled.populations ?? {});
    return { watch: { model: 'neuron', population, cell: 0, span }, speed: span / 5 };
  },
  pacing: () => ({ speeds: [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 100, 200, 500, 1000], realTime: 1000, nudge: 1 }),
  timeUnitFor: () => ({ unit: 'ms', factor: 1 }),
  forms: neuronForms,
  sweep: {
    rank: ({ path, field }) =>
      path.startsWith('stimuli.') ? (field.usual ? 0 : 1) : path.startsWith('parameters.') ? 1 : 2,
    count: 51,
    secondAxis: 'temperature',
    measure: '_Hz',
    leastTop: 1,
    cells: cellsForSweep,
  },
};
