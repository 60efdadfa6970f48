/** Declares the mechanism of an NMODL file. */
import { FileError } from '../../files/error';
import { LIMITS, checkSize } from '../../files/limits';
import { decodeText } from '../../files/text';
import { formatCount } from '../../format';
import { scaled } from '../algebra/products';
import { mul, ONE, partsOf, ZERO, type Term } from '../algebra/terms';
import { CELSIUS, mapValues, namesWithin, stateTerm, WEIGHT } from '../contract';
import { termsOf, type Assignments, type Mechanism, type MechanismOutput } from '../contract';
import type { IonNeed } from '../ions';
import { connectionVariable, effectsOf, type NmodlEffects } from './blocks';
import { withConservedSums } from './conservation';
import { parseNmodl } from './parse';
import { OVERFLOW } from './self-events';
import { symbolsOf, type NmodlSymbols } from './symbols';
import type { NmodlDeclaration, NmodlSyntax } from './syntax';
import { VariableResolver } from './variables';

const MAX_STATES = 96;
const MAX_TERMS = 20_000;
const MAX_DEPTH = 600;

export interface NmodlModel {
  mechanism: Mechanism;
  parameters: NmodlDeclaration[];
  ions: IonNeed[];
  /** The unit of the first argument of NET_RECEIVE, or undefined if there is no such block. */
  weightUnit?: string;
  /** The state that holds a connection's weight, if NET_RECEIVE changes it. */
  weightState?: string;
  pointer?: string;
  readsTemperature: boolean;
}

function kindOfOutput(unit: string, isState: boolean): MechanismOutput['kind'] {
  if (/^[munp]?A(\/|$)/.test(unit)) return 'current';
  if (/^[munp]?S(\/|$)/.test(unit)) return 'conductance';
  if (/^[mun]M$/.test(unit)) return 'concentration';
  return isState && unit === '' ? 'gate' : 'other';
}

/** Lists the states, the currents and the visible variables that can be probed at no cost of another state. */
function outputsOf(file: NmodlSyntax, symbols: NmodlSymbols, effects: NmodlEffects, resolver: VariableResolver) {
  const { states, units, ionVariables } = symbols;
  const currentUnit = file.isPointProcess ? 'nA' : 'mA/cm2';
  const currents = [...file.currents, ...ionVariables.filter(({ quantity }) => quantity === 'current')].map(
    ({ name }) => name,
  );
  const isSet = (name: string): boolean => effects.solved.has(name) || effects.breakpoint.has(name);
  const kept = new Set(resolver.kept);
  const names = new Set(
    [...states, ...currents.filter(isSet), ...file.exposed.filter(isSet), ...kept].filter(
      (name) => !name.startsWith('@'),
    ),
  );
  return [...names].flatMap((name): MechanismOutput[] => {
    const value = resolver.resolve(stateTerm(name), 'outside');
    if (namesWithin([value], 'state').some((state) => !kept.has(state))) return [];
    const argument = file.blocks.get('NET_RECEIVE')?.args.find((each) => connectionVariable(each.name) === name);
    const unit = currents.includes(name) ? currentUnit : (argument?.unit ?? units.get(name) ?? '');
    return [{ name: argument?.name ?? name, unit, kind: kindOfOutput(unit, states.has(name)), value }];
  });
}

function mechanismOf(file: NmodlSyntax, symbols: NmodlSymbols, effects: NmodlEffects): Mechanism {
  const resolver = new VariableResolver(effects);
  const { kept } = resolver;
  const valueOf = (name: string): Term =>
    resolver.resolve(effects.breakpoint.get(name) ?? stateTerm(name), 'breakpoint');
  const written = symbols.ionVariables.filter((each) => each.written);
  // A graded synapse has no NET_RECEIVE to take its weight, which multiplies its currents instead.
  const factor = file.pointer !== undefined && !effects.received ? WEIGHT : ONE;
  const parts = resolver.settle(() => {
    // A file's currents are in mA/cm2 or nA, which are 1000 of the cell's units.
    const currents = [
      ...written
        .filter(({ quantity }) => quantity === 'current')
        .map(({ name, ion }) => ({ name, ion, inward: false })),
      ...file.currents.map((current) => ({ ...current, ion: undefined })),
    ].map(({ name, ion, inward }) => ({ ion, value: scaled(valueOf(name), mul(factor, inward ? -1000 : 1000)) }));
    // A lost event would give a wrong answer, so the cell is made to diverge.
    if (file.sendsEvents) currents.push({ ion: undefined, value: mul(valueOf(OVERFLOW), 1e30) });
    const writes = written.flatMap(({ name, ion, quantity }) => {
      if (quantity === 'current') return [];
      const value = resolver.resolve(stateTerm(name), 'outside');
      if ([...value.names].some((word) => !/^(state|parameter):/.test(word))) kept.add(name);
      return [{ ion, quantity, value }];
    });
    // A STATE is kept for probes, even if no current depends on it.
    for (const name of symbols.states) resolver.resolve(stateTerm(name), 'outside');
    const ofKept = (termOf: (name: string) => Term | undefined): Assignments =>
      new Map([...kept].flatMap((name) => [termOf(name)].flatMap((term) => (term ? [[name, term] as const] : []))));
    const { received } = effects;
    return {
      currents,
      writes,
      derivatives: mapValues(resolver.derivatives, (rate) => resolver.resolve(rate, 'solved')),
      conservations: effects.conservations.map(({ weights, total }) => ({
        weights: mapValues(weights, (weight) => resolver.resolve(weight, 'solved')),
        total: resolver.resolve(total, 'solved'),
      })),
      updates: ofKept((name) => resolver.updateOf(name)),
      event:
        received &&
        mapValues(
          ofKept((name) => received.get(name)),
          (value) => resolver.resolve(value, 'outside'),
        ),
    };
  });
  const initial = withConservedSums(effects.initial, parts.conservations);
  const states = [...kept].map((name) => ({ name, initial: initial.get(name) ?? ZERO }));
  const outputs = outputsOf(file, symbols, effects, resolver);
  return { kind: file.isPointProcess ? 'point' : 'density', states, equilibria: effects.equilibria, ...parts, outputs };
}

function checkLimits(mechanism: Mechanism): void {
  const terms = termsOf(mechanism);
  if (mechanism.states.length > MAX_STATES)
    throw new FileError(`It has ${mechanism.states.length} states. The limit is ${MAX_STATES}.`);
  if (terms.some(({ depth }) => depth > MAX_DEPTH) || partsOf(terms).length > MAX_TERMS)
    throw new FileError(`It is too large. The limit is ${formatCount(MAX_TERMS)} operations, ${MAX_DEPTH} in a chain.`);
}

/** Makes parameters of the visible variables that no block sets, since NEURON leaves those to a script. */
function withScriptedVariables(file: NmodlSyntax): NmodlSyntax {
  const symbols = symbolsOf(file);
  const { initial, solved, breakpoint, received } = effectsOf(file, symbols);
  const scripted = file.assigned.filter(
    ({ name }) =>
      file.exposed.includes(name) &&
      initial.get(name) === ZERO &&
      ![solved, breakpoint, received].some((block) => block?.has(name)),
  );
  const assigned = file.assigned.filter((declaration) => !scripted.includes(declaration));
  return { ...file, assigned, parameters: [...file.parameters, ...scripted] };
}

function readNmodl(bytes: Uint8Array): NmodlModel {
  checkSize(bytes.length, LIMITS.mechanism);
  const file = withScriptedVariables(parseNmodl(decodeText(bytes)));
  const symbols = symbolsOf(file);
  const mechanism = mechanismOf(file, symbols, effectsOf(file, symbols));
  checkLimits(mechanism);
  const receiver = file.blocks.get('NET_RECEIVE');
  const weight = receiver?.args.at(0);
  const weightState = mechanism.states.find(({ name }) => name === connectionVariable(weight?.name ?? ''))?.name;
  return {
    mechanism,
    parameters: symbols.parameters,
    ions: file.ions.map(({ ion, valence }) => {
      const own = symbols.ionVariables.filter((each) => each.ion === ion);
      return { ion, valence, usesConcentration: own.some(({ quantity }) => /side$/.test(quantity)) };
    }),
    weightUnit: receiver && (weight?.unit ?? ''),
    weightState,
    pointer: file.pointer,
    readsTemperature: termsOf(mechanism).some(({ names }) => names.has(CELSIUS.name)),
  };
}

export const NMODL = { extensions: ['mod'], limit: LIMITS.mechanism, read: readNmodl };
