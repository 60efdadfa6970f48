/** Checks the keys of a membrane's mechanisms that must agree with each other. */
import { present } from '../assert';
import type { Scope } from '../experiment/scope';
import { refuse } from '../problem';
import { checkKinetics, kineticsOf, readsCalcium } from './kinetics';
import type { CalciumPool, IonChannel } from './schema';

interface Mechanisms {
  channels: Map<string, IonChannel>;
  calcium?: CalciumPool;
}

function checkChannel(
  name: string,
  { calcium: pool, channels }: Mechanisms,
  path: string,
  scope: Scope,
  voltageRange: number,
): void {
  const channel = present(channels.get(name), name);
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
    const { opening, rate } = kineticsOf(gate, at, scope, voltageRange);
    if (!pool && [opening, rate].some((formula) => readsCalcium(formula, scope)))
      refuse(at, 'This gate depends on "ca", but the cell has no calcium pool. Add "calcium" to the cell.');
    checkKinetics(gate, at, scope, voltageRange);
  }
}

export function checkMechanisms(mechanisms: Mechanisms, path: string, scope: Scope, voltageRange: number): void {
  const { channels, calcium } = mechanisms;
  if (calcium && !calcium.depth === !calcium.gain) refuse(`${path}.calcium`, 'Give either "depth" or "gain".');
  for (const name of channels.keys()) checkChannel(name, mechanisms, `${path}.channels.${name}`, scope, voltageRange);
}
