import { schedule, type Node } from './graph';

/**
 * These operations only move, choose or relabel a value. A sign costs nothing either, as it is a flag on the next
 * operation.
 */
const FREE = new Set(['constant', 'input', 'gather', 'recorded', 'when', 'neg', 'abs']);

/**
 * Counts the floating-point operations behind some results. Operations on `fixed` inputs alone are done once, and not
 * counted.
 */
export function flopsOf(results: Node[], fixed: (input: string) => boolean = () => false): number {
  const changing = new Set<Node>();
  for (const node of schedule(results))
    if (node.op === 'input' ? !fixed(node.name) : node.args.some((arg) => changing.has(arg))) changing.add(node);
  return [...changing].filter(({ op, type }) => type === 'float' && !FREE.has(op)).length;
}
