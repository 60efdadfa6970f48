import { plasticInputs } from '../../../core/neuron/synaptic-inputs';
import type { Presentation } from '../../presentation';
import { ChannelEditor } from './inspector/ChannelEditor';
import { scopeOf } from './scope';
import { neuronInspector } from './inspector/rules';
import { LivePlots } from './plots/LivePlots';
import { PopulationView } from './view/PopulationView';
import { runRaster } from './plots/run-raster';
import { neuronSweeps } from './sweeps';
import { SPANS } from './watched';

export const neuronPresentation: Presentation = {
  View: PopulationView,
  Plots: LivePlots,
  tabs: { Channels: ChannelEditor },
  // The 3D view of a single compartment says little, so its plots get more room.
  plotsHeight: ({ launchGroups }) => (launchGroups[0].resources.nodes === 1 ? '66%' : '44%'),
  /** Watches the first cell, or the first with a plastic synapse, over a span that suits the experiment, at a speed that fills it in about five seconds. */
  start({ experiment, launchGroups }) {
    const { steps, dt } = launchGroups[0].resources;
    const { populations, projections } = scopeOf(experiment).settings;
    const plastic = plasticInputs(scopeOf(experiment).settings).at(0)?.target;
    const [population, { cell }] = [...populations].find(([name]) => name === plastic) ?? [...populations][0];
    const longest = plastic ? 1000 : cell.calcium || cell.mechanisms.size > 0 ? 500 : projections.size > 0 ? 200 : 100;
    const span = SPANS.find((option) => option >= Math.min(steps * dt, longest) - dt) ?? longest;
    return { watch: { model: 'neuron', population, cell: 0, span }, speed: span / 5 };
  },
  pacing: () => ({ speeds: [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 100, 200, 500, 1000], realTime: 1000, nudge: 1 }),
  timeUnitFor: () => ({ unit: 'ms', factor: 1 }),
  inspector: neuronInspector,
  sweep: neuronSweeps,
  raster: runRaster,
};
