/** Inserts mechanisms into lanes of membrane: lowers each one, and fills the slots that its terms read. */
import { present } from '../assert';
import { zip, type Values } from '../experiment/scope';
import { refuse } from '../problem';
import { evaluator } from './algebra/evaluate';
import { substituting, type Term } from './algebra/terms';
import { isSlowState } from './compensation';
import * as contract from './contract';
import { ionTerm, namesWithin, parameterTerm, splitName, type IonQuantity, type Mechanism } from './contract';
import { solveEquilibrium } from './equilibria';
import { nernstParts, reversalOf, type IonNeed, type IonValues } from './ions';
import { kineticParameters, lowerMechanism, nernstParameter, SCALE, steppedTerms } from './lower';
import type { LoweredMechanism } from './lower';
import { propagatorOf } from './lower/exact';
import { where, type Membrane } from './membrane';

/** A mechanism with the values of its parameters. */
export interface BoundMechanism {
  mechanism: Mechanism;
  valueOf(parameter: string): Values;
  /** Says whether a parameter is the same at every point so far. Only a mechanism from a file has this. */
  isConstant?(parameter: string): boolean;
  ions?: IonNeed[];
}

export interface Insertion extends BoundMechanism {
  /** The key of the mechanism in the experiment. */
  path: string;
  /** These begin the names of its outputs, of its states and of its slots. */
  prefixes: { outputs: string; states: string; slots: string };
  /** This is 1 in the lanes that have the mechanism. */
  here: Values;
  /** Multiplies its currents, so that they come out in the units of the lanes. */
  scale: Values;
}

export interface MechanismPlan extends LoweredMechanism, Pick<Insertion, 'prefixes'> {
  /** The states that are stepped by Kahan summation in float32. */
  slow: string[];
  /** Some lanes lack the mechanism, and its slot `HERE` marks the others. */
  masked: boolean;
}

export const HERE = '@here';

const SIDES = ['inside', 'outside'] as const;

const nameOf = ({ name }: Term): string => splitName(name)[1];

function checkFinite(values: Values, path: string, what: string): void {
  if (typeof values === 'number' ? Number.isFinite(values) : values.every(Number.isFinite)) return;
  refuse(path, `${what} does not come to a finite number with these parameters.`);
}

class Inserter {
  private readonly celsius: Values;
  private readonly pooled: string[];

  constructor(
    private readonly membrane: Membrane,
    insertions: Insertion[],
    readonly ions: Map<string, IonValues>,
    private readonly probed: ReadonlySet<string>,
  ) {
    this.celsius = membrane.of(membrane.scope.settings.temperature);
    const writes = insertions.flatMap(({ mechanism }) => mechanism.writes ?? []);
    this.pooled = [...new Set(writes.flatMap(({ ion, quantity }) => (quantity === 'reversal' ? [] : ion)))];
  }

  ionValue(ion: string, quantity: string): Values {
    const values = present(this.ions.get(ion), `the ion ${ion}`);
    if (quantity === 'reversal') return reversalOf(values, this.celsius);
    return quantity === 'inside' || quantity === 'outside' ? values[quantity] : 0;
  }

  insert(insertion: Insertion): MechanismPlan {
    const { scope, slots, dt } = this.membrane;
    const { mechanism, prefixes, here, scale, path } = insertion;
    const given = this.parametersOf(insertion);
    const isFixed = (name: string): boolean =>
      name === nameOf(contract.CELSIUS)
        ? scope.isConstant(scope.settings.temperature, scope.step)
        : !name.startsWith('@') && insertion.isConstant?.(name) === true;
    const folded = (insertion.isConstant ? kineticParameters(mechanism).filter(isFixed) : []).flatMap((name) => {
      const values = given(name);
      return typeof values === 'number' ? [[name, values] as const] : [];
    });
    const lowered = lowerMechanism(mechanism, {
      folded: new Map(folded),
      pooled: this.pooled,
      scaled: scale !== 1,
      reach: insertion.isConstant && this.membrane.voltageRange,
    });

    const computed = new Map<string, Values>();
    const valueOf = (word: string): Values => {
      const [space, name] = splitName(word);
      if (space === 'ion') return this.ionValue(...(name.split(':') as [string, string]));
      if (space !== 'parameter') return contract.isVoltageName(word) ? present(slots.get('v0'), 'v0').values : 0;
      const derived = lowered.derived.get(name);
      return computed.get(name) ?? (derived ? evaluate(derived) : given(name));
    };
    const evaluate: (term: Term) => Values = evaluator(valueOf);
    for (const equilibrium of lowered.equilibria) {
      for (const [name, values] of solveEquilibrium(equilibrium, valueOf)) {
        checkFinite(where(here, values), path, 'The state at time 0');
        computed.set(name, where(here, values));
      }
    }
    for (const system of lowered.systems)
      propagatorOf(system, evaluate, dt).forEach((values, name) => computed.set(name, values));

    const states = lowered.writes.length > 0 ? this.startPool(lowered, evaluate, computed, here) : lowered.states;
    const outputs = new Map([...lowered.outputs].filter(([name]) => this.probed.has(prefixes.outputs + name)));
    const terms = [...steppedTerms(lowered), ...states.map(({ initial }) => initial), ...outputs.values()];
    for (const name of namesWithin(terms, 'parameter'))
      slots.float(prefixes.slots + name, valueOf(parameterTerm(name).name));
    const masked = here !== 1 && lowered.writes.length > 0;
    if (masked) slots.float(prefixes.slots + HERE, here);
    const slow = states.filter((state) => isSlowState(state, dt)).map(({ name }) => name);
    return { ...lowered, states, outputs, prefixes, slow, masked };
  }

  /** Computes a pool's first states on the host, since other mechanisms start from the concentrations that they give. */
  private startPool(
    lowered: LoweredMechanism,
    evaluate: (term: Term) => Values,
    computed: Map<string, Values>,
    here: Values,
  ) {
    const starts = new Map(lowered.states.map(({ name, initial }) => [contract.stateTerm(name).name, initial]));
    for (const { name, initial } of lowered.states) computed.set(`@start:${name}`, evaluate(initial));
    for (const { ion, quantity, value } of lowered.writes) {
      const before = present(this.ions.get(ion), ion);
      const after = where(here, evaluate(substituting((word) => starts.get(word))(value)), before[quantity]);
      const followsNernst = quantity === 'reversal' ? where(here, 0, before.followsNernst) : before.followsNernst;
      this.ions.set(ion, { ...before, [quantity]: after, followsNernst });
    }
    return lowered.states.map((state) => ({ ...state, initial: parameterTerm(`@start:${state.name}`) }));
  }

  private parametersOf(insertion: Insertion): (name: string) => Values {
    const { membrane, celsius } = this;
    // A node that only joins branches has no size, and a formula may divide by it.
    const sized = (values: Values): Values => zip((size) => size || 1, values);
    const common = new Map<string, () => Values>([
      [nameOf(contract.STEP), () => membrane.dt],
      [nameOf(contract.CELSIUS), () => celsius],
      [nameOf(contract.DIAMETER), () => sized(membrane.diameter)],
      [nameOf(contract.AREA), () => sized(membrane.area)],
      [nameOf(SCALE), () => insertion.scale],
    ]);
    for (const [ion, values] of this.ions)
      for (const part of ['offset', 'slope'] as const)
        common.set(nernstParameter(ion, part), () => nernstParts(values, celsius)[part]);
    return (name) => common.get(name)?.() ?? insertion.valueOf(name);
  }
}

/**
 * Plans mechanisms in their order. `ions` has every ion that they use, and `probed` the outputs that are wanted. The slot
 * `v0` must be filled already.
 */
export function insertMechanisms(
  membrane: Membrane,
  insertions: Insertion[],
  ions: Map<string, IonValues>,
  probed: ReadonlySet<string>,
): MechanismPlan[] {
  const inserter = new Inserter(membrane, insertions, new Map(ions), probed);
  const pools = new Map(
    insertions.flatMap((each) => (each.mechanism.writes?.length ? [[each, inserter.insert(each)]] : [])),
  );
  const plans = insertions.map((each) => pools.get(each) ?? inserter.insert(each));
  for (const ion of ions.keys())
    for (const quantity of [...SIDES, 'reversal'] satisfies IonQuantity[])
      membrane.slots.float(ionTerm(ion, quantity).name, inserter.ionValue(ion, quantity));
  return plans;
}
