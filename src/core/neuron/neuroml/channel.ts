/** Reads an ion channel's gates and Q10, as an experiment writes them. */
import { population } from '../schema/populations';
import type { JsonObject } from '../../schema/fields';
import type { Components } from './components';
import type { RateFormulas } from './component-type';
import { allow, childrenOf, fail, onlyChild, required, typeOf, type NeuromlElement } from './element';
import { amount, positive, tidy } from './quantities';
import { formulaOf, type GateRole } from './rates';

const MAX_GATES = population.fields.cell.fields.channels.entry.fields.gates.max;
const RATES = ['forwardRate', 'reverseRate'] as const;
const GATES: Record<string, readonly GateRole[]> = {
  gateHHrates: RATES,
  gateHHtauInf: ['timeCourse', 'steadyState'],
  gateHHratesTau: [...RATES, 'timeCourse'],
  gateHHratesInf: [...RATES, 'steadyState'],
  gateHHratesTauInf: [...RATES, 'timeCourse', 'steadyState'],
  gateHHInstantaneous: ['steadyState'],
};
const GATE_TAGS = ['gate', ...Object.keys(GATES)];
const CHANNELS = { ionChannel: GATE_TAGS, ionChannelHH: GATE_TAGS, ionChannelPassive: [] };

/** Reads elements into an object, keyed by their ids. An id is changed to a name that an experiment allows. */
export function byName(elements: NeuromlElement[], read: (element: NeuromlElement) => JsonObject): JsonObject {
  const named = new Map<string, JsonObject>();
  for (const element of elements) {
    const name = required(element, 'id')
      .replace(/\W/g, '_')
      .replace(/^(?![A-Za-z])/, 'x');
    if (named.has(name)) fail(element, 'has the id of another. Give each its own.');
    named.set(name, read(element));
  }
  return Object.fromEntries(named);
}

/** Speeds a gate up by `factor` for each 10 °C above `from`, or at any temperature if there is no `from`. */
interface Scaling {
  factor: number;
  from?: number;
}

const SCALINGS: Record<string, (element: NeuromlElement) => Scaling> = {
  q10Fixed(element) {
    allow(element, ['type', 'fixedQ10']);
    return { factor: positive(element, 'fixedQ10') };
  },
  q10ExpTemp(element) {
    allow(element, ['type', 'q10Factor', 'experimentalTemp']);
    return { factor: positive(element, 'q10Factor'), from: amount(element, 'experimentalTemp', 'temperature') };
  },
};

const scalingsOf = (gate: NeuromlElement): Scaling[] =>
  childrenOf(gate, 'q10Settings').map((element) => typeOf(element, SCALINGS)(element));

const speedAt = (gate: NeuromlElement, temperature: number): number =>
  scalingsOf(gate).reduce(
    (speed, { factor, from }) => speed * factor ** (from === undefined ? 1 : (temperature - from) / 10),
    1,
  );

const q10Of = (gate: NeuromlElement): number =>
  tidy(scalingsOf(gate).reduce((q10, { factor, from }) => (from === undefined ? q10 : q10 * factor), 1));

const isInstant = (gate: NeuromlElement): boolean => typeOf(gate, GATES) === GATES.gateHHInstantaneous;

/** Reads a gate, with its formulas scaled to `temperature`. */
function readGate(gate: NeuromlElement, temperature: number, components: Components): JsonObject {
  const roles = typeOf(gate, GATES);
  allow(gate, ['type', 'instances'], [...roles, 'q10Settings']);
  const power = positive(gate, 'instances');
  const read = (role: GateRole, rates?: RateFormulas): string =>
    roles.includes(role) ? formulaOf(onlyChild(gate, role), role, components, rates) : '';
  const [alpha, beta] = RATES.map((role) => read(role));
  const inf = read('steadyState', { alpha, beta });
  const tau = read('timeCourse', { alpha, beta });
  if (isInstant(gate)) return { power, instant: true, inf };
  const speed = tidy(speedAt(gate, temperature));
  const scaled = (formula: string, by: '*' | '/'): string => (speed === 1 ? formula : `(${formula})${by}${speed}`);
  if (!inf && !tau) return { power, alpha: scaled(alpha, '*'), beta: scaled(beta, '*') };
  const sum = `(${alpha}+${beta})`;
  return { power, inf: inf || `(${alpha})/${sum}`, tau: scaled(tau || `1/${sum}`, '/') };
}

export function readChannel(channel: NeuromlElement, components: Components): JsonObject {
  // The conductance is that of one channel, which a density has no use for.
  allow(channel, ['type', 'conductance', 'species'], typeOf<string[]>(channel, CHANNELS));
  if (channel.children.length > MAX_GATES) fail(channel, `has too many gates. The limit is ${MAX_GATES}.`);
  const timed = channel.children.filter((gate) => !isInstant(gate));
  const q10 = timed.length > 0 ? q10Of(timed[0]) : 1;
  const odd = timed.find((gate) => q10Of(gate) !== q10);
  if (odd) fail(odd, `has q10Settings of ${q10Of(odd)}, and the gate before has ${q10}. A channel takes one Q10.`);
  const from = timed.flatMap(scalingsOf).find((scaling) => scaling.from !== undefined)?.from;
  const gates = byName(channel.children, (gate) => readGate(gate, from ?? 0, components));
  return from === undefined ? { gates } : { q10, q10Temperature: from, gates };
}
