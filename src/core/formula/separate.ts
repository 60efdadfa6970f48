/** Separation of variables: splits a formula into a part that has one coordinate and a part that has the others. */
import { call, namesIn, number, type Formula } from './tree';

type Parts = [own: Formula, others: Formula];

/** Gives two factors whose product is the formula, if its products and exponentials of sums show any. */
export function factorsOf(formula: Formula, own: string, coordinates: string[]): Parts | undefined {
  const coordinatesIn = (node: Formula): string[] => namesIn(node).filter((name) => coordinates.includes(name));
  const unmixed = (node: Formula, neutral: number): Parts | undefined => {
    const names = coordinatesIn(node);
    if (!names.includes(own)) return [number(neutral), node];
    return names.length === 1 ? [node, number(neutral)] : undefined;
  };
  const each = (name: string, args: (Parts | undefined)[]): Parts | undefined => {
    if (!args.every((parts) => parts !== undefined)) return undefined;
    return [call(name, ...args.map(([part]) => part)), call(name, ...args.map(([, part]) => part))];
  };

  const terms = (node: Formula): Parts | undefined => {
    const plain = unmixed(node, 0);
    if (plain || node.kind !== 'call') return plain;
    const { name, args } = node;
    if (name === 'add' || name === 'sub' || name === 'neg') return each(name, args.map(terms));
    const isScale = args.map((arg) => coordinatesIn(arg).length === 0);
    if (!((name === 'mul' && isScale.includes(true)) || (name === 'div' && isScale[1]))) return undefined;
    return each(
      name,
      args.map((arg, i) => (isScale[i] ? [arg, arg] : terms(arg))),
    );
  };

  const factors = (node: Formula): Parts | undefined => {
    const plain = unmixed(node, 1);
    if (plain || node.kind !== 'call') return plain;
    const { name, args } = node;
    if (name === 'neg') return factors(call('mul', number(-1), args[0]));
    if (name === 'exp') return each(name, args.map(terms));
    return name === 'mul' || name === 'div' ? each(name, args.map(factors)) : undefined;
  };
  return factors(formula);
}
