/** Lowers a mechanism, pass by pass, to the terms that a kernel evaluates in a step. */
import { Memo } from '../../memo';
import { isHostOperation, valuesAlong } from '../algebra/evaluate';
import { factorsOf, scaled } from '../algebra/products';
import * as algebra from '../algebra/terms';
import { add, apply, constant, isZero, mul, sub, ZERO, type Term } from '../algebra/terms';
import * as contract from '../contract';
import { ionTerm, isStatic, mapTerms, mapValues, namesWithin, parameterTerm, stateTerm, termsOf } from '../contract';
import type { Assignments, Equilibrium, Mechanism } from '../contract';
import { lowerCurrent, positive, type LoweredCurrent } from './currents';
import { linearJumps } from './events';
import { exactStep, type LinearSystem } from './exact';
import { capped, coupledGroups, relaxationOf, rushLarsen } from './integrators';
import { bridging, removingSingularities } from './regularise';
import { conserving, rosenbrock } from './rosenbrock';

/**
 * Says when a mechanism's states advance. Gates are half a step out of phase with the voltage. A synapse advances from
 * one whole step to the next, and so does a pool, which needs the currents of the other two.
 */
export type MechanismPhase = 'gate' | 'synapse' | 'pool';

export interface LoweredState {
  name: string;
  initial: Term;
  shown: boolean;
  slow?: boolean;
  /** The least rate per ms at which the state relaxes at any usual voltage, or 0 if that is not known. */
  leastRate: number;
  /** The state is a concentration, which stays above 0. */
  positive: boolean;
  /** The state may decay to 0, through numbers so small that they are slow to compute with. */
  fades: boolean;
}

export interface LoweredMechanism {
  /** Equal keys stand for equal code. */
  key: string;
  phase: MechanismPhase;
  states: LoweredState[];
  /** Each state's change over `INTERVAL`. */
  changes: Assignments;
  /** The mean within a step, of those states for which it is known exactly. */
  means: Assignments;
  updates: Assignments;
  /** Only a linear synapse has these; see `linearJumps`. */
  jumps?: Assignments;
  event?: Assignments;
  postEvent?: Assignments;
  currents: LoweredCurrent[];
  writes: NonNullable<Mechanism['writes']>;
  outputs: Assignments;
  /** The parts that depend on parameters alone, which the host computes, by the names that stand for them. */
  derived: Map<string, Term>;
  systems: LinearSystem[];
  equilibria: Equilibrium[];
}

export interface LoweringOptions {
  /** The parameters that are compiled in as numbers. */
  folded: Map<string, number>;
  /** The ions whose concentrations change in these lanes. */
  pooled: string[];
  /** The currents are multiplied by the parameter `SCALE`. */
  scaled: boolean;
  /** Where given, formulas are made safe for float32 within this many mV of 0. Typed gates already are. */
  reach?: number;
}

export const SCALE = parameterTerm('@scale');

/** Nernst's potential is `offset + slope·(log outside − log inside)`. The slope is 0 in lanes where it is fixed. */
export const nernstParameter = (ion: string, part: 'offset' | 'slope'): string => `@${ion}:${part}`;

const USUAL_VOLTAGES = new Float64Array(33).map((_, i) => -100 + 5 * i);

const readsIonCurrent = (terms: Iterable<Term>): boolean =>
  namesWithin(terms, 'ion').some((name) => name.endsWith(':current'));

function phaseOf(mechanism: Mechanism): MechanismPhase {
  const { event, writes = [], derivatives, updates = new Map<string, Term>() } = mechanism;
  if (event) return 'synapse';
  return writes.length > 0 || readsIonCurrent([...derivatives.values(), ...updates.values()]) ? 'pool' : 'gate';
}

/** Lists the parameters that shape a function of the voltage. With their values compiled in, it can be tabled. */
export function kineticParameters({ derivatives, currents }: Mechanism): string[] {
  const factors = currents.flatMap(({ value }) => factorsOf(value).map(({ term }) => term));
  const isKinetic = (term: Term): boolean => [...term.names].some(contract.isVoltageName);
  const curves = algebra.outermostParts(factors, (part) => part.op === 'exp' && isKinetic(part));
  return namesWithin([...[...derivatives.values()].filter(isKinetic), ...curves], 'parameter');
}

function withNernst(mechanism: Mechanism, pooled: string[]): Mechanism {
  const reversals = new Map(
    pooled.map((ion) => {
      const [offset, slope] = (['offset', 'slope'] as const).map((part) => parameterTerm(nernstParameter(ion, part)));
      const [outside, inside] = (['outside', 'inside'] as const).map((side) =>
        apply('log', positive(ionTerm(ion, side))),
      );
      return [ionTerm(ion, 'reversal').name, add(offset, mul(slope, sub(outside, inside)))];
    }),
  );
  return mapTerms(
    mechanism,
    algebra.substituting((name) => reversals.get(name)),
  );
}

/** A pool sees the current of its ion as a line in its own concentration, so that it can take that part implicitly. */
function withIonBalance({ derivatives, writes = [] }: Mechanism): Assignments {
  const balances = new Map(
    writes
      .filter(({ quantity }) => quantity === 'inside')
      .map(({ ion, value }) => [
        ionTerm(ion, 'current').name,
        sub(mul(ionTerm(ion, 'drain'), value), ionTerm(ion, 'supply')),
      ]),
  );
  return mapValues(
    derivatives,
    algebra.substituting((name) => balances.get(name)),
  );
}

function integrate(mechanism: Mechanism, phase: MechanismPhase, { reach }: LoweringOptions) {
  const step = { changes: new Map<string, Term>(), means: new Map<string, Term>(), systems: [] as LinearSystem[] };
  const leastRates = new Map<string, number>();
  const fading = new Set<string>();
  const safe = reach ? bridging(reach) : (term: Term): Term => term;
  for (const group of coupledGroups(withIonBalance(mechanism))) {
    const exact = phase === 'synapse' ? exactStep(group) : undefined;
    const [[name, derivative]] = group;
    if (exact) {
      step.systems.push(exact.system);
      exact.changes.forEach((change, state) => step.changes.set(state, change));
      exact.means.forEach((mean, state) => step.means.set(state, mean));
    } else if (group.size > 1) {
      rosenbrock(mapValues(group, safe)).forEach((change, state) => step.changes.set(state, change));
    } else {
      const found = relaxationOf(name, derivative);
      const { opening, rate, speed } = reach ? capped(found, reach) : found;
      step.changes.set(name, rushLarsen(name, { opening: safe(opening), rate: safe(rate), speed }));
      const total = mul(speed, rate);
      if (algebra.isConstant(total) || contract.isInVoltageAlone(total))
        leastRates.set(name, Math.min(...valuesAlong(total, USUAL_VOLTAGES)));
      if (isZero(opening)) fading.add(name);
    }
  }
  return { ...step, changes: conserving(step.changes, mechanism.conservations ?? []), leastRates, fading, safe };
}

/** Makes a function that replaces what the host can compute by a parameter, and notes it in `derived`. */
function hoisting(derived: Map<string, Term>): (term: Term) => Term {
  const isForHost = algebra.memoised<boolean>((term, recur) => isHostOperation(term) && term.args.every(recur));
  return algebra.replacing((part) => {
    if (part.args.length === 0 || !isStatic(part) || !isForHost(part)) return undefined;
    const name = `@${derived.size}`;
    derived.set(name, part);
    return parameterTerm(name);
  });
}

function lower(declared: Mechanism, options: LoweringOptions, key: string): LoweredMechanism {
  const { folded, pooled, reach } = options;
  const values = new Map([...folded].map(([name, value]) => [parameterTerm(name).name, constant(value)]));
  const plain = mapTerms(
    declared,
    algebra.substituting((name) => values.get(name)),
  );
  const mechanism = withNernst(reach ? mapTerms(plain, removingSingularities()) : plain, pooled);
  const phase = phaseOf(mechanism);
  const { changes, means, systems, leastRates, fading, safe } = integrate(mechanism, phase, options);
  const derived = new Map<string, Term>();
  const hoist = hoisting(derived);
  const finish = (term: Term): Term => hoist(safe(term));
  const hoisted = (assignments?: Assignments): Assignments | undefined => assignments && mapValues(assignments, hoist);
  const { writes = [] } = mechanism;
  const jumps = linearJumps(declared) && linearJumps(mechanism);
  return {
    key,
    phase,
    states: mechanism.states.map(({ name, initial, shown = false, slow }) => ({
      name,
      initial: finish(initial),
      shown,
      slow,
      leastRate: leastRates.get(name) ?? (changes.has(name) ? 0 : Infinity),
      positive: writes.some(({ quantity, value }) => quantity !== 'reversal' && algebra.same(value, stateTerm(name))),
      fades: changes.has(name) && (phase === 'synapse' || fading.has(name)),
    })),
    changes: mapValues(changes, hoist),
    means,
    updates: mapValues(mechanism.updates, finish),
    jumps: hoisted(jumps),
    event: jumps ? undefined : hoisted(mechanism.event),
    postEvent: hoisted(mechanism.postEvent),
    currents: mechanism.currents.map(({ ion, value }) => {
      const current = lowerCurrent({ ion, value: safe(options.scaled ? scaled(value, SCALE) : value) }, pooled);
      const [supply, drain] = ion === undefined ? [ZERO, ZERO] : [current.supply, current.drain].map(hoist);
      return { ion, value: hoist(current.value), conductance: hoist(current.conductance), supply, drain };
    }),
    writes: writes.map((write) => ({ ...write, value: hoist(write.value) })),
    outputs: new Map(mechanism.outputs.map(({ name, value }) => [name, finish(value)])),
    derived,
    systems,
    equilibria: mechanism.equilibria ?? [],
  };
}

const keys = new WeakMap<Mechanism, string>();

function keyOf(mechanism: Mechanism): string {
  const describe = (_: string, value: unknown): unknown => {
    if (value instanceof Map) return [...value];
    return typeof value === 'object' && value !== null && 'key' in value ? value.key : value;
  };
  const key = keys.get(mechanism) ?? algebra.digestOf(JSON.stringify(mechanism, describe));
  keys.set(mechanism, key);
  return key;
}

const lowered = new Memo<LoweredMechanism>(512);

export function lowerMechanism(mechanism: Mechanism, given: LoweringOptions): LoweredMechanism {
  const read = namesWithin(termsOf(mechanism), 'ion').map((name) => name.split(':')[0]);
  const options = { ...given, pooled: given.pooled.filter((ion) => read.includes(ion)) };
  const key = algebra.digestOf(JSON.stringify([keyOf(mechanism), { ...options, folded: [...options.folded] }]));
  return lowered.get(key, () => lower(mechanism, options, key));
}

/** Lists the terms that a step evaluates. */
export const steppedTerms = (mechanism: LoweredMechanism): Term[] => [
  ...[mechanism.changes, mechanism.means, mechanism.updates, mechanism.jumps, mechanism.event, mechanism.postEvent]
    .filter((assignments) => assignments !== undefined)
    .flatMap((assignments) => [...assignments.values()]),
  ...mechanism.currents.flatMap(({ value, conductance, supply, drain }) => [value, conductance, supply, drain]),
  ...mechanism.writes.map(({ value }) => value),
];
