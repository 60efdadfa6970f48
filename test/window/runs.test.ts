import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { spikewave } from '../support/cli';
import { cells, probe, step } from '../support/experiments';
import { solve } from '../support/reference';
import { contentsOf, readTable } from '../support/results';
import { scratchPath } from '../support/scratch';
import { launch } from './app';
import { expectSameAsCommandLine, soon } from './expectations';

const AMPLITUDE = 'stimuli.drive.amplitude';
// Each duration is a launch of its own, so the points end one after another.
const STUDY = cells({
  size: 64,
  drive: step(7),
  probes: { v: probe('v') },
  sampleInterval: 0.5,
  sweep: { duration: { from: 100, to: 139, count: 40 }, [AMPLITUDE]: [0, 4, 8, 12] },
});
const file = join(dirname(scratchPath()), 'experiment.json');
writeFileSync(file, JSON.stringify(STUDY));

let app;
async function start(options) {
  app = await launch({ file, ...options });
  await app.field('Device').selectOption('cpu');
  await app.click('Pause');
}
beforeAll(() => start());
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const entry = (name) =>
  app.page.getByRole('listitem').filter({ has: app.page.getByRole('button', { name, exact: true }) });
const stateOf = (name) => entry(name).locator('.state').innerText();
const rowsOf = async (name) =>
  (await app.page.getByRole('table', { name }).locator('tbody tr').allInnerTexts()).map((row) =>
    row.replaceAll('\u200B', '').split('\t'),
  );
const library = () => join(app.folder, 'profile/runs');

async function choose(name, item) {
  await entry(name)
    .getByRole('button', { name: `More for ${name}` })
    .click();
  await entry(name).getByRole('menuitem', { name: item }).click();
}

describe('a study that is interrupted', () => {
  test('is quit in mid-sweep, and comes back unfinished with its points', async () => {
    await app.tab('Runs');
    await app.tab('Sweep');
    // Quitting is the window's own answer to the first results, and does not wait for the page, so that no machine
    // is too fast or too busy for it.
    await app.electron.evaluate(({ BrowserWindow }) => {
      const [window] = BrowserWindow.getAllWindows();
      const send = window.webContents.send.bind(window.webContents);
      window.webContents.send = (channel, ...rest) =>
        channel.endsWith('runResults') ? window.destroy() : send(channel, ...rest);
    });
    // The page may be gone before it can say that it was clicked.
    await Promise.all([app.electron.waitForEvent('close', { timeout: 0 }), app.click('Run sweep').catch(() => {})]);
    const [id, ...others] = readdirSync(library());
    expect(others).toEqual([]);
    expect(existsSync(join(library(), id, 'results/run.json'))).toBe(false);

    await start({ folder: app.folder });
    await soon(() => stateOf('experiment')).toMatch(/^Unfinished/);
    const [, done] = /^Unfinished: (\d+) of 160 points$/.exec(await stateOf('experiment'));
    expect(Number(done)).toBeGreaterThan(0);
    expect(Number(done)).toBeLessThan(160);
    await app.click('experiment');
    await soon(() => app.page.locator('.summary').innerText()).toBe(`Stopped after ${done} of 160 points`);
  });

  test('resumes, goes on through a reload, and gives the bytes of the command line', async () => {
    await app.click('Resume this sweep');
    await soon(() => stateOf('experiment')).not.toMatch(/^Unfinished/);
    await app.page.reload();
    await app.click('Pause');
    await app.tab('Runs');
    await soon(() => stateOf('experiment')).toMatch(/· 160 points$/);
    const { path: folder } = await app.written('resumed', () => choose('experiment', 'Export all files…'));
    expectSameAsCommandLine(file, folder, 'cpu', ['summary.csv', 'spikes.csv', 'traces.csv', 'experiment.json']);

    await app.click('experiment');
    await app.tab('Results');
    await app.type('Point to show', '3');
    const count = 64 * solve({ duration: 100, current: () => 12 }).spikes.length;
    await soon(() => rowsOf('Measures')).toContainEqual(['cells: spike count', String(count)]);
    expect(readTable(join(folder, 'summary.csv')).numbers('cells.spike_count')[3]).toBe(count);
  });
});

describe('the library', () => {
  const outside = scratchPath('warm');

  test('keeps a single run under a name, and checks its accuracy', async () => {
    await app.field('Device').selectOption('cpu');
    await app.click('Run and keep');
    await choose('experiment (2)', 'Rename');
    await app.type('Name of the run', '<b>cool</b> =1/2');
    await app.click('Check accuracy');
    const report = () => app.page.getByRole('region', { name: 'Accuracy' }).innerText();
    await soon(report).toMatch(/In float64, the results hardly moved/);
    await soon(report).toMatch(/half the step, the results/);
    const spikes = 64 * solve({ duration: 20, current: () => 7 }).spikes.length;
    const [, most] = /half the step, the results hardly moved[^]*?by ([\d.e-]+) ms at most/.exec(await report());
    expect(Number(most)).toBeGreaterThan(0);
    expect(Number(most)).toBeLessThan(0.01);
    expect(await report()).toContain(`Every cell fires as often as before: ${spikes} spikes in all.`);
    await app.click('Close the check');
  });

  test('opens a folder of the command line, and overlays a run with the differences', async () => {
    const args = ['--set', 'sweep={}', '--set', 'temperature=12', '--csv', 'semicolon', '--device', 'cpu'];
    expect((await spikewave(['run', file, '--out', outside, ...args])).status).toBe(0);
    const [before, name] = [contentsOf(outside), basename(outside)];
    await app.drop(outside);
    await soon(() => app.page.locator('.results h2').innerText()).toBe(name);
    await app.field('Overlay').selectOption({ label: '<b>cool</b> =1/2' });
    await soon(() => rowsOf('Differences')).toEqual([['temperature', '12 °C', '6.3 °C']]);

    const trace = app.figure('Trace of the run');
    await trace.locator('.legend', { hasText: 'cool' }).waitFor();
    const { path } = await app.written('both.csv', async () => {
      await trace.getByRole('button', { name: /Export/ }).click();
      await trace.getByRole('menuitem', { name: /CSV/ }).click();
    });
    const rows = readFileSync(path, 'utf8')
      .trimEnd()
      .split('\n')
      .slice(1)
      .map((row) => row.split(',').map(Number));
    const warm = readTable(join(outside, 'traces.csv'), ';').text('v_mV');
    const cool = solve({ duration: 20, sampleInterval: 0.5, current: () => 7 });
    expect(rows.map((row) => row[1])).toEqual(warm.map((field) => Number(field.replace(',', '.'))));
    rows.forEach((row, i) => expect(Math.abs(row[2] - cool.traces.v[i])).toBeLessThan(0.5));

    await choose(name, 'Remove from the list');
    await soon(() => entry(name).count()).toBe(0);
    expect(contentsOf(outside)).toEqual(before);
  });

  test('runs one again, and moves only that to the trash', async () => {
    await app.electron.evaluate(({ shell }) => {
      shell.trashItem = async (path) => void (globalThis.trashed = path);
    });
    await choose('<b>cool</b> =1/2', 'Run again');
    await soon(() => stateOf('<b>cool</b> =1/2 (2)')).toMatch(/·/);
    await choose('<b>cool</b> =1/2 (2)', 'Move to the trash');
    await soon(() => app.page.getByRole('navigation', { name: 'Runs' }).getByRole('listitem').count()).toBe(2);
    const home = await app.electron.evaluate(() => globalThis.trashed);
    expect(JSON.parse(readFileSync(join(home, 'entry.json'), 'utf8')).name).toBe('<b>cool</b> =1/2 (2)');
    const first = readdirSync(library())
      .map((id) => join(library(), id))
      .find(
        (other) =>
          existsSync(join(other, 'entry.json')) && /=1\/2"/.test(readFileSync(join(other, 'entry.json'), 'utf8')),
      );
    const [again, once] = [home, first].map((folder) => readFileSync(join(folder, 'results/traces.csv'), 'utf8'));
    expect(again).toBe(once);
  });

  test('lends its data files to its experiment, which takes copies of them when it is saved', async () => {
    const levels = await app.offer('levels.csv', 'drive.amplitude\n6\n0\n');
    await app.open('listed.json', cells({ drive: step(7), sweep: { points: { file: 'levels.csv' } } }));
    await app.pause();
    await app.tab('Sweep');
    await app.click('Run sweep');
    await soon(() => stateOf('listed')).toMatch(/· 2 points$/);
    rmSync(levels);
    await choose('listed', 'Open its experiment');
    await soon(() => app.page.locator('.summary').count()).toBe(1);
    await choose('listed', 'Move to the trash');
    await app.notice('reads its data files from listed');

    const saved = join(app.folder, 'again.json');
    await app.answerDialogs({ path: saved });
    await app.click('Save');
    await soon(app.title).toBe('again.json');
    expect(JSON.parse(readFileSync(saved, 'utf8')).sweep.points.file).toBe('again-inputs/levels.csv');
    expect(readFileSync(join(app.folder, 'again-inputs/levels.csv'), 'utf8')).toBe('drive.amplitude\n6\n0\n');
    await choose('listed', 'Move to the trash');
    await soon(() => entry('listed').count()).toBe(0);
  });
});
