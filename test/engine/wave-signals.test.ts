import { expect, test } from 'vitest';
import { CPU } from '../support/engine';
import { range } from '../support/numbers';
import { probesAt, relativeError, runWaves, waves } from '../support/wave';
import { wavelet } from '../support/wave-reference';

const { PI, sin, exp, min } = Math;
const frequency = 1 / 200;
const k = 2 * PI * frequency;
const during = (length, shape) => (t) => (t > 0 && t < length ? shape(t) : 0);
const fade = (share) => min(share, 1) - sin(2 * PI * min(share, 1)) / (2 * PI);

/** Errors of second order, for content up to twice the frequency. A kink is rounded off over about a spacing. */
const [SMOOTH, KINKED] = [(2 * k) ** 2 / 4, k];

async function errorOf(signal, exact, files = {}) {
  const sources = { s: { kind: 'plane', position: [0], signal } };
  const experiment = waves([21], {
    order: 8,
    dt: 0.25,
    sampleInterval: 2,
    duration: 1000,
    sources,
    probes: probesAt([[10]]),
  });
  const results = await runWaves(CPU, experiment, { files });
  return relativeError(
    results.trace('p0'),
    results.times().map((t) => exact(t - 10)),
  );
}

const burst = (envelope) => ({ kind: 'burst', frequency, cycles: 3, envelope });

test.each([
  ['a Ricker wavelet', { kind: 'ricker', frequency }, wavelet(frequency).at, SMOOTH],
  [
    'a delayed Ricker wavelet',
    { kind: 'ricker', frequency, delay: 450, amplitude: '-2 MPa' },
    (t) => -2e6 * wavelet(frequency).at(t - 150),
    SMOOTH,
  ],
  [
    'a Hann burst',
    { ...burst('hann'), delay: 70 },
    (t) => during(600, (u) => sin((PI * u) / 600) ** 2 * sin(k * u))(t - 70),
    SMOOTH,
  ],
  ['a Gaussian burst', burst('gaussian'), during(600, (t) => exp(-(((t - 300) / 100) ** 2) / 2) * sin(k * t)), SMOOTH],
  ['a rectangular burst', burst('rectangular'), during(600, (t) => sin(k * t)), KINKED],
  [
    'a sine',
    { kind: 'sine', frequency, phase: 60 },
    during(Infinity, (t) => fade(t / 400) * sin(k * t + PI / 3)),
    SMOOTH,
  ],
  [
    'a sine with no ramp',
    { kind: 'sine', frequency, ramp: 0, delay: 33 },
    (t) => (t > 33 ? sin(k * (t - 33)) : 0),
    KINKED,
  ],
  [
    'a chirp',
    { kind: 'chirp', from: frequency / 2, to: frequency, length: 900 },
    during(900, (t) => fade(min(t, 900 - t) / 90) * sin(k * (t / 2 + t ** 2 / 3600))),
    SMOOTH,
  ],
])('a plane launches %s', async (_, signal, exact, tolerance) => {
  expect(await errorOf(signal, exact)).toBeLessThan(tolerance);
});

const { at } = wavelet(frequency);
const times = range(301).map((i) => 2 * i);
const csv = (header, rows) => [header, ...rows, ''].join('\n');

test.each([
  [
    'times and values',
    {},
    csv(
      'time_s,p_Pa',
      times.map((t) => `${t},${at(t)}`),
    ),
    at,
  ],
  [
    'ms and kPa',
    {},
    csv(
      'time_ms,p_kPa',
      times.map((t) => `${1000 * t},${at(t)}`),
    ),
    (t) => 1000 * at(t),
  ],
  [
    'uneven times',
    {},
    csv(
      't,p',
      times.map((t) => t + sin(t) / 2).map((t) => `${t},${at(t)}`),
    ),
    at,
  ],
  [
    'values alone, scaled and delayed',
    { interval: 2, amplitude: 3, delay: 100 },
    csv('p', times.map(at)),
    (t) => 3 * at(t - 100),
  ],
])('a plane launches a CSV file of %s', async (_, more, text, exact) => {
  expect(await errorOf({ kind: 'file', file: 's.csv', ...more }, exact, { 's.csv': text })).toBeLessThan(SMOOTH);
});
