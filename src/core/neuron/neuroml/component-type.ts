/** Reads a rate, steady state or time course that the file defines for itself, as a LEMS `<ComponentType>`. */
import { FormulaError } from '../../formula/tree';
import { quote } from '../../problem';
import { ownValue } from '../../schema/fields';
import { allow, atMostOne, childrenOf, fail, onlyChild, optional, required, type NeuromlElement } from './element';
import { branch, rescaled, termOf, translate, type LemsTerm } from './expression';
import { amount, type NeuromlDimension } from './quantities';

/** The SI value of the experiment's unit for each dimension. */
const SCALES = { none: 1, time: 1e-3, per_time: 1e3, voltage: 1e-3, per_voltage: 1e3, concentration: 1 };
const isKnown = (name: string): name is NeuromlDimension & keyof typeof SCALES => Object.hasOwn(SCALES, name);

const KINDS = {
  Rate: { exposure: 'r', dimension: 'per_time' },
  Variable: { exposure: 'x', dimension: 'none' },
  Time: { exposure: 't', dimension: 'time' },
} as const;
export type ComponentKind = keyof typeof KINDS;

const MAX_VARIABLES = 256;

/** The formulas of a gate's own rates, which its time course and steady state may use. */
export type RateFormulas = Partial<Record<'alpha' | 'beta', string>>;

function quantity(holder: NeuromlElement, attribute: string, dimension: string): LemsTerm {
  if (!isKnown(dimension))
    fail(holder, `has ${attribute} in the dimension ${quote(dimension)}, which is not supported.`);
  return termOf(String(amount(holder, attribute, dimension)), SCALES[dimension]);
}

/** The parameters that each use of a type gives values to, with their dimensions. */
function parametersOf(type: NeuromlElement, kind: ComponentKind): Map<string, string> {
  const base = required(type, 'extends');
  const bases = [`baseVoltageDep${kind}`, `baseVoltageConcDep${kind}`, ...(kind === 'Time' ? [] : [`baseHH${kind}`])];
  if (!bases.includes(base)) fail(type, `extends ${quote(base)}. Here it must extend ${bases.join(' or ')}.`);
  const inherited = { rate: KINDS[kind].dimension, midpoint: 'voltage', scale: 'voltage' };
  return new Map([
    ...(base.startsWith('baseHH') ? Object.entries(inherited) : []),
    ...childrenOf(type, 'Parameter').map((each) => [required(each, 'name'), required(each, 'dimension')] as const),
  ]);
}

function derive(variable: NeuromlElement, resolve: (name: string) => LemsTerm): LemsTerm {
  if (variable.tag === 'Constant') return quantity(variable, 'value', required(variable, 'dimension'));
  const conditional = variable.tag === 'ConditionalDerivedVariable';
  allow(variable, ['name', 'dimension', 'exposure', ...(conditional ? [] : ['value'])], conditional ? ['Case'] : []);
  const valueOf = (element: NeuromlElement): LemsTerm => translate(required(element, 'value'), resolve);
  try {
    if (!conditional) return valueOf(variable);
    for (const each of variable.children) allow(each, ['condition', 'value']);
    const otherwise = atMostOne(variable.children.filter((each) => optional(each, 'condition') === undefined));
    return variable.children
      .filter((each) => each !== otherwise)
      .reduceRight(
        (rest, each) => branch(required(each, 'condition'), valueOf(each), rest, resolve),
        otherwise ? valueOf(otherwise) : termOf('0'),
      );
  } catch (error) {
    if (!(error instanceof FormulaError)) throw error;
    return fail(variable, `cannot be read. ${error.message}`);
  }
}

export function definedFormula(
  element: NeuromlElement,
  type: NeuromlElement,
  kind: ComponentKind,
  rates: RateFormulas,
): string {
  allow(
    type,
    ['name', 'extends'],
    ['Parameter', 'Constant', 'DerivedParameter', 'Requirement', 'Exposure', 'Dynamics'],
  );
  const dynamics = onlyChild(type, 'Dynamics');
  allow(dynamics, [], ['DerivedVariable', 'ConditionalDerivedVariable']);
  const variables = [...childrenOf(type, 'Constant', 'DerivedParameter'), ...dynamics.children];
  if (variables.length > MAX_VARIABLES) fail(type, `has too many variables. The limit is ${MAX_VARIABLES}.`);
  const parameters = parametersOf(type, kind);
  allow(element, ['type', ...parameters.keys()]);

  const known = new Map([...parameters].map(([name, dimension]) => [name, quantity(element, name, dimension)]));
  const started = new Set<NeuromlElement>();
  const resolve = (name: string): LemsTerm => {
    const variable = atMostOne(variables.filter((each) => optional(each, 'name') === name));
    const found = known.get(name);
    if (found) return found;
    if (variable) {
      if (started.has(variable)) fail(variable, 'depends on itself.');
      started.add(variable);
      const derived = derive(variable, resolve);
      known.set(name, derived);
      return derived;
    }
    if (name === 'v') return termOf('v', SCALES.voltage);
    if (name === 'caConc') return termOf('ca', SCALES.concentration);
    const rate = ownValue<string | undefined>(rates, name);
    if (rate) return termOf(rate, SCALES.per_time);
    throw new FormulaError(
      `It uses ${name}. From outside, only v, caConc, and its gate's alpha and beta are supported.`,
    );
  };

  const { exposure, dimension } = KINDS[kind];
  const result = atMostOne(dynamics.children.filter((each) => optional(each, 'exposure') === exposure));
  if (!result) fail(type, `needs a variable with exposure="${exposure}".`);
  return rescaled(resolve(required(result, 'name')), SCALES[dimension]).text;
}
