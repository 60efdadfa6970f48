/** Lays out the values that a zone's kernel and its cluster's solve pass to each other within a step. */
import type { ZonePlan } from '../../../core/neuron/zone-plan';

/**
 * The place of each value among the vectors that a vector of lanes exchanges. After the step, `base` holds the new
 * voltage for the connections that read it. kernels/neuron/hines.wat relies on the first four.
 */
export const EXCHANGED = {
  diagonal: 0,
  rhs: 1,
  base: 2,
  delta: 3,
  host: 3,
  inflow: 4,
  peer: 4,
  sheathDiagonal: 5,
  sheathRhs: 6,
  sheathBase: 7,
  sheathDelta: 8,
} as const;

export type ExchangedValue = keyof typeof EXCHANGED;

export function exchangeBytes({ sheathed, clamped, connections }: ZonePlan): number {
  return 16 * (1 + EXCHANGED[sheathed ? 'sheathDelta' : clamped || connections ? 'inflow' : 'delta']);
}
