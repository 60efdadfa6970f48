/** Writes the rates, steady states and time courses of gates as formulas in mV and ms. */
import type { Components } from './components';
import { definedFormula, type ComponentKind, type RateFormulas } from './component-type';
import { allow, fail, required, typeOf, type NeuromlElement } from './element';
import { amount, positive, type NeuromlDimension } from './quantities';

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

export function formulaOf(
  element: NeuromlElement,
  role: GateRole,
  components: Components,
  rates: RateFormulas = {},
): string {
  const type = components.definedType(required(element, 'type'));
  return type ? definedFormula(element, type, KINDS[role], rates) : typeOf(element, FORMS[KINDS[role]])(element);
}
