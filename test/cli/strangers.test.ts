import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { fileOf, spikewave } from '../support/cli';
import { cells } from '../support/experiments';
import { scratchPath } from '../support/scratch';

const experiment = fileOf(cells({ duration: 1 }));
const run = (out, ...more) =>
  spikewave(['run', experiment, '--out', out, '--device', 'cpu', '--threads', '1', ...more]);

test.each([['inputs'], ['.unfinished'], ['.unfinished/spool'], ['shards', '--shard', '1/1']])(
  'a link at %s does not lead a run out of its folder',
  async (name, ...more) => {
    const [out, outside] = [scratchPath(), scratchPath('outside')];
    for (const folder of [dirname(join(out, name)), outside]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(outside, 'thesis.csv'), 'mine');
    writeFileSync(join(out, 'run.json'), JSON.stringify({ files: ['inputs/thesis.csv'] }));
    symlinkSync(outside, join(out, name), 'junction');
    expect(await run(out, '--force', ...more)).toMatchObject({ status: 2, stderr: expect.stringContaining('a link') });
    expect(readdirSync(outside)).toEqual(['thesis.csv']);
  },
);

test('a shard cannot make a merge copy or write a file elsewhere', async () => {
  const [linked, escaping, outside] = [scratchPath(), scratchPath(), scratchPath('outside')];
  expect((await run(linked, '--shard', '1/1')).status).toBe(0);
  cpSync(linked, escaping, { recursive: true });

  const file = join(linked, 'shards/1-of-1/experiment.json');
  renameSync(file, outside);
  symlinkSync(outside, file);
  expect(await spikewave(['merge', linked])).toMatchObject({ status: 2, stderr: expect.stringContaining('a link') });

  const record = join(escaping, 'shards/1-of-1/shard.json');
  writeFileSync(record, readFileSync(record, 'utf8').replace('"timings.csv"', '"../1-of-1/timings.csv"'));
  expect(await spikewave(['merge', escaping])).toMatchObject({ status: 2, stderr: expect.stringContaining('garbled') });
});
