/** Writes the rates, steady states and time courses of gates as formulas in mV and ms. */
import { quote } from '../../problem';
import type { Components } from './components';
import { DefinedType, type Surroundings } from './component-type';
import { allow, fail, required, typeOf, type NeuromlElement } from './element';
import { amount, positive, type NeuromlDimension } from './quantities';

const EXPOSED = {
  Rate: { exposure: 'r', dimension: 'per_time' },
  Variable: { exposure: 'x', dimension: 'none' },
  Time: { exposure: 't', dimension: 'time' },
} as const;
type ComponentKind = keyof typeof EXPOSED;

type RateForm = (element: NeuromlElement) => string;

/**
 * Reads one of NeuroML's standard forms. `write` is given the rate, (v − midpoint), and the scale to divide that by.
 */
function standard(
  dimension: NeuromlDimension,
  write: (rate: number, offset: string, scale: number) => string,
): RateForm {
  return (element) => {
    allow(element, ['type', 'rate', 'midpoint', 'scale']);
    const [midpoint, scale] = ['midpoint', 'scale'].map((name) => amount(element, name, 'voltage'));
    if (scale === 0) fail(element, 'has a scale of zero, which it would divide by.');
    return write(amount(element, 'rate', dimension), `(v${midpoint < 0 ? '+' : '-'}${Math.abs(midpoint)})`, scale);
  };
}

const over = (offset: string, scale: number): string => `${scale < 0 ? '-' : ''}${offset}/${Math.abs(scale)}`;

const family = (suffix: string, dimension: NeuromlDimension): Record<string, RateForm> => ({
  [`HHExp${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}*exp(${over(offset, scale)})`),
  [`HHSigmoid${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}/(1+exp(${over(offset, -scale)}))`),
  [`HHExpLinear${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}*exprelr(${over(offset, -scale)})`),
});

function fixedTimeCourse(element: NeuromlElement): string {
  allow(element, ['type', 'tau']);
  return String(positive(element, 'tau', 'time'));
}

const FORMS: Record<ComponentKind, Record<string, RateForm>> = {
  Rate: family('Rate', 'per_time'),
  Variable: family('Variable', 'none'),
  Time: { fixedTimeCourse },
};

const KINDS = { forwardRate: 'Rate', reverseRate: 'Rate', steadyState: 'Variable', timeCourse: 'Time' } as const;
export type GateRole = keyof typeof KINDS;

function definedFormula(
  element: NeuromlElement,
  type: NeuromlElement,
  kind: ComponentKind,
  outside: Surroundings,
): string {
  const base = required(type, 'extends');
  const bases = [`baseVoltageDep${kind}`, `baseVoltageConcDep${kind}`, ...(kind === 'Time' ? [] : [`baseHH${kind}`])];
  if (!bases.includes(base)) fail(type, `extends ${quote(base)}. Here it must extend ${bases.join(' or ')}.`);
  const { exposure, dimension } = EXPOSED[kind];
  const inherited = base.startsWith('baseHH') ? { rate: dimension, midpoint: 'voltage', scale: 'voltage' } : undefined;
  return new DefinedType(element, type, [], [], inherited).exposed(exposure, dimension, outside);
}

export function formulaOf(
  element: NeuromlElement,
  role: GateRole,
  components: Components,
  outside: Surroundings,
): string {
  const type = components.definedType(required(element, 'type'));
  return type ? definedFormula(element, type, KINDS[role], outside) : typeOf(element, FORMS[KINDS[role]])(element);
}
