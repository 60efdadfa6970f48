import { describe, expect, test } from 'vitest';
import { BACK_ENDS, GPU } from '../support/engine';
import { cells, probe, probesOf, step } from '../support/experiments';
import { expectWithin, range } from '../support/numbers';

const drive = step({ from: 8, to: 20 });

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test('probes of one cell, a list and all cells agree', async () => {
    const probes = { one: probe('v', 64), some: probe('v', [64, 0, 17]), all: probe('v', 'all'), n: probe('k.n', 17) };
    const results = await run(
      cells({ size: 65, duration: 5, sampleInterval: 1, drive, probes, sweep: { temperature: [6, 12] } }),
    );
    const [some, all] = [results.table('probes/some'), results.table('probes/all')];
    expect(results.table('traces').header).toEqual(['point', 'time_ms', 'one_mV', 'n']);
    expect(all.header).toEqual(['point', 'time_ms', 'cell', 'all_mV']);
    expect(all.rows.map((row) => row.slice(0, 3).join())).toEqual(
      range(2).flatMap((point) => range(6).flatMap((time) => range(65).map((cell) => [point, time, cell].join()))),
    );
    expect(new Set(all.where('time_ms', 1).text('all_mV')).size).toBe(130);
    expect(some.rows).toEqual(all.rows.filter(([, , cell]) => ['0', '17', '64'].includes(cell)));
    expect(results.table('traces').text('one_mV')).toEqual(all.where('cell', 64).text('all_mV'));
  });

  test('the last sample is at the end, and sampling leaves the values alone', async () => {
    const experiment = cells({ duration: 1, probes: probesOf({ v: 'v', m: 'na.m' }) });
    const every = (await run(experiment)).table('traces');
    const sparse = (await run({ ...experiment, sampleInterval: 0.3 })).table('traces');
    expect(every.numbers('time_ms')).toEqual(range(101).map((i) => i / 100));
    expect(sparse.rows).toEqual([0, 30, 60, 90, 100].map((i) => every.rows[i]));
    expect((await run({ ...experiment, sampleInterval: 50 })).table('traces').text('time_ms')).toEqual(['0', '1']);
  });

  test('spikes are in order of point, time, population and cell', async () => {
    const population = { size: 20, cell: 'squid' };
    const results = await run({
      ...cells({ sweep: { temperature: [6, 10, 8] } }),
      populations: { z: population, a: population, graded: population },
      stimuli: { z: step(10, { target: 'z' }), a: step(10, { target: 'a' }), graded: { ...drive, target: 'graded' } },
    });
    const spikes = results.table('spikes');
    const keys = spikes.rows.map(([point, name, cell, time]) =>
      [point, time, ['z', 'a', 'graded'].indexOf(name), cell].map(Number),
    );
    expect(spikes.header).toEqual(['point', 'population', 'cell', 'time_ms']);
    expect(keys.length).toBeGreaterThanOrEqual(3 * 60 * 2);
    expect(keys).toEqual(keys.toSorted((a, b) => a.map((key, i) => key - b[i]).find(Boolean) ?? 0));
  });

  test('a window limits the measures, even inside a step, and not the spike times', async () => {
    const experiment = cells({ size: 3, duration: 50, drive });
    const { rows } = (await run(experiment)).table('spikes');
    const times = rows.map((row) => Number(row[3]));
    const windows = [
      [times[2] - 1e-4, times[7] + 1e-4],
      [times[2] + 1e-4, times[7] - 1e-4],
      [10, 1000],
    ];
    for (const [from, to] of windows) {
      const results = await run({ ...experiment, record: { window: [from, to] } });
      const count = times.filter((time) => time > from && time <= to).length;
      const summary = results.table('summary');
      expect(summary.numbers('cells.spike_count')).toEqual([count]);
      expectWithin(summary.numbers('cells.rate_Hz'), count / 3 / ((Math.min(to, 50) - from) / 1000), 1e-12);
      expect(results.table('spikes').rows).toEqual(rows);
    }
  });

  test('record.spikes false keeps the counts and drops the times', async () => {
    const experiment = cells({ size: 5, drive });
    const counted = (await run({ ...experiment, record: { spikes: false } })).bytes();
    expect(Object.keys(counted)).toEqual(['experiment.json', 'summary.csv']);
    expect(counted['summary.csv']).toBe((await run(experiment)).bytes()['summary.csv']);
  });

  test('a silent cell gives a spikes file with only its header', async () => {
    expect((await run(cells({ drive: step(0) }))).bytes()['spikes.csv']).toBe('point,population,cell,time_ms\n');
  });
});

test('no spike or sample is lost or doubled when the GPU has to enlarge its spike buffer', async () => {
  // The buffer starts at 1024 events. The first volley outgrows it, and the second outgrows it again.
  const volleys = (first, second) => ({
    ...cells({ duration: 8, sampleInterval: 0.5, probes: probesOf({ v: 'v' }) }),
    populations: { cells: { size: first, cell: 'squid' }, late: { size: second, cell: 'squid' } },
    stimuli: { drive: step(20), late: step(20, { target: 'late', start: 4 }) },
  });
  const [few, many] = [await GPU.run(volleys(1, 1)), await GPU.run(volleys(1025, 5000))];
  const [early, late] = few.table('spikes').text('time_ms');
  expect(many.table('spikes').rows).toEqual([
    ...range(1025).map((cell) => ['0', 'cells', String(cell), early]),
    ...range(5000).map((cell) => ['0', 'late', String(cell), late]),
  ]);
  expect(many.table('summary').numbers('late.spike_count')).toEqual([5000]);
  expect(many.table('traces').rows).toEqual(few.table('traces').rows);
});
