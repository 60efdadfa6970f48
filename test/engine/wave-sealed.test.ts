import { expect, test } from 'vitest';
import { BACK_ENDS, CPU, CPU_F64, GPU } from '../support/engine';
import { expectWithin, largest, range } from '../support/numbers';
import { NEPER, placesIn, pointSource, ricker, runWaves, waves } from '../support/wave';
import { sum } from '../support/wave-reference';

const dt = 0.25;

const box = (points, steps, more) =>
  waves(points, {
    dt,
    steps,
    boundaries: 'rigid',
    fields: { all: { kind: 'series', interval: (steps * dt) / 4 } },
    ...more,
  });

/** At time 0 and after each quarter of the run. A point on a wall is half a cell. */
function meansOf({ shape: [count, ...points], values }) {
  const shares = placesIn(points).map((place) =>
    place.reduce((all, i, axis) => (i % (points[axis] - 1) ? all : all / 2), 1),
  );
  return range(count).map((n) => sum(shares.map((share, i) => share * values[n * shares.length + i])) / sum(shares));
}

// Nothing restores the mean, so rounding in its rate adds up twice. Left alone, it is a quarter of the pulse in f32.
test.each([CPU, CPU_F64])(
  'the mean pressure in a rigid box stays put for a million steps on $name',
  async (backEnd) => {
    const results = await runWaves(backEnd, box([101], 1e6, { initial: { pressure: 'exp(-(x - 11)^2/9)' } }));
    const [first, ...later] = meansOf(results.field('all'));
    expect(largest(later.map((each) => each - first))).toBeLessThan(backEnd === CPU ? 0.01 : 1e9 * backEnd.epsilon);
  },
);

const mixed = {
  attenuation: 1e-4 * NEPER,
  attenuationPower: 0,
  regions: {
    lump: { shape: 'sphere', center: [9, 4], radius: 3, speed: 1.4, density: 2500 },
    wall: { shape: 'sphere', center: [3, 7], radius: 1.5, solid: 'rigid' },
  },
};

test.each([
  { ...CPU, points: [41], steps: 200_000 },
  { ...GPU, points: [41], steps: 100_000 },
  { ...CPU, points: [14, 10], steps: 100_000, medium: mixed },
  { ...GPU, points: [14, 10], steps: 9000, medium: mixed },
])('sources move the mean of $points points on $name as they do in f64, at each point of a sweep', async (given) => {
  const { points, steps, medium } = given;
  const at = (x) => [x, 0.4].slice(0, points.length);
  const sources = {
    // Its integral has a mean, so it pumps the box up steadily.
    pump: pointSource(at(5.3), { kind: 'sine', frequency: 0.031, ramp: 0, amplitude: 0.01 }),
    ping: pointSource(at(0), ricker(0.05, { delay: 1024 })),
    sheet: { kind: 'plane', position: at(7.5), signal: { kind: 'burst', frequency: 0.04, delay: 990 } },
  };
  const experiment = box(points, steps, {
    medium,
    sources,
    sweep: { 'sources.pump.signal.amplitude': [0, 0.01, -0.02] },
  });
  const [results, exact] = [await runWaves(given, experiment), await runWaves(CPU_F64, experiment)];
  for (const name of ['all.0', 'all.1', 'all.2']) {
    // One rounding of the largest pressure a step. Left alone, the error grows with the power 1.5 of the steps.
    const rounding = steps * given.epsilon * largest(exact.field(name).values);
    expectWithin(meansOf(results.field(name)), meansOf(exact.field(name)), rounding, name);
  }
});

test.each(BACK_ENDS)('a signal that is changed in mid-pulse leaves no drift on $name', async (backEnd) => {
  const changes = [{ step: 133, set: { 'sources.s.signal.amplitude': 3, 'sources.s.signal.frequency': 0.06 } }];
  const sources = { s: pointSource([5.3], ricker(0.05, { delay: 30 })) };
  const field = (await runWaves(backEnd, box([41], 20_000, { sources, changes }))).field('all');
  const [, first, ...later] = meansOf(field);
  // The rate that the first signal had pumped in would raise the mean by hundreds.
  expect(largest(later.map((each) => each - first))).toBeLessThan(20_000 * CPU.epsilon * largest(field.values));
});

test('a sine with its usual ramp does not pump a rigid box up', async () => {
  const sources = { s: pointSource([7], { kind: 'sine', frequency: 0.05 }) };
  const results = await runWaves(CPU_F64, box([41], 80_000, { sources }));
  // The mean swings by s / (ω² L) with the source. A push left by the ramp would add that many times over.
  expect(largest(meansOf(results.field('all')).map(Math.abs))).toBeLessThan(1.05 / ((2 * Math.PI * 0.05) ** 2 * 40));
});
