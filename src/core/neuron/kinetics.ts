import { pick, type Scope } from '../experiment/scope';
import { formatNumber } from '../format';
import { compile } from '../formula/evaluate';
import { removeSingularities } from '../formula/limits';
import { call, namesIn, nodesOf, number, rewrite, type Formula } from '../formula/tree';
import { refuse, suggest } from '../problem';
import type { Gate } from './schema';

/** A gate x obeys dx/dt = opening − rate·x. Both are formulas in `v` and in parameters that vary. */
export interface Kinetics {
  opening: Formula;
  rate: Formula;
}

const KEYS = ['alpha', 'beta', 'inf', 'tau'] as const;

function prepare(formula: Formula, path: string, scope: Scope): Formula {
  const known = ['v', ...scope.settings.parameters.keys()];
  const unknown = namesIn(formula).find((name) => !known.includes(name));
  if (unknown) refuse(path, `"${unknown}" is neither v nor a parameter. ${suggest(unknown, known)}`);
  if (nodesOf(formula).some((node) => node.kind === 'number' && node.unit)) {
    refuse(path, "Leave the units out: a gate's formulas work in mV and ms.");
  }
  const fixed = rewrite(formula, (node) => {
    const parameter = node.kind === 'name' && node.name !== 'v' && scope.parameter(node.name);
    return parameter && scope.isConstant(parameter) ? number(scope.shared(parameter)) : node;
  });
  return removeSingularities(fixed, 'v');
}

/** Refuses a formula that is undefined or negative at voltages that any cell may reach. */
function checkValues(formula: Formula, path: string, scope: Scope): void {
  const at = compile(formula, (name) =>
    name === 'v' ? (v) => v : () => pick(scope.perPoint(scope.parameter(name)), 0),
  );
  const positive = path.endsWith('.tau');
  for (let v = -100; v <= 60; v += 0.5) {
    const value = at(v);
    if (Number.isFinite(value) && (positive ? value > 0 : value >= 0)) continue;
    const need = positive ? 'above zero' : 'zero or more';
    refuse(
      path,
      `At v = ${v} mV this comes to ${formatNumber(value)}. It must be finite and ${need} from -100 to 60 mV.`,
    );
  }
}

function readKinetics(gate: Gate, path: string, scope: Scope): Kinetics {
  const [alpha, beta, inf, tau] = KEYS.map((key) => {
    const formula = gate[key] && prepare(gate[key], `${path}.${key}`, scope);
    if (formula) checkValues(formula, `${path}.${key}`, scope);
    return formula;
  });
  if (alpha && beta && !inf && !tau) return { opening: alpha, rate: call('add', alpha, beta) };
  if (inf && !alpha && !beta) {
    if (gate.instant) return { opening: inf, rate: number(1) };
    const rate = tau && call('div', number(1), tau);
    if (rate) return { opening: call('mul', inf, rate), rate };
  }
  const given = KEYS.filter((key) => gate[key]).join(', ') || 'none of them';
  return refuse(path, `A gate takes "alpha" and "beta", or "inf" and "tau". This one has ${given}.`);
}

const prepared = new WeakMap<Gate, Kinetics>();

/** A gate's kinetics are the same at every point of an experiment, so they are worked out once. */
export function kineticsOf(gate: Gate, path: string, scope: Scope): Kinetics {
  const kinetics = prepared.get(gate) ?? readKinetics(gate, path, scope);
  prepared.set(gate, kinetics);
  return kinetics;
}
