/** Warnings about settings that run, but give a poor answer or none. */
import type { ExperimentData } from '../experiment/data';
import type { Scope } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber, plural } from '../format';
import { celsius } from '../mechanism/keys';
import { modelOfEntry } from '../mechanism/nmodl/bind';
import type { Problem } from '../problem';
import type { JsonObject } from '../schema/fields';
import { populationOf } from './cells';
import { compartmentsOf, siteOf } from './morphology';
import type { CompartmentTree } from './morphology/compartments';
import { SOMA } from './morphology/skeleton';
import { gapsOf } from './clusters';
import { wiringOf } from './network/wiring';
import { ionsOfFiles, nmodlEntriesOf } from './nmodl-files';
import { extentOf, holdsMembrane } from './regions';
import type { Cell, NeuronScope, NeuronSettings } from './schema';
import { placesOn } from './synapses/sites';

const COARSE_STEP = 0.1;
const COARSE_COMPARTMENT = 0.5;

/**
 * Warns of long compartments, by NEURON's d_lambda rule. A compartment's length, in length constants at 100 Hz, is
 * sqrt(pi · 100 Hz · R · C), and the rule asks for 0.1.
 */
function coarseCompartments(
  scope: Scope,
  name: string,
  cell: Cell,
  { area, ownResistance, count, sheath }: CompartmentTree,
): Problem[] {
  const seconds = 2e-10 * scope.shared(cell.axialResistivity) * scope.shared(cell.capacitance);
  const longest = Math.sqrt(
    100 * Math.PI * seconds * area.reduce((most, own, k) => Math.max(most, own * ownResistance[k]), 0),
  );
  // A graded resistivity or capacitance gives NaN, and a fibre's myelin carries the signal past its long internodes.
  if (count === 1 || sheath || !(longest > COARSE_COMPARTMENT)) return [];
  const key = cell.morphology?.kind === 'cable' ? 'compartments' : 'maxLength';
  const message = `A compartment is ${formatNumber(longest, 2)} length constants long at 100 Hz, too coarse for fast signals. Cut the cell finer.`;
  return [{ path: `populations.${name}.cell.morphology.${key}`, message }];
}

function morphologyWarnings(scope: NeuronScope): Problem[] {
  return [...scope.settings.populations].flatMap(([name, { cell }]) => {
    const tree = compartmentsOf(scope, name);
    if (!tree) return [];
    const empty = [...cell.regions].filter(([, region]) => !holdsMembrane(extentOf(region, scope.at(0)), tree));
    const message = 'No compartment lies in this region.';
    return [
      ...tree.warnings,
      ...coarseCompartments(scope, name, cell, tree),
      ...empty.map(([key]) => ({ path: `populations.${name}.cell.regions.${key}`, message })),
    ];
  });
}

function doubledGaps(settings: NeuronSettings): Problem[] {
  const gaps = gapsOf(settings).filter(({ from, to }) => from !== to);
  return gaps.flatMap(({ name, from, to }, i) => {
    const reverse = gaps.slice(0, i).find((other) => other.from === to && other.to === from);
    if (!reverse) return [];
    return {
      path: `projections.${name}`,
      message: `The junctions of ${reverse.name} already conduct both ways. These add to them. Remove one of the two, unless that is meant.`,
    };
  });
}

/** A NeuroML network gives each chemical synapse a place on its source, and here all read the source in one place. */
function distantSources(scope: NeuronScope): Problem[] {
  return [...scope.settings.projections].flatMap(([name, { from, connect, synapse }]) => {
    const { morphology, spikeAt } = populationOf(scope, from).cell;
    if (morphology?.kind !== 'neuroml' || connect.kind !== 'edges' || synapse.kind === 'gap') return [];
    const { sourcePlaces } = wiringOf(scope, name);
    const tree = compartmentsOf(scope, from);
    if (!sourcePlaces || !tree) return [];
    const path = `projections.${name}.connect.file`;
    const site = siteOf(scope, from, { at: spikeAt });
    const { length } = placesOn(scope, from, sourcePlaces, path).filter(
      (k) => k !== site && (tree.type[k] !== SOMA || tree.type[site] !== SOMA),
    );
    const remedy = synapse.kind === 'graded' ? '' : ' Add the time of conduction to "delay".';
    const message = `The file starts ${plural(length, 'connection')} elsewhere on the cells of ${from}, but all read the voltage at "spikeAt".${remedy}`;
    return length > 0 ? { path, message } : [];
  });
}

function ionWarnings(settings: NeuronSettings): Problem[] {
  return [...settings.populations].flatMap(([population, { cell }]) => {
    const used = ionsOfFiles(settings, population);
    const models = [...cell.mechanisms.values()].filter(({ regions }) => !regions).map(modelOfEntry);
    return [...cell.ions].flatMap(([name, { reversal, fixed }]) => {
      const path = `populations.${population}.cell.ions.${name}`;
      if (!used.has(name) && name !== 'ca')
        return { path, message: 'No NMODL file of the cell uses this ion. A typed channel has its own "reversal".' };
      if (
        !reversal ||
        fixed ||
        !models.some(({ ions }) => ions.some(({ ion, usesConcentration }) => ion === name && usesConcentration))
      )
        return [];
      const message = `A mechanism uses the concentrations of ${name}, so Nernst's equation gives its reversal, as in NEURON. To keep this value, set "fixed".`;
      return { path: reversal.path, message };
    });
  });
}

/** Published models set `celsius` in a script, which an experiment does not have. `raw` has no defaults. */
export function temperatureWarnings(raw: JsonObject, experiment: ExperimentData): Problem[] {
  const settings = experiment.settings as NeuronSettings;
  const isDefault =
    experiment.filled.temperature === celsius.default && !experiment.axes.some(({ path }) => path === 'temperature');
  const entries = [...settings.populations.keys()].flatMap((name) => nmodlEntriesOf(settings, name));
  const [path] = entries.find(([, entry]) => modelOfEntry(entry).readsTemperature) ?? [];
  if (raw.temperature !== undefined || !isDefault || path === undefined) return [];
  return [
    {
      path: `${path}.file`,
      message: 'This mechanism reads celsius. Set "temperature", or it is 6.3 °C, as in NEURON.',
    },
  ];
}

export function accuracyWarnings(scope: NeuronScope, { dt, steps }: Timing): Problem[] {
  const coarse = { path: 'dt', message: `A step of ${dt} ms is too coarse to follow a spike. Use 0.025 ms or less.` };
  const late = [...scope.settings.stimuli.values()].filter(
    ({ start }) => scope.isConstant(start) && scope.shared(start) > dt * steps,
  );
  const message = `It starts after the run ends at ${formatNumber(dt * steps, 9)} ms.`;
  return [
    ...(dt > COARSE_STEP ? [coarse] : []),
    ...late.map(({ start }) => ({ path: start.path, message })),
    ...morphologyWarnings(scope),
    ...doubledGaps(scope.settings),
    ...distantSources(scope),
    ...ionWarnings(scope.settings),
  ];
}
