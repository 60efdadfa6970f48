/** Checks a synapse against what drives it, and against the cell that it lies on. */
import { checkGate } from '../../mechanism/checks';
import { namesWithin, termsOf } from '../../mechanism/contract';
import { modelOfEntry } from '../../mechanism/nmodl/bind';
import type { NmodlModel } from '../../mechanism/nmodl/declare';
import { refuse } from '../../problem';
import { populationOf, sizeOf } from '../cells';
import { writesConcentration } from '../membrane/ions';
import type { NeuronScope } from '../schema';
import { voltageRangeOf } from '../variables';
import { hasOwnLanes, isProjection, type SynapticInput } from '../synaptic-inputs';
import { sitePaths, sitesOf } from './sites';
import { checkTrain } from './trains';

function checkPointProcess(
  { mechanism, pointer, weightUnit }: NmodlModel,
  presynaptic: string | undefined,
  { path, keys }: SynapticInput,
): void {
  const at = `${path}.synapse`;
  if (mechanism.kind !== 'point') refuse(`${at}.file`, 'This is a density mechanism. A synapse needs a POINT_PROCESS.');
  if (pointer === undefined && weightUnit === undefined)
    refuse(`${at}.file`, `It has no NET_RECEIVE block for spikes to reach. Put it under the cell's "mechanisms".`);
  if (pointer !== undefined && !isProjection(keys))
    refuse(`${at}.file`, `Its POINTER ${pointer} needs a source cell. Use the file as the synapse of a projection.`);
  if (presynaptic === pointer) return;
  refuse(
    `${at}.presynaptic`,
    pointer === undefined
      ? 'The file has no POINTER. Remove this key.'
      : `The file has the POINTER ${pointer}. If that stands for the source's voltage, set "presynaptic" to "${pointer}". No other POINTER is supported.`,
  );
}

/** A connection with a lane of its own neither sees the pools of its compartment nor fills them. */
function checkOwnIons(scope: NeuronScope, { mechanism }: NmodlModel, { path, target }: SynapticInput): void {
  const { calcium, mechanisms } = populationOf(scope, target).cell;
  const all = [mechanism, ...[...mechanisms.values()].map((entry) => modelOfEntry(entry).mechanism)];
  const touched = [
    ...namesWithin(termsOf(mechanism), 'ion').map((name) => name.split(':')[0]),
    ...[...mechanism.currents, ...(mechanism.writes ?? [])].flatMap(({ ion }) => ion ?? []),
  ];
  const pooled = touched.find((ion) => (ion === 'ca' && calcium) || all.some((each) => writesConcentration(each, ion)));
  if (pooled)
    refuse(
      `${path}.synapse.file`,
      `A synapse with a state for each connection cannot use the ion ${pooled} while a pool changes its concentration. Make its current a NONSPECIFIC_CURRENT.`,
    );
}

/** The state of a connection belongs to its place in the wiring, which therefore must last. */
function checkLastingWiring(scope: NeuronScope, { path }: SynapticInput): void {
  const { changes } = scope.experiment;
  const changed = scope
    .under(`${path}.connect`, 'seed')
    .find((quantity) => changes.some(({ step, values }) => step > 0 && values.has(quantity.path)));
  if (changed)
    refuse(
      'changes',
      `Each connection of ${path} has a state of its own, so ${changed.path} cannot change during the run.`,
    );
}

export function checkSynapse(scope: NeuronScope, input: SynapticInput): void {
  const { keys, synapse, path, target } = input;
  const [sites] = scope.distinct(...sitePaths(input)).map((point) => sitesOf(scope, input, point).length);
  if (!isProjection(keys) && keys.kind === 'spikes')
    checkTrain(scope, keys, path, { cells: sizeOf(scope, target), sites });
  if (synapse.kind === 'graded') {
    const noCalcium = "that of a synapse knows only the source's voltage.";
    checkGate(synapse.gate, `${path}.synapse.gate`, { scope, voltageRange: voltageRangeOf(scope.settings), noCalcium });
  }
  if (synapse.kind === 'nmodl') checkPointProcess(modelOfEntry(synapse), synapse.presynaptic, input);
  if (!hasOwnLanes(input)) return;
  if (synapse.kind === 'nmodl') checkOwnIons(scope, modelOfEntry(synapse), input);
  if (isProjection(keys)) checkLastingWiring(scope, input);
}
