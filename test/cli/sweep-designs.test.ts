import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { fileOf, spikewave } from '../support/cli';
import { simulate } from '../support/engine';
import { cells } from '../support/experiments';
import { readTable } from '../support/results';
import { scratchPath } from '../support/scratch';

test('a point from a file and a sample is a single run, and its folder runs again in shards', async () => {
  const samples = { count: 2, spans: { temperature: { from: 4, to: 12 } } };
  const file = fileOf(cells({ sweep: [{ points: { file: 'my points.csv' } }, { samples }] }));
  const [points, out, again] = [join(dirname(file), 'my points.csv'), scratchPath(), scratchPath()];
  writeFileSync(points, 'size;amplitude\n1;0,5\n3;12,5\n1;20\n');
  expect((await spikewave(['run', file, '--out', out, '--device', 'cpu'])).status).toBe(0);
  rmSync(points);

  const summary = readTable(join(out, 'summary.csv'));
  expect(summary.numbers('stimuli.drive.amplitude_uA/cm2')).toEqual([0.5, 0.5, 12.5, 12.5, 20, 20]);
  const drive = { kind: 'step', target: 'cells', amplitude: 12.5 };
  const single = await simulate(cells({ size: 3, drive, temperature: summary.numbers('temperature_degC')[3] }));
  const times = readTable(join(out, 'spikes.csv')).where('point', 3).numbers('time_ms');
  expect(times.length).toBeGreaterThan(2);
  expect(times).toEqual(readTable(join(single.folder, 'spikes.csv')).numbers('time_ms'));

  const copy = join(out, 'experiment.json');
  await Promise.all(
    ['1/2', '2/2'].map((n) => spikewave(['run', copy, '--out', again, '--device', 'cpu', '--shard', n])),
  );
  expect((await spikewave(['merge', again])).status).toBe(0);
  for (const name of ['summary.csv', 'spikes.csv', 'inputs/my_points.csv'])
    expect(readFileSync(join(again, name), 'utf8')).toBe(readFileSync(join(out, name), 'utf8'));
});
