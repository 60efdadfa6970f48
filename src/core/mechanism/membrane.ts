import type { CommonSettings } from '../experiment/common-keys';
import { zip, type Scope, type Values } from '../experiment/scope';
import type { Quantity } from '../schema/fields';
import type { Slots } from './slots';

export type MechanismScope = Scope<CommonSettings & { temperature: Quantity }>;

/** The lanes of membrane that mechanisms are inserted into. A mechanism is planned by filling their slots. */
export interface Membrane {
  readonly scope: MechanismScope;
  readonly dt: number;
  readonly slots: Slots;
  /** Formulas must not overflow within this many mV either side of 0. */
  readonly voltageRange: number;
  /** The area of each lane's compartment in um2, and its diameter in um. */
  readonly area: Values;
  readonly diameter: Values;
  /** Gives a quantity's value in each lane. */
  readonly of: (quantity: Quantity) => Values;
}

const chosen = (on: number, value: number, other: number): number => (on ? value : other);

/** Takes `values` in the lanes where a mask is not 0, and `others` elsewhere. */
export function where(mask: Values, values: Values, others: Values = 0): Values {
  if (typeof mask === 'number') return mask ? values : others;
  return zip(chosen, mask, values, others);
}

/** Gives one number in place of an array whose values are all equal. */
export const compacted = (values: Values): Values =>
  typeof values !== 'number' && values.every((value) => value === values[0]) ? values[0] : values;

export const anyOf = (masks: Values[]): Values =>
  masks.reduce((any, mask) => zip((a, b) => Number(a !== 0 || b !== 0), any, mask), 0);
