import { zip, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Stimulus } from '../schema';
import type { Slots } from '../../mechanism/slots';

export type Current = Exclude<Stimulus, { kind: 'clamp' | 'poisson' }>;

interface Context {
  of: (quantity: Quantity) => Values;
  /** A current of either kind, as uA/cm2. */
  density: (quantity: Quantity) => Values;
  dt: number;
  /** The end of the run, in ms. */
  end: number;
}

const WORD = 2 ** 32;

/** Fills the slots `stimulus:NAME:KEY`, whose keys are the parameters of this kind's equation in kernels/neuron/stimuli.eq. */
export function planWaveform(
  name: string,
  stimulus: Exclude<Current, { kind: 'file' }>,
  slots: Slots,
  { of, density, dt, end }: Context,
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
      slots.float(
        slot('slope'),
        zip((from, to) => dt / Math.max(to - from, dt), start, stop ?? end),
      );
      return;
    case 'pulses': {
      const period = zip((steps) => Math.max(steps, 2), slots.inSteps(of(stimulus.period)));
      slots.float(
        slot('width'),
        zip((width, limit) => Math.min(width, limit), slots.inSteps(of(stimulus.width)), period),
      );
      slots.float(slot('period'), period);
      slots.int(
        slot('periodWhole'),
        zip((steps) => Math.floor(steps), period),
      );
      slots.int(
        slot('periodWord'),
        zip((steps) => Math.floor((steps % 1) * WORD), period),
      );
      slots.float(
        slot('periodPart'),
        zip((steps) => Math.floor((steps % 1) * WORD) / WORD, period),
      );
      slots.float(
        slot('periodRest'),
        zip((steps) => (((steps % 1) * WORD) % 1) / WORD, period),
      );
      return;
    }
    case 'sine': {
      const turns = zip((frequency) => (frequency * dt) / 1000, of(stimulus.frequency));
      slots.float(slot('offset'), density(stimulus.offset));
      slots.int(
        slot('turnWord'),
        zip((each) => Math.floor(each * WORD), turns),
      );
      slots.float(
        slot('turnRest'),
        zip((each) => ((each * WORD) % 1) / WORD, turns),
      );
      // The phase in the middle of step 0, reduced here in float64.
      slots.float(
        slot('phase'),
        zip((each, degrees, from) => (degrees / 360 + each * (0.5 - from / dt)) % 1, turns, of(stimulus.phase), start),
      );
      return;
    }
    case 'noise': {
      const tau = of(stimulus.tau);
      slots.float(slot('mean'), density(stimulus.mean));
      slots.float(slot('sd'), density(stimulus.sd));
      slots.float(
        slot('decay'),
        zip((time) => -Math.expm1(-dt / time), tau),
      );
      slots.float(
        slot('kick'),
        zip((time) => Math.sqrt(-Math.expm1((-2 * dt) / time)), tau),
      );
    }
  }
}
