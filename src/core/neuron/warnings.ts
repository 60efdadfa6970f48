/** Warnings about settings that run, but give a poor answer or none. */
import type { Scope } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber } from '../format';
import type { Problem } from '../problem';
import { compartmentsOf } from './morphology';
import type { CompartmentTree } from './morphology/compartments';
import { gapsOf } from './network/clusters';
import { holdsMembrane } from './regions';
import type { Cell, NeuronScope, NeuronSettings } from './schema';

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
  { area, ownResistance, count }: CompartmentTree,
): Problem[] {
  const seconds = 2e-10 * scope.shared(cell.axialResistivity) * scope.shared(cell.capacitance);
  const longest = Math.sqrt(
    100 * Math.PI * seconds * area.reduce((most, own, k) => Math.max(most, own * ownResistance[k]), 0),
  );
  if (count === 1 || longest <= COARSE_COMPARTMENT) return [];
  const key = cell.morphology?.kind === 'cable' ? 'compartments' : 'maxLength';
  const message = `A compartment is ${formatNumber(longest, 2)} length constants long at 100 Hz, too coarse for fast signals. Cut the cell finer.`;
  return [{ path: `populations.${name}.cell.morphology.${key}`, message }];
}

function morphologyWarnings(scope: NeuronScope): Problem[] {
  return [...scope.settings.populations].flatMap(([name, { cell }]) => {
    const tree = compartmentsOf(scope, name);
    if (!tree) return [];
    const empty = [...cell.regions].filter(([, region]) => {
      const [from, to] = [region.from, region.to].map((edge) => edge && scope.shared(edge));
      return !holdsMembrane(region, tree, from, to);
    });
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
  ];
}
