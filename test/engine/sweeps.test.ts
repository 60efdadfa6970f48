import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU } from '../support/engine';
import { cells, PASSIVE, probe, step } from '../support/experiments';
import { range } from '../support/numbers';
import { rowsOfPoint } from '../support/results';

const probes = { v: probe('v'), n: probe('k.n', 'all') };

/** A noisy, uneven population: every way in which a lane could mistake its point or cell shows. */
function varied({ amplitude = 10, size = 3, gK = 36, ...rest }) {
  const cell = { preset: 'squid', v0: { kind: 'normal', mean: -65, sd: 2 }, channels: { k: { gmax: 'gK' } } };
  return {
    ...cells({ size, cell, duration: 10, sampleInterval: 1, parameters: { gK }, probes, ...rest }),
    stimuli: { drive: step(amplitude), noise: { kind: 'noise', target: 'cells', sd: 2 } },
  };
}
const PATHS = { amplitude: 'stimuli.drive.amplitude', size: 'populations.cells.size', gK: 'parameters.gK' };

const GRIDS = [
  { amplitude: [8, 16], temperature: [6.3, 12], gK: [30, 40] },
  { seed: [1, 2, 3] },
  { amplitude: [8, 16], size: [1, 5, 18] },
  { amplitude: [8, 16], dt: [0.025, 0.01] },
  { amplitude: [8, 16], duration: [7, 4] },
  { size: [2, 3], amplitude: [8, 16], sampleInterval: [0.5, 2] },
];

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test.each(GRIDS.map((grid) => [Object.keys(grid).join(' × '), grid]))(
    'each point of %s has the bytes of its single run',
    async (_, grid) => {
      const axes = Object.entries(grid);
      const swept = await run(varied({ sweep: axes.map(([key, values]) => ({ [PATHS[key] ?? key]: values })) }));
      const points = axes.reduce(
        (earlier, [key, values]) => earlier.flatMap((point) => values.map((value) => ({ ...point, [key]: value }))),
        [{}],
      );
      expect(swept.table('summary').rows).toHaveLength(points.length);
      for (const [point, values] of points.entries()) {
        const single = await run(varied(values));
        expect(rowsOfPoint(swept.table('summary'), point)).toEqual([
          [...Object.values(values).map(String), ...rowsOfPoint(single.table('summary'), 0)[0]],
        ]);
        for (const name of ['spikes', 'traces', 'probes/n'])
          expect(rowsOfPoint(swept.table(name), point), name).toEqual(rowsOfPoint(single.table(name), 0));
      }
      for (const name of ['summary', 'spikes', 'traces', 'probes/n', 'timings']) {
        const order = swept.table(name).numbers('point');
        expect(order, name).toEqual(order.toSorted((a, b) => a - b));
      }
    },
  );

  test('a point that diverges is marked with its time and cause, and the rest finish', async () => {
    // A capacitor that gains 3 mV a step passes 1000 mV from -64 in its 355th.
    const experiment = (sweep) =>
      cells({
        size: 2,
        duration: 5,
        cell: { v0: -64 },
        probes: { v: probe('v') },
        sweep: { 'stimuli.drive.amplitude': sweep },
      });
    const results = await run(experiment([20, 300, 30, -1e30]));
    const summary = results.table('summary');
    expect(summary.text('status')).toEqual(['ok', 'diverged', 'ok', 'diverged']);
    expect(summary.text('stopped_at_ms')).toEqual(['', '3.55', '', '0.01']);
    expect(summary.text('cells.spike_count')).toEqual(['2', '', '2', '']);
    expect(summary.text('cause')[1]).toMatch(/voltage of cell 0 in cells left the range/);
    expect(results.record()).toMatchObject({ state: 'complete with failures', points: { total: 4, failed: 2 } });

    const traces = results.table('traces');
    expect(traces.where('point', 1).text('time_ms').at(-1)).toBe('3.54');
    expect(traces.numbers('v_mV').every((v) => Math.abs(v) <= 1000)).toBe(true);
    expect(rowsOfPoint(traces, 2)).toEqual(rowsOfPoint((await run(experiment([30]))).table('traces'), 0));
  });

  test('a formula that becomes undefined diverges, and its neighbours are unharmed', async () => {
    const odd = { gmax: 0.001, reversal: 0, gates: { x: { inf: 'sqrt(v + 110) / 20', tau: 1 } } };
    const cell = { channels: { ...PASSIVE.channels, odd } };
    const results = await run(cells({ cell, sweep: { 'stimuli.drive.amplitude': [0, -40, 5] } }));
    expect(results.table('summary').text('status')).toEqual(['ok', 'diverged', 'ok']);
  });
});

test('summary.csv names each axis with its unit, and has short decimals', async () => {
  const sweep = {
    'stimuli.drive.amplitude': { from: '1 pA', to: '0.1 nA', count: 3, scale: 'log' },
    'populations.cells.cell.channels.na.q10': { from: 0.1, to: 0.4, count: 4 },
  };
  const summary = (await CPU.run(cells({ duration: 1, sweep }))).table('summary');
  expect(summary.header.slice(0, 4)).toEqual([
    'point',
    'stimuli.drive.amplitude_nA',
    'populations.cells.cell.channels.na.q10',
    'status',
  ]);
  expect(summary.rows.map((row) => row.slice(1, 3).join(' '))).toEqual(
    ['0.001', '0.01', '0.1'].flatMap((current) => ['0.1', '0.2', '0.3', '0.4'].map((q10) => `${current} ${q10}`)),
  );
});

test('a sweep of 100 × 100 reports every point once, with its own count', async () => {
  const sweep = {
    'populations.cells.cell.v0': { from: -99.5, to: -0.5, count: 100 },
    'stimuli.drive.amplitude': { from: 1, to: 100, count: 100 },
  };
  const reported = [];
  const results = await CPU.run(cells({ duration: 1, cell: {}, sweep }), {
    onResults: ({ points }) => reported.push(...points),
  });
  expect(reported.sort((a, b) => a - b)).toEqual(range(10_000));
  expect(results.table('summary').numbers('cells.spike_count')).toEqual(
    range(100).flatMap((row) => range(100).map((column) => Number(row - 99.5 + column + 1 > 0))),
  );
});
