/** Lists the synapses on a population, and decides where the states of each one live. */
import { present } from '../assert';
import { PLASTIC_WEIGHT } from '../mechanism/builtin/synapses';
import { linearJumps, needsPeer } from '../mechanism/lower/events';
import { modelOfEntry } from '../mechanism/nmodl/bind';
import type { ChemicalSynapse } from '../mechanism/synapse-schema';
import { isSynaptic, type NeuronSettings, type Projection, type SynapticStimulus } from './schema';

/** A projection with chemical synapses, or a stimulus that acts through one. */
export interface SynapticInput {
  name: string;
  /** The key in the experiment: `projections.NAME` or `stimuli.NAME`. */
  path: string;
  target: string;
  keys: Projection | SynapticStimulus;
  synapse: ChemicalSynapse;
}

export function synapticInputs({ projections, stimuli }: NeuronSettings, target?: string): SynapticInput[] {
  const all = [
    ...[...projections].flatMap(([name, keys]): SynapticInput[] =>
      keys.synapse.kind === 'gap'
        ? []
        : [{ name, path: `projections.${name}`, target: keys.to, keys, synapse: keys.synapse }],
    ),
    ...[...stimuli].flatMap(([name, keys]): SynapticInput[] =>
      isSynaptic(keys) ? [{ name, path: `stimuli.${name}`, target: keys.target, keys, synapse: keys.synapse }] : [],
    ),
  ];
  return all.filter((input) => input.target === (target ?? input.target));
}

export const isProjection = (keys: SynapticInput['keys']): keys is Projection => 'connect' in keys;

/** The names of an input's slots and states begin with this and a colon. */
export const keyOf = ({ name, keys }: SynapticInput): string =>
  `${isProjection(keys) ? 'projection' : 'stimulus'}:${name}`;

/** A graded synapse follows its source's voltage at every step, so the two cells are solved together. */
export const isGraded = ({ synapse }: SynapticInput): boolean =>
  synapse.kind === 'graded' || (synapse.kind === 'nmodl' && modelOfEntry(synapse).pointer !== undefined);

export const isLinear = ({ synapse }: SynapticInput): boolean =>
  synapse.kind === 'nmodl'
    ? linearJumps(modelOfEntry(synapse).mechanism) !== undefined
    : synapse.kind !== 'graded' && !synapse.shortTerm && !synapse.plasticity;

/**
 * Says whether each connection needs a lane of its own. A linear synapse needs none, since all its connections to a
 * compartment share one state there. Neither does one stimulus at one place, unless it is plastic.
 */
export function hasOwnLanes(input: SynapticInput): boolean {
  const { keys, synapse } = input;
  if (isLinear(input)) return false;
  const readsPeer =
    synapse.kind === 'nmodl'
      ? needsPeer(modelOfEntry(synapse).mechanism)
      : synapse.kind === 'graded' || !!synapse.plasticity;
  return isProjection(keys) || keys.sites !== undefined || readsPeer || weightStateOf(input) !== undefined;
}

/** Gives the state that holds a plastic synapse's weight, or undefined if the weight never changes. */
export function weightStateOf({ synapse }: SynapticInput): string | undefined {
  if (synapse.kind === 'nmodl') return modelOfEntry(synapse).weightState;
  return synapse.kind !== 'graded' && synapse.plasticity ? PLASTIC_WEIGHT : undefined;
}

export const inputNamed = (settings: NeuronSettings, path: string): SynapticInput =>
  present(
    synapticInputs(settings).find((input) => input.path === path),
    path,
  );

export const carriesSpikes = ({ synapse }: SynapticInput): boolean =>
  synapse.kind === 'nmodl' ? modelOfEntry(synapse).weightUnit !== undefined : synapse.kind !== 'graded';

export const plasticInputs = (settings: NeuronSettings): SynapticInput[] =>
  synapticInputs(settings).filter((input) => weightStateOf(input) !== undefined);
