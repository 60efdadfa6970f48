/** The steady states and time constants of a channel's gates. */
import { compile } from '../../../../core/formula/evaluate';
import { namesIn, type Formula } from '../../../../core/formula/tree';
import { solveLinear } from '../../../../core/linear';
import { kineticsOf, q10Factor, quantityNamed, transitionsOf } from '../../../../core/mechanism/kinetics';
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
  /** The time constants are in ms, at the experiment's temperature. An instant gate or a kinetic scheme has none. */
  tau: (number | null)[][];
}

export function gateInputsOf({ settings }: NeuronScope, { gates }: IonChannel): GateInput[] {
  const formulas = [...gates.values()].flatMap(({ alpha, beta, inf, tau, transitions }) => [
    ...[alpha, beta, inf, tau],
    ...[...(transitions?.values() ?? [])].flatMap((each) => [each.alpha, each.beta]),
  ]);
  const names = formulas.flatMap((formula) => (formula ? namesIn(formula) : []));
  return names.includes('ca') && !settings.parameters.has('ca') ? (names.includes('v') ? ['v', 'ca'] : ['ca']) : ['v'];
}

/** Gives the share of a kinetic scheme that is open in its steady state. */
function steadyScheme(
  transitions: ReturnType<typeof transitionsOf>,
  open: string[],
  compiled: (rate: Formula) => (x: number) => number,
): (x: number) => number {
  const states = [...new Set(transitions.flatMap(({ from, to }) => [from, to]))];
  const flows = transitions.flatMap(({ from, to, forward, backward }) => [
    { from: states.indexOf(from), to: states.indexOf(to), rate: compiled(forward) },
    { from: states.indexOf(to), to: states.indexOf(from), rate: compiled(backward) },
  ]);
  return (x) => {
    const rows = states.map(() => [...states, 0].map(() => 0));
    for (const { from, to, rate } of flows) {
      rows[from][from] -= rate(x);
      rows[to][from] += rate(x);
    }
    rows[0].fill(1);
    return solveLinear(rows).reduce((sum, share, i) => (open.includes(states[i]) ? sum + share : sum), 0);
  };
}

/** Samples the curves against one input, with the other fixed at `held`. */
export function gateCurves(
  scope: NeuronScope,
  channel: IonChannel,
  path: string,
  input: GateInput,
  held: number,
): GateCurves {
  const [from, temperature] = [channel.q10Temperature, scope.settings.temperature].map((quantity) =>
    scope.shared(quantity),
  );
  const bind = (name: string): ((x: number) => number) => {
    if (name === input) return (x) => x;
    const quantity = name === 'v' ? undefined : quantityNamed(name, scope);
    const value = quantity ? scope.shared(quantity) : held;
    return () => value;
  };
  const x = ABSCISSAS[input];
  const sampled = (at: (x: number) => number) => x.map(at).map((value) => (Number.isFinite(value) ? value : null));
  const curves = [...channel.gates].map(([name, gate]) => {
    if (gate.transitions) {
      const transitions = transitionsOf(gate, `${path}.gates.${name}`, scope, voltageRangeOf(scope.settings));
      return {
        steady: sampled(steadyScheme(transitions, gate.open ?? [], (rate) => compile(rate, bind))),
        tau: x.map(() => null),
      };
    }
    const q10 = scope.shared(gate.q10 ?? channel.q10);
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
