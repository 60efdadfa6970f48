/**
 * Turns rates of change into the changes of one step. States whose rates depend on each other form a group, and each
 * group takes the first integrator that applies to it.
 */
import { differentiating, lineOf } from '../algebra/calculus';
import { cancelled } from '../algebra/products';
import { add, apply, div, mul, named, neg, ONE, type Term } from '../algebra/terms';
import { valuesAlong } from '../algebra/evaluate';
import { isInVoltageAlone, isStatic, stateTerm, type Assignments } from '../contract';
import { MAX_RATE } from '../keys';

/** The time for which states advance, in ms. */
export const INTERVAL = named('interval');

/** Splits the states into the connected components of their dependence on each other. */
export function coupledGroups(derivatives: Assignments): Assignments[] {
  const left = new Map(derivatives);
  const groups: Assignments[] = [];
  for (const first of left) {
    const group = new Map([first]);
    for (const [name, rate] of group) {
      left.delete(name);
      for (const [other, otherRate] of left)
        if (rate.names.has(stateTerm(other).name) || otherRate.names.has(stateTerm(name).name))
          group.set(other, otherRate);
    }
    groups.push(group);
  }
  return groups;
}

/** A state x obeys dx/dt = speed·(opening − rate·x). The speed depends on parameters alone. */
export interface Relaxation {
  opening: Term;
  rate: Term;
  speed: Term;
}

/** A rate of change that is not linear in its own state is replaced by its tangent, which keeps second order. */
export function relaxationOf(name: string, derivative: Term): Relaxation {
  const x = stateTerm(name);
  const [speed, rest] = derivative.op === 'mul' && isStatic(derivative.args[0]) ? derivative.args : [ONE, derivative];
  const line = lineOf(rest, x);
  if (line) return { opening: cancelled(line.offset), rate: cancelled(neg(line.slope)), speed };
  const rate = apply('max', neg(differentiating(x)(rest)), 0);
  return { opening: add(rest, mul(rate, x)), rate, speed };
}

export const rushLarsen = (name: string, { opening, rate, speed }: Relaxation): Term =>
  apply('rushLarsen', stateTerm(name), opening, rate, mul(INTERVAL, speed));

/** Caps a rate that passes `MAX_RATE` within `reach` mV of 0, as one whose time constant vanishes does. */
export function capped(relaxation: Relaxation, reach: number): Relaxation {
  const { opening, rate, speed } = relaxation;
  const voltages = new Float64Array(reach + 1).map((_, i) => 2 * i - reach);
  if (!isInVoltageAlone(rate) || !valuesAlong(rate, voltages).some((value) => value > MAX_RATE)) return relaxation;
  const limited = apply('min', rate, MAX_RATE);
  return { opening: mul(cancelled(div(opening, rate)), limited), rate: limited, speed };
}
