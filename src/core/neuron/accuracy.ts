/** Warnings about settings that run, but give a poor answer or none. */
import type { Scope } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber } from '../format';
import { compile } from '../formula/evaluate';
import type { Problem } from '../problem';
import { kineticsOf, speedAt } from './kinetics';
import type { NeuronSettings } from './schema';

const COARSE_STEP = 0.1;
/** A float32 gate stops moving about 3e-8 · tau/dt short of its target: at this ratio, 0.0003. */
const STALLING_RATIO = 1e4;
const VOLTAGES = Array.from({ length: 17 }, (_, i) => -100 + 10 * i);

function slowestGate(scope: Scope<NeuronSettings>): { name: string; tau: number } {
  let slowest = { name: '', tau: 0 };
  for (const [population, { cell }] of scope.settings.populations) {
    for (const [channel, { gates, q10, q10Temperature }] of cell.channels) {
      const speed = speedAt(scope.shared(q10), scope.shared(q10Temperature), scope.shared(scope.settings.temperature));
      for (const [name, gate] of [...gates].filter(([, { instant }]) => !instant)) {
        const { rate } = kineticsOf(gate, `populations.${population}.cell.channels.${channel}.gates.${name}`, scope);
        const at = compile(rate, (word) => (word === 'v' ? (v) => v : () => scope.shared(scope.parameter(word))));
        const tau = 1 / (speed * Math.min(...VOLTAGES.map((v) => at(v) || Infinity)));
        if (tau > slowest.tau) slowest = { name: `${channel}.${name} in ${population}`, tau };
      }
    }
  }
  return slowest;
}

function stepWarnings(scope: Scope<NeuronSettings>, dt: number): Problem[] {
  if (dt > COARSE_STEP)
    return [{ path: 'dt', message: `A step of ${dt} ms is too coarse to follow a spike. Use 0.025 ms or less.` }];
  if (scope.settings.precision === 'f64') return [];
  const { name, tau } = slowestGate(scope);
  if (tau / dt <= STALLING_RATIO) return [];
  const message = `The gate ${name} has a time constant of ${formatNumber(tau)} ms, and in steps of ${dt} ms moves too little for f32 to follow. Use f64.`;
  return [{ path: 'precision', message }];
}

export function accuracyWarnings(scope: Scope<NeuronSettings>, { dt, steps }: Timing): Problem[] {
  const late = [...scope.settings.stimuli.values()].filter(
    ({ start }) => scope.isConstant(start) && scope.shared(start) > dt * steps,
  );
  const message = `It starts after the run ends at ${formatNumber(dt * steps, 9)} ms.`;
  return [...stepWarnings(scope, dt), ...late.map(({ start }) => ({ path: start.path, message }))];
}
