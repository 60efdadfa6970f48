/** The stimuli and probes that have a location on a cell with a morphology. */
import { present } from '../../../../core/assert';
import { formatQuantity, plural } from '../../../../core/format';
import { populationOf } from '../../../../core/neuron/cells';
import { compartmentsOf, siteOf } from '../../../../core/neuron/morphology';
import { POINT_VALUES, type CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import { positionsOf } from '../../../../core/neuron/network/layout';
import { sitesOf } from '../../../../core/neuron/synapses/sites';
import { inputNamed } from '../../../../core/neuron/synaptic-inputs';
import type { NeuronProbe, NeuronScope, Stimulus } from '../../../../core/neuron/schema';
import type { Indices, JsonObject } from '../../../../core/schema/fields';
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
  /** Says that the mark stands for many sites, or for an electrode some way off. */
  note?: string;
}

/** A density without a location acts on the whole membrane, and so does a field. */
const actsEverywhere = (stimulus: Stimulus): boolean =>
  ('field' in stimulus && (stimulus.field ?? stimulus.potential) !== undefined) ||
  ((stimulus.at ?? stimulus.node ?? stimulus.branch ?? ('electrode' in stimulus ? stimulus.electrode : undefined)) ===
    undefined &&
    Object.values(stimulus).some((value) => (value as { unit?: string } | undefined)?.unit === 'uA/cm2'));

/** An electrode in the medium is marked on the compartment nearest to it, and many sites on the first of them. */
function markOf(
  scope: NeuronScope,
  path: string,
  entry: Stimulus | NeuronProbe,
  cell: number,
): { compartment: number; note?: string } {
  if ('sites' in entry && entry.sites) {
    const sites = sitesOf(scope, inputNamed(scope.settings, path));
    return { compartment: sites[0], note: plural(sites.length, 'site') };
  }
  if (!('electrode' in entry) || !entry.electrode) return { compartment: siteOf(scope, entry.target, entry) };
  const { points, area } = present(compartmentsOf(scope, entry.target), 'a morphology');
  const origin = populationOf(scope, entry.target).layout && positionsOf(scope, entry.target, 0).subarray(3 * cell);
  const position = entry.electrode.position.map((x, axis) => scope.shared(x) - (origin?.[axis] ?? 0));
  const distances = area.map((_, k) =>
    Math.hypot(...position.map((x, axis) => x - points[POINT_VALUES * k + 3 + axis])),
  );
  const least = distances.reduce((a, b) => Math.min(a, b));
  return { compartment: distances.indexOf(least), note: `${formatQuantity(least / 1e6, 'm')} away` };
}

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
    const site = { population: entry.target, cell, ...markOf(scope, `${section}.${name}`, entry, cell) };
    const key = JSON.stringify([section, site]);
    found.set(key, { ...site, section, names: [...(found.get(key)?.names ?? []), name] });
  };
  for (const [name, stimulus] of stimuli) if (!actsEverywhere(stimulus)) add('stimuli', name, stimulus, stimulus.cells);
  for (const [name, probe] of probes) add('probes', name, probe, probe.cell);
  return [...found.values()];
}

/** `node` is that of the cone that was hit, or -1 in a cable or a typed tree. */
function locationOf(tree: CompartmentTree, compartment: number, node: number): JsonObject {
  const share = (index: number, count: number): number => rounded((index + 0.5) / count, String(count).length + 1);
  for (const branch of tree.groups.keys()) {
    const [first = -1, last = -1] = [0, 1].map((end) => tree.along(branch, end));
    if (first <= compartment && compartment <= last)
      return { branch, at: share(compartment - first, last - first + 1) };
  }
  return node < 0 ? { at: share(compartment, tree.count) } : { node };
}

/** Adds a probe of voltage, or a train of pulses that is strong enough to fire most fibres. */
export function placeElectrode(
  section: ElectrodeSection,
  { population, cell, compartment = 0, cone = 0 }: HitSite,
): void {
  const scope = currentScope();
  const tree = present(compartmentsOf(scope, population), 'a morphology');
  const location = locationOf(tree, compartment, tree.coneNode[cone]);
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
