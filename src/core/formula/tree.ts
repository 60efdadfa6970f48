/** The syntax tree of a formula. Operators are calls too: add, sub, mul, div, pow and neg. */
export type Formula =
  | { kind: 'number'; value: number; unit?: string }
  | { kind: 'name'; name: string }
  | { kind: 'call'; name: string; args: Formula[] };

export const number = (value: number): Formula => ({ kind: 'number', value });
export const call = (name: string, ...args: Formula[]): Formula => ({ kind: 'call', name, args });

/**
 * Builds `if(condition, a, b)` from operations of two arguments. The branch that is not taken adds 0, even if it is
 * NaN.
 */
export const choice = (condition: Formula, a: Formula, b: Formula): Formula =>
  call('add', call('ifTrue', condition, a), call('ifFalse', condition, b));

/** A formula that cannot be read, or whose units disagree. */
export class FormulaError extends Error {}

export function nodesOf(formula: Formula): Formula[] {
  const nodes: Formula[] = [];
  const visit = (node: Formula): void => {
    nodes.push(node);
    if (node.kind === 'call') node.args.forEach(visit);
  };
  visit(formula);
  return nodes;
}

export function namesIn(formula: Formula): string[] {
  const named = nodesOf(formula).filter((node) => node.kind === 'name');
  return [...new Set(named.map(({ name }) => name))];
}

/** Rebuilds a tree from its leaves upward. */
export function rewrite(formula: Formula, change: (node: Formula) => Formula): Formula {
  if (formula.kind !== 'call') return change(formula);
  return change({ ...formula, args: formula.args.map((arg) => rewrite(arg, change)) });
}
