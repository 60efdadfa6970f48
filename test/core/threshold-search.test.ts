import { describe, expect, test } from 'vitest';
import { estimate } from '../../src/core/experiment/estimate';
import { DIVERGED } from '../../src/core/study/bisection';
import { studyOf } from '../../src/core/study/studies';
import { cells } from '../support/experiments';
import { load } from '../support/problems';

const AMPLITUDE = 'stimuli.drive.amplitude';
const SEARCH = { path: AMPLITUDE, from: 0, to: 10, measure: 'cells.spike_count', within: 1e-6 };

/** Searches with a formula in place of a solver, and gives the columns of threshold.csv. */
function searchAll(threshold, measure, { sweep, filling = 1, most = Infinity } = {}) {
  const study = studyOf(load(cells({ threshold: { ...SEARCH, ...threshold }, sweep })));
  let rounds = 0;
  for (let round; (round = study.ask({ filling, most })); rounds++)
    study.tell(
      round,
      round.values[0].map((value, trial) => measure(value, round.points[trial])),
    );
  return { ...study.conclude(), rounds };
}

function search(threshold, measure) {
  const { columns, answer, warnings } = searchAll(threshold, measure);
  const [reached, status, below, level, crossings, cause] = Object.values(columns).map((column) => column[0]);
  return { reached, status, below, level, crossings, cause, answer, warnings };
}

describe('a search', () => {
  test.each([
    ['rising', {}, (x) => x / Math.PI, Math.PI],
    ['falling', {}, (x) => Math.PI / x, Math.PI],
    ['from the high end', { from: 10, to: 0 }, (x) => x / Math.PI, Math.PI],
    ['on a log scale', { from: 1e-3, to: 1e3, scale: 'log' }, (x) => x / 0.02, 0.02],
    ['to halfway', { measure: 'cells.rate' }, (x) => x * x, Math.sqrt(50)],
    ['where the measure begins', {}, (x) => (x > Math.E ? 5 : NaN), Math.E],
    ['past the digits of a number', { within: 1e-29 }, (x) => x / Math.PI, Math.PI],
  ])('closes in, %s', (_, more, measure, expected) => {
    const { status, below, reached, level } = search(more, measure);
    expect([status, measure(below) >= level, measure(reached) >= level]).toEqual(['found', false, true]);
    for (const end of [below, reached]) expect(Math.abs(end - expected)).toBeLessThanOrEqual(1e-6);
  });

  test('ends at neighbouring whole numbers, and counts the crossings', () => {
    const sizes = { path: 'populations.cells.size', from: 1, to: 1000, within: undefined };
    const found = search(sizes, (n) => Number(n >= 317 && n < 800));
    expect(found).toMatchObject({ below: 316, reached: 317, crossings: 2 });
    expect(found.answer).toContain('the first of 2 crossings');
  });

  test.each([
    ['beyond the crossing', {}, (x) => x > 8],
    ['at every value of the first round but one', { to: 1e4 }, (x) => x > 8],
    ['at the start', { from: 1e4, to: 0 }, (x) => x > 8],
    ['at both ends', { from: -1e4, to: 1e4 }, (x) => Math.abs(x) > 8],
  ])('goes on past runs that diverge %s', (_, more, diverges) => {
    const { status, reached } = search(more, (x) => (diverges(x) ? DIVERGED : x / Math.PI));
    expect(status).toBe('found');
    expect(Math.abs(reached - Math.PI)).toBeLessThanOrEqual(1e-6);
  });

  test.each([
    ['not reached', 'stays below 1 across the whole span with 0.5 at most', (x) => x / 20],
    ['not reached', 'is 0 across the whole span', () => 0],
    ['not reached', 'has no value anywhere', () => NaN],
    ['already reached', 'already at the start of the span (0 uA/cm2)', (x) => x + 2],
    ['already reached', 'already at the start of the span', (x) => (x > 8 ? DIVERGED : 3)],
    ['diverged', 'diverges at 2 uA/cm2', (x) => (x > 2 ? DIVERGED : x / Math.PI)],
    ['diverged', 'diverges at 0 uA/cm2', () => DIVERGED],
  ])('without a crossing ends as "%s": %s', (status, words, measure) => {
    const cause = expect.stringContaining(words);
    expect(search({}, measure)).toMatchObject({ reached: NaN, status, cause, answer: undefined, warnings: [cause] });
  });

  test('finds the same however its trials are put into rounds, even where the measure is ragged', () => {
    const ragged = (x, point) => Number(x + 0.3 * Math.sin(1e3 * x) > 2 + point);
    const sweep = { temperature: [5, 6, 7, 8, 9] };
    const [plain, wide, narrow] = [{}, { filling: 1e4 }, { filling: 40, most: 20 }].map((limits) =>
      searchAll({}, ragged, { sweep, ...limits }),
    );
    expect(plain.columns.status).toEqual(Array(5).fill('found'));
    expect([wide.columns, narrow.columns]).toEqual([plain.columns, plain.columns]);
    expect(wide.rounds).toBeLessThan(plain.rounds / 4);
  });
});

test('the estimate counts the trials of a search', () => {
  const { rounds } = searchAll({}, (x) => x / Math.PI);
  const solves = estimate(load(cells({ threshold: SEARCH }))).work / estimate(load(cells())).work;
  // A scan of 17 values, one trial in each later round, and the run at the threshold.
  expect(Math.abs(solves - (17 + (rounds - 1) + 1))).toBeLessThanOrEqual(1);
});

test.each([
  [{ path: 'stimuli.drive.amplitud' }, /threshold\.path.*amplitude/s],
  [{ to: 0 }, /threshold\.to.*two different ends/],
  [{ to: '1 ms' }, /threshold\.to/],
  [{ scale: 'log' }, /threshold\.scale.*neither zero/],
  [{ within: 0 }, /threshold\.within.*above 0/],
  [{ measure: 'cells.spikes' }, /threshold\.measure.*spike_count/],
  [{ measure: 'cells.latency' }, /threshold\.measure.*record\.timing/],
  [{ path: 'temperature' }, /threshold\.path.*The sweep sets temperature too/],
])('a search with %j is refused', (more, message) => {
  expect(() => load(cells({ threshold: { ...SEARCH, ...more }, sweep: { temperature: [6, 7] } }))).toThrow(message);
});
