/** Reads a `<gateKS>` as the transitions and the open states of a kinetic scheme. */
import { quote } from '../../problem';
import type { JsonObject } from '../../schema/fields';
import type { Surroundings } from './component-type';
import type { Components } from './components';
import { allow, childrenOf, fail, nameFrom, onlyChild, required, type NeuromlElement } from './element';
import { amount, tidy } from './quantities';
import { formulaOf, type GateRole } from './rates';

/** The thermal voltage that NeuroML's vHalfTransition assumes, in mV. */
const THERMAL_VOLTAGE = 25.3;

type TransitionRates = Partial<Record<'alpha' | 'beta', string>>;

const TRANSITIONS: Record<
  string,
  (element: NeuromlElement, read: (tag: string, role: GateRole) => string) => TransitionRates
> = {
  forwardTransition: (_, read) => ({ alpha: read('rate', 'forwardRate') }),
  reverseTransition: (_, read) => ({ beta: read('rate', 'reverseRate') }),
  tauInfTransition(_, read) {
    const [inf, tau] = (['steadyState', 'timeCourse'] as const).map((role) => read(role, role));
    return { alpha: `(${inf})/(${tau})`, beta: `(1-(${inf}))/(${tau})` };
  },
  vHalfTransition(element) {
    const [z, gamma] = ['z', 'gamma'].map((name) => amount(element, name));
    const [tau, least] = ['tau', 'tauMin'].map((name) => amount(element, name, 'time'));
    const rate = (charge: number): string =>
      `1/(${tau}*exp(${tidy(-charge / THERMAL_VOLTAGE)}*(v-(${amount(element, 'vHalf', 'voltage')})))+${least})`;
    return { alpha: rate(z * gamma), beta: rate(-z * (1 - gamma)) };
  },
};

export function readScheme(gate: NeuromlElement, components: Components, outside: Surroundings): JsonObject {
  allow(gate, ['type', 'instances'], ['q10Settings', 'closedState', 'openState', ...Object.keys(TRANSITIONS)]);
  const states = childrenOf(gate, 'closedState', 'openState').map((state) => required(state, 'id'));
  const transitions = new Map<string, { from: string; to: string } & TransitionRates>();
  for (const element of childrenOf(gate, ...Object.keys(TRANSITIONS))) {
    const [from, to] = ['from', 'to'].map((end) => {
      const id = required(element, end);
      return states.includes(id) ? nameFrom(id) : fail(element, `names ${quote(id)}, which is no state of its gate.`);
    });
    const rates = TRANSITIONS[element.tag](element, (tag, role) =>
      formulaOf(onlyChild(element, tag), role, components, outside),
    );
    const transition = transitions.get(`${from}_${to}`) ?? { from, to };
    for (const key of ['alpha', 'beta'] as const)
      transition[key] = [transition[key], rates[key]].filter(Boolean).join('+');
    transitions.set(`${from}_${to}`, transition);
  }
  const entries = [...transitions].map(
    ([name, { from, to, alpha = '', beta = '' }]) =>
      [name, { from, to, alpha: alpha || '0', beta: beta || '0' }] as const,
  );
  return {
    transitions: Object.fromEntries(entries),
    open: childrenOf(gate, 'openState').map((state) => nameFrom(required(state, 'id'))),
  };
}
