/** The time step, the number of steps, and the steps at which probes are sampled. */
import { formatCount, formatNumber } from '../format';
import { refuse, type Problem } from '../problem';
import type { Quantity } from '../schema/fields';
import { MAX_STEPS } from './common-keys';
import { snap, type Scope } from './scope';

/** Time is a whole count of steps. Samples fall on every `sampleEvery`-th step from 0, and on the last. */
export interface Timing {
  dt: number;
  steps: number;
  sampleEvery: number;
}

/**
 * Gives the largest step within a limit that divides a span. A step within rounding error of a short decimal becomes
 * that decimal.
 */
function stepDividing(span: number, largestStep: number): number {
  const step = span / Math.ceil(snap(span / largestStep));
  const short = Number(step.toPrecision(12));
  return Math.abs(short - step) <= 2 * Number.EPSILON * step ? short : step;
}

/** `largestStep` is the model's choice where the file gives no `dt`, and `forecast` where it gives no length. */
export function timingOf(
  scope: Scope,
  largestStep: number,
  forecast?: (dt: number) => number,
): Timing & { warnings: Problem[] } {
  const { duration, steps, dt: givenStep, sampleInterval } = scope.settings;
  const divided = sampleInterval ?? duration;
  const span = divided ? scope.shared(divided) : largestStep;
  const dt = givenStep ? scope.shared(givenStep) : stepDividing(span, largestStep);

  const warnings: Problem[] = [];
  const inSteps = (quantity: Quantity): number => {
    const time = scope.shared(quantity);
    const show = (value: number): string => `${formatNumber(value, 9)} ${quantity.unit}`;
    const ratio = snap(time / dt);
    const whole = Math.round(ratio);
    if (whole < 1)
      refuse(quantity.path, `${show(time)} is less than a step of ${show(dt)}. Lengthen it, or shorten dt.`);
    if (whole !== ratio) {
      warnings.push({
        path: quantity.path,
        message: `${show(time)} is no whole number of steps of ${show(dt)}, so ${show(whole * dt)} is used.`,
      });
    }
    return whole;
  };

  if (duration && steps) refuse('steps', 'Give "duration" or "steps", not both.');
  const count = steps
    ? scope.shared(steps)
    : duration
      ? inSteps(duration)
      : (forecast?.(dt) ?? refuse('duration', 'This key is required, or else "steps".'));
  if (count > MAX_STEPS) {
    refuse(
      'duration',
      `This takes ${formatCount(count)} steps. The limit is ${formatCount(MAX_STEPS)}: shorten it, or lengthen dt.`,
    );
  }
  return { dt, steps: count, sampleEvery: Math.min(sampleInterval ? inSteps(sampleInterval) : 1, count), warnings };
}

/** The samples that a batch from step `start` to step `end` takes. A sample at `start` belongs to the batch before. */
export function samplesIn(
  { steps, sampleEvery }: Timing,
  start: number,
  end: number,
): { first: number; count: number } {
  const taken = (step: number): number =>
    (step === steps ? Math.ceil(step / sampleEvery) : Math.floor(step / sampleEvery)) + 1;
  const first = start === 0 ? 0 : taken(start);
  return { first, count: taken(end) - first };
}

export function stepOfSample({ steps, sampleEvery }: Timing, sample: number): number {
  return Math.min(sample * sampleEvery, steps);
}

/** Gives the time of a step as the nearest float64 to the decimal product, so that 3 steps of 0.1 are 0.3. */
export function clock(dt: number): (step: number) => number {
  for (let scale = 1; scale <= 1e15; scale *= 10) {
    const ticks = Math.round(dt * scale);
    if (ticks / scale === dt && ticks < 1e6) return (step) => (step * ticks) / scale;
  }
  return (step) => Number((step * dt).toPrecision(14));
}
