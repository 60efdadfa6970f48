/** Evaluates terms in float64, for many lanes at once. */
import { present } from '../../assert';
import { longestOf, pick, zip, type Values } from '../../experiment/scope';
import { OPERATIONS } from '../../formula/evaluate';
import { memoised, type Term } from './terms';

/** Whether the host can evaluate a term's own operation. The functions of kernels are for devices alone. */
export const isHostOperation = ({ op }: Term): boolean =>
  OPERATIONS.has(op) || op === 'select' || op === 'number' || op === 'name';

const chosen = (condition: number, a: number, b: number): number => (condition ? a : b);

/** Plain arithmetic has loops of its own, since a call for each lane would take most of the time of building a table. */
function arithmetic(op: string, a: Values, b: Values): Values | undefined {
  const length = longestOf([a, b]);
  if (length === 0 || !['add', 'sub', 'mul', 'div'].includes(op)) return undefined;
  const result = new Float64Array(length);
  if (op === 'add') for (let i = 0; i < length; i++) result[i] = pick(a, i) + pick(b, i);
  if (op === 'sub') for (let i = 0; i < length; i++) result[i] = pick(a, i) - pick(b, i);
  if (op === 'mul') for (let i = 0; i < length; i++) result[i] = pick(a, i) * pick(b, i);
  if (op === 'div') for (let i = 0; i < length; i++) result[i] = pick(a, i) / pick(b, i);
  return result;
}

export const evaluator = (valueOf: (name: string) => Values): ((term: Term) => Values) =>
  memoised<Values>(({ op, args, value, name }, recur) => {
    if (op === 'number') return value;
    if (op === 'name') return valueOf(name);
    const [a, b = a, c = a] = args.map((argument) => recur(argument));
    if (op === 'select') return zip(chosen, a, b, c);
    const operation = present(OPERATIONS.get(op), `function ${op}`);
    return arithmetic(op, a, b) ?? zip((x, y) => operation(x, y), a, b);
  });

/** Evaluates a term with every name set to each of some values. */
export function valuesAlong(term: Term, inputs: Float64Array): Float64Array {
  const values = evaluator(() => inputs)(term);
  return typeof values === 'number' ? inputs.map(() => values) : values;
}
