import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU, CPU_F64, GPU } from '../support/engine';
import { expectWithin, largest, range } from '../support/numbers';
import {
  draws,
  loadWaves,
  NEPER,
  npyOf,
  ORDERS,
  placesIn,
  probesAt,
  relativeError,
  ricker,
  runWaves,
  waves,
} from '../support/wave';
import { overSpectrum, schemeError, transform, wavelet } from '../support/wave-reference';

const plane = (position, frequency) => ({ s: { kind: 'plane', position, signal: ricker(frequency) } });

describe('attenuation', () => {
  const frequency = 1 / 40;
  const line = (medium, more = {}) =>
    waves([101], {
      order: 8,
      dt: 0.1,
      sampleInterval: 1,
      duration: 600,
      medium,
      sources: plane([5], frequency),
      probes: probesAt([[20], [80]]),
      ...more,
    });

  /** In nepers a metre, and the phase speed, from the spectra at two probes. */
  function measured(results, f, point = 0) {
    const [near, far] = ['p0', 'p1'].map((name) => transform(results.times(point), results.trace(name, point), f));
    const phase = 2 * Math.PI * f * 60;
    const excess = far.lag - near.lag - phase;
    return {
      alpha: Math.log(near.size / far.size) / 60,
      speed: phase / (phase + Math.atan2(Math.sin(excess), Math.cos(excess))),
    };
  }
  /** The error of a time step in the group speed, for frequencies up to twice the usual, and an echo of -80 dB. */
  const errorIn = (alpha) => (4 * Math.PI * frequency * 0.1) ** 2 / 2 + 2e-4 / (60 * alpha);

  test.each(BACK_ENDS)('and speed are as given at the working frequency, on $name', async (backEnd) => {
    const alphas = [0.002, 0.035];
    const sweep = { 'medium.attenuation': alphas.map((alpha) => alpha * NEPER) };
    const results = await runWaves(backEnd, line({ referenceFrequency: frequency }, { sweep }));
    alphas.forEach((alpha, point) => {
      const found = measured(results, frequency, point);
      expect(Math.abs(found.alpha / alpha - 1)).toBeLessThan(errorIn(alpha));
      expect(Math.abs(found.speed - 1)).toBeLessThan((errorIn(alpha) * alpha * 40) / (2 * Math.PI) + 1e-4);
    });
  });

  test('leaves a point source its strength', async () => {
    const [alpha, k] = [0.035, 2 * Math.PI * frequency];
    const sources = { s: { kind: 'point', position: [10.4], signal: ricker(frequency) } };
    const results = await runWaves(
      CPU,
      line({ attenuation: alpha * NEPER, referenceFrequency: frequency }, { sources }),
    );
    const times = results.times();
    const [heard, sent] = [results.trace('p0'), times.map(wavelet(frequency).at)].map(
      (trace) => transform(times, trace, frequency).size,
    );
    const gain = Math.exp(-9.6 * alpha) / (2 * Math.hypot(k, alpha));
    expect(Math.abs(heard / sent / gain - 1)).toBeLessThan(errorIn(alpha));
  });

  /** The phase speed that causality demands, where it is 1 at the centre. */
  const causalSpeed = (alpha, power, x) => {
    const rise = power === 1 ? (-2 / Math.PI) * Math.log(x) : Math.tan((Math.PI * power) / 2) * (x ** (power - 1) - 1);
    return 1 / (1 + (alpha * rise) / (2 * Math.PI * frequency));
  };

  test.each([
    { ...CPU, power: 0.5, alpha: 0.004 },
    { ...CPU, power: 1, alpha: 0.012 },
    { ...GPU, power: 1.5, alpha: 0.004 },
    { ...CPU_F64, power: 2, alpha: 0.0006 },
    { ...CPU, power: 1.1, alpha: 0.004, method: 'dg' },
    { ...GPU, power: 1.3, alpha: 0.004, method: 'dg' },
  ])('follows a power of $power over the band of a wavelet, with its dispersion, on $name', async (given) => {
    const { power, alpha, method } = given;
    const medium = { attenuation: alpha * NEPER, attenuationPower: power, referenceFrequency: frequency };
    const scheme = method ? { method, order: undefined, degree: 2, dt: undefined } : { dt: 0.05 };
    const results = await runWaves(given, line(medium, { ...scheme, duration: 400 }));
    for (const x of [0.4, 0.7, 1, 1.5, 2]) {
      const [found, expected] = [measured(results, x * frequency), alpha * x ** power];
      const k = 2 * Math.PI * frequency * x;
      expect(Math.abs(found.alpha / expected - 1)).toBeLessThan(0.02);
      // The step makes a wave faster by (ω·dt)² / 24.
      expect(Math.abs(k / found.speed - k / causalSpeed(alpha, power, x))).toBeLessThan(
        0.04 * expected + (k ** 3 * 0.05 ** 2) / 24,
      );
    }
  });

  test('is right for each of two sources, and the same whichever is listed first', async () => {
    const burst = (f, delay) => ({
      kind: 'plane',
      position: [5],
      signal: { kind: 'burst', frequency: f, cycles: 6, delay },
    });
    const [low, high] = [burst(1 / 72, 0), burst(1 / 12, 450)];
    const medium = { attenuation: 0.003 * NEPER, referenceFrequency: 1 / 72 };
    const first = await runWaves(CPU, line(medium, { sources: { low, high }, duration: 700 }));
    const second = await runWaves(CPU, line(medium, { sources: { high, low }, duration: 700 }));
    expect(relativeError(first.trace('p1'), second.trace('p1'))).toBeLessThan(100 * CPU.epsilon);
    for (const x of [1, 6]) expect(Math.abs(measured(first, x / 72).alpha / (0.003 * x) - 1)).toBeLessThan(0.02);
  });

  test('damps an initial pressure by the law at its own frequency', async () => {
    const mode = waves([61], {
      ...{ order: 8, dt: 0.1, duration: 2000, boundaries: 'soft', initial: { pressure: 'sin(pi*x/20)' } },
      medium: {
        attenuation: 1e-3 * NEPER,
        attenuationPower: 1.5,
        referenceFrequency: 1 / 20,
        workingFrequency: frequency,
      },
      probes: probesAt([[10]]),
    });
    const results = await runWaves(CPU, mode);
    expect(Math.abs(results.trace('p0').at(-1) / Math.exp(-2 * 0.5 ** 1.5) - 1)).toBeLessThan(0.01);
  });

  test.each([CPU, GPU])("follows a region's power law in a sweep of frequency, on $name", async (backEnd) => {
    const frequencies = [1 / 60, 1 / 40, 1 / 20];
    const tissue = {
      shape: 'box',
      min: [0],
      max: [100],
      attenuation: 0.02 * NEPER,
      referenceFrequency: 0.1,
      attenuationPower: 1.3,
    };
    const results = await runWaves(
      backEnd,
      line({ regions: { tissue } }, { sweep: { 'sources.s.signal.frequency': frequencies } }),
    );
    frequencies.forEach((f, point) => {
      const alpha = 0.02 * (f / 0.1) ** 1.3;
      expect(Math.abs(measured(results, f, point).alpha / alpha - 1)).toBeLessThan(errorIn(alpha));
    });
  });
});

describe.each(ORDERS)('at order %i', (order) => {
  const frequency = 1 / 100;
  const pulse = wavelet(frequency);
  const wall = (filling) =>
    waves([101], {
      order,
      dt: 0.2,
      sampleInterval: 2,
      duration: 400,
      medium: { regions: { wall: { shape: 'box', min: [60], max: [100], ...filling } } },
      sources: plane([10], frequency),
      probes: probesAt([[30], [70]]),
    });

  test.each([
    ['a rigid solid sends all back from its face', { solid: 'rigid' }, 1, 60.3],
    ['a soft solid sends all back inverted from its face', { solid: 'soft' }, -1, 60.3],
    ['a denser, faster medium reflects by its impedance', { speed: 2, density: 1500 }, 0.5, 59.8],
    ['a much lighter medium reflects by its impedance', { density: 1 }, -999 / 1001, 60],
  ])('%s', async (_, filling, reflection, edge) => {
    // A jump is placed to second order.
    const placing = overSpectrum(frequency, (k) => k ** 2 / 4);
    const tolerance = schemeError({ frequency, distance: 80, order, dt: 0.2 }) + placing;
    const results = await runWaves(CPU, wall({ ...filling, min: [edge] }));
    const exact = results.times().map((t) => pulse.at(t - 20) + reflection * pulse.at(t - (2 * edge - 40)));
    expect(relativeError(results.trace('p0'), exact)).toBeLessThan(tolerance);
    const passed = filling.solid ? 0 : 1 + reflection;
    const beyond = results.times().map((t) => passed * pulse.at(t - (edge - 10) - (70 - edge) / (filling.speed ?? 1)));
    expectWithin(results.trace('p1'), beyond, passed * tolerance);
  });

  test.each(['rigid', 'soft'])('no sound passes a %s solid of any thickness', async (solid) => {
    for (const [from, to] of [
      [60, 60],
      [60.4, 60.41],
      [59.9, 61.1],
    ])
      expect(largest((await runWaves(CPU, wall({ solid, min: [from], max: [to] }))).trace('p1'))).toBe(0);
  });

  /** The largest step that the refusal of a longer one offers. */
  function largestStep(experiment, files) {
    try {
      loadWaves({ ...experiment, dt: 1e3 }, files);
    } catch (error) {
      return Number(/largest step that works is (\S+) s/.exec(error.message)[1]);
    }
  }

  describe.each([[[200]], [[24, 21]], [[10, 9, 8]]])(
    'with %j points, the largest step that is offered is stable',
    (points) => {
      const { uniform, pick } = draws(order);
      // A pressure on the absorbing side would continue beyond it, and flow in from there.
      const noise = placesIn(points).map(([x]) => (x < points[0] - 1 ? uniform(-1, 1) : 0));
      const air = placesIn(points).map(() => pick([true, false]));

      test.each([
        ['in one medium', () => 1482, () => 998, 0],
        ['in a froth of water and air', (i) => (air[i] ? 343 : 1482), (i) => (air[i] ? 1.204 : 998), 0],
        ['at one speed and random densities', () => 1482, () => 10 ** uniform(-1, 4), 0],
        ['with the most loss', () => 1482, () => 998, 0.24],
      ])('%s', async (_, speedAt, densityAt, loss) => {
        const [speed, density] = [noise.map((_, i) => speedAt(i)), noise.map((_, i) => densityAt(i))];
        const weights = speed.map((c, i) => c * Math.sqrt(density[i]));
        const files = {
          'c.npy': npyOf(points, speed),
          'rho.npy': npyOf(points, density),
          'p.npy': npyOf(
            points,
            noise.map((p, i) => p * weights[i]),
          ),
        };
        const experiment = waves(points, {
          order,
          steps: 4000,
          boundaries: { all: 'rigid', 'x+': 'absorbing' },
          medium: {
            speed: { file: 'c.npy' },
            density: { file: 'rho.npy' },
            attenuation: loss * NEPER,
            referenceFrequency: 1482 / (2 * Math.PI),
          },
          initial: { pressure: { file: 'p.npy' } },
          fields: { last: { kind: 'snapshot' } },
        });
        const { values } = (
          await runWaves(CPU, { ...experiment, dt: largestStep(experiment, files) }, { files })
        ).field('last');
        // From rest, no mode ever exceeds its start, so neither does the potential energy.
        expect(Math.hypot(...weights.map((weight, i) => values[i] / weight))).toBeLessThan(Math.hypot(...noise));
      });
    },
  );
});

test('a rigid solid along an absorbing side, and a thin channel between solids, stay quiet for long', async () => {
  const slab = (from, to, solid) => ({ shape: 'box', min: [0, from], max: [19, to], solid });
  const experiment = waves([20, 16], {
    steps: 60_000,
    absorbingPoints: 8,
    medium: { regions: { a: slab(0, 2, 'rigid'), b: slab(5, 6, 'rigid'), c: slab(11, 11, 'soft') } },
    initial: { pressure: 'sin(x) * exp(-(x - 10)^2/9)' },
    fields: { all: { kind: 'series', interval: 5000 } },
  });
  const { values } = (await runWaves(CPU_F64, experiment)).field('all');
  const levels = range(4).map((i) => largest(values.subarray(320 * i, 320 * (i + 1))));
  expect(largest(levels.slice(1))).toBeLessThan(levels[0]);
});
