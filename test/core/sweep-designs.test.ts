import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { axisValue } from '../../src/core/experiment/axes';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { filesNamed, loadExperiment } from '../../src/core/models';
import { cells, step } from '../support/experiments';
import { range } from '../support/numbers';
import { load, problemsOf } from '../support/problems';

const AMPLITUDE = 'stimuli.drive.amplitude';
const GNA = 'populations.cells.cell.channels.na.gmax';
const SIZE = 'populations.cells.size';

const rowsOf = ({ experiment: { axes, points } }) =>
  range(points).map((point) => axes.map((axis) => axisValue(axis, point)));
const sampled = (samples) => load(cells({ sweep: { samples } })).experiment.axes.map(({ values }) => [...values]);
const fromCsv = (text, more = {}) =>
  loadExperiment(
    JSON.stringify(cells({ sweep: { points: { file: 'p.csv' } }, ...more })),
    [],
    inputsFrom({ 'p.csv': new TextEncoder().encode(text) }),
  );

test('repeats count up from the seed, at each point of the other axes', () => {
  expect(rowsOf(load(cells({ seed: 7, sweep: { temperature: [1, 2], repeats: 2 } })))).toEqual([
    [1, 7],
    [1, 8],
    [2, 7],
    [2, 8],
  ]);
});

describe('samples', () => {
  test('put one point in each part of each span', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 200 }), fc.nat(), (count, seed) => {
        const spans = { [GNA]: { from: 180, to: 60 }, [AMPLITUDE]: { from: 0.1, to: 100, scale: 'log' } };
        const [linear, log] = sampled({ count, seed, spans });
        const parts = (shares) => shares.map((share) => Math.floor(share * count)).sort((a, b) => a - b);
        expect(parts(linear.map((value) => (value - 60) / 120))).toEqual(range(count));
        expect(parts(log.map((value) => (Math.log10(value) + 1) / 3))).toEqual(range(count));
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('follow their seed, and not each other', () => {
    const span = { from: 0, to: 1 };
    const [a, b] = sampled({ count: 2000, spans: { [GNA]: span, [AMPLITUDE]: span } });
    const correlation = (x, y) => (12 * x.reduce((sum, value, i) => sum + (value - 0.5) * (y[i] - 0.5), 0)) / x.length;
    const [other] = sampled({ count: 2000, seed: 2, spans: { [GNA]: span } });
    for (const x of [b, other, a.toSorted()]) expect(Math.abs(correlation(a, x))).toBeLessThan(3.5 / Math.sqrt(2000));
    expect(sampled({ count: 2000, seed: 1, spans: { [AMPLITUDE]: span } })).toEqual([b]);
  });

  test('give whole numbers equally often, and points of one size share a shape', () => {
    const samples = { count: 12, spans: { [SIZE]: { from: 2, to: 4 }, [GNA]: { from: 0, to: 1 } } };
    const loaded = load(cells({ sweep: [{ steps: [5, 6] }, { samples }, { repeats: 2 }] }));
    const rows = rowsOf(loaded);
    expect(loaded.launchGroups.map(({ points }) => points.length)).toEqual([8, 8, 8, 8, 8, 8]);
    for (const { points, resources } of loaded.launchGroups)
      for (const point of points) expect(rows[point].slice(0, 2)).toEqual([resources.steps, resources.nodes]);
  });
});

describe('points from a file', () => {
  test.each([
    `${GNA},${AMPLITUDE}_nA\n120,0.05\n90,0.08\n`,
    'na.gmax (S/cm²);Amplitude [pA]\r\n0,12;50\r\n0,09;80\r\n',
    'NA.GMAX_MS/CM2\tDRIVE.AMPLITUDE_PA\n120\t50\n90\t80\n',
    'na.gmax,amplitude\n120,50 pA\n90,0.08 nA\n',
    `point,${GNA}_mS/cm2,${AMPLITUDE}_nA,status,cells.rate_Hz,cause\n4,120,0.05,ok,20,\n9,90,0.08,diverged,,x\n`,
  ])('are read from %j', (text) => {
    const loaded = fromCsv(text);
    expect(loaded.experiment.axes.map(({ path, unit }) => [path, unit])).toEqual([
      [GNA, 'mS/cm2'],
      [AMPLITUDE, 'nA'],
    ]);
    expect(rowsOf(loaded)).toEqual([
      [120, 0.05],
      [90, 0.08],
    ]);
  });

  test('make a grid with other axes, in shapes of unequal size', () => {
    const sweep = [{ points: { file: 'p.csv' } }, { temperature: [1, 2] }];
    const { launchGroups } = fromCsv('size,amplitude\n3,1\n5,2\n3,3\n', { sweep });
    expect(launchGroups.map(({ points, resources }) => [resources.nodes, ...points])).toEqual([
      [3, 0, 1, 4, 5],
      [5, 2, 3],
    ]);
    expect([...filesNamed(cells({ sweep }))]).toEqual([['sweep.0.points.file', 'p.csv']]);
  });

  test.each([
    ['gmax\n1\n', /may mean .*na\.gmax or .*k\.gmax/],
    ['amplitde\n1\n', /names no numeric key\. Did you mean "amplitude"/],
    ['amplitude_mV\n1\n', /Line 2, column "amplitude_mV": .* is a voltage/],
    ['amplitude (furlong)\n1\n', /not a known unit/],
    ['na.gmax\n1\n\n-2\n', /Line 4, column "na.gmax": -2 mS\/cm2 is too small/],
    ['amplitude\n1\n1 nA\n', /Line 3.*another kind of quantity/],
    ['temperature,na.gmax\n1,2\n3,high\n', /Line 3/],
    ['temperature,Temperature\n1,2\n', /already sets temperature/],
    ['point\n1\n', /from 1 to 64 columns/],
  ])('%j is refused', (text, message) => {
    expect(() => fromCsv(text)).toThrow(message);
  });

  test('need a unit where the experiment has another than the usual one', () => {
    expect(() => fromCsv('amplitude\n1\n', { drive: step('0.1 nA') })).toThrow(/Line 2.*ambiguous/);
  });
});

test.each([
  [{ repeats: 0 }, 'sweep.repeats', 'at least 1'],
  [{ repeat: 3 }, 'sweep.repeat', 'Did you mean "repeats"?'],
  [{ seed: [1], repeats: 2 }, 'sweep.repeats', 'already sets seed'],
  [{ samples: { spans: {} } }, 'sweep.samples', 'Add "count"'],
  [{ samples: { count: 2, spans: {} } }, 'sweep.samples.spans', 'from 1 to 64'],
  [{ samples: { count: 2, spans: { seed: { from: 1 } } } }, 'sweep.samples.spans.seed', 'Add "to"'],
  [{ repeats: 1001, samples: { count: 1000, spans: { dt: { from: 1, to: 1 } } } }, 'sweep.samples', 'The limit is'],
  [{ points: 'p.csv' }, 'sweep.points', '{"file": "p.csv"}'],
  [{ points: { file: 'p.csv' } }, 'sweep.points.file', 'Cannot use "p.csv"'],
])('the sweep %j is refused', (sweep, path, message) => {
  expect(problemsOf(cells({ sweep }))).toMatchObject([{ path, message: expect.stringContaining(message) }]);
});
