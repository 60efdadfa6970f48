/** The neuron model's entry in the registry. */
import type { ModelModule } from '../experiment/model-module';
import { formatCount, formatSeconds } from '../format';
import { NMODL } from '../mechanism/nmodl/declare';
import { ALLEN_FIT } from './allen';
import { NEURON_EXAMPLES } from './examples';
import { withoutFormerDefaults } from './former-defaults';
import { completeWatch, NEURON_WATCH } from './live';
import { neuronModel, standardCells } from './model';
import { NEUROLUCIDA } from './morphology/neurolucida';
import { SWC } from './morphology/swc';
import { NEUROML, NEUROML_MODEL } from './neuroml/format';

const cells = (size: number) => ({ size, experiment: () => standardCells(size) });

export const neuronModule: ModelModule = {
  modelOf: () => neuronModel,
  schemas: [{ schema: neuronModel.schema }],
  keysNote:
    '[The experiment file](experiment-file.md) explains units, sweeps and the rest. A key marked † may vary across a population.',
  formats: [SWC, NEUROLUCIDA, NMODL],
  includingFormats: [NEUROML],
  importers: [NEUROML_MODEL, ALLEN_FIT],
  labels: {
    records: ['stimuli', 'populations', 'projections'],
    silentKeys: ['cell', 'channels', 'mechanisms', 'parameters', 'gates', 'morphology', 'connect', 'synapse'],
    measures: {
      latency: 'first-spike latency',
      isi_mean: 'mean interval',
      isi_cv: 'CV of intervals',
      velocity: 'conduction velocity',
      clamp_peak: 'peak clamp current',
      clamp_inward: 'peak inward current',
      clamp_end: 'current at the end',
    },
  },
  textColumns: ['population', 'projection', 'name'],
  watch: NEURON_WATCH,
  completeWatch,
  examples: NEURON_EXAMPLES,
  withoutFormerDefaults,
  sizeBenchmarks: {
    cells: { title: 'Squid cells', nodeNoun: 'cell', cases: Array.from({ length: 10 }, (_, i) => cells(4 * 4 ** i)) },
  },
  speedBenchmark: {
    about: 'firing squid cells with dt = 0.01 ms and spikes counted',
    nodeNoun: 'cell',
    headings: ['cells', 'one simulated second'],
    cases: [302, 30_002, 1_000_000].map((size) => ({
      ...cells(size),
      label: formatCount(size),
      note: (stepsPerSecond) => formatSeconds(1e5 / stepsPerSecond),
    })),
  },
};
