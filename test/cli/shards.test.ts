import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseShard } from '../../src/cli/options';
import { fileOf, spikewave } from '../support/cli';
import { simulate } from '../support/engine';
import { cells } from '../support/experiments';
import { scratchPath } from '../support/scratch';
import { comparable } from '../support/shards';

test('shards run side by side into one folder, and a merge reports their failures as a run does', async () => {
  const experiment = cells({ cell: { v0: -64 }, sweep: { 'stimuli.drive.amplitude': [1, 300, 2] } });
  const [file, out] = [fileOf(experiment), scratchPath()];
  const shard = (share, ...flags) =>
    spikewave(['run', file, '--out', out, '--device', 'cpu', '--shard', share, ...flags]);
  const ran = await Promise.all([shard('1/2', '--set', 'temperature=7'), shard('2/2')]);
  expect(ran.map(({ status }) => status)).toEqual([0, 1]);
  expect(await spikewave(['merge', out])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('temperature is 6.3, not 7'),
  });
  await shard('1/2', '--force');
  expect(await spikewave(['merge', out])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Merged 2 shards with 3 points[^]*point 1 diverged at 3.55 ms/),
  });
  expect(comparable(out)).toEqual(comparable((await simulate(experiment)).folder));
});

test('a shard that counts from 0 is bad input', async () => {
  const out = scratchPath();
  expect(await spikewave(['run', fileOf(cells()), '--out', out, '--shard', '0/4'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('1/4 to 4/4'),
  });
  expect(existsSync(out)).toBe(false);
});

test.each(['5/4', '1/0', '2', '/4', '1.5/4', '-1/4', '1/2/3', '1/1e9', '1/99999999', ''])(
  '"%s" is no shard',
  (text) => {
    expect(() => parseShard(text)).toThrow(/from 1/);
  },
);
