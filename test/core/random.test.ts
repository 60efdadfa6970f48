import { expect, test } from 'vitest';
import { normal, streamOf, threefry, uniform } from '../../src/core/random';
import { deviation, expectWithin, mean, range } from '../support/numbers';

// Random123's known answers for threefry2x32 with 13 rounds: counter, key, result.
test.each([
  [
    [0, 0],
    [0, 0],
    [0x9d1c5ec6, 0x8bd50731],
  ],
  [
    [0xffffffff, 0xffffffff],
    [0xffffffff, 0xffffffff],
    [0xfd36d048, 0x2d17272c],
  ],
  [
    [0x243f6a88, 0x85a308d3],
    [0x13198a2e, 0x03707344],
    [0xba3e4725, 0xf27d669e],
  ],
])('Threefry gives the known answer for the counter %j', (counter, key, result) => {
  expect(threefry(...key, ...counter)).toEqual(result);
});

test('a stream is the FNV-1a hash of its name', () => {
  expect(['', 'a', 'foobar'].map((name) => streamOf(name) >>> 0)).toEqual([0x811c9dc5, 0xe40c292c, 0xbf9cf968]);
});

const count = 100_000;
const slack = 4 / Math.sqrt(count);

test('uniform draws fill the open unit interval evenly', () => {
  const draws = range(count)
    .map((i) => uniform(1, 2, i, 0))
    .sort((a, b) => a - b);
  expect(draws[0]).toBeGreaterThan(0);
  expect(draws.at(-1)).toBeLessThan(1);
  // Kolmogorov's bound at the level of 0.1%.
  expectWithin(
    draws,
    range(count).map((i) => (i + 0.5) / count),
    1.95 / Math.sqrt(count),
  );
});

test('normal draws have the moments and tails of a standard normal', () => {
  const draws = range(count).map((i) => normal(1, 2, 0, i));
  expectWithin([mean(draws), deviation(draws)], [0, 1], slack);
  expectWithin(mean(draws.map((x) => Number(Math.abs(x) > 1.959964))), 0.05, slack * Math.sqrt(0.05 * 0.95));
});
