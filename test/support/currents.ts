/** Exact mean currents over the span from t to t + dt. */

const overlap = (t, dt, from, to) => Math.max(0, Math.min(t + dt, to) - Math.max(t, from)) / dt;

export const meanOfStep = ({ amplitude, start = 0, stop = Infinity }, t, dt) => amplitude * overlap(t, dt, start, stop);

export function meanOfPulses({ amplitude, width, period, start = 0, stop = Infinity }, t, dt) {
  const latest = Math.floor((t + dt - start) / period);
  const onsets = [latest - 1, latest].filter((k) => k >= 0).map((k) => start + k * period);
  return onsets.reduce((sum, on) => sum + amplitude * overlap(t, dt, on, Math.min(on + width, stop)), 0);
}

export const sineAt = ({ amplitude, frequency, phase = 0, offset = 0, start = 0 }, t) =>
  offset + amplitude * Math.sin(2 * Math.PI * (((frequency * (t - start)) / 1000 + phase / 360) % 1));
