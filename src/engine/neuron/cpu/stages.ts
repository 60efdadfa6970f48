/** Splits a lane's step into the stages of kernels/neuron/stage.wat (loop fission). */
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import { schedule, type Node } from '../../compiler/graph';
import type { WatPrinter } from '../../compiler/wat';
import type { LaneStep } from '../program/cell';
import { lowPartOf } from '../program/state';

/** Prints a step's early stages: the `lookups` in the tables, the rates, and the gates. A stage for each gate is no faster. */
export function inStages<Step extends LaneStep>(
  printer: WatPrinter,
  { mechanisms }: ZonePlan,
  lookups: Set<Node>,
  step: Step,
): Step {
  const gates = mechanisms
    .filter(({ phase }) => phase === 'gate')
    .flatMap(({ states, prefixes }) => states.map(({ name }) => prefixes.states + name))
    .flatMap((name) => [name, lowPartOf(name)]);
  const tabled = schedule([...step.updates.values()]).filter(({ op }) => op === 'gather');
  printer.stage(schedule([...step.rates, ...tabled]).filter((node) => lookups.has(node)));
  printer.stage(step.rates);
  printer.stage(gates.flatMap((name) => step.updates.get(name) ?? []));
  return step;
}
