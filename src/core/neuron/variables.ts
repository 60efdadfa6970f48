import { present } from '../assert';
import type { NeuronSettings, Stimulus } from './schema';
import type { Place } from './morphology';

export interface Variable {
  name: string;
  kind: 'voltage' | 'gate' | 'conductance' | 'current' | 'concentration';
  unit: string;
  /** Where it is on a cell, if only in one place. */
  place?: Place;
}

export const clampOf = ({ stimuli }: NeuronSettings, population: string): Stimulus | undefined =>
  [...stimuli.values()].find(({ kind, target }) => kind === 'clamp' && target === population);

/** The unit of a population's clamp current; undefined if it has no clamp. */
export const clampUnit = (settings: NeuronSettings, population: string): string | undefined =>
  clampOf(settings, population) && (settings.populations.get(population)?.cell.morphology ? 'nA' : 'uA/cm2');

/** Everything that a probe can record in a population. */
export function variablesOf(settings: NeuronSettings, population: string): Variable[] {
  const { cell } = present(settings.populations.get(population), population);
  const flow = (name: string, conductance: string, current: string): Variable[] => [
    { name: `${name}.g`, kind: 'conductance', unit: conductance },
    { name: `${name}.i`, kind: 'current', unit: current },
  ];
  const ofChannels = [...cell.channels].flatMap(([channel, { gates }]): Variable[] => [
    ...[...gates.keys()].map((gate): Variable => ({ name: `${channel}.${gate}`, kind: 'gate', unit: '' })),
    ...flow(channel, 'mS/cm2', 'uA/cm2'),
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
    ...synapses.flatMap(([name, place]) => flow(name, 'nS', 'nA').map((variable) => ({ ...variable, place }))),
    { name: 'stimulus', kind: 'current', unit: 'uA/cm2' },
    ...(clamp ? [{ name: 'clamp', kind: 'current', unit: clamp, place: clampOf(settings, population) } as const] : []),
  ];
}
