/** A run replaces only what a run wrote, and says what it reads from elsewhere. */
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { outsideFiles } from '../../src/engine/store/inputs/outside';
import { unfinishedIn } from '../../src/engine/store/unfinished';
import { readerApi } from '../../src/engine/store/results/api';
import { mergeShards } from '../../src/engine/store/shards/merge';
import { fileOf, spikewave } from '../support/cli';
import { simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { POSIX } from '../support/platform';
import { contentsOf, resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { mockSlurm } from '../support/slurm';
import { begin, finish, never, stopped } from '../support/stops';
import { loadWaves } from '../support/wave';

const SMALL = cells({ duration: 5, sweep: { temperature: [6, 7] } });

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test.each([
  ['spikes.csv', { 'spikes.csv': 'mine' }],
  ['experiment.json', { 'experiment.json': '{}' }],
  ['run.json, spikes.csv', { 'run.json': '{"files": ["spikes.csv"]}', 'spikes.csv': 'mine' }],
])("force leaves the user's own %s alone, in a run, a merge and an export", async (named, files) => {
  const folder = write(scratchPath(), files);
  const [whole, shards] = [await simulate(SMALL), await simulate(SMALL, { shard: { index: 1, count: 1 } })];
  const refusal = `would replace ${named}, which no run wrote`;
  await expect(simulate(SMALL, { folder, force: true })).rejects.toThrow(refusal);
  await expect(mergeShards([shards.folder], { out: folder, force: true, signal: never() })).rejects.toThrow(refusal);
  await expect(readerApi.saveRun(whole.folder, folder, 'plain', true)).rejects.toThrow(refusal);
  expect(contentsOf(folder)).toEqual(files);
});

test("a file beside earlier results is the user's own if their record does not list it", async () => {
  const { folder } = await simulate(SMALL);
  write(folder, { 'traces.csv': 'mine' });
  const probed = { ...SMALL, probes: { v: probe('v') } };
  await expect(simulate(probed, { folder, force: true })).rejects.toThrow('traces.csv, which no run wrote');
});

test('a result under another case of its name is the same file, where the disk takes it for that', async () => {
  const { folder } = await simulate({ ...SMALL, probes: { V: probe('v', 'all') } });
  const [upper, lower] = ['V', 'v'].map((name) => join(folder, `probes/${name}.csv`));
  // On a disk that tells them apart, a hard link stands in.
  if (!existsSync(lower)) linkSync(upper, lower);
  const forced = await simulate({ ...SMALL, probes: { v: probe('v', 'all') } }, { folder, force: true });
  expect(forced.table('probes/v').header).toContain('v_mV');
});

test('a result that was edited since is kept under another name', async () => {
  const { folder } = await simulate(SMALL);
  const edited = readFileSync(join(folder, 'experiment.json'), 'utf8').replace('"duration": 5', '"duration": 9');
  write(folder, { 'experiment.json': edited, 'summary.csv': 'with my notes', 'summary.edited.csv': 'earlier notes' });
  const notices = [];
  const forced = await simulate(SMALL, { folder, force: true, onNotice: (text) => notices.push(text) });
  expect(forced.bytes()).toEqual({
    ...(await simulate(SMALL)).bytes(),
    'experiment.edited.json': edited,
    'summary.edited.csv': 'earlier notes',
    'summary.edited-2.csv': 'with my notes',
  });
  expect(notices).toEqual([expect.stringContaining('summary.edited-2.csv'), expect.stringContaining('.edited.json')]);
  expect(forced.record().warnings).toEqual(notices);
});

test('a file that comes while a run goes on, or before it is resumed, costs neither the file nor the work', async () => {
  const folder = scratchPath();
  const onChoice = () => write(folder, { 'spikes.csv': 'mine' });
  await expect(stopped(begin(loadWaves(SMALL), folder, { onChoice }))).rejects.toThrow('spikes.csv, which no run');
  expect(unfinishedIn(folder).pointsDone).toBe(2);
  const resumed = await spikewave(['resume', folder]);
  expect(resumed).toMatchObject({ status: 2, stderr: expect.stringContaining('spikes.csv, which no run') });
  expect(readFileSync(join(folder, 'spikes.csv'), 'utf8')).toBe('mine');
  rmSync(join(folder, 'spikes.csv'));
  await finish(folder);
  expect(resultsIn(folder).bytes()).toEqual((await simulate(SMALL)).bytes());
});

test.runIf(POSIX)("submit --force keeps the user's files among the results, the shards and the scripts", async () => {
  const [slurm, out, file] = [mockSlurm(), scratchPath(), fileOf(SMALL)];
  const submit = (...more) =>
    spikewave(['submit', file, '--out', out, '--device', 'cpu', '--shards', '1', '--force', ...more], slurm.env);
  expect((await submit()).status).toBe(0);
  await slurm.run('1_1');
  slurm.cancel('2');
  for (const name of ['spikes.csv', 'shards/1-of-1/notes.txt']) {
    write(out, { [name]: 'mine' });
    expect(await submit()).toMatchObject({ status: 2, stderr: expect.stringContaining('which no run wrote') });
    if (name.startsWith('shards'))
      await expect(simulate(SMALL, { folder: out, force: true, shard: { index: 1, count: 1 } })).rejects.toThrow(
        'notes.txt, which no run wrote',
      );
    rmSync(join(out, name));
  }
  const own = { 'slurm/plot.sh': 'mine', 'slurm/logs/notes.txt': 'mine' };
  write(out, { ...own, 'slurm/logs/1_1.log': 'old', 'shards/1-of-1/.DS_Store': '' });
  const before = contentsOf(out);
  expect((await submit('--set', 'duration=6', '--', '--partition=none')).status).toBe(1);
  expect(contentsOf(out)).toEqual(before);
  expect((await submit()).status).toBe(0);
  expect(contentsOf(out)).toMatchObject(own);
  expect(Object.keys(contentsOf(out)).filter((name) => /^shards|\.log$/.test(name))).toEqual([]);
});

const CURRENT = 'time_ms,I_uA/cm2\n0,0\n1,5\n';
const playing = (files) =>
  cells({
    duration: 1,
    stimuli: Object.fromEntries(files.map((file, i) => [`s${i}`, { kind: 'file', target: 'cells', file }])),
  });

test("a run names the files that it reads from outside the experiment's folder, by name or through a link", async () => {
  const experiment = JSON.stringify(playing(['..own.csv', '../up.csv', 'linked/far.csv']));
  const root = write(scratchPath(), {
    'study/run.json': experiment,
    'study/..own.csv': CURRENT,
    'up.csv': CURRENT,
    'elsewhere/far.csv': CURRENT,
  });
  symlinkSync(join(root, 'elsewhere'), join(root, 'study/linked'), 'junction');
  const { status, stderr } = await spikewave(['run', join(root, 'study/run.json'), '--out', scratchPath()]);
  expect(status, stderr).toBe(0);
  expect(stderr.match(/[\w.]+(?=, from outside its folder)/g)).toEqual(['up.csv', 'far.csv']);
});

test('the outside files that a NeuroML file includes are found before any is read', () => {
  const includes = ['../na.nml', 'own.nml', '../k.nml'].map((href) => `<include href="${href}"/>`).join('');
  const root = write(scratchPath(), {
    'study/cell.nml': `<neuroml>${includes}</neuroml>`,
    'study/own.nml': '<neuroml/>',
  });
  const found = outsideFiles(JSON.stringify(cells({ cell: { file: 'cell.nml' } })), join(root, 'study/run.json'));
  expect(found).toEqual([join(root, 'na.nml'), join(root, 'k.nml')]);
});
