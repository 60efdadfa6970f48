/** The rates, steady states and time courses of gates, as formulas in mV and ms. */
import type { Components } from './components';
import { definedFormula, type Kind, type Rates } from './component-type';
import { allow, fail, required, typeOf, type Element } from './element';
import { amount, positive, type Dimension } from './quantities';

type Form = (element: Element) => string;

/** `shape` is given the rate and (v − midpoint), with the scale to divide that by. */
function standard(dimension: Dimension, shape: (rate: number, offset: string, scale: number) => string): Form {
  return (element) => {
    allow(element, ['type', 'rate', 'midpoint', 'scale']);
    const [midpoint, scale] = ['midpoint', 'scale'].map((name) => amount(element, name, 'voltage'));
    if (scale === 0) fail(element, 'has a scale of zero, which it would divide by.');
    return shape(amount(element, 'rate', dimension), `(v${midpoint < 0 ? '+' : '-'}${Math.abs(midpoint)})`, scale);
  };
}

const over = (offset: string, scale: number): string => `${scale < 0 ? '-' : ''}${offset}/${Math.abs(scale)}`;

const family = (suffix: string, dimension: Dimension): Record<string, Form> => ({
  [`HHExp${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}*exp(${over(offset, scale)})`),
  [`HHSigmoid${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}/(1+exp(${over(offset, -scale)}))`),
  [`HHExpLinear${suffix}`]: standard(dimension, (rate, offset, scale) => `${rate}*exprelr(${over(offset, -scale)})`),
});

function fixedTimeCourse(element: Element): string {
  allow(element, ['type', 'tau']);
  return String(positive(element, 'tau', 'time'));
}

const FORMS: Record<Kind, Record<string, Form>> = {
  Rate: family('Rate', 'per_time'),
  Variable: family('Variable', 'none'),
  Time: { fixedTimeCourse },
};

const KINDS = { forwardRate: 'Rate', reverseRate: 'Rate', steadyState: 'Variable', timeCourse: 'Time' } as const;
export type Role = keyof typeof KINDS;

export function formulaOf(element: Element, role: Role, components: Components, rates: Rates = {}): string {
  const type = components.definedType(required(element, 'type'));
  return type ? definedFormula(element, type, KINDS[role], rates) : typeOf(element, FORMS[KINDS[role]])(element);
}
