/** Lists what can be probed in a population. */
import { present } from '../assert';
import type { MechanismOutput } from '../mechanism/contract';
import { ionOutputs } from '../mechanism/ions';
import { LARGEST_STEP, voltage } from '../mechanism/keys';
import { modelOfEntry } from '../mechanism/nmodl/bind';
import type { ChemicalSynapse } from '../mechanism/synapse-schema';
import { sizeOf } from './cells';
import { compartmentsOf, type CellLocation } from './morphology';
import type { NeuronProbe, NeuronScope, NeuronSettings, Stimulus } from './schema';
import { ionsOfFiles } from './nmodl-files';
import { synapticInputs } from './synaptic-inputs';

export interface Variable extends Pick<MechanismOutput, 'name' | 'kind' | 'unit'> {
  /** The variable's location, if it exists at only one on a cell. */
  location?: CellLocation;
  /** The key of the projection or the stimulus whose synapse has the variable. */
  input?: string;
}

export type Clamp = Extract<Stimulus, { kind: 'clamp' }> & { path: string };

export function clampOf({ stimuli }: NeuronSettings, population: string): Clamp | undefined {
  for (const [name, each] of stimuli)
    if (each.kind === 'clamp' && each.target === population) return { ...each, path: `stimuli.${name}` };
  return undefined;
}

/** Gives the mV either side of 0 within which gates must not overflow. Only a clamp or a field takes a cell far. */
export const voltageRangeOf = ({ stimuli }: NeuronSettings): number =>
  [...stimuli.values()].some(
    (each) => each.kind === 'clamp' || ('field' in each && (each.electrode ?? each.field ?? each.potential)),
  )
    ? voltage.max
    : 200;

/** A node of Ranvier is several times faster than other membrane. */
const FIBRE_STEP = 0.002;

/** Gives the default time step, in ms. */
export const largestStepOf = ({ populations }: NeuronSettings): number =>
  [...populations.values()].some(({ cell }) => cell.morphology?.kind === 'myelinated') ? FIBRE_STEP : LARGEST_STEP;

/** Gives the unit of a population's clamp current, or undefined if it has no clamp. */
export const clampUnit = (settings: NeuronSettings, population: string): string | undefined =>
  clampOf(settings, population) && (settings.populations.get(population)?.cell.morphology ? 'nA' : 'uA/cm2');

const gateVariable = (name: string): Variable => ({ name, kind: 'gate', unit: '' });

const currentVariables = (conductance: string, current: string): Variable[] => [
  { name: 'g', kind: 'conductance', unit: conductance },
  { name: 'i', kind: 'current', unit: current },
];

function synapseVariables(synapse: ChemicalSynapse): Variable[] {
  if (synapse.kind === 'nmodl') return modelOfEntry(synapse).mechanism.outputs;
  if (synapse.kind === 'graded') return [...currentVariables('nS', 'nA'), gateVariable('s')];
  return [
    ...currentVariables('nS', 'nA'),
    ...(synapse.plasticity ? [{ name: 'w', kind: 'other', unit: 'nS' } as const] : []),
    ...(synapse.shortTerm ? ['r', 'u'].map(gateVariable) : []),
  ];
}

const within = (owner: string, variables: Variable[], more: Partial<Variable> = {}): Variable[] =>
  variables.map(({ name, kind, unit }) => ({ name: owner + name, kind, unit, ...more }));

/** Everything that a probe can record in a population. */
export function variablesOf(settings: NeuronSettings, population: string): Variable[] {
  const { cell } = present(settings.populations.get(population), population);
  const ofMechanisms = [...cell.mechanisms].flatMap(([name, entry]) => {
    const { kind, outputs } = modelOfEntry(entry).mechanism;
    const location = { ...entry, path: `populations.${population}.cell.mechanisms.${name}` };
    return within(`${name}.`, outputs, kind === 'point' ? { location } : {});
  });
  const clamp = clampUnit(settings, population);
  return [
    { name: 'v', kind: 'voltage', unit: 'mV' },
    ...[...cell.channels].flatMap(([name, { gates }]) =>
      within(`${name}.`, [...[...gates.keys()].map(gateVariable), ...currentVariables('mS/cm2', 'uA/cm2')]),
    ),
    ...ofMechanisms,
    ...(cell.calcium ? [{ name: 'ca', kind: 'concentration', unit: 'mM' } as const] : []),
    ...[...ionsOfFiles(settings, population).keys()].flatMap((ion) => within('', ionOutputs(ion).outputs)),
    ...synapticInputs(settings, population).flatMap(({ name, synapse, path }) =>
      within(`${name}.`, synapseVariables(synapse), { input: path }),
    ),
    ...(cell.morphology?.kind === 'myelinated' ? [{ name: 'myelin', kind: 'voltage', unit: 'mV' } as const] : []),
    { name: 'stimulus', kind: 'current', unit: 'uA/cm2' },
    ...(clamp
      ? [{ name: 'clamp', kind: 'current', unit: clamp, location: clampOf(settings, population) } as const]
      : []),
  ];
}

/** A live view sums the potential outside a population of at most this many compartments. */
const MAX_LIVE_POTENTIAL = 4000;

/** Lists the probes of the potential outside a population that a live view shows beside a cell's own variables. */
export function livePotentials(
  scope: NeuronScope,
  population: string,
): (Variable & { probe: string; keys: NeuronProbe })[] {
  if (sizeOf(scope, population) * (compartmentsOf(scope, population)?.count ?? 1) > MAX_LIVE_POTENTIAL) return [];
  return [...scope.settings.probes]
    .filter(([, { target, electrode }]) => electrode && target === population)
    .map(([probe, keys]) => ({ name: `lfp:${probe}`, kind: 'voltage', unit: 'uV', probe, keys }));
}
