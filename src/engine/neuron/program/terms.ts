/** Builds the terms of a mechanism into a lane's graph. */
import { present } from '../../../core/assert';
import { memoised, type Term } from '../../../core/mechanism/algebra/terms';
import { splitName } from '../../../core/mechanism/contract';
import type { ZoneMechanism } from '../../../core/neuron/zone-plan';
import type { Node } from '../../compiler/graph';
import type { LaneGraph, Updates } from './lane';

/** Gives some functions of the voltage by other means than their formulas. */
export interface TermSource {
  covers(term: Term): boolean;
  /** `exact` builds the formula. */
  valueOf(term: Term, v: Node, exact: () => Node): Node;
}

/** What the names in a mechanism's terms stand for, at one moment of a step. */
export interface Moment {
  /** The values of `v`, `held`, `peer`, `t` and `interval`. */
  names: Record<string, Node | undefined>;
  /** The states that have moved since the start of the step, by their full names. */
  states: Updates;
  ion(ion: string, quantity: string): Node;
}

/** `onRate` hears of each rate and each covered term, which a CPU computes in a loop of their own. */
export function termBuilder(
  lane: LaneGraph,
  { prefixes }: ZoneMechanism,
  moment: Moment,
  source?: TermSource,
  onRate?: (node: Node) => void,
): (term: Term) => Node {
  const { call, graph } = lane;
  const valueOf = (word: string): Node => {
    const [space, name] = splitName(word);
    if (space === 'parameter') return lane.slot(prefixes.slots + name);
    if (space === 'state') return moment.states.get(prefixes.states + name) ?? lane.state(prefixes.states + name);
    if (space === 'ion') return moment.ion(...(name.split(':') as [string, string]));
    return present(moment.names[word], `the value of ${word}`);
  };
  const build = ({ op, args, value, name }: Term, recur: (term: Term) => Node): Node => {
    if (op === 'number') return graph.constant(value);
    if (op === 'name') return valueOf(name);
    const nodes = args.map((argument) => recur(argument));
    if (op === 'rushLarsen') for (const rate of nodes.slice(1, 3)) onRate?.(rate);
    return op === 'select' ? call('when', call('less', 0, nodes[0]), nodes[1], nodes[2]) : call(op, ...nodes);
  };
  const exact = memoised(build);
  if (!source) return exact;
  return memoised((term, recur) => {
    if (!source.covers(term)) return build(term, recur);
    const [voltage] = term.names;
    const node = source.valueOf(term, valueOf(voltage), () => exact(term));
    onRate?.(node);
    return node;
  });
}
