/**
 * The events that a point process sends to itself with `net_send`. They wait in a small queue of ordinary variables, so
 * the rest of the compiler need not know of them.
 */
import { add, apply, constant, div, select, sub, ZERO, type Term } from '../algebra/terms';
import { STEP, type Assignments } from '../contract';

export const QUEUE_LENGTH = 8;

/** Each place in the queue has its event's flag, and `DUE` plus the steps that it still waits, or 0 if it is empty. */
const PLACES = Array.from({ length: QUEUE_LENGTH }, (_, i) => ({ wait: `@wait${i}`, flag: `@flag${i}` }));
const DUE = 16;
/** This becomes 1 if an event finds the queue full. */
export const OVERFLOW = '@overflow';
/** The steps by which the event being handled is truly later than now. Those that it sends carry this on, so none drift. */
const LEAD = '@lead';

/** A float32 cannot count down from `LONG_WAIT` by ones, so a longer wait falls by `ROUND` whenever `TICK` reaches that. */
const LONG_WAIT = 2 ** 23;
const ROUND = 256;
const TICK = '@tick';

export const QUEUE_VARIABLES = [...PLACES.flatMap(({ wait, flag }) => [wait, flag]), OVERFLOW, TICK];

const isLong = (wait: Term): Term => apply('isLess', LONG_WAIT, wait);
const isTaken = (wait: Term): Term => apply('isLess', 0.5, wait);

/** Puts an event into the first empty place. It falls on the nearest step, but no sooner than the next. */
export function enqueue(variables: Assignments, delay: Term, sentFlag: Term): void {
  const valueOf = (name: string): Term => variables.get(name) ?? ZERO;
  const exact = apply('max', add(add(div(delay, STEP), DUE), valueOf(LEAD)), 1);
  const steps = select(isLong(exact), add(exact, valueOf(TICK)), exact);
  let placed = ZERO;
  for (const { wait, flag } of PLACES) {
    const takes = select(placed, 0, apply('isAtMost', valueOf(wait), 0.5));
    variables.set(flag, select(takes, sentFlag, valueOf(flag))).set(wait, select(takes, steps, valueOf(wait)));
    placed = select(placed, 1, takes);
  }
  variables.set(OVERFLOW, select(placed, valueOf(OVERFLOW), 1));
}

/** Counts a step down, and takes out the earliest event if it is due. Another that is due waits for the next step. */
export function dequeue(variables: Assignments): { isDue: Term; flag: Term } {
  const valueOf = (name: string): Term => variables.get(name) ?? ZERO;
  const endsRound = apply('isLess', ROUND - 1.5, valueOf(TICK));
  const earliest = PLACES.map(({ wait }) => valueOf(wait)).reduce(
    (least, left) => select(isTaken(left), apply('min', least, left), least),
    constant(DUE + 1.5),
  );
  const isDue = apply('isLess', earliest, DUE + 1.5);
  let seeks = isDue;
  let dueFlag = ZERO;
  for (const { wait, flag } of PLACES) {
    const left = valueOf(wait);
    const takes = select(seeks, select(isTaken(left), apply('isAtMost', left, earliest), 0), 0);
    const later = apply('max', sub(left, select(isLong(left), select(endsRound, ROUND, 0), 1)), 1);
    variables.set(wait, select(isTaken(left), select(takes, 0, later), 0));
    dueFlag = select(takes, valueOf(flag), dueFlag);
    seeks = select(takes, 0, seeks);
  }
  variables.set(TICK, select(endsRound, 0, add(valueOf(TICK), 1))).set(LEAD, sub(earliest, DUE + 1));
  return { isDue, flag: dueFlag };
}
