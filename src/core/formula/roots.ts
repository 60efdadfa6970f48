/** Finds the roots of a formula in one variable, each as a formula in its other names. */
import { streamOf, uniform } from '../random';
import { compile, functionOf } from './evaluate';
import { call, namesIn, nodesOf, number, rewrite, type Formula } from './tree';

/** Roots that cannot be read from the formula's parts are sought by a scan and bisection, this far either side of 0. */
const REACH = 200;
const STRIDE = 0.5;
const ARITHMETIC = ['add', 'sub', 'mul', 'div', 'neg'];
const PIECEWISE = ['ifTrue', 'ifFalse', 'min', 'max', 'abs', 'floor', 'ceil'];

/** The parts of a formula that have a jump or a corner somewhere along the variable. */
export const piecesIn = (formula: Formula, variable: string): Formula[] =>
  nodesOf(formula).filter(
    (node) => node.kind === 'call' && PIECEWISE.includes(node.name) && namesIn(node).includes(variable),
  );

/**
 * Whether parameters can move a jump or a corner. A test at arbitrary values of them then says nothing of other values.
 */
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

export const foldConstants = (formula: Formula): Formula =>
  rewrite(formula, (node) =>
    node.kind === 'call' && node.args.every(({ kind }) => kind === 'number') ? number(functionOf(node)(0)) : node,
  );

export const substitute = (formula: Formula, variable: string, at: Formula): Formula =>
  foldConstants(rewrite(formula, (node) => (node.kind === 'name' && node.name === variable ? at : node)));

/** Lists the arguments of a formula's functions, such as `exp`. */
export const argumentsIn = (formula: Formula): Formula[] =>
  nodesOf(formula).flatMap((node) => (node.kind === 'call' && !ARITHMETIC.includes(node.name) ? node.args : []));

/** Gives the root of a formula that is linear in the variable, and no root for any other formula. */
function rootOfLine(formula: Formula, variable: string): Formula[] {
  const [a, b, c] = [-7.3, 1.9, 11.1].map(withArbitraryNames(formula, variable));
  if (!(Math.abs(a - 2 * b + c) < 1e-9 * Math.abs(c - a))) return [];
  const [at0, at64] = [0, 64].map((x) => substitute(formula, variable, number(x)));
  return [foldConstants(call('div', call('mul', number(64), at0), call('sub', at0, at64)))];
}

function crossings(at: (x: number) => number): number[] {
  const found = [];
  for (let x = -REACH; x < REACH; x += STRIDE) {
    let low = x;
    let high = x + STRIDE;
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

export function distinctRoots(roots: Formula[], variable: string): Formula[] {
  const places = roots.map((root) => withArbitraryNames(root, variable)(0));
  return roots.filter((_, i) => places.findIndex((place) => Math.abs(place - places[i]) < 1e-6) === i);
}

/** Lists the roots of every linear part of a formula. */
export const likelyRoots = (formula: Formula, variable: string): Formula[] =>
  distinctRoots(
    nodesOf(formula).flatMap((node) => rootOfLine(node, variable)),
    variable,
  );

/**
 * Tries the `likely` roots, and the places where two functions' arguments are equal. A formula with no other names is
 * also scanned.
 */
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
  return distinctRoots(candidates.filter(isRoot), variable);
}
