/** Where a formula is zero, as a formula in its other names. */
import { streamOf, uniform } from '../random';
import { compile, functionOf } from './evaluate';
import { call, namesIn, nodesOf, number, rewrite, type Formula } from './tree';

/** Roots that no part of a formula gives away are looked for this far either side of 0. */
const REACH = 200;
const STRIDE = 0.5;
const ARITHMETIC = ['add', 'sub', 'mul', 'div', 'neg'];
const PIECEWISE = ['ifTrue', 'ifFalse', 'min', 'max', 'abs', 'floor', 'ceil'];

/** The parts of a formula that have a jump or a corner somewhere along the variable. */
export const piecesIn = (formula: Formula, variable: string): Formula[] =>
  nodesOf(formula).filter(
    (node) => node.kind === 'call' && PIECEWISE.includes(node.name) && namesIn(node).includes(variable),
  );

/** If parameters can move those places, `probe` says nothing of the formula at other values of them. */
export const hasMovingPieces = (formula: Formula, variable: string): boolean =>
  piecesIn(formula, variable).some((piece) => namesIn(piece).length > 1);

/** Evaluates with an arbitrary value for each other name, so that only identities hold. */
export function withArbitraryNames(formula: Formula, variable: string): (x: number) => number {
  return compile(formula, (name) => {
    if (name === variable) return (x) => x;
    const value = 3 + uniform(0, streamOf(name), 0, 0);
    return () => value;
  });
}

export const folded = (formula: Formula): Formula =>
  rewrite(formula, (node) =>
    node.kind === 'call' && node.args.every(({ kind }) => kind === 'number') ? number(functionOf(node)(0)) : node,
  );

export const valueAt = (formula: Formula, variable: string, at: Formula): Formula =>
  folded(rewrite(formula, (node) => (node.kind === 'name' && node.name === variable ? at : node)));

/** What its functions, such as `exp`, are given. */
export const argumentsIn = (formula: Formula): Formula[] =>
  nodesOf(formula).flatMap((node) => (node.kind === 'call' && !ARITHMETIC.includes(node.name) ? node.args : []));

/** The root of a formula that is a sloping straight line; none for any other. */
function rootOfLine(formula: Formula, variable: string): Formula[] {
  const [a, b, c] = [-7.3, 1.9, 11.1].map(withArbitraryNames(formula, variable));
  if (!(Math.abs(a - 2 * b + c) < 1e-9 * Math.abs(c - a))) return [];
  const [at0, at64] = [0, 64].map((x) => valueAt(formula, variable, number(x)));
  return [folded(call('div', call('mul', number(64), at0), call('sub', at0, at64)))];
}

function crossings(at: (x: number) => number): number[] {
  const found = [];
  for (let x = -REACH; x < REACH; x += STRIDE) {
    let [low, high] = [x, x + STRIDE];
    const sign = Math.sign(at(low));
    if (sign === Math.sign(at(high))) continue;
    for (let i = 0; i < 60; i++) {
      const middle = (low + high) / 2;
      if (Math.sign(at(middle)) === sign) low = middle;
      else high = middle;
    }
    found.push(low);
  }
  return found;
}

export function distinct(roots: Formula[], variable: string): Formula[] {
  const places = roots.map((root) => withArbitraryNames(root, variable)(0));
  return roots.filter((_, i) => places.findIndex((place) => Math.abs(place - places[i]) < 1e-6) === i);
}

/** The places where a straight line within a formula is zero. */
export const likelyRoots = (formula: Formula, variable: string): Formula[] =>
  distinct(
    nodesOf(formula).flatMap((node) => rootOfLine(node, variable)),
    variable,
  );

/** Tries the `likely` places and those where two of its functions get the same value, and searches if it can. */
export function rootsOf(formula: Formula, variable: string, likely: Formula[]): Formula[] {
  const names = namesIn(formula);
  if (!names.includes(variable)) return [];
  const at = withArbitraryNames(formula, variable);
  const given = argumentsIn(formula).slice(0, 8);
  const candidates = [
    ...likely,
    ...given.flatMap((a, i) => given.slice(0, i).flatMap((b) => rootOfLine(call('sub', a, b), variable))),
    ...(names.length === 1 ? crossings(at).map(number) : []),
  ];
  const isRoot = (root: Formula): boolean => {
    const x = withArbitraryNames(root, variable)(0);
    return Math.abs(at(x)) < 1e-9 * Math.abs(at(x + STRIDE));
  };
  return distinct(candidates.filter(isRoot), variable);
}
