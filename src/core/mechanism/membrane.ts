import type { CommonSettings } from '../experiment/common-keys';
import { pick, type Scope, type Values } from '../experiment/scope';
import type { Quantity } from '../schema/fields';
import type { Slots } from './slots';

export type MechanismScope = Scope<CommonSettings & { temperature: Quantity }>;

/** The lanes of membrane that mechanisms are inserted into. A mechanism is planned by filling their slots. */
export interface Membrane {
  readonly scope: MechanismScope;
  readonly dt: number;
  readonly slots: Slots;
  /** Gate formulas must not overflow within this many mV either side of 0. */
  readonly voltageRange: number;
  /** Gives a quantity's value in each lane. */
  readonly of: (quantity: Quantity) => Values;
}

/** Takes `values` in the lanes where a mask is 1, and `others` where it is 0. */
export function where(mask: Values, values: Values, others: Values = 0): Values {
  if (typeof mask === 'number') return mask ? values : others;
  return mask.map((on, lane) => pick(on ? values : others, lane));
}
