/** Checks the keys of a membrane's typed mechanisms that must agree with each other. */
import { present } from '../assert';
import { quote, refuse, suggest } from '../problem';
import { checkKinetics, kineticsOf, readsCalcium } from './kinetics';
import type { MechanismScope } from './membrane';
import type { CalciumPool, Gate, IonChannel } from './schema';

interface Mechanisms {
  channels: Map<string, IonChannel>;
  calcium?: CalciumPool;
}

export interface GateSurroundings {
  scope: MechanismScope;
  voltageRange: number;
  /** Says why the gate cannot read `ca`, if it cannot. */
  noCalcium?: string;
}

function checkScheme({ transitions = new Map<string, never>(), open, instant, initial }: Gate, path: string): void {
  if (instant || initial) refuse(path, 'A kinetic scheme starts in its steady state, and cannot be instant.');
  const pairs = [...transitions.values()].map(({ from, to }) => [from, to]);
  const states = [...new Set(pairs.flat())];
  const odd = states.find((state) => !/^\w{1,64}$/.test(state));
  if (odd !== undefined)
    refuse(`${path}.transitions`, `${quote(odd)} is no name. Use letters, digits and underscores.`);
  const reached = new Set(states.slice(0, 1));
  for (const state of reached)
    for (const pair of pairs) if (pair.includes(state)) pair.forEach((each) => reached.add(each));
  const apart = states.find((state) => !reached.has(state));
  if (apart) refuse(`${path}.transitions`, `No transitions lead from ${states[0]} to ${apart}. Join the two.`);
  const unknown = (open ?? refuse(`${path}.open`, 'This key is required.')).find((state) => !states.includes(state));
  if (unknown !== undefined)
    refuse(`${path}.open`, `The scheme has no state ${quote(unknown)}. ${suggest(unknown, states)}`);
}

export function checkGate(gate: Gate, path: string, { scope, voltageRange, noCalcium }: GateSurroundings): void {
  if (gate.transitions) checkScheme(gate, path);
  if (gate.transitions && (gate.alpha ?? gate.beta ?? gate.inf ?? gate.tau))
    refuse(path, 'Give "transitions", or the formulas of one state, but not both.');
  const transitions = [...(gate.transitions ?? [])].map(
    ([name, each]) => [each, `${path}.transitions.${name}`] as const,
  );
  for (const [rates, at] of gate.transitions ? transitions : [[gate, path] as const]) {
    const { opening, rate } = kineticsOf(rates, at, scope, voltageRange);
    if (noCalcium && [opening, rate].some((formula) => readsCalcium(formula, scope)))
      refuse(at, `This gate depends on "ca", but ${noCalcium}`);
    checkKinetics(rates, at, scope, voltageRange);
  }
}

function checkChannel(name: string, { channels }: Mechanisms, path: string, surroundings: GateSurroundings): void {
  const channel = present(channels.get(name), name);
  const { reversal, nernst, gates } = channel;
  if (reversal && nernst) refuse(`${path}.nernst`, 'Give "reversal" or "nernst", not both.');
  if (!reversal && !nernst) {
    const twin = [...channels.keys()].find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
    if (twin) refuse(path, `Names are case-sensitive. Did you mean "${twin}"?`);
    refuse(`${path}.reversal`, 'This key is required, or else "nernst".');
  }
  if (nernst && !nernst.inside && (surroundings.noCalcium ?? !channel.calcium))
    refuse(`${path}.nernst.inside`, "This key is required, unless the channel feeds the cell's calcium pool.");
  for (const [key, gate] of gates) {
    const at = `${path}.gates.${key}`;
    if (key === 'g' || key === 'i')
      refuse(
        at,
        `${name}.${key} already names the channel's ${key === 'g' ? 'conductance' : 'current'}. Rename the gate.`,
      );
    checkGate(gate, at, surroundings);
  }
}

export function checkMechanisms(mechanisms: Mechanisms, path: string, surroundings: GateSurroundings): void {
  const { channels, calcium } = mechanisms;
  if (calcium && !calcium.depth === !calcium.gain) refuse(`${path}.calcium`, 'Give either "depth" or "gain".');
  for (const name of channels.keys()) checkChannel(name, mechanisms, `${path}.channels.${name}`, surroundings);
}
