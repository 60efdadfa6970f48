/** The stimuli and probes that have a location on a cell with a morphology. */
import { present } from '../../../../core/assert';
import { populationOf } from '../../../../core/neuron/cells';
import { compartmentsOf, siteOf } from '../../../../core/neuron/morphology';
import type { NeuronProbe, NeuronScope, Stimulus } from '../../../../core/neuron/schema';
import type { Indices } from '../../../../core/schema/fields';
import { edit, useDocument } from '../../../state/document';
import { notify } from '../../../state/notices';
import { select } from '../../../state/selection';
import { rounded } from '../../../ui/numbers';
import { firingCurrent } from '../firing-current';
import { currentScope } from '../scope';
import type { Site } from '../watched';
import type { HitSite } from './bodies';

export type ElectrodeSection = 'stimuli' | 'probes';

export interface Electrode extends Site {
  section: ElectrodeSection;
  /** The stimuli, or the probes, at one site share a mark. */
  names: string[];
}

/** A density without a location acts on the whole membrane. */
const actsEverywhere = (stimulus: Stimulus): boolean =>
  !stimulus.at &&
  !stimulus.node &&
  Object.values(stimulus).some((value) => (value as { unit?: string } | undefined)?.unit === 'uA/cm2');

/** Lists the electrodes. Each is marked on the first cell that it acts on. */
export function electrodesOf(scope: NeuronScope): Electrode[] {
  const { populations, stimuli, probes } = scope.settings;
  const found = new Map<string, Electrode>();
  const add = (
    section: ElectrodeSection,
    name: string,
    entry: Stimulus | NeuronProbe,
    cells: Indices | undefined,
  ): void => {
    const population = populations.get(entry.target);
    if (!population?.cell.morphology) return;
    const [first] = [cells ?? 0].flat();
    const cell = typeof first === 'number' ? first : Math.max(population.names?.indexOf(first) ?? 0, 0);
    const site = { population: entry.target, cell, compartment: siteOf(scope, entry.target, entry) };
    const key = JSON.stringify([section, site]);
    found.set(key, { ...site, section, names: [...(found.get(key)?.names ?? []), name] });
  };
  for (const [name, stimulus] of stimuli) if (!actsEverywhere(stimulus)) add('stimuli', name, stimulus, stimulus.cells);
  for (const [name, probe] of probes) add('probes', name, probe, probe.cell);
  return [...found.values()];
}

/** Adds a probe of voltage, or a train of pulses that is strong enough to fire most fibres. */
export function placeElectrode(
  section: ElectrodeSection,
  { population, cell, compartment = 0, cone = 0 }: HitSite,
): void {
  const scope = currentScope();
  const tree = present(compartmentsOf(scope, population), 'a morphology');
  const node = tree.coneSwcId[cone];
  const location =
    node < 0 ? { at: rounded((compartment + 0.5) / tree.count, String(tree.count).length + 1) } : { node };
  const several = scope.shared(populationOf(scope, population).size) > 1;
  const stem = section === 'probes' ? 'v' : 'shock';
  let count = 1;
  while (scope.settings[section].has(`${stem}${count}`)) count++;
  const path = `${section}.${stem}${count}`;
  const entry =
    section === 'probes'
      ? { target: population, cell: several ? cell : undefined }
      : {
          kind: 'pulses',
          target: population,
          amplitude: `${firingCurrent(scope, population, compartment)} nA`,
          width: 1,
          period: 25,
          start: 1,
          cells: several ? cell : undefined,
        };
  if (edit(path, { ...entry, ...location })) select(path);
  else notify(useDocument.getState().refusal?.message ?? '', 'error');
}
