/** Declares a typed channel: a conductance with gates, in series with a reversal potential. */
import { present } from '../../assert';
import { zip, type Values } from '../../experiment/scope';
import type { Formula } from '../../formula/tree';
import type { Quantity } from '../../schema/fields';
import { apply, mul, sub } from '../algebra/terms';
import { isSlowGate } from '../compensation';
import { ionTerm, parameterTerm, VOLTAGE, type Mechanism } from '../contract';
import type { BoundMechanism } from '../insert';
import { nernstSlope } from '../ions';
import { VOLTAGE_BOUND } from '../keys';
import { q10Factor } from '../kinetics';
import { positive } from '../lower/currents';
import type { Membrane } from '../membrane';
import type { IonChannel } from '../schema';
import { declareGate, gateParameter, joinGates } from './gates';

/** The reversal of such a channel moves with the logarithm of the calcium inside. */
const followsPool = ({ nernst }: IonChannel): boolean => nernst !== undefined && !nernst.inside;

function slopeOf({ nernst, calcium }: IonChannel, { scope, of }: Membrane): Values {
  return zip(nernstSlope, of(scope.settings.temperature), nernst?.valence ? of(nernst.valence) : calcium ? 2 : 1);
}

/** Gives a channel's reversal, which holds for 1 mM inside if it follows the pool. */
export function channelReversal(channel: IonChannel, membrane: Membrane): Values {
  const { reversal, nernst } = channel;
  const { of } = membrane;
  if (!nernst) return of(present(reversal, 'a reversal potential'));
  const inside = nernst.inside ? of(nernst.inside) : 1;
  return zip(
    (mV, outer, inner) => mV * Math.log(outer / inner),
    slopeOf(channel, membrane),
    of(nernst.outside),
    inside,
  );
}

/** `path` is the channel's key in the experiment. */
function declareChannel(channel: IonChannel, path: string, { scope, voltageRange, dt }: Membrane): Mechanism {
  const gates = [...channel.gates].map(([name, gate]) => {
    const isSlow = (rate: Formula): boolean => isSlowGate(rate, gate.q10 ?? channel.q10, channel, scope, dt);
    const speed = parameterTerm(gate.q10 ? `${name}.speed` : 'speed');
    const parts = declareGate(name, gate, `${path}.gates.${name}`, speed, { scope, voltageRange, isSlow });
    return { name, power: scope.shared(gate.power), ...parts };
  });
  const conductance = gates.reduce(
    (product, { open, power }) => mul(product, apply('pow', open, power)),
    parameterTerm('gmax'),
  );
  const shift = mul(parameterTerm('slope'), apply('log', positive(ionTerm('ca', 'inside'))));
  const reversal = followsPool(channel) ? sub(parameterTerm('reversal'), shift) : parameterTerm('reversal');
  const current = mul(conductance, sub(VOLTAGE, reversal));
  return {
    kind: 'density',
    ...joinGates(gates),
    currents: [{ ion: channel.calcium ? 'ca' : undefined, value: current }],
    outputs: [
      ...gates.map(({ name, open }) => ({ name, kind: 'gate', unit: '', value: open }) as const),
      { name: 'g', kind: 'conductance', unit: 'mS/cm2', value: conductance },
      { name: 'i', kind: 'current', unit: 'uA/cm2', value: current },
    ],
  };
}

/** `gmax` is the conductance in each lane before any block. */
export function bindChannel(
  channel: IonChannel,
  { gmax, reversal }: Record<'gmax' | 'reversal', Values>,
  path: string,
  membrane: Membrane,
): BoundMechanism {
  const { scope, of } = membrane;
  const warmed = (q10: Quantity): Values =>
    zip(q10Factor, of(q10), of(channel.q10Temperature), of(scope.settings.temperature));
  const valueOf = (parameter: string): Values => {
    if (parameter === 'gmax')
      return zip(
        (whole, blocked, factor) => whole * (1 - blocked) * factor,
        gmax,
        of(channel.block),
        channel.gmaxQ10 ? warmed(channel.gmaxQ10) : 1,
      );
    if (parameter === 'reversal') return reversal;
    if (parameter === 'slope') return slopeOf(channel, membrane);
    const [name, key] = parameter.split('.');
    const gate = channel.gates.get(name);
    if (key === 'initial') return of(present(gate?.initial, parameter));
    return gateParameter(parameter, membrane) ?? warmed(key === 'speed' ? present(gate?.q10, parameter) : channel.q10);
  };
  return { mechanism: declareChannel(channel, path, membrane), valueOf };
}

/**
 * Gives a bound for each channel here with an instant gate: its reversal, which a coupled step does not overshoot. The bound
 * is lifted where other channels reverse on both sides and so drive the voltage through it, as with an h current. Calcium
 * channels are too weak to do that.
 */
export function reversalBounds(channels: { channel: IonChannel; reversal: Values; isHere: boolean }[]): Values[] {
  const reversals = channels.filter(({ channel }) => !channel.calcium).map(({ reversal }) => reversal);
  const lowest = reversals.reduce<Values>((least, next) => zip((a, b) => Math.min(a, b), least, next), Infinity);
  const highest = reversals.reduce<Values>((most, next) => zip((a, b) => Math.max(a, b), most, next), -Infinity);
  const bound = (own: number, low: number, high: number): number => (low < own && own < high ? 2 * VOLTAGE_BOUND : own);
  return channels
    .filter(
      ({ channel, isHere }) =>
        isHere && !followsPool(channel) && [...channel.gates.values()].some(({ instant }) => instant),
    )
    .map(({ reversal }) => zip(bound, reversal, lowest, highest));
}
