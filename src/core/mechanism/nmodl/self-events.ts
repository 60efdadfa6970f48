/**
 * The events that a point process sends to itself with `net_send`. They wait in a small queue of ordinary variables, so
 * the rest of the compiler need not know of them.
 */
import { add, apply, div, select, sub, ZERO, type Term } from '../algebra/terms';
import { STEP, type Assignments } from '../contract';

export const QUEUE_LENGTH = 8;

/** Each place in the queue has the steps that its event still waits, or 0 if it is empty, and the event's flag. */
const PLACES = Array.from({ length: QUEUE_LENGTH }, (_, i) => ({ wait: `@wait${i}`, flag: `@flag${i}` }));
/** This becomes 1 if an event finds the queue full. */
export const OVERFLOW = '@overflow';

export const QUEUE_VARIABLES = [...PLACES.flatMap(({ wait, flag }) => [wait, flag]), OVERFLOW];

/** Puts an event into the first empty place. It falls on the nearest step, but no sooner than the next. */
export function enqueue(variables: Assignments, delay: Term, sentFlag: Term): void {
  const valueOf = (name: string): Term => variables.get(name) ?? ZERO;
  const steps = apply('max', apply('floor', add(div(delay, STEP), 0.5)), 1);
  let placed = ZERO;
  for (const { wait, flag } of PLACES) {
    const takes = select(placed, 0, apply('isLess', valueOf(wait), 0.5));
    variables.set(flag, select(takes, sentFlag, valueOf(flag))).set(wait, select(takes, steps, valueOf(wait)));
    placed = select(placed, 1, takes);
  }
  variables.set(OVERFLOW, select(placed, valueOf(OVERFLOW), 1));
}

/** Counts a step down, and takes out the first event that is due. Another that is due waits for the next step. */
export function dequeue(variables: Assignments): { isDue: Term; flag: Term } {
  const valueOf = (name: string): Term => variables.get(name) ?? ZERO;
  let isDue = ZERO;
  let dueFlag = ZERO;
  for (const { wait, flag } of PLACES) {
    const left = valueOf(wait);
    const isLater = apply('isLess', 1.5, left);
    const takes = select(isDue, 0, select(isLater, 0, apply('isLess', 0.5, left)));
    variables.set(wait, select(isLater, sub(left, 1), select(takes, 0, left)));
    dueFlag = select(takes, valueOf(flag), dueFlag);
    isDue = select(isDue, 1, takes);
  }
  return { isDue, flag: dueFlag };
}
