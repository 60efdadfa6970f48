/** Reads an ion channel's gates and Q10, as an experiment writes them. */
import { q10Factor } from '../../mechanism/kinetics';
import type { JsonObject } from '../../schema/fields';
import { population } from '../schema/populations';
import { DefinedType, MEMBRANE, SCALES, type Surroundings } from './component-type';
import type { Components } from './components';
import {
  allow,
  atMostOne,
  byName,
  childrenOf,
  fail,
  nameFrom,
  onlyChild,
  optional,
  required,
  typeOf,
  type NeuromlElement,
} from './element';
import { termOf } from './expression';
import { amount, positive, tidy } from './quantities';
import { formulaOf, type GateRole } from './rates';
import { readScheme } from './scheme';

const MAX_GATES = population.fields.cell.fields.channels.entry.fields.gates.max;
const RATES = ['forwardRate', 'reverseRate'] as const;
const GATES: Record<string, readonly GateRole[]> = {
  gateHHrates: RATES,
  gateHHtauInf: ['timeCourse', 'steadyState'],
  gateHHratesTau: [...RATES, 'timeCourse'],
  gateHHratesInf: [...RATES, 'steadyState'],
  gateHHratesTauInf: [...RATES, 'timeCourse', 'steadyState'],
  gateHHInstantaneous: ['steadyState'],
  gateFractional: [],
  gateKS: [],
};
const GATE_TAGS = ['gate', ...Object.keys(GATES), 'baseConductanceScalingCaDependent', 'q10ConductanceScaling'];
const CHANNELS = { ionChannel: GATE_TAGS, ionChannelHH: GATE_TAGS, ionChannelKS: GATE_TAGS, ionChannelPassive: [] };

const typeNameOf = (element: NeuromlElement): string => optional(element, 'type') ?? element.tag;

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

/** The rates of a kinetic scheme take in the temperature only where they use `rateScale`. */
const q10Of = (gate: NeuromlElement): number =>
  typeNameOf(gate) === 'gateKS'
    ? 1
    : tidy(scalingsOf(gate).reduce((q10, { factor, from }) => (from === undefined ? q10 : q10 * factor), 1));

interface ChannelContext {
  /** The gates' formulas are scaled to this temperature. */
  temperature: number;
  vShift: number;
  components: Components;
}

function surroundingsOf(gate: NeuromlElement, { vShift }: ChannelContext): Surroundings {
  const factors = scalingsOf(gate).map(({ factor, from }) =>
    from === undefined ? factor : `${factor}^((celsius-${from})/10)`,
  );
  return { ...MEMBRANE, vShift: termOf(String(vShift), SCALES.voltage), rateScale: termOf(factors.join('*') || '1') };
}

/** Reads the formulas that `holder` has for a gate. That is the gate itself, or a part of a fractional one. */
function readFormulas(
  gate: NeuromlElement,
  holder: NeuromlElement,
  roles: readonly GateRole[],
  context: ChannelContext,
): JsonObject {
  const outside = surroundingsOf(gate, context);
  const read = (role: GateRole, more: Surroundings = {}): string =>
    roles.includes(role) ? formulaOf(onlyChild(holder, role), role, context.components, { ...outside, ...more }) : '';
  const alpha = read('forwardRate');
  const beta = read('reverseRate', { alpha: termOf(alpha, SCALES.per_time) });
  const rates = alpha ? { alpha: termOf(alpha, SCALES.per_time), beta: termOf(beta, SCALES.per_time) } : {};
  const inf = read('steadyState', rates);
  const tau = read('timeCourse', rates);
  if (roles === GATES.gateHHInstantaneous) return { instant: true, inf };
  const speed = tidy(speedAt(gate, context.temperature));
  const scaled = (formula: string, by: '*' | '/'): string => (speed === 1 ? formula : `(${formula})${by}${speed}`);
  if (!inf && !tau) return { alpha: scaled(alpha, '*'), beta: scaled(beta, '*') };
  const sum = `(${alpha}+${beta})`;
  return { inf: inf || `(${alpha})/${sum}`, tau: scaled(tau || `1/${sum}`, '/') };
}

/** A gate or a scaling of the conductance that the file defines for itself has no state, and so is an instant gate. */
function definedGate(gate: NeuromlElement, type: NeuromlElement, context: ChannelContext): JsonObject {
  const isGate = required(type, 'extends').startsWith('gate');
  const defined = new DefinedType(
    gate,
    type,
    [],
    ['steadyState', 'timeCourse', 'q10Settings'],
    isGate ? { instances: 'none' } : {},
  );
  const outside = surroundingsOf(gate, context);
  const steady = childrenOf(gate, 'steadyState').map((each) =>
    termOf(formulaOf(each, 'steadyState', context.components, outside)),
  );
  return {
    power: 1,
    instant: true,
    inf: defined.exposed(isGate ? 'fcond' : 'factor', 'none', { ...outside, 'steadyState/x': steady.at(0) }),
  };
}

/** `part` is the `<subGate>` that stands for a fractional gate. */
function readGate(gate: NeuromlElement, part: NeuromlElement | undefined, context: ChannelContext): JsonObject {
  const type = context.components.definedType(typeNameOf(gate));
  if (type) return definedGate(gate, type, context);
  const roles = typeOf(gate, GATES);
  const power = positive(gate, 'instances');
  if (roles === GATES.gateKS) return { power, ...readScheme(gate, context.components, surroundingsOf(gate, context)) };
  allow(gate, ['type', 'instances'], [...(roles === GATES.gateFractional ? ['subGate'] : roles), 'q10Settings']);
  if (roles !== GATES.gateFractional) return { power, ...readFormulas(gate, gate, roles, context) };
  if (power !== 1 || !part || !gate.children.includes(part))
    fail(gate, 'is not supported. A channel may have one gateFractional, with instances="1" and some <subGate>.');
  allow(part, ['fractionalConductance'], GATES.gateHHtauInf);
  return { power, ...readFormulas(gate, part, GATES.gateHHtauInf, context) };
}

/** A channel with a fractional gate is a sum of channels, each with a `share` of the conductance and one part of that gate. */
export function readChannel(
  channel: NeuromlElement,
  vShift: number,
  components: Components,
): { suffix: string; share: number; keys: JsonObject }[] {
  const defined = channel.children.map(({ tag }) => tag).filter((tag) => components.definedType(tag));
  // The conductance is that of one channel, which a density has no use for.
  allow(channel, ['type', 'conductance', 'species'], [...typeOf<string[]>(channel, CHANNELS), ...defined]);
  if (channel.children.length > MAX_GATES) fail(channel, `has too many gates. The limit is ${MAX_GATES}.`);
  const scaling = atMostOne(childrenOf(channel, 'q10ConductanceScaling'));
  const warming = scaling && SCALINGS.q10ExpTemp(scaling);
  const all = channel.children
    .filter((child) => child !== scaling)
    .map((gate) => ({
      ...gate,
      attributes: gate.tag.startsWith('base') ? { id: 'scale', ...gate.attributes } : gate.attributes,
    }));
  const timed = all.filter(
    (gate) => typeNameOf(gate) !== 'gateHHInstantaneous' && !components.definedType(typeNameOf(gate)),
  );
  const q10 = timed.length > 0 ? q10Of(timed[0]) : 1;
  const from = timed.flatMap(scalingsOf).find((each) => each.from !== undefined)?.from ?? warming?.from;
  const parts = all.map((gate) => childrenOf(gate, 'subGate')).find(({ length }) => length > 0) ?? [undefined];
  return parts.map((part) => {
    const gates = byName(all, (gate) => ({
      ...readGate(gate, part, { temperature: from ?? 0, vShift, components }),
      ...(timed.some((each) => each === gate) && q10Of(gate) !== q10 && { q10: q10Of(gate) }),
    }));
    return {
      suffix: part ? `_${nameFrom(required(part, 'id'))}` : '',
      share:
        (part ? amount(part, 'fractionalConductance') : 1) *
        (warming ? q10Factor(warming.factor, warming.from ?? 0, from ?? 0) : 1),
      keys:
        from === undefined
          ? { gates }
          : { q10, ...(warming && { gmaxQ10: warming.factor }), q10Temperature: from, gates },
    };
  });
}
