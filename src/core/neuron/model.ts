import { MAX_STEPS } from '../experiment/common-keys';
import type { Model, ResourceEstimate } from '../experiment/model';
import { Scope } from '../experiment/scope';
import { timingOf } from '../experiment/timing';
import { formatCount } from '../format';
import type { JsonObject } from '../schema/fields';
import { checkNeurons } from './checks';
import { divideCells } from './decomposition';
import { estimateCells, estimateSamples } from './footprint';
import { withNames } from './network/names';
import { estimateProjections, estimateSynchronisation } from './network-cost';
import { checkImports, withImportedCells } from './neuroml/import';
import { nmodlEntriesOf } from './nmodl-files';
import { planNeurons } from './plan';
import { withPresetTemperature } from './presets';
import { neuronRefining } from './refining';
import { DEFAULT_UNITS, isWaveform, neuronSchema, type NeuronScope, type NeuronSettings } from './schema';
import { schemaWithFiles } from './schema/from-files';
import { isOutside } from './stimuli/outside';
import { chainLinks } from './clusters';
import { neuronMeasures, neuronTables } from './tables';
import { largestStepOf } from './variables';
import { accuracyWarnings, temperatureWarnings } from './warnings';

/** A forecast takes each cell to fire this many times a millisecond, since only the solve can tell. */
const USUAL_RATE = 0.04;

/** The first point is planned on loading if it has no more than this much work in a step. */
const TRIAL_WORK = 50_000;

/** Some faults show only in the values of each compartment: those of formulas along a cell, of files and of fields. */
function needsTrial(scope: NeuronScope): boolean {
  const { settings, experiment } = scope;
  return (
    [...experiment.quantities.values()].some((quantity) => scope.sourceOf(quantity).kind === 'spatial') ||
    [...settings.populations.keys()].some((name) => nmodlEntriesOf(settings, name).length > 0) ||
    [...settings.stimuli.values()].some((stimulus) => isWaveform(stimulus) && isOutside(stimulus))
  );
}

function resources(scope: NeuronScope): ResourceEstimate {
  const { settings, experiment } = scope;
  const timing = timingOf(scope, largestStepOf(settings));
  checkNeurons(scope, timing);
  const { cells, lanes, work, bytes } = estimateCells(scope, timing);
  const network = estimateProjections(scope, timing.dt);
  const samples = estimateSamples(scope, timing);
  if (work + network.work <= TRIAL_WORK && needsTrial(scope))
    planNeurons(new Scope(experiment, scope.points.subarray(0, 1), scope.step));
  timing.warnings.push(...accuracyWarnings(scope, timing), ...network.warnings);
  return {
    ...timing,
    ...estimateSynchronisation(scope, lanes, timing.dt),
    nodes: lanes,
    nodesPerInvocation: chainLinks(lanes / cells),
    // Trees lie side by side in a vector's four lanes. A point with many of them wastes few.
    pointsPerVector: lanes > cells && cells < 16 && cells % 4 !== 0 ? 4 : undefined,
    weight: (work + network.work) / lanes,
    events: settings.record.spikes ? USUAL_RATE * cells * timing.steps * timing.dt : 0,
    memoryBytes: bytes + network.bytes,
    sampleWidth: samples.width,
    sampleBytes: samples.bytes + network.csvBytes,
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
  expand: (raw, inputs) => withNames(withPresetTemperature(withImportedCells(raw, inputs)), inputs),
  schemaFor: schemaWithFiles,
  importWarnings: (raw, experiment) => [...checkImports(raw, experiment), ...temperatureWarnings(raw, experiment)],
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
    record: { ...settings.record, spikes: false, connections: false, weightInterval: undefined },
  }),
  arrays: () => [],
  divide: (scope, _, speeds) => divideCells(scope, speeds),
  memoryAdvice: (scope, share) => ({
    path: 'populations',
    message: `About ${formatCount(Math.floor(share * resources(scope).nodes))} cells would fit.`,
  }),
};
