/**
 * Single-compartment cells by classical Runge-Kutta in float64, in ms, mV, uA/cm2 and mS/cm2.
 * Nothing here comes from src.
 */

/** Its error goes as the fourth power, and that of a spike's time as the square: both far below the solver's. */
const STEP = 0.0005;

/** x / (exp(x) - 1), with its limit at 0. */
const bernoulli = (x) => (x === 0 ? 1 : x / Math.expm1(x));

const rateGate = (power, alpha, beta) => ({
  power,
  inf: (v) => alpha(v + 65) / (alpha(v + 65) + beta(v + 65)),
  tau: (v) => 1 / (alpha(v + 65) + beta(v + 65)),
});

/** Hodgkin and Huxley's rates, in the depolarisation u from a rest of -65 mV. */
export function squidChannels() {
  const m = rateGate(
    3,
    (u) => bernoulli((25 - u) / 10),
    (u) => 4 * Math.exp(-u / 18),
  );
  const h = rateGate(
    1,
    (u) => 0.07 * Math.exp(-u / 20),
    (u) => 1 / (Math.exp((30 - u) / 10) + 1),
  );
  const n = rateGate(
    4,
    (u) => 0.1 * bernoulli((10 - u) / 10),
    (u) => 0.125 * Math.exp(-u / 80),
  );
  return {
    na: { gmax: 120, reversal: 50, q10: 3, gates: { m, h } },
    k: { gmax: 36, reversal: -77, q10: 3, gates: { n } },
    leak: { gmax: 0.3, reversal: -54.3, gates: {} },
  };
}

/**
 * Gives spike times, and a trace of every variable under its probe's name. A gate with no `tau` is instant.
 * Jumps of `current` must fall on multiples of STEP.
 */
export function solve({
  duration,
  current,
  sampleInterval = duration,
  channels = squidChannels(),
  temperature = 6.3,
  capacitance = 1,
  v0 = -65,
  threshold = 0,
}) {
  const list = Object.entries(channels).map(([name, { gmax, reversal, gates, q10 = 1, from = 6.3 }]) => ({
    name,
    gmax,
    reversal,
    gates: Object.entries(gates).map(([key, gate]) => ({
      ...gate,
      name: `${name}.${key}`,
      speed: q10 ** ((temperature - from) / 10),
    })),
  }));
  const gates = list.flatMap((channel) => channel.gates);
  const opening = (gate, state) => (gate.tau ? state[1 + gates.indexOf(gate)] : gate.inf(state[0]));
  const conductance = (channel, state) =>
    channel.gates.reduce((g, gate) => g * opening(gate, state) ** gate.power, channel.gmax);
  const ionic = (channel, state) => conductance(channel, state) * (state[0] - channel.reversal);
  const slope = (t, state) => [
    list.reduce((sum, channel) => sum - ionic(channel, state), current(t)) / capacitance,
    ...gates.map(({ inf, tau, speed }, i) => (tau ? (speed * (inf(state[0]) - state[i + 1])) / tau(state[0]) : 0)),
  ];

  const traces = {};
  const note = (name, value) => (traces[name] ??= []).push(value);
  const sample = (state) => {
    note('v', state[0]);
    for (const gate of gates) note(gate.name, opening(gate, state));
    for (const channel of list) {
      note(`${channel.name}.g`, conductance(channel, state));
      note(`${channel.name}.i`, ionic(channel, state));
    }
  };

  const spikes = [];
  let state = [v0, ...gates.map((gate) => gate.initial ?? gate.inf(v0))];
  sample(state);
  for (let i = 0; i < Math.round(duration / STEP); i++) {
    const [t, before] = [i * STEP, state];
    const along = (k, h) => before.map((x, j) => x + h * k[j]);
    // The ends are taken just inside the step, so that a jump there is seen from the right side.
    const k1 = slope(t + 1e-10, before);
    const k2 = slope(t + STEP / 2, along(k1, STEP / 2));
    const k3 = slope(t + STEP / 2, along(k2, STEP / 2));
    const k4 = slope(t + STEP - 1e-10, along(k3, STEP));
    state = before.map((x, j) => x + (STEP / 6) * (k1[j] + 2 * k2[j] + 2 * k3[j] + k4[j]));
    if (before[0] < threshold && state[0] >= threshold)
      spikes.push(t + (STEP * (threshold - before[0])) / (state[0] - before[0]));
    if ((i + 1) % Math.round(sampleInterval / STEP) === 0) sample(state);
  }
  return { spikes, traces, sampleInterval };
}

/** Solves on first use only, so that every back end shares one solution. */
export function reference(cell) {
  let solution;
  return () => (solution ??= solve(cell));
}
