/** Splits a lane's step into the stages of kernels/neuron/stage.wat (loop fission). */
import { schedule, type Node } from '../../compiler/graph';
import type { WatPrinter } from '../../compiler/wat';
import type { RateSource } from '../program/channels';
import type { LaneGraph, Updates } from '../program/lane';
import { gatesOf, lowPartOf } from '../program/state';

/**
 * Builds a step, and prints its early stages: the `lookups` in the tables, the rates, and the gates. A stage for each
 * gate is no faster.
 */
export function inStages<Step extends { updates: Updates }>(
  printer: WatPrinter,
  { population }: LaneGraph,
  source: RateSource,
  lookups: Set<Node>,
  build: (source: RateSource) => Step,
): Step {
  const rates: Node[] = [];
  const step = build((...wanted) => {
    const found = source(...wanted);
    rates.push(found.opening, found.rate);
    return found;
  });
  const gates = gatesOf(population).flatMap(({ name }) => [name, lowPartOf(name)]);
  printer.stage(schedule(rates).filter((node) => lookups.has(node)));
  printer.stage(rates);
  printer.stage(gates.flatMap((name) => step.updates.get(name) ?? []));
  return step;
}
