/** The steady states and time constants of a channel's gates. */
import { compile } from '../../../../core/formula/evaluate';
import { namesIn } from '../../../../core/formula/tree';
import { kineticsOf, q10Factor } from '../../../../core/mechanism/kinetics';
import type { IonChannel } from '../../../../core/mechanism/schema';
import type { NeuronScope } from '../../../../core/neuron/schema';
import { voltageRangeOf } from '../../../../core/neuron/variables';

/** A gate depends on voltage in mV, or on calcium in mM. */
export type GateInput = 'v' | 'ca';

const ABSCISSAS: Record<GateInput, number[]> = {
  v: Array.from({ length: 161 }, (_, i) => i - 100),
  ca: Array.from({ length: 251 }, (_, i) => 10 ** (-6 + i / 50)),
};

export interface GateCurves {
  x: number[];
  steady: (number | null)[][];
  /** The time constants are in ms, at the experiment's temperature. An instant gate has none. */
  tau: (number | null)[][];
}

export function gateInputsOf({ settings }: NeuronScope, { gates }: IonChannel): GateInput[] {
  const formulas = [...gates.values()].flatMap(({ alpha, beta, inf, tau }) => [alpha, beta, inf, tau]);
  const names = formulas.flatMap((formula) => (formula ? namesIn(formula) : []));
  return names.includes('ca') && !settings.parameters.has('ca') ? (names.includes('v') ? ['v', 'ca'] : ['ca']) : ['v'];
}

/** Samples the curves against one input, with the other fixed at `held`. */
export function gateCurves(
  scope: NeuronScope,
  channel: IonChannel,
  path: string,
  input: GateInput,
  held: number,
): GateCurves {
  const [q10, from, temperature] = [channel.q10, channel.q10Temperature, scope.settings.temperature].map((quantity) =>
    scope.shared(quantity),
  );
  const bind = (name: string): ((x: number) => number) => {
    if (name === input) return (x) => x;
    const value = name !== 'v' && scope.settings.parameters.has(name) ? scope.shared(scope.parameter(name)) : held;
    return () => value;
  };
  const x = ABSCISSAS[input];
  const sampled = (at: (x: number) => number) => x.map(at).map((value) => (Number.isFinite(value) ? value : null));
  const curves = [...channel.gates].map(([name, gate]) => {
    const kinetics = kineticsOf(gate, `${path}.gates.${name}`, scope, voltageRangeOf(scope.settings));
    const opening = compile(kinetics.opening, bind);
    const rate = compile(kinetics.rate, bind);
    return {
      steady: sampled((at) => opening(at) / rate(at)),
      tau: sampled((at) => (gate.instant ? NaN : 1 / (rate(at) * q10Factor(q10, from, temperature)))),
    };
  });
  return { x, steady: curves.map(({ steady }) => steady), tau: curves.map(({ tau }) => tau) };
}
