/** A plane wave in a nonlinear medium, against Burgers's equation. The grid is left to be chosen. */
import { expect, test } from 'vitest';
import { BACK_ENDS, CPU } from '../support/engine';
import { expectWithin, largest, range } from '../support/numbers';
import { NEPER, runWaves } from '../support/wave';

const [LENGTH, FREQUENCY, ORDERS] = [0.015, 1e6, [1, 2, 3, 5]];
/** The amplitude at which a shock forms after `sigma` times the length. */
const amplitudeFor = (sigma) => (sigma * 1000 * 1500 ** 3) / (3.5 * 2 * Math.PI * FREQUENCY * LENGTH);

/** Integrates the harmonics' equations along the way. The n-th loses n² times `nepers`. */
function burgers(sigma, nepers) {
  const [count, steps] = [80, 1500];
  const slopes = (a) =>
    a.map((_, n) => {
      let sum = 0;
      for (let m = 1; m < count; m++) sum += m < n ? (a[m] * a[n - m]) / 2 : -a[m] * a[m - n];
      return (sigma * n * sum) / (2 * steps);
    });
  const faded = (a) => a.map((value, n) => value * Math.exp((-nepers * n * n) / (2 * steps)));
  const moved = (a, change, share) => a.map((value, n) => value + share * change[n]);
  let a = range(count).map((n) => Number(n === 1));
  for (let step = 0; step < steps; step++) {
    a = faded(a);
    a = faded(moved(a, slopes(moved(a, slopes(a), 0.5)), 1));
  }
  return a;
}

const scene = (sigma, medium, grid) => ({
  model: 'wave',
  grid: { size: [LENGTH + 0.002], ...grid },
  medium: { speed: 1500, ...medium },
  sources: {
    s: {
      kind: 'plane',
      position: [0.001],
      signal: { kind: 'sine', frequency: FREQUENCY, amplitude: amplitudeFor(sigma) },
    },
  },
  fields: Object.fromEntries(
    ORDERS.map((n) => [
      `h${n}`,
      {
        kind: 'amplitude',
        frequency: n * FREQUENCY,
        format: 'none',
        within: { min: [LENGTH + 0.001], max: [LENGTH + 0.001] },
      },
    ]),
  ),
  probes: { p: { position: [LENGTH + 0.001] } },
  record: { window: [14e-6, 17e-6] },
  duration: 17e-6,
});

async function expectHarmonics(backEnd, sigma, medium, expected) {
  const summary = (await runWaves(backEnd, scene(sigma, medium))).table('summary');
  const shares = ORDERS.map((n) => summary.numbers(`h${n}.peak_Pa`)[0] / amplitudeFor(sigma));
  expectWithin(
    shares,
    ORDERS.map((n) => expected[n]),
    0.005,
  );
}

test.each(BACK_ENDS)('it gains harmonics on its way to a shock, on $name', (backEnd) =>
  expectHarmonics(backEnd, 0.3, { nonlinearity: 5 }, burgers(0.3, 0)),
);

test('with loss it goes on past the shock', async () => {
  const loss = { nonlinearity: 5, attenuation: (0.2 * NEPER) / LENGTH, attenuationPower: 2 };
  await expectHarmonics(CPU, 2, loss, burgers(2, 0.2));
});

test('only the region that has a B/A is nonlinear', async () => {
  const regions = { half: { shape: 'box', min: [0.004], max: [0.004 + LENGTH / 2], nonlinearity: 5 } };
  await expectHarmonics(CPU, 0.4, { regions }, burgers(0.2, 0));
});

test('a shock that the grid cannot hold stays bounded, and is warned of', async () => {
  const results = await runWaves(CPU, scene(3, { nonlinearity: 5, attenuation: 0.5 }, { spacing: 1e-4 }));
  expect(largest(results.trace('p'))).toBeLessThan(2 * amplitudeFor(3));
  expect(JSON.stringify(results.record().warnings)).toContain('Expect an error of');
});
