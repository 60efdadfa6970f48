/** Estimates the lanes, the work and the memory of one point, and the size of its samples. */
import { VALUE_BYTES } from '../experiment/experiment';
import { samplesIn, type Timing } from '../experiment/timing';
import { formatCount } from '../format';
import { isFineStep } from '../mechanism/compensation';
import { refuse } from '../problem';
import { sizeOf } from './cells';
import { cellFeatures, GATE_COST, Presence } from './membrane/inventory';
import { compartmentsOf } from './morphology';
import { estimateWiring } from './network/wiring/estimate';
import { planProbe } from './probes';
import { MAX_CELLS, type NeuronProbe, type NeuronScope } from './schema';
import {
  hasOwnLanes,
  inputNamed,
  isProjection,
  plasticInputs,
  synapticInputs,
  type SynapticInput,
} from './synaptic-inputs';
import { sitesOf } from './synapses/sites';
import { probeTables } from './tables';
import { variablesOf } from './variables';

/** The most values that are sampled at one step. They travel together, so their number is bounded. */
const MAX_SAMPLE_WIDTH = 20_000_000;

/** The Hines solve costs a compartment as much work as this many gates, and holds this many values for it. */
const SOLVE_WORK = 6;
const SOLVE_VALUES = 8;
/** A connection with a lane of its own costs as much work as this many gates, and takes this many bytes. */
const CONNECTION_WORK = 4;
const CONNECTION_BYTES = 200;
const WEIGHT_ROW_BYTES = 36;

const connectionsOf = (scope: NeuronScope, input: SynapticInput): number =>
  isProjection(input.keys)
    ? estimateWiring(scope, input.name).count
    : sizeOf(scope, input.target) * sitesOf(scope, input).length;

/** Counts the gates of one cell, over the compartments that have each. A file's mechanism counts by its operations. */
function gateCount(scope: NeuronScope, population: string): number {
  return cellFeatures(new Presence(scope, population, false), () => [])
    .filter(({ key }) => key !== 'calcium')
    .reduce(
      (sum, { cost, present }) => sum + Math.floor(cost / GATE_COST) * present.reduce((count, on) => count + on, 0),
      0,
    );
}

/** `work` is in steps of a squid cell, which has three gates. */
export function estimateCells(scope: NeuronScope, { dt }: Timing) {
  const { settings, experiment } = scope;
  const word = VALUE_BYTES[settings.precision];
  const gateWords = settings.precision === 'f32' && isFineStep(dt) ? 2 : 1;
  const spreads = [...experiment.quantities.values()].filter(({ source }) => 'parts' in source).length;
  const total = { cells: 0, lanes: 0, work: 0, bytes: 0 };
  for (const name of settings.populations.keys()) {
    const compartments = compartmentsOf(scope, name)?.count ?? 1;
    const cells = sizeOf(scope, name);
    const lanes = cells * compartments;
    total.cells += cells;
    total.lanes += lanes;
    if (total.lanes > MAX_CELLS)
      refuse(
        `populations.${name}.size`,
        `This brings the ${compartments > 1 ? 'compartments' : 'cells'} to ${formatCount(total.lanes)}. The limit is ${formatCount(MAX_CELLS)} in all.`,
      );
    const gates = cells * gateCount(scope, name);
    const noises = [...settings.stimuli.values()].filter(
      ({ target, kind }) => target === name && (kind === 'noise' || kind === 'poisson'),
    ).length;
    total.work += (gates + lanes * (1 + 4 * noises + (compartments > 1 ? SOLVE_WORK : 0))) / 4;
    total.bytes +=
      2 * word * (gateWords * gates + lanes * (4 + noises)) +
      lanes * (8 + word) * (spreads + noises + (compartments > 1 ? SOLVE_VALUES : 1));
  }
  let connections = 0;
  for (const input of synapticInputs(settings).filter(hasOwnLanes)) {
    connections += connectionsOf(scope, input);
    if (connections > MAX_CELLS)
      refuse(
        `${input.path}.synapse`,
        `This brings the connections with a state of their own to ${formatCount(Math.round(connections))}. The limit is ${formatCount(MAX_CELLS)} in all.`,
      );
  }
  return {
    ...total,
    work: total.work + (CONNECTION_WORK * connections) / 4,
    bytes: total.bytes + CONNECTION_BYTES * connections,
  };
}

/** Counts the values that are summed into one value of a probe. */
function termsOfProbe(scope: NeuronScope, { target, variable, electrode }: NeuronProbe): number {
  const cells = sizeOf(scope, target);
  if (electrode) return 2 * cells * (compartmentsOf(scope, target)?.count ?? 1);
  const path = variablesOf(scope.settings, target).find(({ name }) => name === variable)?.input;
  if (path === undefined) return 1;
  const input = inputNamed(scope.settings, path);
  return hasOwnLanes(input) ? Math.ceil(connectionsOf(scope, input) / cells) : new Set(sitesOf(scope, input)).size;
}

export function estimateSamples(scope: NeuronScope, timing: Timing): { width: number; bytes: number } {
  const { settings } = scope;
  const word = VALUE_BYTES[settings.precision];
  let width = 0;
  let rowBytes = 0;
  for (const { probes, byCell } of probeTables(settings)) {
    const [[name, probe]] = probes;
    const rows = planProbe(scope, name, probe).cells?.length ?? sizeOf(scope, probe.target);
    width += rows * probes.reduce((sum, [, each]) => sum + termsOfProbe(scope, each), 0);
    if (width > MAX_SAMPLE_WIDTH)
      refuse(
        `probes.${name}.cell`,
        `This brings the probed values to ${formatCount(width)}. The limit is ${formatCount(MAX_SAMPLE_WIDTH)}.`,
      );
    if (settings.record.format === 'npy')
      rowBytes += 12 + rows * (probes.length * word + (Array.isArray(probe.cell) ? 4 : 0));
    else rowBytes += rows * ((byCell ? 14 : 8) + probes.length * (word === 8 ? 19 : 10));
  }
  const { weightInterval } = settings.record;
  const moments = weightInterval
    ? Math.ceil((timing.steps * timing.dt) / Math.max(scope.shared(weightInterval), timing.dt))
    : 1;
  const weights = plasticInputs(settings).reduce((sum, input) => sum + connectionsOf(scope, input), 0);
  return { width, bytes: rowBytes * samplesIn(timing, 0, timing.steps).count + WEIGHT_ROW_BYTES * weights * moments };
}
