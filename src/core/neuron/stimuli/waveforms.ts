import { zip, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { Stimulus } from '../schema';
export type InjectedCurrent = Exclude<Stimulus, { kind: 'clamp' | 'poisson' }>;

const WORD = 2 ** 32;

/**
 * Fills the slots `stimulus:NAME:KEY`, whose keys are the parameters of the waveform's equation in
 * kernels/neuron/stimuli.eq. `density` turns a current into uA/cm2, and `end` is the end of the run in ms.
 */
export function planWaveform(
  name: string,
  stimulus: Exclude<InjectedCurrent, { kind: 'file' }>,
  { of, slots, dt }: Lanes,
  density: (quantity: Quantity) => Values,
  end: number,
): void {
  const slot = (key: string): string => `stimulus:${name}:${key}`;
  const start = of(stimulus.start);
  const stop = stimulus.stop && of(stimulus.stop);
  if ('amplitude' in stimulus) slots.float(slot('amplitude'), density(stimulus.amplitude));

  switch (stimulus.kind) {
    case 'step':
      return;
    case 'ramp':
      slots.float(slot('first'), density(stimulus.from));
      slots.float(slot('last'), density(stimulus.to));
      slots.mapFloat(slot('slope'), (from, to) => dt / Math.max(to - from, dt), start, stop ?? end);
      return;
    case 'pulses': {
      const period = zip((steps) => Math.max(steps, 2), slots.inSteps(of(stimulus.period)));
      slots.mapFloat(
        slot('width'),
        (width, limit) => Math.min(width, limit),
        slots.inSteps(of(stimulus.width)),
        period,
      );
      slots.float(slot('period'), period);
      slots.mapInt(slot('periodWhole'), (steps) => Math.floor(steps), period);
      slots.mapInt(slot('periodWord'), (steps) => Math.floor((steps % 1) * WORD), period);
      slots.mapFloat(slot('periodPart'), (steps) => Math.floor((steps % 1) * WORD) / WORD, period);
      slots.mapFloat(slot('periodRest'), (steps) => (((steps % 1) * WORD) % 1) / WORD, period);
      return;
    }
    case 'sine': {
      const turns = zip((frequency) => (frequency * dt) / 1000, of(stimulus.frequency));
      slots.float(slot('offset'), density(stimulus.offset));
      slots.mapInt(slot('turnWord'), (each) => Math.floor(each * WORD), turns);
      slots.mapFloat(slot('turnRest'), (each) => ((each * WORD) % 1) / WORD, turns);
      // The phase is that in the middle of step 0, and is reduced here in float64.
      const phase = (each: number, degrees: number, from: number) => (degrees / 360 + each * (0.5 - from / dt)) % 1;
      slots.mapFloat(slot('phase'), phase, turns, of(stimulus.phase), start);
      return;
    }
    case 'noise': {
      const tau = of(stimulus.tau);
      slots.float(slot('mean'), density(stimulus.mean));
      slots.float(slot('sd'), density(stimulus.sd));
      slots.mapFloat(slot('decay'), (time) => -Math.expm1(-dt / time), tau);
      slots.mapFloat(slot('kick'), (time) => Math.sqrt(-Math.expm1((-2 * dt) / time)), tau);
    }
  }
}
