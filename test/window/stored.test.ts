import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { cells, probe } from '../support/experiments';
import { resultsIn } from '../support/results';
import { copyOfStored } from '../support/stored';
import { launch } from './app';
import { soon } from './expectations';

let app;
beforeAll(async () => {
  app = await launch();
  await app.click('Pause');
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

async function show(folder) {
  await app.drop(folder);
  await app.page.getByRole('button', { name: basename(folder), exact: true }).waitFor();
  await app.tab('Results');
  await soon(() => app.page.locator('.results h2').innerText()).toBe(basename(folder));
}

const about = () => app.page.locator('.results .about').innerText();

test('a run that an earlier release began is resumed, and shows its warnings', async () => {
  const folder = copyOfStored('cells-stopped');
  await show(folder);
  await soon(about).toContain('Unfinished: 2 of 4 points');
  await app.click('Resume this run');
  await soon(about).toContain('Spikewave 0.1.0 solved some of the points');
  expect(resultsIn(folder).record().solvedBy['0.1.0']).toEqual([0, 1]);
});

test('results open although their experiment is refused, and that opens as text to be mended', async () => {
  const folder = copyOfStored('guessed-finished');
  // Without this, the test would depend on what this release happens to refuse.
  writeFileSync(join(folder, 'inputs/points.csv'), '');
  await show(folder);
  await soon(about).toMatch(/must be mended.*points\.csv/);
  const [count] = resultsIn(folder).table('summary').text('worm.spike_count');
  await soon(about).toMatch(new RegExp(`worm: spike count\\s+${count}\\b`));
  await app.figure('Trace of the run').locator('canvas').first().waitFor();

  await app.click(`More for ${basename(folder)}`);
  await app.page.getByRole('menuitem', { name: 'Open its experiment' }).click();
  await soon(() => app.field('Text of the experiment').inputValue()).toContain('"file": "inputs/points.csv"');
  await soon(() => app.page.getByRole('alert').innerText()).toContain('points.csv');
  await app.click('Discard the typing');
  await app.pause();
});

test("the window asks once before it reads files from outside the experiment's folder", async () => {
  const [file, data] = [join(app.folder, 'study/playing.json'), join(app.folder, 'current.csv')];
  mkdirSync(join(app.folder, 'study'));
  writeFileSync(file, JSON.stringify(cells({ drive: { kind: 'file', target: 'cells', file: '../current.csv' } })));
  const open = async (button) => {
    await app.answerDialogs({ path: file, button });
    await app.click('Open…');
  };
  const questions = async () => (await app.questions()).filter((text) => text.includes('outside its folder'));
  await app.open('plain.json', cells());

  // The file is not there yet, so an attempt to read it would show as an error.
  await open('Cancel');
  await soon(questions).toEqual([expect.stringContaining(data)]);
  writeFileSync(data, 'time_ms,I_uA/cm2\n0,0\n20,30\n');
  expect(await app.title()).toBe('plain.json');
  await open('Allow');
  await soon(app.title).toBe('playing.json');
  expect(await questions()).toHaveLength(1);
  expect(await app.page.locator('.notice', { hasText: 'no such file' }).count()).toBe(0);

  await app.open('plain.json', cells());
  await open('Cancel');
  await soon(app.title).toBe('playing.json');
  expect(await questions()).toEqual([]);
});

test("an export does not replace the user's own file", async () => {
  const folder = join(app.folder, 'lab');
  mkdirSync(folder);
  writeFileSync(join(folder, 'spikes.csv'), 'mine');
  await app.open('exported.json', cells());
  await app.answerDialogs({ path: folder, button: 'Replace' });
  await app.menu('export');
  await app.notice('spikes.csv, which no run wrote');
  expect(readFileSync(join(folder, 'spikes.csv'), 'utf8')).toBe('mine');
});

test('a run is exported as .npy on request, and its trace and spikes are shown', async () => {
  await app.open('binary.json', cells({ probes: { v: probe('v') }, record: { format: 'npy' } }));
  const { path } = await app.written('binary', () => app.menu('export'), 'Exported to');
  expect(resultsIn(path).record().files).toEqual(expect.arrayContaining(['traces.npy', 'spikes.npy']));
  await show(path);
  await app.figure('Trace of the run').locator('canvas').first().waitFor();
});
