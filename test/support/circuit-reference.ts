/** Closed forms and float64 solves of circuits, in ms, mV, nS, pF and nA. Nothing here comes from src. */
import { range } from './numbers';

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The times of samples. */
export const timesOf = (duration, interval) => range(Math.round(duration / interval) + 1).map((i) => i * interval);

/** The states at rising times, by classical Runge-Kutta. No step straddles one of the `breaks`. */
export function rungeKutta(slope, initial, times, breaks = [], longest = 0.002) {
  let [state, now] = [initial, 0];
  const advance = (end) => {
    const steps = Math.ceil((end - now) / longest);
    const h = (end - now) / steps;
    for (let i = 0; i < steps; i++) {
      const [t, before] = [now + i * h, state];
      const along = (k, share) => before.map((x, j) => x + share * h * k[j]);
      const k1 = slope(t + 1e-10, before);
      const k2 = slope(t + h / 2, along(k1, 0.5));
      const k3 = slope(t + h / 2, along(k2, 0.5));
      const k4 = slope(t + h - 1e-10, along(k3, 1));
      state = before.map((x, j) => x + (h / 6) * (k1[j] + 2 * k2[j] + 2 * k3[j] + k4[j]));
    }
    now = end;
  };
  return times.map((time) => {
    for (const edge of breaks) if (edge > now && edge < time) advance(edge);
    advance(time);
    return state;
  });
}

/** A synapse's conductance at a time after one event, with a peak of 1. */
export function kernelOf({ kind, rise, tau }) {
  if (kind === 'exp') return (t) => (t < 0 ? 0 : Math.exp(-t / tau));
  if (rise === tau) return (t) => (t < 0 ? 0 : (t / tau) * Math.exp(1 - t / tau));
  const shape = (t) => Math.exp(-t / tau) - Math.exp(-t / rise);
  const peak = shape((Math.log(tau / rise) * tau * rise) / (tau - rise));
  return (t) => (t < 0 ? 0 : shape(t) / peak);
}

const product = (a, b) => a.map((row) => b[0].map((_, j) => row.reduce((total, x, k) => total + x * b[k][j], 0)));
const plus = (a, b, scale) => a.map((row, i) => row.map((x, j) => x + scale * b[i][j]));

/** exp(A) − 1, by a series for A / 2^n and n doublings, so that the small entries of a stiff system survive. */
function expm1(matrix) {
  const doublings = 20 + Math.max(0, Math.ceil(Math.log2(Math.max(...matrix.flat().map(Math.abs)))));
  const small = matrix.map((row) => row.map((x) => x / 2 ** doublings));
  let result = plus(small, product(small, small), 0.5);
  for (let i = 0; i < doublings; i++) result = plus(product(result, result), result, 2);
  return result;
}

/**
 * The exact voltages of passive nodes, `{ capacitance, leak }`, joined by `[i, j, conductance]`, under steady currents
 * from time 0: a trace for each node. A node of infinite capacitance stays at its initial voltage.
 */
export function passiveNetwork({ nodes, couplings, currents = {}, initial = {}, rest = -65 }, duration, interval) {
  const n = nodes.length;
  const system = range(n + 1).map(() => new Array(n + 1).fill(0));
  nodes.forEach(({ capacitance, leak }, i) => {
    system[i][i] = -leak / capacitance;
    system[i][n] = (1000 * (currents[i] ?? 0)) / capacitance;
  });
  for (const [i, j, conductance] of couplings.flatMap(([a, b, g]) => [
    [a, b, g],
    [b, a, g],
  ])) {
    system[i][i] -= conductance / nodes[i].capacitance;
    system[i][j] += conductance / nodes[i].capacitance;
  }
  const change = expm1(system.map((row) => row.map((x) => x * interval)));
  const states = [[...range(n).map((i) => [(initial[i] ?? rest) - rest]), [1]]];
  while (states.length <= Math.round(duration / interval))
    states.push(plus(states.at(-1), product(change, states.at(-1)), 1));
  return range(n).map((i) => states.map((state) => rest + state[i][0]));
}

/** A cable as nodes numbered from `first`. `membrane(x)` may give a `leak`, `capacitance` and `resistivity` at x um. */
export function cableNetwork(length, diameter, count, { first = 0, membrane = () => ({}) } = {}) {
  const dx = length / count;
  const parts = range(count).map((i) => ({
    leak: 0.025,
    capacitance: 1,
    resistivity: 100,
    ...membrane((i + 0.5) * dx),
  }));
  const area = Math.PI * diameter * dx;
  const halfGigaohms = ({ resistivity }) => (1e-5 * resistivity * (dx / 2)) / (Math.PI * (diameter / 2) ** 2);
  return {
    nodes: parts.map(({ leak, capacitance }) => ({
      leak: (leak * area) / 100,
      capacitance: (capacitance * area) / 100,
    })),
    couplings: range(count - 1).map((i) => [
      first + i,
      first + i + 1,
      1 / (halfGigaohms(parts[i]) + halfGigaohms(parts[i + 1])),
    ]),
  };
}

/** The depolarisation at x um of a sealed cable of Rallpack 1's membrane, t ms into a current at its start. */
export function cableSeries({ length, diameter, current, resistivity = 100 }, x, t) {
  if (t === 0) return 0;
  const lambda = 10_000 * Math.sqrt(diameter / resistivity);
  const megaohms = (0.01 * resistivity * lambda) / (Math.PI * (diameter / 2) ** 2);
  const [L, X, T] = [length / lambda, x / lambda, t / 40];
  const modes = range(2000).map((n) => {
    const rate = 1 + ((n * Math.PI) / L) ** 2;
    return ((n === 0 ? 1 : 2) * Math.cos((n * Math.PI * X) / L) * Math.exp(-rate * T)) / (L * rate);
  });
  return current * megaohms * (Math.cosh(L - X) / Math.sinh(L) - sum(modes));
}

/** The times at which a trace passes a level, upwards or else downwards, by straight lines. */
export const crossings = (trace, interval, level = 0, sign = 1) =>
  trace.slice(1).flatMap((after, i) => {
    const [a, b] = [sign * (trace[i] - level), sign * (after - level)];
    return a < 0 && b >= 0 ? [interval * (i + a / (a - b))] : [];
  });

/** Computes on first use only, so that every back end shares one solution. */
export function once(compute) {
  let value;
  return () => (value ??= compute());
}
