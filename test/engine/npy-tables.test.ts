import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resultsInFolder } from '../../src/api/results/folder';
import { loadExperiment } from '../../src/core/models';
import { readerApi as reader } from '../../src/engine/store/results/api';
import { mergeShards } from '../../src/engine/store/shards/merge';
import { simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { scratchPath } from '../support/scratch';
import { comparable } from '../support/shards';
import { begin, finish, never, stopped, stoppingAfterLaunch } from '../support/stops';

/** Each sweep varies the size of a probe, so that its points are launched apart and its arrays are padded. */
const NEURONS = cells({
  sampleInterval: 0.5,
  probes: { v: probe('v'), m: probe('na.m'), all: probe('v', 'all'), some: probe('v', [2, 0]) },
  sweep: { 'populations.cells.size': [3, 5], 'stimuli.drive.amplitude': [0, 20] },
});
const WAVES = {
  version: 1,
  model: 'wave',
  precision: 'f64',
  steps: 30,
  grid: { spacing: '1 mm', points: [40] },
  boundaries: 'rigid',
  medium: { speed: 1500 },
  initial: { pressure: 'exp(-(x - 0.02)^2 / 0.000016)' },
  probes: { at: { position: [0.01] }, line: { kind: 'line', from: [0.005], to: [0.03], count: 4 } },
  sweep: { 'probes.line.count': [4, 7] },
};
const inNpy = (experiment) => ({ ...experiment, record: { format: 'npy' } });

describe.each([
  ['neurons', NEURONS, ['spikes', 'traces', 'probes/all', 'probes/some'], 4],
  ['waves', WAVES, ['traces', 'probes/line'], 2],
])('.npy tables of %s', (_, experiment, names, points) => {
  let made;
  const runs = () => (made ??= Promise.all([simulate(experiment), simulate(inNpy(experiment))]));

  test('hold what the CSV files hold', async () => {
    const [csv, npy] = (await runs()).map(({ folder }) => folder);
    expect(reader.contentsOf(npy).files).toEqual(expect.arrayContaining(names.map((name) => `${name}.npy`)));
    for (const name of names) {
      for (const point of [undefined, 0, points - 1])
        expect(await resultsInFolder(npy).table(name, point)).toEqual(await resultsInFolder(csv).table(name, point));
      const saved = scratchPath('saved.csv');
      await reader.saveTable(npy, { file: `${name}.npy`, csv: 'plain' }, saved);
      expect(readFileSync(saved, 'utf8')).toBe(readFileSync(join(csv, `${name}.csv`), 'utf8'));
    }
    const plotted = async (folder, request) => {
      const { traces, spikes } = await reader.point(folder, { buckets: 1000, ...request });
      return { spikes, traces: traces.map((trace) => ({ ...trace, values: Float32Array.from(trace.values) })) };
    };
    const { time } = (await plotted(csv, { point: 1 })).traces[0];
    for (const request of [{ point: 1 }, { point: points - 1, span: [time[3], time[9]] }])
      expect(await plotted(npy, request)).toEqual(await plotted(csv, request));
  });

  test('merge from shards into the same bytes', async () => {
    const folder = scratchPath();
    for (const index of [1, 2, 3]) await simulate(inNpy(experiment), { folder, shard: { index, count: 3 } });
    const whole = (await runs())[1].folder;
    for (const name of names)
      expect(await resultsInFolder(folder).table(name)).toEqual(await resultsInFolder(whole).table(name));
    await mergeShards([folder], { out: folder, force: false, signal: never() });
    expect(comparable(folder)).toEqual(comparable(whole));
  });

  test('are read while the run is stopped, and resume to the same bytes', async () => {
    const folder = scratchPath();
    const loaded = loadExperiment(JSON.stringify(inNpy(experiment)));
    expect(
      await stopped(
        begin(
          loaded,
          folder,
          stoppingAfterLaunch(() => folder),
        ),
      ),
    ).toBe(true);
    const whole = (await runs())[1].folder;
    const measures = loaded.experiment.model.measures(loaded.experiment.settings);
    const point = reader.summary(folder, { measures, from: 0, count: points }).points.at(-1);
    expect(await reader.point(folder, { point, buckets: 99 })).toEqual(
      await reader.point(whole, { point, buckets: 99 }),
    );
    await finish(folder);
    expect(comparable(folder)).toEqual(comparable(whole));
  });
});

test("a line's file has the header that NumPy reads, and is refused once it is cut short", async () => {
  const { folder } = await simulate(inNpy({ ...WAVES, sweep: undefined }));
  const path = join(folder, 'probes/line.npy');
  const bytes = readFileSync(path);
  const start = 10 + bytes.readUInt16LE(8);
  expect(bytes.toString('latin1', 0, 8)).toBe('\x93NUMPY\x01\x00');
  expect(bytes.toString('latin1', 10, start).trim()).toBe(
    "{'descr': [('point', '<i4'), ('time_s', '<f8'), ('line_Pa', '<f8', (4,))], 'fortran_order': False, 'shape': (31,), }",
  );
  expect([start % 64, bytes.length - start]).toEqual([0, 31 * 44]);
  truncateSync(path, bytes.length - 1);
  await expect(resultsInFolder(folder).table('probes/line')).rejects.toThrow('does not hold the 31 records');
});
