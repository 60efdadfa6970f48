/** A squid cell under a steady current, by fourth-order Runge-Kutta in float64. Times are in ms. */
export const DT = 0.01;
/** After this many steps, a firing cell is on its limit cycle. */
const SETTLING_STEPS = 15_000;

/** The current of one of the standard cells, in µA/cm². */
export const driveOf = (cell: number, count: number): number => 8 + (4 * cell) / Math.max(count - 1, 1);

const rising = (x: number): number => (x === 0 ? 1 : -x / Math.expm1(-x));

const ratesAt = (v: number): number[][] => [
  [rising((v + 40) / 10), 4 * Math.exp(-(v + 65) / 18)],
  [0.07 * Math.exp(-(v + 65) / 20), 1 / (1 + Math.exp(-(v + 35) / 10))],
  [0.1 * rising((v + 55) / 10), 0.125 * Math.exp(-(v + 65) / 80)],
];

function slopes([v, ...gates]: number[], drive: number): number[] {
  const [m, h, n] = gates;
  const current = 120 * m * m * m * h * (v - 50) + 36 * n * n * n * n * (v + 77) + 0.3 * (v + 54.3);
  return [drive - current, ...ratesAt(v).map(([alpha, beta], i) => alpha * (1 - gates[i]) - beta * gates[i])];
}

const REST = [-65, ...ratesAt(-65).map(([alpha, beta]) => alpha / (alpha + beta))];

function stepped(state: number[], drive: number): number[] {
  const moved = (by: number[], time: number): number[] => state.map((value, i) => value + time * by[i]);
  const a = slopes(state, drive);
  const b = slopes(moved(a, DT / 2), drive);
  const c = slopes(moved(b, DT / 2), drive);
  const d = slopes(moved(c, DT), drive);
  return state.map((value, i) => value + (DT / 6) * (a[i] + 2 * b[i] + 2 * c[i] + d[i]));
}

export function squidAfter(drive: number, steps: number): { v: number; slope: number } {
  let state = REST;
  for (let step = 0; step < steps; step++) state = stepped(state, drive);
  return { v: state[0], slope: slopes(state, drive)[0] };
}

/** Gives the time at which the `count`-th spike crosses 0 mV, and the period of the spikes after it. */
export function squidRhythm(drive: number): { count: number; time: number; period: number } {
  const times: number[] = [];
  let state = REST;
  for (let step = 0; step < SETTLING_STEPS; step++) {
    const [before] = state;
    state = stepped(state, drive);
    if (before < 0 && state[0] >= 0) times.push(DT * (step + before / (before - state[0])));
  }
  const count = times.length;
  return { count, time: times[count - 1], period: (times[count - 1] - times[count - 5]) / 4 };
}
