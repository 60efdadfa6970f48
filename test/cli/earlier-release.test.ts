/** Folders that Spikewave 0.1.0 wrote. test/fixtures/README.md says how. */
import { cpSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { readExperiment } from '../../src/core/models';
import { readablePart } from '../../src/core/stored-experiment';
import { unfinishedIn } from '../../src/engine/store/unfinished';
import { readerApi } from '../../src/engine/store/results/api';
import { difference, digest, storedRun, identifyRun } from '../../src/engine/store/identity';
import { EXPERIMENT_FILE, WORK_FOLDER } from '../../src/engine/store/names';
import { MANIFEST_FILE } from '../../src/engine/store/work';
import { spikewave } from '../support/cli';
import { simulate } from '../support/engine';
import { cells } from '../support/experiments';
import { range } from '../support/numbers';
import { POSIX } from '../support/platform';
import { contentsOf, resultsIn, rowsOfPoint } from '../support/results';
import { scratchPath } from '../support/scratch';
import { mockSlurm } from '../support/slurm';
import { finish } from '../support/stops';
import { copyOfStored, stored } from '../support/stored';

const FLAGS = ['--device', 'cpu', '--threads', '1'];

async function succeed(args, env) {
  const { status, stderr } = await spikewave(args, env);
  expect(status, stderr).toBe(0);
  return stderr;
}

const present = {};
/** This release's results for the experiment as 0.1.0 stored it. */
const presentResults = (name) =>
  (present[name] ??= simulate(readFileSync(stored(`${name}-finished/experiment.json`), 'utf8')));

function outputOf(results, name, point) {
  const tables = ['traces', ...(name === 'cells' ? ['spikes'] : [])];
  const summary = results.table('summary').where('point', point);
  return {
    // A measure that 0.1.0 did not have is an empty cell in its points.
    summary: summary.header.map((column, i) => [column, summary.rows[0][i]]).filter(([, cell]) => cell !== ''),
    rows: tables.map((table) => rowsOfPoint(results.table(table), point)),
    dt: rowsOfPoint(results.table('timings'), point)[0][1],
    map: name === 'waves' && readFileSync(join(results.folder, `fields/peak.${point}.npy`), 'latin1'),
  };
}

/** The `kept` points are those of 0.1.0, and the `solved` ones those that this release gives from their start. */
async function expectMixed(folder, name, kept, solved) {
  const [results, old] = [resultsIn(folder), resultsIn(stored(`${name}-finished`))];
  const fresh = await presentResults(name);
  expect(results.table('summary').numbers('point')).toEqual(range(old.record().points.total));
  for (const point of kept) expect(outputOf(results, name, point)).toEqual(outputOf(old, name, point));
  for (const point of solved) expect(outputOf(results, name, point)).toEqual(outputOf(fresh, name, point));
  expect(results.record()).toMatchObject({ state: 'complete', program: version });
  expect(results.record().solvedBy['0.1.0']).toEqual(kept);
  expect(results.record().solvedBy[version]).toEqual(expect.arrayContaining(solved));
  expect(results.record().warnings).toContainEqual(expect.stringContaining('Spikewave 0.1.0 solved some'));
}

describe.each([
  ['cells', [0, 1], [2, 3]],
  ['waves', [0, 1, 2], [3, 4, 5]],
])('the sweep of %s', (name, kept, solved) => {
  test('that was stopped keeps its finished points, and starts the others again', async () => {
    const [folder, shares, notices] = [copyOfStored(`${name}-stopped`), [], []];
    expect(unfinishedIn(folder).pointsDone).toBe(kept.length);
    await finish(folder, { onProgress: ({ share }) => shares.push(share), onNotice: (text) => notices.push(text) });
    await expectMixed(folder, name, kept, solved);
    expect(notices).toContainEqual(expect.stringContaining('half solved start again'));
    expect(Math.max(...shares)).toBeLessThanOrEqual(1);
  });

  // This fails when a key loses its default. src/core/stored-experiment.ts must then list that key.
  test("is taken up by --force --resume with the user's own file", async () => {
    const folder = copyOfStored(`${name}-stopped`);
    const said = await succeed(['run', stored(`${name}.json`), '--out', folder, '--force', '--resume', ...FLAGS]);
    expect(said).toContain('Resuming');
    await expectMixed(folder, name, kept, solved);
  });

  test('that finished can be read, exported and replaced', async () => {
    const [folder, copy] = [copyOfStored(`${name}-finished`), scratchPath()];
    const points = kept.length + solved.length;
    expect(await readerApi.overview(folder)).toEqual({ form: 'whole', points });
    const { traces } = await readerApi.point(folder, { point: 1, buckets: 100 });
    expect([...traces[0].values]).toEqual(rowsOfPoint(resultsIn(folder).table('traces'), 1).map(([, v]) => Number(v)));
    await readerApi.saveRun(folder, copy, 'plain', false);
    expect(resultsIn(copy).bytes()).toEqual(resultsIn(folder).bytes());
    expect(resultsIn(copy).record().program).toBe('0.1.0');
    const replaced = await simulate(cells(), { folder, force: true });
    expect(replaced.bytes()).toEqual((await simulate(cells())).bytes());
  });
});

test('an experiment with materials is known again, and one with another loss or order of regions is not', () => {
  const folder = stored('tissues-finished');
  const identity = { program: '0.1.0', csv: 'plain', experiment: 'another digest', inputs: {} };
  const changeOf = (experiment) =>
    difference(identifyRun(readExperiment(experiment), 'plain'), storedRun(identity, join(folder, 'experiment.json')));
  const same = JSON.parse(readFileSync(stored('tissues.json'), 'utf8'));
  const { skull, scalp, bath } = same.medium.regions;
  const withRegions = (regions) => ({ ...same, medium: { ...same.medium, regions } });
  expect(changeOf(same)).toBeUndefined();
  expect(changeOf({ ...same, order: 8 })).toContain('order is 8');
  expect(changeOf(withRegions({ skull: { ...skull, attenuation: 3 }, scalp, bath }))).toContain(
    'skull.attenuation is 3',
  );
  expect(changeOf(withRegions({ scalp, skull, bath }))).toContain('in its order');
});

test('accuracy is checked only for the points that this release solved', async () => {
  const kinds = async (folder, point) =>
    readerApi.refinements(folder, await readerApi.source(folder), point).map(({ kind }) => kind);
  for (const name of ['cells-finished', 'cells-stopped', 'cells-shards'])
    await expect(kinds(copyOfStored(name), 0)).rejects.toThrow('Spikewave 0.1.0 solved this point');
  const mixed = copyOfStored('cells-stopped');
  await finish(mixed);
  await expect(kinds(mixed, 1)).rejects.toThrow('Spikewave 0.1.0 solved this point');
  expect(await kinds(mixed, 2)).toEqual(['step', 'precision']);
});

test('points that were recorded with other columns are solved again', async () => {
  const folder = copyOfStored('cells-stopped');
  // One more probe stands in for a release that writes one more column.
  const [file, manifest] = [EXPERIMENT_FILE, MANIFEST_FILE].map((name) => join(folder, WORK_FOLDER, name));
  const before = readFileSync(file, 'utf8');
  const experiment = JSON.parse(before);
  experiment.probes.n = { ...Object.values(experiment.probes)[0], variable: 'k.n' };
  const after = JSON.stringify(experiment);
  writeFileSync(file, after);
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace(digest(before), digest(after)));
  const notices = [];
  await finish(folder, { onNotice: (text) => notices.push(text) });
  expect(notices).toContainEqual(expect.stringContaining('with other columns'));
  expect(resultsIn(folder).table('traces').rows).toEqual((await simulate(after)).table('traces').rows);
  expect(resultsIn(folder).record().solvedBy).toBeUndefined();
});

test('--force keeps a file that was edited after the run', async () => {
  const folder = copyOfStored('cells-finished');
  const file = join(folder, EXPERIMENT_FILE);
  const edited = `${readFileSync(file, 'utf8')}// My note\n`;
  const later = new Date(Date.now() + 60_000);
  writeFileSync(file, edited);
  utimesSync(file, later, later);
  await simulate(cells(), { folder, force: true });
  expect(readdirSync(folder).filter((name) => name.includes('edited'))).toEqual(['experiment.edited.json']);
  expect(readFileSync(join(folder, 'experiment.edited.json'), 'utf8')).toBe(edited);
});

test('--force --resume says why it drops the run of another experiment', async () => {
  const folder = copyOfStored('cells-stopped');
  const args = ['run', stored('cells.json'), '--out', folder, '--resume', '--set', 'duration=0.1', ...FLAGS];
  expect(await spikewave(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('duration is 0.1, not 40'),
  });
  expect(await succeed([...args, '--force'])).toMatch(/duration is 0.1, not 40.*was dropped/s);
});

test('shards are finished by resume, and merge with those of the earlier release', async () => {
  const out = copyOfStored('cells-shards');
  await succeed(['resume', out]);
  expect(await readerApi.overview(out)).toEqual({ form: 'shards', points: 4 });
  expect(await succeed(['merge', out])).toContain('Spikewave 0.1.0 solved some');
  await expectMixed(out, 'cells', [0, 2, 3], [1]);
});

test("a shard that never started runs from the user's own file, beside those that did", async () => {
  const out = copyOfStored('waves-shards');
  await succeed(['run', stored('waves.json'), '--out', out, '--shard', '3/3', ...FLAGS]);
  await succeed(['resume', out]);
  await succeed(['merge', out]);
  await expectMixed(out, 'waves', [0, 3, 4], []);
});

test.runIf(POSIX)('a submission is taken up again, and runs only what is missing', async () => {
  const [slurm, out] = [mockSlurm(), copyOfStored('waves-shards')];
  const said = await succeed(['submit', stored('waves.json'), '--out', out, '--device', 'cpu'], slurm.env);
  expect(said).toContain('Done already: shard 1.');
  for (const task of slurm.queue()) await slurm.run(task);
  await expectMixed(out, 'waves', [0, 3, 4], [1, 2, 5]);
});

test('shards cover each point once, even where the earlier release dealt them otherwise', async () => {
  const sweep = cells({ duration: 1, sweep: { 'populations.cells.size': [1, 9], temperature: [6, 7, 8] } });
  const [out, whole] = [scratchPath(), await simulate(sweep)];
  // The third shard of a deal stands in for a first one with other points.
  const third = await simulate(sweep, { shard: { index: 3, count: 3 } });
  const first = join(out, 'shards/1-of-3');
  cpSync(join(third.folder, 'shards/3-of-3'), first, { recursive: true });
  const record = JSON.parse(readFileSync(join(first, 'shard.json'), 'utf8'));
  const older = { program: '0.1.0', shard: { index: 1, count: 3 }, identity: { ...record.identity, program: '0.1.0' } };
  writeFileSync(join(first, 'shard.json'), JSON.stringify({ ...record, ...older }));
  for (const index of [3, 2]) await simulate(sweep, { folder: out, shard: { index, count: 3 } });
  await succeed(['merge', out]);
  expect(resultsIn(out).table('summary').rows).toEqual(whole.table('summary').rows);
  expect(resultsIn(out).record().solvedBy).toEqual({ '0.1.0': [2, 5], [version]: [0, 1, 3, 4] });
});

describe('an experiment that this release refuses', () => {
  test.each([
    ['guessed-finished', 'whole'],
    ['guessed-stopped', 'begun'],
  ])('leaves %s readable', async (name, form) => {
    const folder = copyOfStored(name);
    expect(await readerApi.overview(folder)).toEqual({ form, points: 2 });
    const { traces, spikes } = await readerApi.point(folder, { point: 0, buckets: 100 });
    const old = resultsIn(stored('guessed-finished'));
    expect([...traces[0].values]).toEqual(old.table('traces').where('point', 0).numbers('v_mV'));
    expect([...spikes.time]).toEqual(old.table('spikes').where('point', 0).numbers('time_ms'));
  });

  test('is not resumed, and its folder stays as it was', async () => {
    const folder = copyOfStored('guessed-stopped');
    const before = contentsOf(folder);
    const { status, stderr } = await spikewave(['resume', folder]);
    expect(status).toBe(2);
    expect(stderr).toMatch(/populations\..*Spikewave 0.1.0 began this run/s);
    await expect(finish(folder)).rejects.toThrow('refuses its experiment');
    expect(contentsOf(folder)).toEqual(before);
  });

  test('loses only the parts that are refused, and takes its points from the summary', () => {
    const summary = readFileSync(stored('cells-finished/summary.csv'));
    const inputs = inputsFrom({ 'summary.csv': summary });
    const whole = cells({ cell: { preset: 'squid', retired: 1 }, dt: 0.01, sweep: { points: { file: 'gone.csv' } } });
    const { points, axes, settings } = readExperiment(readablePart(whole, inputs), inputs);
    expect([points, [...settings.stimuli.keys()]]).toEqual([4, ['drive']]);
    expect([...axes[1].values]).toEqual([7, 10, 7, 10]);
    expect(() => readablePart({ ...whole, model: 'weather' }, inputs)).toThrow('weather');
  });
});
