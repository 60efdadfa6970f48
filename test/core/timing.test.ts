import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clock, samplesIn, stepOfSample } from '../../src/core/experiment/timing';
import { cells } from '../support/experiments';
import { range } from '../support/numbers';
import { load } from '../support/problems';

function timingOf(keys) {
  const { launchGroups, warnings } = load(cells(keys));
  const { dt, steps, sampleEvery } = launchGroups[0].resources;
  return [dt, steps, sampleEvery, warnings.map(({ path }) => path)];
}

test.each([
  [{ duration: 20 }, 0.01, 2000, 1, []],
  [{ steps: 7 }, 0.01, 7, 1, []],
  [{ duration: '0.3 s', dt: '25 µs', sampleInterval: 0.1 }, 0.025, 12_000, 4, []],
  [{ duration: 0.3, dt: 0.1 }, 0.1, 3, 1, []],
  [{ duration: 3, sampleInterval: 0.015 }, 0.0075, 400, 2, []],
  [{ duration: 1, sampleInterval: 0.004 }, 0.004, 250, 1, []],
  [{ duration: 1e6, sampleInterval: 0.025 }, expect.closeTo(0.025 / 3, 17), 12e7, 3, []],
  [{ duration: 1.004, dt: 0.01 }, 0.01, 100, 1, ['duration']],
  [{ duration: 1, dt: 0.01, sampleInterval: 0.026 }, 0.01, 100, 3, ['sampleInterval']],
  [{ duration: 10, dt: 0.5 }, 0.5, 20, 1, ['dt']],
])('%j has its step, length, sampling and warnings', (keys, ...expected) => {
  expect(timingOf(keys)).toEqual(expected);
});

test('a duration that the largest step divides gets exactly that step', () => {
  const wrong = range(300).filter((i) => timingOf({ duration: (i + 1) / 100 })[0] !== 0.01);
  expect(wrong).toEqual([]);
});

test('a chosen step divides the sample interval, and a whole number of samples draws no warning', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 1e6 }), (microseconds, samples) => {
      const every = Math.ceil(microseconds / 10);
      const [, ...rest] = timingOf({ duration: `${microseconds * samples} us`, sampleInterval: `${microseconds} us` });
      expect(rest).toEqual([every * samples, every, []]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('batches of any lengths take each sample once', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  fc.assert(
    fc.property(lengths, fc.integer({ min: 1, max: 20 }), (batches, sampleEvery) => {
      const timing = { dt: 1, steps: batches.reduce((sum, length) => sum + length), sampleEvery };
      let end = 0;
      const taken = batches.flatMap((length) => {
        const { first, count } = samplesIn(timing, end, (end += length));
        return range(count).map((i) => stepOfSample(timing, first + i));
      });
      expect(taken).toEqual(range(end + 1).filter((step) => step % sampleEvery === 0 || step === end));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('the time of a step is the decimal product', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 999 }),
      fc.integer({ min: 1, max: 6 }),
      fc.nat(2e9),
      (ticks, places, step) => {
        expect(clock(Number(`${ticks}e-${places}`))(step)).toBe(Number(`${ticks * step}e-${places}`));
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});
