/** Reads what a file defines for itself, as a LEMS `<ComponentType>`. */
import { compile } from '../../formula/evaluate';
import { parseEquation } from '../../formula/parse';
import { FormulaError } from '../../formula/tree';
import { quote } from '../../problem';
import { ownValue } from '../../schema/fields';
import { allow, atMostOne, childrenOf, fail, onlyChild, optional, required, type NeuromlElement } from './element';
import { branch, rescaled, termOf, translate, type LemsTerm } from './expression';
import { amount, tidy, type NeuromlDimension } from './quantities';

/** The SI value of the experiment's unit for each dimension. */
export const SCALES = {
  none: 1,
  time: 1e-3,
  per_time: 1e3,
  voltage: 1e-3,
  per_voltage: 1e3,
  concentration: 1,
  temperature: 1,
  length: 1e-6,
  area: 1e-12,
  conductance: 1e-9,
  charge_per_mole: 1,
};
type KnownDimension = NeuromlDimension & keyof typeof SCALES;
const isKnown = (name: string): name is KnownDimension => Object.hasOwn(SCALES, name);

const ZERO_CELSIUS = 273.15;
const MAX_VARIABLES = 256;
const DERIVED = ['DerivedVariable', 'ConditionalDerivedVariable'];

/** The terms for the names that a type takes from its surroundings. */
export type Surroundings = Record<string, LemsTerm | undefined>;

export const MEMBRANE: Surroundings = {
  v: termOf('v', SCALES.voltage),
  caConc: termOf('ca', SCALES.concentration),
  temperature: termOf(`celsius+${ZERO_CELSIUS}`),
};

/** Gives the value of a term in SI units, with the voltage in mV. */
export const plainValue = ({ text, scale }: LemsTerm, v = 0): number =>
  scale * compile(parseEquation(text), () => () => v)(0);

function quantity(holder: NeuromlElement, attribute: string, dimension: string): LemsTerm {
  if (!isKnown(dimension))
    fail(holder, `has ${attribute} in the dimension ${quote(dimension)}, which is not supported.`);
  const value = amount(holder, attribute, dimension);
  return termOf(
    String(dimension === 'temperature' ? Number((value + ZERO_CELSIUS).toFixed(9)) : tidy(value)),
    SCALES[dimension],
  );
}

/** One use of a type: the element gives values to the type's parameters. */
export class DefinedType {
  private readonly dynamics: NeuromlElement;
  private readonly variables: NeuromlElement[];
  private readonly parameters: Map<string, LemsTerm>;

  /** The element may also have `attributes` and `children`. `inherited` has the dimensions of its base's parameters. */
  constructor(
    element: NeuromlElement,
    private readonly type: NeuromlElement,
    attributes: string[] = [],
    children: string[] = [],
    inherited: Record<string, string> = {},
  ) {
    const declarations = [
      'Parameter',
      'Constant',
      'DerivedParameter',
      'Requirement',
      'InstanceRequirement',
      'Exposure',
    ];
    allow(type, ['name', 'extends'], [...declarations, 'Property', 'Text', 'Child', 'Dynamics']);
    this.dynamics = onlyChild(type, 'Dynamics');
    this.variables = [...childrenOf(type, 'Constant', 'DerivedParameter'), ...childrenOf(this.dynamics, ...DERIVED)];
    if (this.variables.length > MAX_VARIABLES) fail(type, `has too many variables. The limit is ${MAX_VARIABLES}.`);
    const dimensions = new Map([
      ...Object.entries(inherited),
      ...childrenOf(type, 'Parameter').map((each) => [required(each, 'name'), required(each, 'dimension')] as const),
    ]);
    allow(element, ['type', ...attributes, ...dimensions.keys()], children);
    this.parameters = new Map([...dimensions].map(([name, dimension]) => [name, quantity(element, name, dimension)]));
  }

  /** Gives the formula of an exposed variable, in the experiment's unit. The type must have no state. */
  exposed(exposure: string, dimension: KnownDimension, outside: Surroundings): string {
    allow(this.dynamics, [], DERIVED);
    return rescaled(this.termOf(this.exposing(exposure), outside), SCALES[dimension]).text;
  }

  exposing(exposure: string): NeuromlElement {
    const result = atMostOne(this.dynamics.children.filter((each) => optional(each, 'exposure') === exposure));
    return result ?? fail(this.type, `needs a variable with exposure="${exposure}".`);
  }

  /** Gives the type's one `<TimeDerivative>`, which must be that of this state, and the text of its first value. */
  state(name: string): { derivative: NeuromlElement; start?: string } {
    // A test that keeps the state from falling below 0 changes nothing here.
    const floors = childrenOf(this.dynamics, 'OnCondition').filter(
      (each) => required(each, 'test').replace(/\s/g, '') === `${name}.lt.0`,
    );
    const children = this.dynamics.children.filter((each) => !floors.includes(each));
    allow({ ...this.dynamics, children }, [], [...DERIVED, 'StateVariable', 'TimeDerivative', 'OnStart']);
    const derivative = onlyChild(this.dynamics, 'TimeDerivative');
    if (required(derivative, 'variable') !== name) fail(derivative, `must be that of ${name}.`);
    const start = childrenOf(this.dynamics, 'OnStart')
      .flatMap((each) => each.children)
      .find((each) => optional(each, 'variable') === name);
    return { derivative, start: start && required(start, 'value').trim() };
  }

  /** Writes out the value of a variable or a derivative, with all the variables that it uses. */
  termOf(root: NeuromlElement, outside: Surroundings): LemsTerm {
    const known = new Map(this.parameters);
    const started = new Set([root]);
    const fromOutside = (name: string): LemsTerm => {
      const found = ownValue(outside, name);
      if (found) return found;
      const names = Object.keys(outside).filter((each) => outside[each] && !each.includes('/'));
      throw new FormulaError(`It uses ${name}. From outside, only ${names.join(', ')} are supported.`);
    };
    const resolve = (name: string): LemsTerm => {
      const variable = atMostOne(this.variables.filter((each) => optional(each, 'name') === name));
      const found = known.get(name);
      if (found ?? !variable) return found ?? fromOutside(name);
      if (started.size === started.add(variable).size) fail(variable, 'depends on itself.');
      const derived = derive(variable);
      known.set(name, derived);
      return derived;
    };
    const derive = (variable: NeuromlElement): LemsTerm => {
      if (variable.tag === 'Constant') return quantity(variable, 'value', required(variable, 'dimension'));
      const conditional = variable.tag === 'ConditionalDerivedVariable';
      allow(
        variable,
        ['name', 'variable', 'dimension', 'exposure', ...(conditional ? [] : ['value', 'select'])],
        conditional ? ['Case'] : [],
      );
      const valueOf = (element: NeuromlElement): LemsTerm => translate(required(element, 'value'), resolve);
      const selected = optional(variable, 'select');
      try {
        if (!conditional) return selected === undefined ? valueOf(variable) : fromOutside(selected);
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
    };
    return derive(root);
  }
}
