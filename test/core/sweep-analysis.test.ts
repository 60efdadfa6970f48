import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { axisValue } from '../../src/core/experiment/axes';
import { evenSteps } from '../../src/core/experiment/spans';
import { curvesOf, sweepAxesOf, meansOver, overRepeats, planeOf } from '../../src/renderer/results/sweep/charts/slices';
import { finerSweep } from '../../src/renderer/results/sweep/charts/finer';
import { sortedRows } from '../../src/renderer/results/sweep/charts/radix-sort';
import { cells } from '../support/experiments';
import { range } from '../support/numbers';
import { load } from '../support/problems';

const AMPLITUDE = 'stimuli.drive.amplitude';
const SIZE = 'populations.cells.size';
const experimentOf = (sweep) => load(cells({ sweep })).experiment;

test('rows sort as a stable sort has them, with missing values last', async () => {
  const key = fc.oneof(fc.double(), fc.integer({ min: -2, max: 2 }), fc.constant(NaN));
  await fc.assert(
    fc.asyncProperty(fc.array(key, { minLength: 1, maxLength: 200 }), fc.boolean(), async (keys, descending) => {
      const known = range(keys.length).filter((i) => !Number.isNaN(keys[i]));
      known.sort((a, b) => (descending ? -1 : 1) * (Number(keys[a] > keys[b]) - Number(keys[a] < keys[b])));
      const missing = range(keys.length).filter((i) => Number.isNaN(keys[i]));
      expect([...(await sortedRows(keys.length, (i) => keys[i], descending))]).toEqual([...known, ...missing]);
    }),
    { seed: 1, numRuns: 60 },
  );
  const count = 300_007;
  const rows = await sortedRows(count, (i) => ((i * 7919) % count) / 3);
  expect(rows.every((row, i) => (row * 7919) % count === i)).toBe(true);
});

test('steps on a log scale are rounded to 13 digits', () => {
  const end = fc.double({ min: 1e-20, max: 1e20, noNaN: true });
  fc.assert(
    fc.property(end, end, (from, to) => {
      const wanted = range(101).map((i) => Number((from * (to / from) ** (i / 100)).toPrecision(13)));
      expect([...evenSteps({ from, to, log: true }, 101)]).toEqual([from, ...wanted.slice(1, -1), to]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

describe('cuts', () => {
  const samples = {
    count: 4,
    spans: { temperature: { from: 0, to: 20 }, [AMPLITUDE]: { from: 1, to: 100, scale: 'log' } },
  };
  const experiment = experimentOf([{ repeats: 3 }, { samples }, { [SIZE]: [1, 50, 100] }]);
  const design = sweepAxesOf(experiment.axes);
  const [temperature, amplitude, size] = design.free;

  test('average the repeats that have a value', async () => {
    const values = new Float64Array(36).fill(NaN);
    [values[5], values[29]] = [1, 4];
    const results = { ...experiment, measures: ['m'], values };
    expect(overRepeats(results, 0, design.repeats, 5)).toEqual({ mean: 2.5, deviation: Math.sqrt(4.5) });
    const means = await meansOver(planeOf(design, size, temperature, {}), results, 0, design.repeats);
    expect([...means]).toEqual(range(12).map((entry) => (entry === 5 ? 2.5 : NaN)));
  });

  test('give a curve for each value of the other dimensions', () => {
    expect(curvesOf(design, amplitude)).toMatchObject({ starts: [0, 1, 2], dotted: true });
    expect(curvesOf(design, size)).toMatchObject({ starts: [0, 3, 6, 9], dotted: false });
  });

  test('make a finer sweep of a box, at the held values and with the same repeats', () => {
    const plane = planeOf(design, temperature, amplitude, { [size.dimension]: 1 });
    expect(range(plane.count).map((entry) => axisValue(size, plane.pointAt(entry)))).toEqual([50, 50, 50, 50]);
    const [seeds, warm, driven, held] = experimentOf(finerSweep(experiment, plane, { x: [6, 9], y: [4, 8] })).axes;
    expect([[...seeds.values], [...held.values], driven.log]).toEqual([[1, 2, 3], [50], true]);
    expect([warm.values.every((v) => v > 6 && v < 9), driven.values.every((v) => v > 4 && v < 8)]).toEqual([
      true,
      true,
    ]);
  });

  test('keep whole numbers whole in a finer sweep', () => {
    const grid = experimentOf({ [SIZE]: [1, 50, 100], temperature: [0, 10] });
    const plane = planeOf(sweepAxesOf(grid.axes), ...grid.axes, {});
    const { axes } = experimentOf(finerSweep(grid, plane, { x: [-20, 3.3], y: [2.00123, 6.0004] }));
    expect(axes.map(({ values }) => [...values])).toEqual([
      [1, 2, 3],
      [2, 3, 4, 5, 6],
    ]);
  });
});
