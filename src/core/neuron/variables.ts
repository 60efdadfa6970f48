import { present } from '../assert';
import { voltage } from '../mechanism/keys';
import type { CellLocation } from './morphology';
import type { NeuronSettings, Stimulus } from './schema';

export interface Variable {
  name: string;
  kind: 'voltage' | 'gate' | 'conductance' | 'current' | 'concentration';
  unit: string;
  /** The variable's location, if it exists at only one on a cell. */
  location?: CellLocation;
}

export type Clamp = Extract<Stimulus, { kind: 'clamp' }>;

export const clampOf = ({ stimuli }: NeuronSettings, population: string): Clamp | undefined =>
  [...stimuli.values()].find((input): input is Clamp => input.kind === 'clamp' && input.target === population);

/** Gives the mV either side of 0 within which gates must not overflow. Only a clamp takes a cell far. */
export const voltageRangeOf = ({ stimuli }: NeuronSettings): number =>
  [...stimuli.values()].some(({ kind }) => kind === 'clamp') ? voltage.max : 200;

/** Gives the unit of a population's clamp current, or undefined if it has no clamp. */
export const clampUnit = (settings: NeuronSettings, population: string): string | undefined =>
  clampOf(settings, population) && (settings.populations.get(population)?.cell.morphology ? 'nA' : 'uA/cm2');

/** Everything that a probe can record in a population. */
export function variablesOf(settings: NeuronSettings, population: string): Variable[] {
  const { cell } = present(settings.populations.get(population), population);
  const ofCurrent = (name: string, conductance: string, current: string): Variable[] => [
    { name: `${name}.g`, kind: 'conductance', unit: conductance },
    { name: `${name}.i`, kind: 'current', unit: current },
  ];
  const ofChannels = [...cell.channels].flatMap(([channel, { gates }]): Variable[] => [
    ...[...gates.keys()].map((gate): Variable => ({ name: `${channel}.${gate}`, kind: 'gate', unit: '' })),
    ...ofCurrent(channel, 'mS/cm2', 'uA/cm2'),
  ]);
  const synapses = [
    ...[...settings.projections].filter(([, { to, synapse }]) => to === population && synapse.kind !== 'gap'),
    ...[...settings.stimuli].filter(([, { target, kind }]) => target === population && kind === 'poisson'),
  ];
  const clamp = clampUnit(settings, population);
  return [
    { name: 'v', kind: 'voltage', unit: 'mV' },
    ...ofChannels,
    ...(cell.calcium ? [{ name: 'ca', kind: 'concentration', unit: 'mM' } as const] : []),
    ...synapses.flatMap(([name, location]) =>
      ofCurrent(name, 'nS', 'nA').map((variable) => ({ ...variable, location })),
    ),
    { name: 'stimulus', kind: 'current', unit: 'uA/cm2' },
    ...(clamp
      ? [{ name: 'clamp', kind: 'current', unit: clamp, location: clampOf(settings, population) } as const]
      : []),
  ];
}
