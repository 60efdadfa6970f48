/** The keys of a cell that must agree with each other. */
import type { Scope } from '../experiment/scope';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { checkKinetics, kineticsOf, readsCalcium } from './kinetics';
import type { Cell, Channel, NeuronSettings, Population } from '../neuron/schema';
import { siteOf } from '../neuron/morphology';

function checkChannel(
  scope: Scope<NeuronSettings>,
  name: string,
  channel: Channel,
  { calcium: pool, channels }: Cell,
  path: string,
): void {
  const { reversal, nernst, gates } = channel;
  if (reversal && nernst) refuse(`${path}.nernst`, 'Give "reversal" or "nernst", not both.');
  if (!reversal && !nernst) {
    const twin = [...channels.keys()].find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
    if (twin) refuse(path, `Names are case-sensitive. Did you mean "${twin}"?`);
    refuse(`${path}.reversal`, 'This key is required, or else "nernst".');
  }
  if (nernst && !nernst.inside && !(pool && channel.calcium))
    refuse(`${path}.nernst.inside`, "This key is required, unless the channel feeds the cell's calcium pool.");
  for (const [key, gate] of gates) {
    const at = `${path}.gates.${key}`;
    if (key === 'g' || key === 'i')
      refuse(
        at,
        `${name}.${key} already names the channel's ${key === 'g' ? 'conductance' : 'current'}. Rename the gate.`,
      );
    const { opening, rate } = kineticsOf(gate, at, scope);
    if (!pool && [opening, rate].some((formula) => readsCalcium(formula, scope)))
      refuse(at, 'This gate depends on "ca", but the cell has no calcium pool. Add "calcium" to the cell.');
    checkKinetics(gate, at, scope);
  }
}

/** A range runs across the cells of a population. In one cell with a morphology it would be taken for a gradient. */
function refuseRanges(scope: Scope<NeuronSettings>, size: Quantity, path: string): void {
  if (!scope.isConstant(size) || scope.shared(size) > 1) return;
  const range = scope.under(path).find((quantity) => scope.sourceOf(quantity).kind === 'range');
  if (!range) return;
  refuse(
    range.path,
    'A {from, to} value runs across the cells of a population, not along a cell, and there is only one cell. Give one value. For a gradient, give several regions, each with its own "from" and "to" distance.',
  );
}

export function checkCell(scope: Scope<NeuronSettings>, population: string, { cell, size }: Population): void {
  const path = `populations.${population}.cell`;
  const { channels, calcium, regions, morphology } = cell;
  if (calcium && scope.settings.parameters.has('ca'))
    refuse('parameters.ca', `Gates know the calcium pool of ${population} by this name. Choose another.`);
  if (calcium && !calcium.depth === !calcium.gain) refuse(`${path}.calcium`, 'Give either "depth" or "gain".');
  for (const [name, channel] of channels) checkChannel(scope, name, channel, cell, `${path}.channels.${name}`);
  if (morphology) refuseRanges(scope, size, path);
  siteOf(scope, population, { at: cell.spikeAt });
  for (const [name, { gmax }] of regions) {
    if (!morphology)
      refuse(`${path}.regions.${name}`, 'A cell of one compartment has no regions. Give it a "morphology".');
    for (const [channel, { path: at }] of gmax) {
      if (!channels.has(channel))
        refuse(at, `The cell has no channel "${channel}". ${suggest(channel, [...channels.keys()])}`);
    }
  }
}
