import { present } from '../assert';
import { pick, type Scope } from '../experiment/scope';
import { formatNumber } from '../format';
import { compile } from '../formula/evaluate';
import { removeSingularities } from '../formula/singularities';
import { avoidOverflow, exceeds } from '../formula/overflow';
import { call, namesIn, nodesOf, number, rewrite, type Formula } from '../formula/tree';
import { Memo } from '../memo';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { MAX_RATE } from './keys';
import type { MechanismScope } from './membrane';
import type { Gate } from './schema';

/** A gate x obeys dx/dt = opening − rate·x. Both are formulas in `v`, `ca` and parameters that vary. */
export interface Kinetics {
  opening: Formula;
  rate: Formula;
}

/** Gives how many times faster than written a channel's gates are at a temperature. */
export const q10Factor = (q10: number, from: number, temperature: number): number => q10 ** ((temperature - from) / 10);

const KEYS = ['alpha', 'beta', 'inf', 'tau'] as const;

/** The formulas of a gate, or of one transition of a kinetic scheme. */
type Rates = Partial<Pick<Gate, (typeof KEYS)[number] | 'instant'>>;

/** The names that a gate reads from the membrane. A parameter may take the name `celsius`, or `ca` if there is no pool. */
export const variablesInGates = ({ settings }: Scope): string[] =>
  ['v', 'ca', 'celsius'].filter((name) => !settings.parameters.has(name));

/** Gates are checked at these concentrations in mM, from far below rest to far above what a spike brings. */
const CALCIUM_LEVELS = [1e-6, 1e-4, 1e-2, 1];

/** Gives the parameter or the temperature that a name in a gate stands for. */
export const quantityNamed = (name: string, { settings }: MechanismScope): Quantity | undefined =>
  settings.parameters.get(name) ?? (name === 'celsius' ? settings.temperature : undefined);

/** Checks a formula's names and units, and folds in the parameters that are constant. */
function withConstants(formula: Formula, path: string, scope: MechanismScope): Formula {
  const known = [...variablesInGates(scope), ...scope.settings.parameters.keys()];
  const unknown = namesIn(formula).find((name) => !known.includes(name));
  if (unknown === 'e') refuse(path, '"e" is neither v nor a parameter. For a power of e, write exp(x).');
  if (unknown) refuse(path, `"${unknown}" is neither v nor a parameter. ${suggest(unknown, known)}`);
  if (nodesOf(formula).some((node) => node.kind === 'number' && node.unit === 'V'))
    refuse(path, 'A V after a number means volts. To multiply by the voltage, write *v.');
  if (nodesOf(formula).some((node) => node.kind === 'number' && node.unit)) {
    refuse(path, "Leave the units out: a gate's formulas work in mV and ms.");
  }
  return rewrite(formula, (node) => {
    const parameter = node.kind === 'name' && quantityNamed(node.name, scope);
    if (!parameter) return node;
    // A parameter is folded in until its first change. A live run cannot know of a change to come, and its export must
    // compute as it did.
    const value = scope.isConstant(parameter, scope.step) ? number(scope.shared(parameter)) : node;
    // Rates are per ms.
    return parameter.unit === 'Hz' ? call('div', value, number(1000)) : value;
  });
}

/** Refuses a formula that is undefined or negative at voltages that any cell may reach. */
function checkValues(formula: Formula, path: string, parameters: Map<string, number>): void {
  const at = compile(formula, (name) => (v) => parameters.get(name) ?? v);
  const positive = path.endsWith('.tau');
  for (let v = -100; v <= 60; v += 0.5) {
    const value = at(v);
    if (Number.isFinite(value) && (positive ? value > 0 : value >= 0)) continue;
    const need = positive ? 'above zero' : 'zero or more';
    const where = [`v = ${v} mV`, ...[...parameters].map(([name, amount]) => `${name} = ${formatNumber(amount, 9)}`)];
    refuse(
      path,
      `At ${where.join(', ')} this comes to ${formatNumber(value)}. It must be finite and ${need} from -100 to 60 mV.`,
    );
  }
}

export const readsCalcium = (formula: Formula, scope: Scope): boolean =>
  variablesInGates(scope).includes('ca') && namesIn(formula).includes('ca');

/** The values of a formula's parameters at the points where each is least, and where each is greatest. */
function extremeCases(formula: Formula, scope: MechanismScope): Map<string, number>[] {
  const inputs = namesIn(formula).flatMap((name) => {
    const quantity = quantityNamed(name, scope);
    return quantity ? [[name, scope.perPoint(quantity)] as const] : [];
  });
  const points = inputs.flatMap(([, values]) =>
    typeof values === 'number'
      ? []
      : [Math.min, Math.max].map((choose) => values.indexOf(values.reduce((a, b) => choose(a, b)))),
  );
  const cases = [0, ...points].map((point) => new Map(inputs.map(([name, values]) => [name, pick(values, point)])));
  if (!readsCalcium(formula, scope)) return cases;
  return cases.flatMap((values) => CALCIUM_LEVELS.map((level) => new Map([...values, ['ca', level]])));
}

type GateFormulas = Map<(typeof KEYS)[number], Formula>;

function combine(gate: Rates, formulas: GateFormulas, path: string, voltageRange: number): Kinetics {
  const capped = (plain: Kinetics, steady: () => Formula): Kinetics => {
    if (!exceeds(plain.rate, 'v', voltageRange, MAX_RATE)) return plain;
    const rate = call('min', plain.rate, number(MAX_RATE));
    return { opening: call('mul', steady(), rate), rate };
  };
  const [alpha, beta, inf, tau] = KEYS.map((key) => formulas.get(key));
  if (alpha && beta && !inf && !tau) {
    const rate = call('add', alpha, beta);
    return capped({ opening: alpha, rate }, () => avoidOverflow(call('div', alpha, rate), 'v', voltageRange));
  }
  if (inf && !alpha && !beta) {
    if (gate.instant) return { opening: inf, rate: number(1) };
    const rate = tau && call('div', number(1), tau);
    if (rate) return capped({ opening: call('mul', inf, rate), rate }, () => inf);
  }
  const given = KEYS.filter((key) => gate[key]).join(', ') || 'none of them';
  return refuse(path, `A gate takes "alpha" and "beta", or "inf" and "tau". This one has ${given}.`);
}

interface PreparedGate {
  formulas: GateFormulas;
  kinetics: Kinetics;
  /** The cases that `checkKinetics` has passed. */
  checked: Set<string>;
}

const prepared = new WeakMap<Rates, Map<string, PreparedGate>>();
/** The search for singularities and overflow costs more than a short solve, so equal gates of later experiments share it. */
const preparedByFormulas = new Memo<PreparedGate>(256);

/** Writes a formula in prefix order, so that equal formulas and only those have equal texts. */
function prefixForm(formula: Formula): string {
  if (formula.kind === 'call') return `${formula.name}(${formula.args.map(prefixForm).join()})`;
  return formula.kind === 'name' ? `$${formula.name}` : Object.is(formula.value, -0) ? '-0' : String(formula.value);
}

/**
 * Prepares a gate's formulas once for all points of an experiment, and again when one of their parameters first
 * changes.
 */
function prepareGate(gate: Rates, path: string, scope: MechanismScope, voltageRange: number): PreparedGate {
  const varying = KEYS.flatMap((key) => (gate[key] ? namesIn(gate[key]) : []))
    .filter((name) => [quantityNamed(name, scope)].some((each) => each && !scope.isConstant(each, scope.step)))
    .join();
  const forms = prepared.get(gate) ?? new Map<string, PreparedGate>();
  const known = forms.get(varying);
  if (known) return known;
  const written = KEYS.flatMap((key) =>
    gate[key] ? [[key, withConstants(gate[key], `${path}.${key}`, scope)] as const] : [],
  );
  const texts = written.map(([key, formula]) => `${key}=${prefixForm(formula)}`);
  const result = preparedByFormulas.get([...texts, gate.instant, voltageRange].join(';'), () => {
    const formulas = new Map(
      written.map(([key, formula]) => [key, avoidOverflow(removeSingularities(formula, 'v'), 'v', voltageRange)]),
    );
    return { formulas, kinetics: combine(gate, formulas, path, voltageRange), checked: new Set<string>() };
  });
  prepared.set(gate, forms.set(varying, result));
  return result;
}

export function kineticsOf(gate: Rates, path: string, scope: MechanismScope, voltageRange: number): Kinetics {
  return prepareGate(gate, path, scope, voltageRange).kinetics;
}

/** Gives the transitions of a kinetic scheme, each with its rates made safe as a gate's are. */
export const transitionsOf = ({ transitions }: Gate, path: string, scope: MechanismScope, voltageRange: number) =>
  [...(transitions ?? [])].map(([name, transition]) => {
    const { formulas } = prepareGate(transition, `${path}.transitions.${name}`, scope, voltageRange);
    const [forward, backward] = (['alpha', 'beta'] as const).map((key) => present(formulas.get(key), key));
    return { from: transition.from, to: transition.to, forward, backward };
  });

export function checkKinetics(gate: Rates, path: string, scope: MechanismScope, voltageRange: number): void {
  const { formulas, checked } = prepareGate(gate, path, scope, voltageRange);
  for (const [key, formula] of formulas) {
    for (const parameters of extremeCases(formula, scope)) {
      const trial = [key, ...parameters].join();
      if (!checked.has(trial)) checkValues(formula, `${path}.${key}`, parameters);
      checked.add(trial);
    }
  }
}
