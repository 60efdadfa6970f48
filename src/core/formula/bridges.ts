/**
 * Bridges removable singularities by Lagrange interpolation. Near a 0/0 that has a limit, a formula loses its digits,
 * so there it is replaced by the polynomial through its values at 1 to 4 widths either side. The width is as large as
 * accuracy allows, which keeps float32 clear of the cancellation.
 */
import {
  argumentsIn,
  distinctRoots,
  foldConstants,
  hasMovingPieces,
  likelyRoots,
  withArbitraryNames,
  rootsOf,
  substitute,
} from './roots';
import { call, choice, namesIn, nodesOf, number, type Formula } from './tree';

const NODES = [1, 2, 3, 4];
const TOLERANCE = 1e-9;
/** The widths to try, from 16 down to 1/1024. */
const WIDTHS = Array.from({ length: 29 }, (_, i) => 2 ** (4 - i / 2));
/** A bridge holds several copies of the formula that it spans, so these two limits bound the growth of a tree. */
const MAX_SPANNED_NODES = 400;
const MAX_ROOTS = 4;

const add = (a: Formula, b: Formula): Formula => call('add', a, b);
const sub = (a: Formula, b: Formula): Formula => call('sub', a, b);
const mul = (a: Formula, b: Formula): Formula => call('mul', a, b);
const div = (a: Formula, b: Formula): Formula => call('div', a, b);

/** Lagrange's polynomial in `x`, through `value` at ±NODES. */
function polynomial(x: Formula, value: (node: number) => Formula): Formula {
  const terms = NODES.map((k) => {
    const others = NODES.filter((j) => j !== k);
    const scale = others.reduce((product, j) => product / (j * j - k * k), 1 / (2 * k));
    const [above, below] = [k, -k].map((node) => mul(value(node), number(scale)));
    const line = add(mul(above, add(number(k), x)), mul(below, sub(number(k), x)));
    return others.reduce((product, j) => mul(product, sub(number(j * j), call('pow', x, number(2)))), line);
  });
  return terms.reduce(add);
}

/** Finds the widest bridge that is accurate. There is none where the formula has a pole or a jump. */
function widthAt(at: (x: number) => number, root: number): number | undefined {
  return WIDTHS.find((width) => {
    const value = (x: number): number => at(root + x * width);
    const fit = withArbitraryNames(
      polynomial({ kind: 'name', name: 'x' }, (node) => number(value(node))),
      'x',
    );
    const size = Math.max(Math.abs(value(-1)), Math.abs(value(1)));
    return [-0.5, 0.3].every((x) => Math.abs(fit(x) - value(x)) <= TOLERANCE * size);
  });
}

/** Gives the steepest slope of the arguments of a formula's functions at a root, as a formula in the parameters. */
function steepness(formula: Formula, variable: string, root: Formula): Formula {
  const rise = (argument: Formula): Formula => {
    const [high, low] = [0.5, -0.5].map((offset) => substitute(argument, variable, add(root, number(offset))));
    return call('abs', sub(high, low));
  };
  return argumentsIn(formula)
    .filter((argument) => namesIn(argument).includes(variable))
    .map(rise)
    .reduce((most, each) => call('max', most, each), number(1e-3));
}

/** Scales a width that was found at arbitrary values of the parameters, so that it suits any values. */
function movingWidth(width: number, formula: Formula, variable: string, root: Formula): Formula {
  const slope = foldConstants(steepness(formula, variable, root));
  const usual = withArbitraryNames(slope, variable)(0);
  const moves = namesIn(slope).some((name) => {
    const other = withArbitraryNames(substitute(slope, name, number(5.3)), variable)(0);
    return Math.abs(other / usual - 1) > 1e-6;
  });
  return moves ? div(number(width * usual), slope) : number(width);
}

interface Bridged {
  formula: Formula;
  /** The roots at which the formula still divides by zero. */
  poles: Formula[];
}

function divisorOf(formula: Formula): Formula | undefined {
  if (formula.kind !== 'call') return undefined;
  const [a, b] = formula.args;
  if (formula.name === 'div') return b;
  return formula.name === 'pow' && withArbitraryNames(b, '')(0) < 0 ? a : undefined;
}

/** Bridges each singularity in the smallest part of the formula that has a limit there. */
export function bridgeGaps(whole: Formula, variable: string): Formula {
  const likely = likelyRoots(whole, variable);
  const visit = (given: Formula): Bridged => {
    if (given.kind !== 'call') return { formula: given, poles: [] };
    const parts = given.args.map(visit);
    const plain = { ...given, args: parts.map(({ formula }) => formula) };
    const divisor = divisorOf(given);
    const roots = [...parts.flatMap(({ poles }) => poles), ...(divisor ? rootsOf(divisor, variable, likely) : [])];
    const bridged: Bridged = { formula: plain, poles: [] };
    if (roots.length === 0 || nodesOf(plain).length > MAX_SPANNED_NODES || hasMovingPieces(given, variable))
      return bridged;
    for (const root of distinctRoots(roots, variable).slice(0, MAX_ROOTS)) {
      const found = widthAt(withArbitraryNames(plain, variable), withArbitraryNames(root, variable)(0));
      if (found === undefined) {
        bridged.poles.push(root);
        continue;
      }
      const width = movingWidth(found, given, variable, root);
      const x = div(sub({ kind: 'name', name: variable }, root), width);
      const bridge = polynomial(x, (node) => substitute(plain, variable, add(root, mul(number(node), width))));
      bridged.formula = choice(call('isLess', call('abs', x), number(1)), foldConstants(bridge), bridged.formula);
    }
    return bridged;
  };
  return visit(whole).formula;
}
