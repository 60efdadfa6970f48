/** Removes the removable singularities of rate formulas, such as those of Hodgkin and Huxley's α functions. */
import { bridgeGaps } from './bridges';
import { hasMovingPieces, piecesIn, withArbitraryNames } from './roots';
import { call, number, rewrite, type Formula } from './tree';

/** One factor of a product or a quotient. */
interface Factor {
  formula: Formula;
  inDenominator: boolean;
}

function factorsOf(formula: Formula, inDenominator = false): Factor[] {
  if (formula.kind === 'call') {
    const [a, b] = formula.args;
    if (formula.name === 'neg') return [{ formula: number(-1), inDenominator }, ...factorsOf(a, inDenominator)];
    if (formula.name === 'mul') return [...factorsOf(a, inDenominator), ...factorsOf(b, inDenominator)];
    if (formula.name === 'div') return [...factorsOf(a, inDenominator), ...factorsOf(b, !inDenominator)];
  }
  return [{ formula, inDenominator }];
}

function exponentsIn(formula: Formula): Formula[] {
  if (formula.kind !== 'call') return [];
  return formula.name === 'exp' ? formula.args : formula.args.flatMap(exponentsIn);
}

const TRIALS = [0.3183, -7.389, 4.669, -1.618];
/** A piecewise formula may be proportional to another in one piece alone, so it is tested over a wide range. */
const WIDE_TRIALS = Array.from({ length: 320 }, (_, i) => i - 159.618);

/** `a / b` as a formula free of the variable, if the two are proportional. */
function fixedRatio(a: Formula, b: Formula, variable: string): Formula | undefined {
  const ratio = call('div', a, b);
  const at = withArbitraryNames(ratio, variable);
  const first = at(TRIALS[0]);
  const holds = (x: number): boolean => Math.abs(at(x) / first - 1) < 1e-9;
  if (!TRIALS.every(holds) || hasMovingPieces(ratio, variable)) return undefined;
  if (piecesIn(ratio, variable).length > 0 && !WIDE_TRIALS.every(holds)) return undefined;
  return rewrite(ratio, (node) => (node.kind === 'name' && node.name === variable ? number(TRIALS[0]) : node));
}

function cancelOne(factors: Factor[], variable: string): Factor[] | undefined {
  for (const bottom of factors.filter(({ inDenominator }) => inDenominator)) {
    for (const u of exponentsIn(bottom.formula)) {
      const bottomScale = fixedRatio(bottom.formula, call('sub', call('exp', u), number(1)), variable);
      if (!bottomScale) continue;
      for (const top of factors.filter(({ inDenominator }) => !inDenominator)) {
        const topScale = fixedRatio(top.formula, u, variable);
        if (!topScale) continue;
        return [
          { formula: call('div', topScale, bottomScale), inDenominator: false },
          ...factors.filter((factor) => factor !== top && factor !== bottom),
          { formula: call('exprelr', u), inDenominator: false },
        ];
      }
    }
  }
  return undefined;
}

/**
 * Rewrites each `a·u / (b·(exp(u) − 1))`, however it is spelt, with `exprelr(u)`. That form has no 0/0 at
 * u = 0, and loses no digits near it. Any other 0/0 that has a limit is bridged by a polynomial.
 */
export function removeSingularities(formula: Formula, variable: string): Formula {
  const exact = rewrite(formula, (node) => {
    const factors = cancelOne(factorsOf(node), variable);
    return (
      factors?.reduce(
        (product, { formula, inDenominator }) => call(inDenominator ? 'div' : 'mul', product, formula),
        number(1),
      ) ?? node
    );
  });
  return bridgeGaps(exact, variable);
}
