/**
 * Decides which gates and synapses need Kahan (compensated) summation. Without it a float32 stalls about 3e-8 · tau/dt
 * short of its target. Each is judged over the whole sweep, so that the answer does not depend on how points are
 * launched.
 */
import { Scope } from '../experiment/scope';
import { envelopeOf } from '../experiment/trials';
import { functionOf } from '../formula/evaluate';
import { namesIn, type Formula } from '../formula/tree';
import type { Quantity } from '../schema/fields';
import { LARGEST_STEP } from './keys';
import { q10Factor } from './kinetics';
import type { MechanismScope } from './membrane';
import type { IonChannel } from './schema';

const VOLTAGES = Array.from({ length: 33 }, (_, i) => -100 + 5 * i);
/** A gate needs no compensation up to this tau/dt, with its rates as written. */
const GATE_RATIO = 1000;
/** Cooling may slow a gate this much more, so that ordinary temperatures share a kernel and give the same bits. */
const COOLING = 3;
/** A synapse has no target to stop short of, and its rounding averages out until a step moves it by a few digits. */
const SYNAPSE_RATIO = 1e5;

const knownBounds = new WeakMap<Quantity, number[]>();

/** Gives a quantity's least and greatest value at any point of the sweep. */
export function boundsOf(scope: Scope, quantity: Quantity): number[] {
  const known = knownBounds.get(quantity);
  if (known) return known;
  const experiment = envelopeOf(scope.experiment);
  const points = new Uint32Array(scope.isConstant(quantity) ? 1 : experiment.points).map((_, i) => i);
  const whole = new Scope(experiment, points);
  const bounds = [Infinity, -Infinity];
  for (const part of 'parts' in quantity.source ? quantity.source.parts : [quantity]) {
    const values = whole.perPoint(part);
    for (const value of typeof values === 'number' ? [values] : values) {
      bounds[0] = Math.min(bounds[0], value);
      bounds[1] = Math.max(bounds[1], value);
    }
  }
  knownBounds.set(quantity, bounds);
  return bounds;
}

/** A step finer than the default asks for accuracy, so nothing may stall there. */
export const isFineStep = (dt: number): boolean => dt < LARGEST_STEP;

function leastSpeed(q10: Quantity, { q10Temperature }: IonChannel, scope: MechanismScope): number {
  const [factors, origins, temperatures] = [q10, q10Temperature, scope.settings.temperature].map((quantity) =>
    boundsOf(scope, quantity),
  );
  const speeds = factors.flatMap((factor) =>
    origins.flatMap((origin) => temperatures.map((temperature) => q10Factor(factor, origin, temperature))),
  );
  return Math.min(...speeds);
}

export function isSlowGate(
  rate: Formula,
  q10: Quantity,
  channel: IonChannel,
  scope: MechanismScope,
  dt: number,
): boolean {
  // Calcium or a swept parameter may make a gate as slow as it likes.
  if (isFineStep(dt) || namesIn(rate).some((name) => name !== 'v')) return true;
  const speed = Math.min(1, COOLING * leastSpeed(q10, channel, scope));
  const rateAt = functionOf(rate);
  return VOLTAGES.some((v) => speed * rateAt(v) * dt * GATE_RATIO < 1);
}

/** Judges a state by its least rate, unless its declaration has judged it. */
export const isSlowState = ({ slow, leastRate }: { slow?: boolean; leastRate: number }, dt: number): boolean =>
  slow ?? (leastRate < Infinity && (isFineStep(dt) || leastRate * dt * GATE_RATIO < 1));

export const isSlowSynapse = (taus: Quantity[], scope: Scope, dt: number): boolean =>
  isFineStep(dt) || taus.some((tau) => boundsOf(scope, tau)[1] > SYNAPSE_RATIO * dt);
