import { describe, expect, test } from 'vitest';
import { Scope } from '../../src/core/experiment/scope';
import { distanceBetween, positionsOf } from '../../src/core/neuron/network/layout';
import { wiringOf } from '../../src/core/neuron/network/wiring';
import { estimateWiring } from '../../src/core/neuron/network/wiring/estimate';
import { deviation, mean } from '../support/numbers';
import { EXP, GAP, rowsOf, wired } from '../support/wiring';

const KINDS = ['line', 'ring', 'grid', 'cube', 'scatter'];
const sum = (values) => values.reduce((a, b) => a + b, 0);
const variance = (values) => deviation(values) ** 2;
const placed = (size, layout?, keys?) =>
  positionsOf(wired({ a: { size, layout } }, { connect: { kind: 'all' } }, keys), 'a');
const random = (probability) => ({ connect: { kind: 'random', probability } });
const pairs = (scope) =>
  rowsOf(wiringOf(scope, 'p'))
    .map(([source, target]) => `${source}${target}`)
    .join(' ');

describe('layouts', () => {
  test('the default is a square grid about 0, and a line lies about its centre', () => {
    expect([...placed(4)]).toEqual([-10, -10, 0, 10, -10, 0, -10, 10, 0, 10, 10, 0]);
    expect([...placed(2, { kind: 'line', spacing: 4, center: [1, 2, 3] })]).toEqual([-1, 2, 3, 3, 2, 3]);
  });

  test('neighbours on a ring are one spacing apart, and 27 cells fill a cube', () => {
    const ring = placed(7, { kind: 'ring', spacing: 5 });
    for (let i = 0; i < 7; i++) expect(distanceBetween(ring, i, ring, (i + 1) % 7)).toBeCloseTo(5, 12);
    expect([...placed(27, { kind: 'cube' }).subarray(-3)]).toEqual([20, 20, 20]);
  });

  test('a scatter fills its cube, and follows the seed', () => {
    const positions = [...placed(1000, { kind: 'scatter' })];
    expect(Math.max(...positions.map(Math.abs))).toBeLessThan(100);
    expect(variance(positions) / (200 ** 2 / 12)).toBeCloseTo(1, 1);
    expect([...placed(1000, { kind: 'scatter' }, { seed: 2 })]).not.toEqual(positions);
  });
});

describe('rules', () => {
  const three = { a: { size: 3 }, b: { size: 3 } };
  test.each([
    [{ connect: { kind: 'all' } }, '01 02 10 12 20 21'],
    [{ connect: { kind: 'all', self: true } }, '00 01 02 10 11 12 20 21 22'],
    [{ connect: { kind: 'all', self: true }, synapse: GAP }, '01 02 12'],
    [{ connect: { kind: 'all' }, synapse: GAP, to: 'b' }, '00 01 02 10 11 12 20 21 22'],
    [{ connect: { kind: 'oneToOne' }, to: 'b' }, '00 11 22'],
    [random(0), ''],
  ])('%j joins %s', (projection, expected) => {
    const scope = wired(three, projection);
    expect(pairs(scope)).toBe(expected);
    const { starts, targets } = wiringOf(scope, 'p');
    expect(estimateWiring(scope, 'p')).toEqual({
      count: targets.length,
      bytes: starts.byteLength + targets.byteLength,
      longestDelay: 0,
      warnings: [],
    });
  });

  test.each([
    [{ a: { size: 3 }, b: { size: 4 } }, { connect: { kind: 'oneToOne' }, to: 'b' }, /"a" has 3 cells and "b" has 4/],
    [three, { connect: { kind: 'oneToOne' }, synapse: GAP }, /to itself/],
    [{ a: { size: 1e5 } }, { connect: { kind: 'all' } }, /limit is 1,000,000,000/],
    [{ a: { size: 1e6 } }, { connect: { kind: 'distance', range: 1000 } }, /Lower "range"/],
  ])('a survey refuses %j %j', (populations, projection, message) => {
    expect(() => estimateWiring(wired(populations, projection), 'p')).toThrow(message);
  });

  test('random degrees are binomial, with no pair twice and no cell to itself', () => {
    const rows = rowsOf(wiringOf(wired({ a: { size: 2001 } }, random(0.05)), 'p'));
    expect(new Set(rows.map(([s, t]) => 2001 * s + t)).size).toBe(rows.length);
    expect(rows.some(([s, t]) => s === t || t > 2000)).toBe(false);
    for (const end of [0, 1]) {
      const degrees = new Array(2001).fill(0);
      for (const row of rows) degrees[row[end]]++;
      expect(Math.abs(mean(degrees) - 100)).toBeLessThan(4 * Math.sqrt(95 / 2001));
      expect(Math.abs(variance(degrees) / 95 - 1)).toBeLessThan(4 * Math.sqrt(2 / 2001));
    }
  });

  test('a random gap junction is drawn once for a pair', () => {
    const rows = rowsOf(wiringOf(wired({ a: { size: 401 } }, { ...random(0.1), synapse: GAP }), 'p'));
    expect(rows.every(([s, t]) => s < t)).toBe(true);
    expect(Math.abs(rows.length - 8020)).toBeLessThan(4 * Math.sqrt(8020));
  });

  test.each(KINDS)('`within` finds just the pairs in range, in a %s', (kind) => {
    for (const [to, range] of [
      ['a', 20],
      ['a', 65],
      ['b', 31],
    ] as const) {
      const populations = { a: { size: 200, layout: { kind } }, b: { size: 150, layout: { kind, center: [7, 9, 4] } } };
      const scope = wired(populations, { to, connect: { kind: 'distance', range }, speed: 0.1 });
      const [sources, targets] = [positionsOf(scope, 'a'), positionsOf(scope, to)];
      const expected: number[][] = [];
      for (let s = 0; s < 200; s++) {
        for (let t = 0; t < targets.length / 3; t++) {
          const distance = distanceBetween(sources, s, targets, t);
          if (distance < range + 1e-9 && (to === 'b' || s !== t)) expected.push([s, t, distance / 100]);
        }
      }
      expect(rowsOf(wiringOf(scope, 'p'))).toEqual(expected);
      const { count, longestDelay } = estimateWiring(scope, 'p');
      expect(count).toBeGreaterThanOrEqual(expected.length);
      expect(expected.every((row) => row[2] <= longestDelay)).toBe(true);
    }
  });

  const profiles = { gaussian: (d) => Math.exp((-d * d) / 2), exponential: (d) => Math.exp(-d) };
  test.each(KINDS.flatMap((kind) => Object.keys(profiles).map((profile) => [profile, kind])))(
    'connections follow the %s profile in a %s',
    (profile, kind) => {
      const size = 1200;
      const connect = { kind: 'distance', range: 30, profile, probability: 0.7 };
      const scope = wired({ a: { size, layout: { kind } } }, { connect });
      const positions = positionsOf(scope, 'a');
      const ranges = (s, t) => distanceBetween(positions, s, positions, t) / 30;
      const [expected, found] = [new Float64Array(8), new Float64Array(8)];
      for (let s = 0; s < size; s++) {
        for (let t = 0; t < s; t++) {
          const d = ranges(s, t);
          expected[Math.min(Math.floor(d), 7)] += 2 * 0.7 * profiles[profile](d);
        }
      }
      for (const [s, t] of rowsOf(wiringOf(scope, 'p'))) found[Math.min(Math.floor(ranges(s, t)), 7)]++;
      expected.forEach((count, i) => expect(Math.abs(found[i] - count)).toBeLessThan(4 * Math.sqrt(count) + 1));
      const { count } = estimateWiring(scope, 'p');
      expect(count).toBeGreaterThan(sum(found));
      expect(count).toBeLessThan(3 * sum(found));
    },
  );
});

describe('spreads', () => {
  const many = { a: { size: 300 } };
  const spread = { weight: { kind: 'uniform', min: 1, max: 3 }, delay: { kind: 'normal', mean: 0.5, sd: 1 } };

  test('each connection has a draw, within range, and stays as it is without the spread', () => {
    const scope = wired(many, { ...random(0.3), ...spread });
    const { strengths, delays, starts, targets } = wiringOf(scope, 'p');
    expect(targets).toEqual(wiringOf(wired(many, random(0.3)), 'p').targets);
    expect(mean([...strengths])).toBeCloseTo(2, 1);
    expect(variance([...strengths])).toBeCloseTo(1 / 3, 1);
    // The mean of a normal distribution cut half a standard deviation below its centre.
    expect(mean([...delays])).toBeCloseTo(1.009, 1);
    const { longestDelay, bytes } = estimateWiring(scope, 'p');
    expect(delays.every((delay) => delay >= 0 && delay <= longestDelay)).toBe(true);
    expect(bytes).toBeGreaterThan(sum([starts, targets, strengths, delays].map((array) => array.byteLength)));
  });

  test('a range runs across the sources', () => {
    const projection = { connect: { kind: 'oneToOne' }, weight: { from: 1, to: 2 }, delay: { from: 4, to: 0 } };
    expect(rowsOf(wiringOf(wired({ a: { size: 3 } }, projection), 'p')).join(' ')).toBe('0,0,1,4 1,1,1.5,2 2,2,2,0');
  });

  test.each([random(0.1), { connect: { kind: 'distance', range: 30, profile: 'gaussian' } }])(
    'a stride keeps the rows of the whole: %j',
    (rule) => {
      const scope = wired(many, { ...rule, ...spread, speed: 1 });
      expect(rowsOf(wiringOf(scope, 'p', 0, 7))).toEqual(rowsOf(wiringOf(scope, 'p')).filter(([s]) => s % 7 === 0));
    },
  );
});

describe('sharing', () => {
  const some = { a: { size: 50 } };
  const distinct = (projection, sweep) => {
    const scope = wired(some, projection, { sweep });
    return new Set(Array.from(scope.points, (point) => wiringOf(scope, 'p', point))).size;
  };

  test('points share a wiring unless a value that matters differs', () => {
    expect(distinct(random(0.1), { 'projections.p.weight': [1, 2], 'projections.p.delay': [1, 2] })).toBe(1);
    expect(distinct(random(0.1), { seed: [1, 2, 3], temperature: [5, 6] })).toBe(3);
    expect(distinct({ connect: { kind: 'all' }, weight: { from: 1, to: 2 } }, { seed: [1, 2] })).toBe(1);
    expect(distinct({ connect: { kind: 'distance', range: 30 } }, { seed: [1, 2] })).toBe(1);
    expect(distinct({ connect: { kind: 'all' }, weight: { kind: 'uniform', min: 1, max: 2 } }, { seed: [1, 2] })).toBe(
      2,
    );
  });

  test('another reading, with other projections, gives the same object', () => {
    const projections = { q: { from: 'a', to: 'a', synapse: EXP, weight: 1, ...random(0.1) } };
    const scope = wired(some, random(0.1), { projections });
    expect(wiringOf(scope, 'p')).toBe(wiringOf(wired(some, random(0.1)), 'p'));
    expect(wiringOf(scope, 'q').targets).not.toEqual(wiringOf(scope, 'p').targets);
  });

  test('a survey covers every point, and a point is the same alone', () => {
    const sweep = { 'projections.p.connect.probability': [0.1, 0.9], 'projections.p.speed': [1, 0.01] };
    const scope = wired(some, { ...random(0.1), speed: 1 }, { sweep });
    const { count, longestDelay } = estimateWiring(scope, 'p');
    for (const point of scope.points) {
      const wiring = wiringOf(scope, 'p', point);
      expect(wiring.targets.length).toBeLessThanOrEqual(count);
      expect(wiring.delays?.every((delay) => delay <= longestDelay)).toBe(true);
      expect(wiringOf(new Scope(scope.experiment, Uint32Array.of(point)), 'p')).toBe(wiring);
    }
  });
});
