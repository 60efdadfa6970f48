/**
 * The one declaration of a mechanism. Channels, the calcium pool, synapses and NMODL files all become this, and the
 * layout, the steps, the probes and the checkpoints of a cell follow from it.
 */
import { named, type Term } from './algebra/terms';

/** Terms by the name of the state that each is for. */
export type Assignments = Map<string, Term>;

export type IonQuantity = 'inside' | 'outside' | 'reversal';

export interface MechanismState {
  name: string;
  /** The value at time 0, in the voltage, parameters and ions, and in the unknowns of `equilibria`. */
  initial: Term;
  /** Live views show the state in every lane. */
  shown?: boolean;
  /** Whether a step's change may be lost in the rounding of a float32. If left out, the state's rate decides. */
  slow?: boolean;
}

/** Equations that the host solves at time 0. Later terms read each unknown as the parameter of its name. */
export interface Equilibrium {
  unknowns: string[];
  /** Each residual is 0 at the solution. */
  residuals: Term[];
  guesses: Term[];
  /** Marks the residuals that are rates of change of their unknowns. Of several solutions, they lead to a stable one. */
  relaxes: boolean[];
}

/** A weighted sum of states that keeps its total. */
export interface Conservation {
  weights: Assignments;
  total: Term;
}

/** Something that a probe can record. */
export interface MechanismOutput {
  name: string;
  kind: 'gate' | 'conductance' | 'current' | 'concentration' | 'voltage' | 'other';
  unit: string;
  value: Term;
}

export interface Mechanism {
  /** The currents of a density mechanism are in uA/cm2, and those of a point process in pA. */
  kind: 'density' | 'point';
  states: MechanismState[];
  equilibria?: Equilibrium[];
  /** The rate of change of states, per ms. */
  derivatives: Assignments;
  conservations?: Conservation[];
  /** New values that states take after each step. */
  updates?: Assignments;
  /** The outward currents, each with the ion that carries it. */
  currents: { ion?: string; value: Term }[];
  /** The concentrations in mM, and the reversal potentials, that the mechanism sets. Each is a term in its states. */
  writes?: { ion: string; quantity: IonQuantity; value: Term }[];
  /** The new values of states when a spike of weight `WEIGHT` arrives. */
  event?: Assignments;
  /** The new values of states when the mechanism's own cell fires. */
  postEvent?: Assignments;
  /** The mechanism's connections may share one set of states, even though these do not start at 0. */
  additive?: boolean;
  outputs: MechanismOutput[];
}

/** The membrane potential in mV. */
export const VOLTAGE = named('v');
/** The same potential, where a current's conductance is not to include the dependence on it, as in an instant gate. */
export const HELD_VOLTAGE = named('held');
/** The potential of the presynaptic cell, for a graded synapse. */
export const PEER_VOLTAGE = named('peer');
export const TIME = named('t');

export const stateTerm = (name: string): Term => named(`state:${name}`);
export const parameterTerm = (name: string): Term => named(`parameter:${name}`);
/** `current` is the total outward current of the ion, in uA/cm2. */
export const ionTerm = (ion: string, quantity: IonQuantity | 'current' | 'supply' | 'drain'): Term =>
  named(`ion:${ion}:${quantity}`);

/** Parameters that every mechanism has. Their names cannot clash with those of a file. */
export const STEP = parameterTerm('@dt');
export const CELSIUS = parameterTerm('@celsius');
export const DIAMETER = parameterTerm('@diameter');
export const AREA = parameterTerm('@area');
export const WEIGHT = parameterTerm('@weight');

/** Splits the name of a term into its space (`state`, `parameter` or `ion`) and the rest. */
export function splitName(name: string): [space: string, rest: string] {
  const at = name.indexOf(':');
  return at < 0 ? [name, ''] : [name.slice(0, at), name.slice(at + 1)];
}

export const namesWithin = (terms: Iterable<Term>, space: string): string[] => [
  ...new Set(
    [...terms].flatMap(({ names }) => [...names].map(splitName).flatMap(([own, rest]) => (own === space ? rest : []))),
  ),
];

/** Whether a term depends on parameters alone, so that the host can compute it before the run. */
export const isStatic = ({ names }: Term): boolean => [...names].every((name) => name.startsWith('parameter:'));

export const isVoltageName = (name: string): boolean => name === VOLTAGE.name || name === HELD_VOLTAGE.name;

export const isInVoltageAlone = ({ names }: Term): boolean => names.size === 1 && [...names].every(isVoltageName);

export const mapValues = (assignments: Assignments | undefined, change: (term: Term) => Term): Assignments =>
  new Map([...(assignments ?? [])].map(([name, term]) => [name, change(term)]));

/** Applies a change to every term of a mechanism. */
export function mapTerms(mechanism: Mechanism, change: (term: Term) => Term): Mechanism {
  const { states, equilibria, derivatives, conservations, updates, currents, writes, event, postEvent } = mechanism;
  const valued = <Item extends { value: Term }>(item: Item): Item => ({ ...item, value: change(item.value) });
  return {
    ...mechanism,
    states: states.map((state) => ({ ...state, initial: change(state.initial) })),
    equilibria: equilibria?.map((each) => ({
      ...each,
      residuals: each.residuals.map((term) => change(term)),
      guesses: each.guesses.map((term) => change(term)),
    })),
    derivatives: mapValues(derivatives, change),
    conservations: conservations?.map(({ weights, total }) => ({
      weights: mapValues(weights, change),
      total: change(total),
    })),
    updates: mapValues(updates, change),
    currents: currents.map(valued),
    writes: writes?.map(valued),
    event: event && mapValues(event, change),
    postEvent: postEvent && mapValues(postEvent, change),
    outputs: mechanism.outputs.map(valued),
  };
}

export function termsOf(mechanism: Mechanism): Term[] {
  const terms: Term[] = [];
  mapTerms(mechanism, (term) => {
    terms.push(term);
    return term;
  });
  return terms;
}
