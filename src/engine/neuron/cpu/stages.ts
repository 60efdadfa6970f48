/** Cuts a cell's step into the stages of kernels/neuron/stage.wat. */
import { schedule, type Node } from '../../compiler/graph';
import type { WatPrinter } from '../../compiler/wat';
import type { RateSource } from '../program/channels';
import type { Lane, Updates } from '../program/lane';
import { gatesOf, lowRow } from '../program/state';

/**
 * Builds a step, and prints its early stages: the `places` in the tables, the rates, and the gates. A stage for each
 * gate is no faster.
 */
export function inStages<Step extends { updates: Updates }>(
  printer: WatPrinter,
  { population }: Lane,
  source: RateSource,
  places: Set<Node>,
  build: (source: RateSource) => Step,
): Step {
  const rates: Node[] = [];
  const step = build((...wanted) => {
    const found = source(...wanted);
    rates.push(found.opening, found.rate);
    return found;
  });
  const gates = gatesOf(population).flatMap(({ name }) => [name, lowRow(name)]);
  printer.stage(schedule(rates).filter((node) => places.has(node)));
  printer.stage(rates);
  printer.stage(gates.flatMap((row) => step.updates.get(row) ?? []));
  return step;
}
