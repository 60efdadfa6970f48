/** Reads a recorded current from a file. */
import { readInput } from '../../experiment/inputs';
import type { Scope } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { readRecording, type RecordedSignal } from '../../files/signal';
import { formatCount } from '../../format';
import { quote, refuse } from '../../problem';
import { parseUnit, sameDimension, unitOf } from '../../units';
import type { Stimulus } from '../schema';

/** A kernel indexes a recording by a float32, which bounds its length. */
const MAX_RECORDED_STEPS = 2 ** 24 - 4;

const UNITS = [
  ...['A', 'mA', 'uA', 'nA', 'pA', 'fA'].flatMap((unit) =>
    ['', '/m2', '/cm2', '/mm2', '/um2'].map((area) => unit + area),
  ),
  'V/m',
];

export interface RecordedCurrent {
  unit: 'nA' | 'uA/cm2' | 'V/m';
  /** Gives the current's mean over each step from its time 0, with a 0 before and after. */
  means: () => Float64Array;
}

/** Integrates the linear interpolant of the samples over each step. */
function meansOf(timeAt: (i: number) => number, values: Float64Array, dt: number, steps: number): Float64Array {
  const means = new Float64Array(steps + 2);
  for (let i = 1; i < values.length; i++) {
    const from = timeAt(i - 1) / dt;
    const to = timeAt(i) / dt;
    for (let step = Math.max(Math.floor(from), 0); step < Math.min(to, steps); step++) {
      const low = Math.max(from, step);
      const high = Math.min(to, step + 1);
      const share = ((low + high) / 2 - from) / (to - from);
      means[step + 1] += (high - low) * (values[i - 1] + share * (values[i] - values[i - 1]));
    }
  }
  return means;
}

export function recordedCurrent(
  scope: Scope,
  stimulus: Stimulus & { kind: 'file' },
  path: string,
  { dt, steps }: Timing,
): RecordedCurrent {
  const { file, interval } = stimulus;
  const cacheKey = JSON.stringify(['current', stimulus.columns, stimulus.unit]);
  const read = (bytes: Uint8Array): RecordedSignal => readRecording(bytes, stimulus, -3, UNITS);
  const { times, values, unit: text } = readInput(scope.experiment.inputs, file, `${path}.file`, cacheKey, read);
  if (times && interval) refuse(interval.path, `${quote(file)} has times of its own. Remove this key.`);
  const missing = (): never =>
    refuse(
      `${path}.interval`,
      `${quote(file)} has no times. Give the time between its samples, or name them in "columns".`,
    );
  const gap = interval ? scope.shared(interval) : times ? 0 : missing();
  const timeAt = (i: number): number => (times ? 1000 * times[i] : i * gap);

  if (text === undefined)
    refuse(`${path}.unit`, `${quote(file)} does not say its unit. Give one, such as "pA" or "uA/cm2".`);
  const given = parseUnit(text);
  const unit = (['nA', 'uA/cm2', 'V/m'] as const).find((option) => given && sameDimension(given, unitOf(option)));
  if (!given || !unit)
    refuse(`${path}.unit`, `${quote(text)} is not the unit of a current. Give one such as "pA" or "uA/cm2".`);
  const factor = 10 ** (given.power - unitOf(unit).power);

  const covered = Math.min(Math.max(Math.ceil(timeAt(values.length - 1) / dt), 0), steps + 1);
  if (covered > MAX_RECORDED_STEPS)
    refuse(
      `${path}.file`,
      `It covers ${formatCount(covered)} steps. The limit is ${formatCount(MAX_RECORDED_STEPS)}: shorten it, or lengthen dt.`,
    );
  return { unit, means: () => meansOf(timeAt, values, dt, covered).map((mean) => mean * factor) };
}
