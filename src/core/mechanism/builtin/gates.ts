/** Declares a typed gate: one state of Hodgkin and Huxley's kind, a kinetic scheme, or an instant function. */
import { present } from '../../assert';
import type { Values } from '../../experiment/scope';
import type { Formula } from '../../formula/tree';
import { add, apply, constant, mul, sub, sum, termOf, ZERO, type Term } from '../algebra/terms';
import { CELSIUS, HELD_VOLTAGE, ionTerm, parameterTerm, stateTerm, VOLTAGE, type Mechanism } from '../contract';
import { kineticsOf, transitionsOf, variablesInGates } from '../kinetics';
import type { MechanismScope, Membrane } from '../membrane';
import type { Gate } from '../schema';

/** What a gate adds to its mechanism. `open` is the share of the gate that is open. */
export interface GateParts extends Pick<Mechanism, 'states' | 'derivatives' | 'equilibria' | 'conservations'> {
  open: Term;
}

export interface GateContext {
  scope: MechanismScope;
  voltageRange: number;
  /** The voltage that drives the gate, if it is not that of its own compartment. */
  voltage?: Term;
  /** Says from its rate whether the gate needs Kahan summation. */
  isSlow: (rate: Formula) => boolean;
}

const OF_EXPERIMENT = '@parameter:';

/** Gives the value of a parameter of the experiment that a gate's formula reads, and undefined for any other name. */
export const gateParameter = (name: string, { scope, of }: Membrane): Values | undefined =>
  name.startsWith(OF_EXPERIMENT) ? of(scope.parameter(name.slice(OF_EXPERIMENT.length))) : undefined;

const known = new WeakMap<Formula, Map<string, Term>>();

function gateTerm(formula: Formula, voltage: Term, { scope }: GateContext): Term {
  const variables = variablesInGates(scope);
  const meanings = new Map([
    ['v', voltage],
    ['ca', ionTerm('ca', 'inside')],
    ['celsius', CELSIUS],
  ]);
  const terms = known.get(formula) ?? new Map<string, Term>();
  const key = [voltage.key, ...variables].join();
  const resolve = (name: string): Term =>
    variables.includes(name) ? present(meanings.get(name), name) : parameterTerm(OF_EXPERIMENT + name);
  const term = terms.get(key) ?? termOf(formula, resolve);
  known.set(formula, terms.set(key, term));
  return term;
}

/** A scheme starts in its steady state. */
function declareScheme(name: string, gate: Gate, path: string, speed: Term, context: GateContext): GateParts {
  const transitions = transitionsOf(gate, path, context.scope, context.voltageRange);
  const names = [...new Set(transitions.flatMap(({ from, to }) => [from, to]))].map((state) => `${name}.${state}`);
  const ratesIn = (termOfState: (state: string) => Term): Map<string, Term> => {
    const rates = new Map(names.map((state) => [state, ZERO]));
    for (const transition of transitions) {
      const [from, to] = [transition.from, transition.to].map((state) => `${name}.${state}`);
      const [forward, backward] = [transition.forward, transition.backward].map((rate) =>
        mul(speed, gateTerm(rate, context.voltage ?? VOLTAGE, context)),
      );
      const flux = sub(mul(forward, termOfState(from)), mul(backward, termOfState(to)));
      rates.set(from, sub(rates.get(from) ?? ZERO, flux)).set(to, add(rates.get(to) ?? ZERO, flux));
    }
    return rates;
  };
  const unknownOf = (state: string): Term => parameterTerm(`@start:${state}`);
  const equilibrium = {
    unknowns: names.map((state) => `@start:${state}`),
    residuals: [...ratesIn(unknownOf).values()].with(-1, sub(sum(names.map(unknownOf)), 1)),
    guesses: names.map(() => ZERO),
    relaxes: names.map(() => false),
  };
  return {
    states: names.map((state) => ({ name: state, initial: unknownOf(state) })),
    derivatives: ratesIn(stateTerm),
    equilibria: [equilibrium],
    conservations: [{ weights: new Map(names.map((state) => [state, constant(1)])), total: constant(1) }],
    open: sum((gate.open ?? []).map((state) => stateTerm(`${name}.${state}`))),
  };
}

/** `speed` multiplies the gate's rates. Its initial value, if it has one, is the parameter `NAME.initial`. */
export function declareGate(name: string, gate: Gate, path: string, speed: Term, context: GateContext): GateParts {
  if (gate.transitions) return declareScheme(name, gate, path, speed, context);
  const kinetics = kineticsOf(gate, path, context.scope, context.voltageRange);
  const voltage = context.voltage ?? (gate.instant ? HELD_VOLTAGE : VOLTAGE);
  const [opening, rate] = [kinetics.opening, kinetics.rate].map((formula) => gateTerm(formula, voltage, context));
  const steady = apply('steadyState', opening, rate);
  if (gate.instant) return { states: [], derivatives: new Map(), open: steady };
  const x = stateTerm(name);
  const initial = gate.initial ? parameterTerm(`${name}.initial`) : steady;
  return {
    states: [{ name, initial, shown: true, slow: context.isSlow(kinetics.rate) }],
    derivatives: new Map([[name, mul(speed, sub(opening, mul(rate, x)))]]),
    open: x,
  };
}

export const joinGates = (gates: GateParts[]): Omit<GateParts, 'open'> => ({
  states: gates.flatMap(({ states }) => states),
  derivatives: new Map(gates.flatMap(({ derivatives }) => [...derivatives])),
  equilibria: gates.flatMap(({ equilibria = [] }) => equilibria),
  conservations: gates.flatMap(({ conservations = [] }) => conservations),
});
