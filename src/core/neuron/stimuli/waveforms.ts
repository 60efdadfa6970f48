import { snap, zip, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { WaveformStimulus } from '../schema';

export type WaveformKind = Exclude<WaveformStimulus['kind'], 'biphasic'>;

const WORD = 2 ** 32;

const plus = (a: Values, b: Values): Values => zip((x, y) => x + y, a, b);

function planPulses(prefix: string, { slots }: Lanes, width: Values, every: Values): void {
  const period = zip((steps) => Math.max(steps, 2), slots.inSteps(every));
  slots.mapFloat(`${prefix}width`, (steps, limit) => Math.min(steps, limit), slots.inSteps(width), period);
  slots.float(`${prefix}period`, period);
  slots.mapInt(`${prefix}periodWhole`, (steps) => Math.floor(steps), period);
  slots.mapInt(`${prefix}periodWord`, (steps) => Math.floor((steps % 1) * WORD), period);
  slots.mapFloat(`${prefix}periodPart`, (steps) => Math.floor((steps % 1) * WORD) / WORD, period);
  slots.mapFloat(`${prefix}periodRest`, (steps) => (((steps % 1) * WORD) % 1) / WORD, period);
}

/** Each phase is a waveform of its own. `stop` ends a train between pulses, so that no charge is left behind. */
function planPhases(name: string, stimulus: WaveformStimulus & { kind: 'biphasic' }, lanes: Lanes, amplitude: Values) {
  const { of, slots } = lanes;
  const [start, width, ratio] = [stimulus.start, stimulus.width, stimulus.ratio].map(of);
  const period = stimulus.period && of(stimulus.period);
  const stop = stimulus.stop ? of(stimulus.stop) : Infinity;
  const lastOnset = (first: number, end: number, every: number): number =>
    every * (Math.ceil(snap((end - first) / every)) - 1);
  const span = period ? zip(lastOnset, start, stop, period) : 0;
  const phases = [
    { name, start, width, amplitude },
    {
      name: `${name}:return`,
      start: plus(plus(start, width), of(stimulus.gap)),
      width: zip((a, b) => a * b, width, ratio),
      amplitude: zip((first, weaker) => -first / weaker, amplitude, ratio),
    },
  ];
  return phases.map((phase) => {
    const prefix = `stimulus:${phase.name}:`;
    slots.moment(`${prefix}start`, phase.start);
    slots.moment(
      `${prefix}stop`,
      zip((first, length) => first + Math.max(length, 0), phase.start, plus(span, phase.width)),
    );
    slots.float(`${prefix}amplitude`, phase.amplitude);
    if (period) planPulses(prefix, lanes, phase.width, period);
    return { name: phase.name, kind: period ? 'pulses' : 'step' } as const;
  });
}

/**
 * Fills the slots `stimulus:NAME:KEY`, whose keys are the parameters of the waveform's equation in
 * kernels/neuron/stimuli.eq. `density` turns a current into uA/cm2, and `end` is the end of the run in ms.
 */
export function planWaveform(
  name: string,
  stimulus: WaveformStimulus,
  lanes: Lanes,
  density: (quantity: Quantity) => Values,
  end: number,
): { name: string; kind: WaveformKind }[] {
  if (stimulus.kind === 'biphasic') return planPhases(name, stimulus, lanes, density(stimulus.amplitude));
  const { of, slots, dt } = lanes;
  const slot = (key: string): string => `stimulus:${name}:${key}`;
  const start = of(stimulus.start);
  const stop = stimulus.stop && of(stimulus.stop);
  slots.moment(slot('start'), start);
  slots.moment(slot('stop'), stop ?? Infinity);
  if ('amplitude' in stimulus) slots.float(slot('amplitude'), density(stimulus.amplitude));

  switch (stimulus.kind) {
    case 'step':
    case 'file':
      break;
    case 'ramp':
      slots.float(slot('first'), density(stimulus.from));
      slots.float(slot('last'), density(stimulus.to));
      slots.mapFloat(slot('slope'), (from, to) => dt / Math.max(to - from, dt), start, stop ?? end);
      break;
    case 'pulses':
      planPulses(slot(''), lanes, of(stimulus.width), of(stimulus.period));
      break;
    case 'sine': {
      const turns = zip((frequency) => (frequency * dt) / 1000, of(stimulus.frequency));
      slots.float(slot('offset'), density(stimulus.offset));
      slots.mapInt(slot('turnWord'), (each) => Math.floor(each * WORD), turns);
      slots.mapFloat(slot('turnRest'), (each) => ((each * WORD) % 1) / WORD, turns);
      // The phase is that in the middle of step 0, and is reduced here in float64.
      const phase = (each: number, degrees: number, from: number) => (degrees / 360 + each * (0.5 - from / dt)) % 1;
      slots.mapFloat(slot('phase'), phase, turns, of(stimulus.phase), start);
      break;
    }
    case 'noise': {
      const tau = of(stimulus.tau);
      slots.float(slot('mean'), density(stimulus.mean));
      slots.float(slot('sd'), density(stimulus.sd));
      slots.mapFloat(slot('decay'), (time) => -Math.expm1(-dt / time), tau);
      slots.mapFloat(slot('kick'), (time) => Math.sqrt(-Math.expm1((-2 * dt) / time)), tau);
    }
  }
  return [{ name, kind: stimulus.kind }];
}
