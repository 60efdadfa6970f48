import { describe, expect, test } from 'vitest';
import { DRIFT } from '../support/accuracy';
import { BACK_ENDS } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { correlation, deviation, expectWithin, largest, mean, range } from '../support/numbers';
import { reference } from '../support/reference';

const ends = [8, 20].map((current) => reference({ duration: 20, current: () => current }));

describe.each(BACK_ENDS)('on $name', ({ run, epsilon }) => {
  test.each([1, 3, 63, 65, 257, 302])('each of %d cells gets its own current', async (size) => {
    const drive = step({ from: 8, to: 20 });
    const results = await run(cells({ size, drive, sampleInterval: 20, probes: { i: probe('stimulus', 'all') } }));
    const currents = results.table('probes/i').where('time_ms', 20).numbers('i_uA/cm2');
    expectWithin(
      currents,
      range(size).map((cell) => 8 + (12 * cell) / (size - 1 || 1)),
      20 * epsilon,
    );

    const spikes = results.table('spikes');
    const trains = range(size).map((cell) => spikes.where('cell', cell).numbers('time_ms'));
    expect(trains.map((train) => train.length)).toEqual(trains.map(() => 2));
    expect(spikes.rows).toHaveLength(2 * size);
    expect(trains.every(([first], cell) => cell === 0 || first < trains[cell - 1][0])).toBe(true);
    expectWithin(trains[0], ends[0]().spikes, DRIFT);
    expectWithin(trains.at(-1), ends[size > 1 ? 1 : 0]().spikes, DRIFT);
    expect(results.table('summary').rows[0].slice(1, 4)).toEqual(['ok', String(2 * size), '100']);
  });

  test('populations give together what each gives alone', async () => {
    const populations = {
      c: { size: 65, cell: 'squid' },
      a: { size: 3, cell: { channels: { leak: { gmax: 0.1, reversal: -60 } } } },
      b: { size: 18, cell: { preset: 'squid', channels: { k: { gmax: { from: 25, to: 40 } } } } },
    };
    const experiment = (names) => ({
      model: 'neuron',
      duration: 20,
      sampleInterval: 2,
      populations: Object.fromEntries(names.map((name) => [name, populations[name]])),
      stimuli: Object.fromEntries(names.map((name) => [name, step({ from: 9, to: 14 }, { target: name })])),
      probes: Object.fromEntries(names.map((name) => [name, probe('v', 'all', name)])),
    });
    const together = await run(experiment(Object.keys(populations)));
    for (const name of Object.keys(populations)) {
      const alone = await run(experiment([name]));
      const { rows } = alone.table('spikes');
      expect(rows.length).toBeGreaterThan(0);
      expect(together.table('spikes').where('population', name).rows).toEqual(rows);
      expect(together.table(`probes/${name}`).rows).toEqual(alone.table(`probes/${name}`).rows);
      expect(together.table('summary').numbers(`${name}.spike_count`)).toEqual([rows.length]);
    }
  });

  test('seeded spreads have their statistics, apart from each other and from other seeds', async () => {
    const size = 4096;
    const slack = 4 / Math.sqrt(size);
    const results = await run(
      cells({
        size,
        steps: 1,
        cell: { v0: { kind: 'normal', mean: -60, sd: 4 } },
        drive: step({ kind: 'uniform', min: -3, max: 3 }),
        probes: { v: probe('v', 'all'), i: probe('stimulus', 'all') },
        sweep: { seed: [1, 2, 1] },
      }),
    );
    const [v, i] = Object.entries({ v: 'v_mV', i: 'i_uA/cm2' }).map(([name, column]) => {
      const table = results.table(`probes/${name}`).where('time_ms', 0);
      return range(3).map((point) => table.where('point', point).numbers(column));
    });
    expectWithin([mean(v[0]), deviation(v[0])], [-60, 4], 4 * slack);
    expectWithin([mean(i[0]), deviation(i[0])], [0, Math.sqrt(3)], Math.sqrt(3) * slack);
    expect(largest(i[0])).toBeLessThan(3);
    expectWithin([correlation(v[0], i[0]), correlation(v[0], v[1]), correlation(i[0], i[1])], [0, 0, 0], slack);
    expect([v[2], i[2]]).toEqual([v[0], i[0]]);
  });
});

test('a seed gives the same spread on every back end', async () => {
  const cell = { v0: { kind: 'normal', mean: -60, sd: 4 } };
  const experiment = cells({ size: 65, steps: 1, seed: 9, cell, probes: { v: probe('v', 'all') } });
  const draws = [];
  for (const { run } of BACK_ENDS)
    draws.push((await run(experiment)).table('probes/v').where('time_ms', 0).numbers('v_mV').map(Math.fround));
  expect(new Set(draws[0]).size).toBe(65);
  expect(draws.slice(1)).toEqual([draws[0], draws[0]]);
});
