import { MAX_STEPS } from '../experiment/common-keys';
import { VALUE_BYTES } from '../experiment/experiment';
import type { Model, ResourceEstimate } from '../experiment/model';
import { samplesIn, timingOf } from '../experiment/timing';
import { formatCount } from '../format';
import { isFineStep } from '../mechanism/compensation';
import { LARGEST_STEP } from '../mechanism/keys';
import { refuse } from '../problem';
import type { JsonObject } from '../schema/fields';
import { sizeOf } from './cells';
import { checkNeurons } from './checks';
import { divideCells } from './decomposition';
import { compartmentsOf } from './morphology';
import { withNames } from './network/names';
import { estimateProjections, estimateSynchronisation } from './network/resources';
import { checkImports, withImportedCells } from './neuroml/import';
import { planProbe } from './probes';
import { neuronRefining } from './refining';
import {
  DEFAULT_UNITS,
  MAX_CELLS,
  neuronSchema,
  type NeuronScope,
  type NeuronSettings,
  type Population,
} from './schema';
import { neuronMeasures, neuronTables, probeTables } from './tables';
import { accuracyWarnings } from './warnings';

/** The most values that are sampled at one step. They travel together, so their number is bounded. */
const MAX_SAMPLE_WIDTH = 20_000_000;

/** The Hines solve costs a compartment as much work as this many gates, and holds this many values for it. */
const SOLVE_WORK = 6;
const SOLVE_VALUES = 8;

/** A forecast takes each cell to fire this many times a millisecond, since only the solve can tell. */
const USUAL_RATE = 0.04;

const gateCount = ({ cell }: Population): number =>
  [...cell.channels.values()].reduce((sum, { gates }) => sum + gates.size, 0);

function resources(scope: NeuronScope): ResourceEstimate {
  const { settings, experiment } = scope;
  const timing = timingOf(scope, LARGEST_STEP);
  checkNeurons(scope, timing);
  timing.warnings.push(...accuracyWarnings(scope, timing));

  const word = VALUE_BYTES[settings.precision];
  const gateWords = settings.precision === 'f32' && isFineStep(timing.dt) ? 2 : 1;
  const spreads = [...experiment.quantities.values()].filter(({ source }) => source.kind !== 'formula').length;
  let cells = 0;
  let lanes = 0;
  let work = 0;
  let memoryBytes = 0;
  for (const [name, population] of settings.populations) {
    const compartments = compartmentsOf(scope, name)?.count ?? 1;
    const size = scope.shared(population.size) * compartments;
    const noises = [...settings.stimuli.values()].filter(
      ({ target, kind }) => target === name && (kind === 'noise' || kind === 'poisson'),
    ).length;
    cells += scope.shared(population.size);
    lanes += size;
    if (lanes > MAX_CELLS)
      refuse(
        `populations.${name}.size`,
        `This brings the ${compartments > 1 ? 'compartments' : 'cells'} to ${formatCount(lanes)}. The limit is ${formatCount(MAX_CELLS)} in all.`,
      );
    work += (size * (1 + gateCount(population) + 4 * noises + (compartments > 1 ? SOLVE_WORK : 0))) / 4;
    memoryBytes +=
      size *
      (2 * word * (4 + gateWords * gateCount(population) + noises) +
        (8 + word) * (spreads + noises + (compartments > 1 ? SOLVE_VALUES : 1)));
  }
  const network = estimateProjections(scope, timing.dt);
  timing.warnings.push(...network.warnings);
  work += network.work;
  memoryBytes += network.bytes;

  let width = 0;
  let rowBytes = 0;
  for (const { probes, byCell } of probeTables(settings)) {
    const [[name, probe]] = probes;
    const rows = planProbe(scope, name, probe).cells?.length ?? sizeOf(scope, probe.target);
    width += rows * probes.length;
    if (width > MAX_SAMPLE_WIDTH)
      refuse(
        `probes.${name}.cell`,
        `This brings the probed values to ${formatCount(width)}. The limit is ${formatCount(MAX_SAMPLE_WIDTH)}.`,
      );
    if (settings.record.format === 'npy')
      rowBytes += 12 + rows * (probes.length * word + (Array.isArray(probe.cell) ? 4 : 0));
    else rowBytes += rows * ((byCell ? 14 : 8) + probes.length * (word === 8 ? 19 : 10));
  }
  const sampleBytes = rowBytes * samplesIn(timing, 0, timing.steps).count;
  return {
    ...timing,
    ...estimateSynchronisation(scope, lanes, timing.dt),
    nodes: lanes,
    weight: work / lanes,
    events: settings.record.spikes ? USUAL_RATE * cells * timing.steps * timing.dt : 0,
    memoryBytes,
    sampleWidth: width,
    sampleBytes: sampleBytes + network.csvBytes,
  };
}

/** The calibration experiment: firing squid cells whose spikes are only counted. */
export function standardCells(size: number): JsonObject {
  return {
    model: 'neuron',
    steps: MAX_STEPS,
    dt: 0.01,
    populations: { cells: { size, cell: 'squid' } },
    stimuli: { drive: { kind: 'step', target: 'cells', amplitude: { from: 8, to: 12 } } },
    record: { spikes: false },
  };
}

export const neuronModel: Model<NeuronSettings> = {
  name: 'neuron',
  expand: (raw, inputs) => withNames(withImportedCells(raw, inputs), inputs),
  importWarnings: checkImports,
  schema: neuronSchema,
  timeUnit: 'ms',
  defaultUnits: DEFAULT_UNITS,
  nodeNoun: 'cell',
  nodeNounFor: ({ populations }) =>
    [...populations.values()].some(({ cell }) => cell.morphology) ? 'compartment' : undefined,
  calibration: { name: 'cells', experiment: standardCells, saturatingNodes: { gpu: 2 ** 19, thread: 1024 } },
  refining: neuronRefining,
  resources,
  tables: neuronTables,
  measures: neuronMeasures,
  measuresOnly: (settings) => ({
    ...settings,
    probes: new Map(),
    record: { ...settings.record, spikes: false, connections: false },
  }),
  arrays: () => [],
  divide: (scope, _, speeds) => divideCells(scope, speeds),
  memoryAdvice: (scope, share) => ({
    path: 'populations',
    message: `About ${formatCount(Math.floor(share * resources(scope).nodes))} cells would fit.`,
  }),
};
