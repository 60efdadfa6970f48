/** Finds the NMODL files of a population, and the ions that they use. */
import { modelOfEntry, type NmodlEntry } from '../mechanism/nmodl/bind';
import type { NeuronSettings } from './schema';

/** Lists the NMODL files of a population's cell and of the synapses on it, each with its key. */
export function nmodlEntriesOf(settings: NeuronSettings, population: string): [path: string, entry: NmodlEntry][] {
  const mechanisms = [...(settings.populations.get(population)?.cell.mechanisms ?? [])];
  const inputs = [
    ...[...settings.projections].flatMap(([name, each]) =>
      each.to === population ? [[`projections.${name}`, each] as const] : [],
    ),
    ...[...settings.stimuli].flatMap(([name, each]) =>
      each.target === population && 'synapse' in each ? [[`stimuli.${name}`, each] as const] : [],
    ),
  ];
  return [
    ...mechanisms.map(([name, entry]): [string, NmodlEntry] => [
      `populations.${population}.cell.mechanisms.${name}`,
      entry,
    ]),
    ...inputs.flatMap(([path, { synapse }]): [string, NmodlEntry][] =>
      synapse.kind === 'nmodl' ? [[`${path}.synapse`, synapse]] : [],
    ),
  ];
}

/** Gives the ions that a population's NMODL files use, each with the valences that they state. */
export function ionsOfFiles(settings: NeuronSettings, population: string): Map<string, number[]> {
  const ions = new Map<string, number[]>();
  for (const { ion, valence } of nmodlEntriesOf(settings, population).flatMap(([, entry]) => modelOfEntry(entry).ions))
    ions.set(ion, [...new Set([...(ions.get(ion) ?? []), ...(valence === undefined ? [] : [valence])])]);
  return ions;
}
