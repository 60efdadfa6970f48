import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { mergeShards } from '../../src/engine/store/shards/merge';
import { arraysFor, checkSbatchOptions } from '../../src/engine/cluster/jobs';
import { planSubmission } from '../../src/engine/cluster/plan';
import { fileOf, spikewave, start } from '../support/cli';
import { simulate } from '../support/engine';
import { cells } from '../support/experiments';
import { POSIX } from '../support/platform';
import { contentsOf, resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { comparable } from '../support/shards';
import { mockSlurm } from '../support/slurm';
import { pointSource, probesAt, waves } from '../support/wave';

const SWEEP = cells({ duration: 5, sweep: { 'stimuli.drive.amplitude': [5, 10, 20] } });

test.runIf(POSIX)(
  'a sweep with a cancelled task is finished by submitting again, to the bytes of one run',
  async () => {
    const [slurm, study, whole] = [mockSlurm(), scratchPath('study'), scratchPath()];
    const out = scratchPath(`l'été "5%a" $HOME \`x\``);
    const experiment = waves([20], {
      steps: 20,
      sources: { s: pointSource([2], { kind: 'file', file: 'ping.csv', interval: 4 }) },
      probes: probesAt([[4]]),
      sweep: { 'sources.s.position.0': [2, 3, 5, 6] },
    });
    const [file, ping] = ['study.json', 'ping.csv'].map((name) => join(study, name));
    mkdirSync(study);
    writeFileSync(file, JSON.stringify(experiment));
    writeFileSync(ping, 'p\n0\n1\n0\n');
    const flags = ['--device', 'cpu', '--csv', 'semicolon', '--precision', 'f64', '--set', 'steps=25'];
    const submit = (...more) => start(['submit', file, '--out', out, ...flags, ...more], slurm.env);
    const [first] = await Promise.all([
      submit('--shards', '3', '--at-once', '2', '--', '--comment', 'a b').ended,
      spikewave(['run', file, '--out', whole, ...flags]),
    ]);
    expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('squeue --jobs=1,2,3') });
    expect(slurm.queue()).toEqual(['1_1', '1_2', '2_0', '3']);
    const output = `--output=${out.replace('%', '%%')}/slurm/logs/%A_%a.log`;
    expect(slurm.argsOf(1)).toEqual(expect.arrayContaining(['--array=1-2%2', 'a b', output]));
    expect(slurm.argsOf(3)).toEqual(expect.arrayContaining(['--dependency=afterany:1:2', 'a b']));

    writeFileSync(ping, 'p\n0\n2\n0\n');
    const [changed] = await Promise.all([submit().ended, slurm.run('1_1')]);
    expect(changed).toMatchObject({ status: 2, stderr: expect.stringContaining('ping.csv has other contents') });
    writeFileSync(ping, 'p\n0\n1\n0\n');
    expect((await submit().ended).stderr).toContain('Still queued or running: shards 2-3');
    expect(slurm.queue()).toEqual(['1_2', '2_0', '3']);

    slurm.cancel('1_2');
    const again = submit('--wait');
    await expect.poll(() => again.said.stderr).toContain('1 of 3 shards done');
    expect(slurm.queue()).toEqual(['2_0', '3', '4_2', '5']);
    expect(slurm.argsOf(5)).toContain('--dependency=afterany:2:3:4');
    await slurm.run('2_0');
    expect(await slurm.run('3')).toContain('Missing: shard 2 of 3');
    await slurm.run('4_2');
    await slurm.run('5');
    expect(await again.ended).toMatchObject({ status: 0, stderr: expect.stringContaining('results of 4 points') });
    expect(comparable(out)).toEqual(comparable(whole));
    expect(resultsIn(out).record().devices).toMatchObject([{ name: expect.stringContaining('3 threads') }]);
    expect(await submit().ended).toMatchObject({ status: 0, stderr: expect.stringContaining('Nothing is left') });
  },
);

test.runIf(POSIX)('a dry run, and an sbatch that is missing or refuses, leave no folder', async () => {
  const [slurm, file] = [mockSlurm(), fileOf(SWEEP)];
  const outs = [scratchPath(), scratchPath(), scratchPath()];
  const ended = await Promise.all([
    spikewave(['submit', file, '--out', outs[0], '--dry-run', '--threads', '4'], slurm.env),
    spikewave(['submit', file, '--out', outs[1]], { PATH: scratchPath('empty') }),
    spikewave(['submit', file, '--out', outs[2], '--partition=none'], slurm.env),
  ]);
  expect(ended).toMatchObject([
    { status: 0, stdout: expect.stringMatching(/^sbatch .*--cpus-per-task=4[^]*threads=4/) },
    { status: 1, stderr: expect.stringContaining('sbatch was not found') },
    { status: 1, stderr: expect.stringContaining('invalid partition specified') },
  ]);
  expect([slurm.queue(), outs.filter((out) => existsSync(out))]).toEqual([[], []]);
});

test.runIf(POSIX)(
  'shards run by hand count as done, but not one that lost points; force drops them only once Slurm agrees',
  async () => {
    const [slurm, out, loaded] = [mockSlurm(), scratchPath(), loadExperiment(JSON.stringify(SWEEP))];
    for (const index of [1, 2]) await simulate(SWEEP, { folder: out, shard: { index, count: 2 } });
    const record = join(out, 'shards/2-of-2/shard.json');
    writeFileSync(record, readFileSync(record, 'utf8').replace('"lostPoints": 0', '"lostPoints": 1'));
    await mergeShards([out], { out, force: false, signal: new AbortController().signal });
    const plan = (more) => planSubmission(loaded, { out, csv: 'plain', force: false, ...more });
    expect(await plan()).toMatchObject({ done: [1], missing: [2] });
    await expect(plan({ shards: 3 })).rejects.toThrow('begun in 2 shards');
    await expect(plan({ csv: 'semicolon' })).rejects.toThrow('--csv is semicolon, not plain');

    const before = contentsOf(out);
    const force = (...more) =>
      spikewave(
        [
          'submit',
          fileOf(SWEEP),
          '--out',
          out,
          '--force',
          '--shards',
          '1',
          '--device',
          'cpu',
          '--set',
          'duration=6',
          ...more,
        ],
        slurm.env,
      );
    expect(await force('--', '--partition=none')).toMatchObject({ status: 1 });
    expect(contentsOf(out)).toEqual(before);
    expect(await force()).toMatchObject({ status: 0 });
    expect(await force()).toMatchObject({ status: 2, stderr: expect.stringContaining('scancel 1 2') });
    for (const task of slurm.queue()) await slurm.run(task);
    expect(JSON.parse(contentsOf(out)['experiment.json']).duration).toBe(6);
  },
);

test('arrays keep within both of the limits', () => {
  expect(arraysFor([1, 2, 3, 5, 11], { size: 5, tasks: 2 })).toEqual([
    { offset: 0, shards: [1, 2] },
    { offset: 0, shards: [3] },
    { offset: 5, shards: [5] },
    { offset: 10, shards: [11] },
  ]);
});

test.each(['--array=0-9', '-a1', '--wrap', '--wait', '--test-only', 'other.json'])('%s is not passed on', (option) => {
  expect(() => checkSbatchOptions([option])).toThrow(`${option}: `);
});
