/** Linearises a mechanism's currents: in the voltage for the cable equation, and in a concentration for its pool. */
import { differentiating, lineOf } from '../algebra/calculus';
import { add, apply, div, mul, named, neg, replacing, same, select, sub, substitute, ZERO } from '../algebra/terms';
import type { Term } from '../algebra/terms';
import { HELD_VOLTAGE, ionTerm, VOLTAGE } from '../contract';

export interface LoweredCurrent {
  ion?: string;
  /** The current at the voltage `v`, on its tangent at `held`. */
  value: Term;
  conductance: Term;
  /** Near the present concentration c inside, the current is `drain·c − supply`. */
  supply: Term;
  drain: Term;
}

/** The least concentration, in mM, which keeps logarithms finite. */
export const positive = (concentration: Term): Term => apply('max', concentration, 1e-12);

/** A negative slope conductance is left out of the matrix, whose diagonal must stay positive. */
function inVoltage(current: Term): Pick<LoweredCurrent, 'value' | 'conductance'> {
  const line = lineOf(current, VOLTAGE);
  if (line) return { value: current, conductance: line.slope };
  const held = (term: Term): Term => substitute(term, VOLTAGE, HELD_VOLTAGE);
  const conductance = apply('max', held(differentiating(VOLTAGE)(current)), 0);
  return { value: add(held(current), mul(conductance, sub(VOLTAGE, HELD_VOLTAGE))), conductance };
}

const LOGARITHM = named('logarithm');

/** Gives a current's slope against the logarithm of a concentration, if it is linear in that, as under Nernst's law. */
function logarithmicSlope(current: Term, inside: Term): Term | undefined {
  const isInside = (term: Term): boolean => same(term, inside) || same(term, positive(inside));
  const marked = replacing(({ op, args: [argument] }) => {
    if (op !== 'log') return undefined;
    if (isInside(argument)) return LOGARITHM;
    const isRatio = argument.op === 'div' && isInside(argument.args[1]);
    return isRatio ? sub(apply('log', argument.args[0]), LOGARITHM) : undefined;
  })(current);
  return marked.names.has(inside.name) ? undefined : lineOf(marked, LOGARITHM)?.slope;
}

/**
 * A logarithmic current is replaced by its chord from the present concentration to the one at which it vanishes. Both
 * terms are then positive, so no step takes the pool past that concentration. Any other current takes its tangent.
 */
function inConcentration(current: Term, inside: Term): Pick<LoweredCurrent, 'supply' | 'drain'> {
  if (!current.names.has(inside.name)) return { supply: neg(current), drain: ZERO };
  const slope = logarithmicSlope(current, inside);
  if (!slope) {
    const drain = apply('max', differentiating(inside)(current), 0);
    return { supply: sub(mul(drain, inside), current), drain };
  }
  const conducts = apply('isLess', 1e-20, slope);
  const folds = div(current, slope);
  return {
    supply: select(conducts, mul(slope, apply('exprelr', folds)), neg(current)),
    drain: select(conducts, div(mul(slope, apply('exprelr', neg(folds))), positive(inside)), 0),
  };
}

/** `pooled` lists the ions whose concentrations change. */
export function lowerCurrent({ ion, value }: { ion?: string; value: Term }, pooled: string[]): LoweredCurrent {
  const feedsPool = ion !== undefined && pooled.includes(ion);
  const balance = feedsPool ? inConcentration(value, ionTerm(ion, 'inside')) : { supply: neg(value), drain: ZERO };
  return { ion, ...inVoltage(value), ...balance };
}
