/** Checks the keys of a cell that must agree with each other: its channels, mechanisms, ions and regions. */
import { checkMechanisms } from '../../mechanism/checks';
import { ionTerm, termsOf } from '../../mechanism/contract';
import { ionDefaults } from '../../mechanism/ions';
import { modelOfEntry } from '../../mechanism/nmodl/bind';
import { quote, refuse, suggest } from '../../problem';
import type { Quantity } from '../../schema/fields';
import { checkLocation, compartmentsOf, siteOf } from '../morphology';
import { ionsOfFiles, nmodlEntriesOf } from '../nmodl-files';
import type { Cell, CellRegion, NeuronScope, Population } from '../schema';
import { voltageRangeOf } from '../variables';
import { Presence } from './inventory';
import { writesConcentration } from './ions';

/** A range runs across the cells of a population. In one cell with a morphology it would be taken for a gradient. */
function refuseRanges(scope: NeuronScope, size: Quantity, path: string): void {
  if (!scope.isConstant(size) || scope.shared(size) > 1) return;
  const range = scope.under(path).find((quantity) => scope.sourceOf(quantity).kind === 'range');
  if (!range) return;
  refuse(
    range.path,
    'A {from, to} value runs across the cells of a population, not along a cell, and there is only one cell. Give one value. For a gradient, give a formula in distance, such as "1 + distance/300".',
  );
}

function requireKnown(
  names: Iterable<string>,
  known: ReadonlyMap<string, unknown>,
  noun: string,
  pathOf: (name: string) => string,
): void {
  for (const name of names)
    if (!known.has(name))
      refuse(pathOf(name), `The cell has no ${noun} ${quote(name)}. ${suggest(name, [...known.keys()])}`);
}

function checkRegion(scope: NeuronScope, population: string, cell: Cell, region: CellRegion, path: string): void {
  const tree = compartmentsOf(scope, population);
  if (!tree) refuse(path, 'A cell of one compartment has no regions. Give it a "morphology".');
  requireKnown(region.group === undefined ? [] : [region.group], tree.groups, 'group', () => `${path}.group`);
  for (const key of ['gmax', 'reversal'] as const)
    requireKnown(region[key]?.keys() ?? [], cell.channels, 'channel', (name) => `${path}.${key}.${name}`);
  requireKnown(region.mechanisms?.keys() ?? [], cell.mechanisms, 'mechanism', (name) => `${path}.mechanisms.${name}`);
  const byNernst = [...(region.reversal?.keys() ?? [])].find((name) => cell.channels.get(name)?.nernst);
  if (byNernst)
    refuse(`${path}.reversal.${byNernst}`, 'This channel takes its reversal from "nernst". Remove one of the two.');
  if (region.calcium && !cell.calcium)
    refuse(`${path}.calcium`, 'The cell has no calcium pool. Add "calcium" to the cell.');
  if (region.calcium?.depth && region.calcium.gain) refuse(`${path}.calcium`, 'Give either "depth" or "gain".');
}

function checkFiles(scope: NeuronScope, population: string, { mechanisms, channels }: Cell, path: string): void {
  for (const [name, entry] of mechanisms) {
    const at = `${path}.mechanisms.${name}`;
    const { mechanism, pointer } = modelOfEntry(entry);
    if (channels.has(name)) refuse(at, 'A channel has this name too. Rename one.');
    if (pointer !== undefined)
      refuse(`${at}.file`, `Its POINTER ${pointer} needs a source. Use the file as the synapse of a projection.`);
    if (mechanism.kind === 'point' && entry.regions)
      refuse(`${at}.regions`, 'A point process lies at one place. Give "at", "node" or "branch".');
    if (mechanism.kind === 'density' && (entry.at ?? entry.node ?? entry.branch) !== undefined)
      refuse(at, 'A density mechanism covers an area, and has no place. Give "regions".');
    checkLocation(scope, population, { ...entry, path: at });
  }
}

/** Two pools of one ion in one compartment would each ignore what the other has taken in. */
function checkPools(scope: NeuronScope, population: string, cell: Cell, path: string): void {
  const presence = new Presence(scope, population, false);
  const pools = [
    ...(cell.calcium ? [{ key: 'calcium', sets: ['ca inside'], regions: cell.calcium.regions }] : []),
    ...[...cell.mechanisms].map(([name, entry]) => ({
      key: `mechanisms.${name}`,
      sets: (modelOfEntry(entry).mechanism.writes ?? []).map(({ ion, quantity }) => `${ion} ${quantity}`),
      regions: entry.regions,
    })),
  ];
  pools.forEach(({ key, sets, regions }, i) => {
    for (const other of pools.slice(0, i)) {
      const both = sets.find((each) => other.sets.includes(each));
      if (both === undefined) continue;
      const [mine, theirs] = [regions, other.regions].map((names) => presence.inRegions(names, 'wholly'));
      if (mine.some((on, k) => on & theirs[k]))
        refuse(
          `${path}.${key}`,
          `This and ${other.key} both set ${both} in one place. Keep one, or give them separate "regions".`,
        );
    }
  });
}

function checkIons(scope: NeuronScope, population: string, cell: Cell, path: string): void {
  const used = ionsOfFiles(scope.settings, population);
  const models = nmodlEntriesOf(scope.settings, population).map(([, entry]) => modelOfEntry(entry));
  for (const [ion, valences] of used) {
    const given = cell.ions.get(ion);
    const stated = [...new Set([ionDefaults(ion).valence ?? [], valences].flat())];
    const needsValence =
      !given?.fixed &&
      models.some(({ ions }) => ions.some((need) => need.ion === ion && need.usesConcentration)) &&
      models.some(({ mechanism }) => termsOf(mechanism).some(({ names }) => names.has(ionTerm(ion, 'reversal').name)));
    if (given?.valence || stated.length === 1 || !needsValence) continue;
    const found = stated.length === 0 ? 'No file states it' : `The files give ${stated.join(' and ')}`;
    refuse(`${path}.ions.${ion}.valence`, `Nernst's equation needs the valence of ${ion}. ${found}, so give this key.`);
  }
  const owners = [
    [path, cell] as const,
    ...[...cell.regions].map(([name, region]) => [`${path}.regions.${name}`, region] as const),
  ];
  for (const [at, { ions }] of owners) {
    for (const name of ions?.keys() ?? []) {
      const twin = [...used.keys()].find((ion) => ion.toLowerCase() === name.toLowerCase());
      if (twin && !used.has(name)) refuse(`${at}.ions.${name}`, `Names are case-sensitive. Did you mean "${twin}"?`);
    }
  }
}

/** Says why a gate of this cell cannot read `ca`, if it cannot. */
export function lackOfCalcium({ calcium, mechanisms, ions }: Cell): string | undefined {
  const isPooled = [...mechanisms.values()].some((entry) => writesConcentration(modelOfEntry(entry).mechanism, 'ca'));
  return calcium || isPooled || ions.get('ca')?.inside
    ? undefined
    : 'the cell has no calcium pool. Add "calcium" to the cell.';
}

export function checkCell(scope: NeuronScope, population: string, { cell, size }: Population): void {
  const path = `populations.${population}.cell`;
  const { channels, mechanisms, calcium, regions, morphology } = cell;
  if (calcium && scope.settings.parameters.has('ca'))
    refuse('parameters.ca', `Gates know the calcium pool of ${population} by this name. Choose another.`);
  checkMechanisms(cell, path, { scope, voltageRange: voltageRangeOf(scope.settings), noCalcium: lackOfCalcium(cell) });
  if (morphology) refuseRanges(scope, size, path);
  siteOf(scope, population, { at: cell.spikeAt });
  for (const [name, region] of regions) checkRegion(scope, population, cell, region, `${path}.regions.${name}`);
  const confined = [
    ...[...channels].map(([name, each]) => [`channels.${name}`, each] as const),
    ...[...mechanisms].map(([name, each]) => [`mechanisms.${name}`, each] as const),
    ['calcium', calcium] as const,
  ];
  for (const [key, owner] of confined)
    requireKnown(owner?.regions ?? [], regions, 'region', () => `${path}.${key}.regions`);
  checkFiles(scope, population, cell, path);
  checkPools(scope, population, cell, path);
  checkIons(scope, population, cell, path);
}
