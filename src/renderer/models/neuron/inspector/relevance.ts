/** Says which keys bear on an experiment as it stands, and which names each may take. */
import { modelOfEntry } from '../../../../core/mechanism/nmodl/bind';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { ionsOfFiles } from '../../../../core/neuron/nmodl-files';
import type { Cell } from '../../../../core/neuron/schema';
import { plasticInputs } from '../../../../core/neuron/synaptic-inputs';
import { variablesOf } from '../../../../core/neuron/variables';
import type { Json } from '../../../../core/schema/fields';
import { valueAt } from '../../../../core/schema/tree';
import { currentScope } from '../scope';

export const PLACES = ['at', 'node', 'branch'];
export const OUTSIDE = ['electrode', 'field', 'potential'];

export const filledAt = (path: string): Json | undefined => valueAt(currentScope().experiment.filled, path);

/** Gives the population that a stimulus or probe is placed on, or that a projection ends on. */
export const populationAt = (entry: string): string =>
  (filledAt(`${entry}.target`) ?? filledAt(`${entry}.to`)) as string;

const cellOf = (population: string): Cell | undefined => currentScope().settings.populations.get(population)?.cell;
const groupsOf = (population: string): string[] => [
  ...(compartmentsOf(currentScope(), population)?.groups.keys() ?? []),
];
const ionsOf = (population: string): string[] => [...ionsOfFiles(currentScope().settings, population).keys()];

export function choicesAt(path: string): string[] | undefined {
  const { settings } = currentScope();
  const [section, name, ...rest] = path.split('.');
  const key = rest.join('.');
  const population = section === 'populations' ? name : populationAt(`${section}.${name}`);
  const cell = cellOf(population);
  if (!cell) return undefined;
  if (key === 'target' || (section === 'projections' && ['from', 'to'].includes(key)))
    return [...settings.populations.keys()];
  if (/^cell\.regions\.\w+\.(gmax|reversal)\.\+$/.test(key)) return [...cell.channels.keys()];
  if (/^cell\.regions\.\w+\.mechanisms\.\+$/.test(key)) return [...cell.mechanisms.keys()];
  if (key.endsWith('.ions.+')) return ionsOf(population);
  if (/^cell\.regions\.\w+\.group$/.test(key)) return groupsOf(population);
  if (/^(cell\.mechanisms\.\w+\.)?branch$/.test(key)) return compartmentsOf(currentScope(), population)?.branches;
  if (/^cell\.morphology\.branches\.\w+\.parent$/.test(key))
    return groupsOf(population).filter((branch) => branch !== rest[3]);
  if (key === 'sites.region') return [...cell.regions.keys()];
  return section === 'probes' && key === 'variable'
    ? variablesOf(settings, population).map((variable) => variable.name)
    : undefined;
}

/** Of `at` and `node`, only NeuroML's segments take both. `owner` is the object that has the place. */
function hidesPlace(owner: string, key: string, { morphology }: Cell): boolean {
  const given = (other: string): boolean => filledAt(`${owner}.${other}`) !== undefined;
  if (!morphology || [...OUTSIDE, 'sites'].some(given)) return true;
  if (key === 'branch') return !['tree', 'swc', 'neurolucida'].includes(morphology.kind) || given('node');
  if (key === 'node' && (['cable', 'tree'].includes(morphology.kind) || given('branch'))) return true;
  return morphology.kind !== 'neuroml' && given(key === 'at' ? 'node' : 'at');
}

function hidesInRegion(key: string, population: string, cell: Cell): boolean {
  const isWanted: Record<string, boolean | undefined> = {
    type: ['swc', 'neurolucida'].includes(cell.morphology?.kind ?? ''),
    part: cell.morphology?.kind !== 'myelinated',
    group: groupsOf(population).length > 0,
    gmax: cell.channels.size > 0,
    reversal: cell.channels.size > 0,
    mechanisms: cell.mechanisms.size > 0,
    ions: ionsOf(population).length > 0,
    calcium: cell.calcium !== undefined,
  };
  return isWanted[key] === false;
}

function hidesInCell(path: string, population: string, cell: Cell): boolean {
  const [section, name, key] = path.split('.').slice(3) as (string | undefined)[];
  const isGiven = filledAt(path) !== undefined;
  const owner = path.replace(/\.\w+$/, '');
  if (name === undefined) {
    if (section === 'area') return cell.morphology !== undefined;
    if (section === 'id' || section === 'include') return cell.file === undefined;
    if (section === 'ions') return cell.ions.size + ionsOf(population).length === 0;
    return ['axialResistivity', 'spikeAt', 'regions'].includes(section ?? '') && cell.morphology === undefined;
  }
  if (section === 'calcium') return name === 'regions' && cell.regions.size === 0;
  if (key === undefined || !path.endsWith(`.${name}.${key}`)) return false;
  if (section === 'regions') return hidesInRegion(key, population, cell);
  const entry = section === 'mechanisms' ? cell.mechanisms.get(name) : undefined;
  const isPoint = entry && modelOfEntry(entry).mechanism.kind === 'point';
  if (key === 'regions') return isPoint === true || cell.regions.size === 0;
  if (entry && PLACES.includes(key)) return !isGiven && (!isPoint || hidesPlace(owner, key, cell));
  if (section !== 'channels') return false;
  if (key === 'gmaxQ10') return !isGiven;
  if (key.startsWith('q10')) return cell.channels.get(name)?.gates.size === 0;
  return key === 'calcium' && !cell.calcium && !ionsOf(population).includes('ca') && filledAt(path) === false;
}

export function hides(path: string): boolean {
  const { settings } = currentScope();
  const [section, name, ...rest] = path.split('.');
  const entry = `${section}.${name}`;
  const key = rest.join('.');
  const given = (other: string): boolean => filledAt(`${entry}.${other}`) !== undefined;
  if (path === 'record.weightInterval') return !settings.record.weightInterval && plasticInputs(settings).length === 0;
  const cell = cellOf(section === 'populations' ? name : populationAt(entry));
  if (!cell) return false;
  if (section === 'populations') {
    if (key === 'names') return given('namesFrom');
    if (key === 'namesFrom') return given('names') && !given(key);
    return rest[0] === 'cell' && rest.length > 1 && hidesInCell(path, name, cell);
  }
  const kind = filledAt(`${entry}.synapse.kind`);
  if (['delay', 'speed'].includes(key)) return kind === 'gap' || kind === 'graded';
  if (section === 'probes' && ['cell', 'variable'].includes(key)) return given('electrode');
  if (given(key)) return false;
  if (PLACES.includes(key)) return hidesPlace(entry, key, cell);
  if (OUTSIDE.includes(key)) return !cell.morphology || OUTSIDE.some(given);
  if (key === 'sites') return kind === 'gap' || (section === 'projections' && !cell.morphology);
  if (key === 'sites.region') return cell.regions.size === 0;
  if (key === 'sites.form') return ['cable', 'tree', undefined].includes(cell.morphology?.kind);
  if (key === 'columns') return !given('file');
  if (key === 'synapse.fromAt') return cellOf(filledAt(`${entry}.from`) as string)?.morphology === undefined;
  return key === 'synapse.presynaptic';
}
