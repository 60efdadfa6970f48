import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { solve } from '../support/reference';
import { readTable } from '../support/results';
import { launch, pixelsOf } from './app';
import { eventually, expectSameAsCommandLine, soon } from './expectations';

const underSteady = (amplitude, duration) => solve({ duration, current: () => amplitude }).spikes;

// The ends of the colour map, and the dark theme's first four series.
const spiking = (r, g, b) => r > 190 && g > 130 && b < 90;
const resting = (r, g, b) => r < 120 && g < 30 && b > 100;
const near =
  ([R, G, B]) =>
  (r, g, b) =>
    Math.abs(r - R) + Math.abs(g - G) + Math.abs(b - B) < 40;
const SERIES = [
  [110, 168, 255],
  [255, 154, 92],
  [79, 214, 168],
  [215, 149, 245],
].map(near);

let app;
beforeAll(async () => {
  app = await launch();
  await app.field('Time').waitFor();
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const plot = (label) => app.page.getByRole('figure', { name: label }).locator('canvas');
/** Leaves out the colour bar, which has every colour. */
const cellsThat = async (match) => (await pixelsOf(app.field('Population'), match)).found.filter(({ x }) => x < 0.9);

async function advanceTo(time) {
  for (let now = await app.time(); now < time; now++) await app.click('+1 ms');
  await soon(app.time).toBeCloseTo(time, 5);
}

describe('a first study', () => {
  test('opens on 30,002 cells that are already running', async () => {
    await soon(app.time).toBeGreaterThan(1);
    await soon(() => app.page.locator('footer').innerText()).toContain('30,002 cells');
  });

  test('pauses, resets and takes single steps', async () => {
    await app.click('Pause');
    await app.click('Reset');
    await soon(app.time).toBe(0);
    await soon(async () => (await cellsThat(resting)).length).toBeGreaterThan(50_000);
    expect(await cellsThat(spiking)).toHaveLength(0);
    await app.click('Step');
    await app.click('Step');
    await soon(app.time).toBe(0.02);
    await app.click('Reset');
    await soon(app.time).toBe(0);
  });

  test('draws the first spikes in the middle of the disc, and in every plot', async () => {
    await advanceTo(4);
    await soon(async () => (await cellsThat(spiking)).length).toBeGreaterThan(300);
    // By 4 ms only cells whose current began before 2.1 ms have fired: the inner quarter of the radius.
    for (const { x } of await cellsThat(spiking)) expect(Math.abs(x - 0.5)).toBeLessThan(0.12);

    await eventually(async () => {
      const voltage = (await pixelsOf(plot('Voltage'), SERIES[0])).found;
      expect(Math.min(...voltage.map(({ y }) => y))).toBeLessThan(0.25);
      expect(Math.max(...voltage.map(({ x }) => x))).toBeLessThan(0.2);
      for (const gate of SERIES.slice(1))
        expect((await pixelsOf(plot('Channels'), gate)).found.length).toBeGreaterThan(10);
      const ticks = (await pixelsOf(plot('Raster'), (r, g, b) => Math.min(r, g, b) > 190)).found;
      expect(ticks.length).toBeGreaterThan(5);
      for (const { x, y } of ticks) expect(x < 0.25 && y > 0.75).toBe(true);
    });
  });

  test('probes the cell that is clicked, and orbits on a drag', async () => {
    const { x, y, width, height } = await app.field('Population').boundingBox();
    await app.page.mouse.click(x + width * 0.72, y + height * 0.52);
    await soon(async () => Number(await app.field('Probed cell').inputValue())).toBeGreaterThan(5000);
    const probed = await app.field('Probed cell').inputValue();
    const before = (await cellsThat(resting)).length;
    await app.page.mouse.down();
    await app.page.mouse.move(x + width * 0.72, y + height * 0.42, { steps: 3 });
    await app.page.mouse.up();
    await soon(async () => (await cellsThat(resting)).length / before).toBeLessThan(0.8);
    expect(await app.field('Probed cell').inputValue()).toBe(probed);
    await app.click('Fit the view');
  });

  test('lets a dragged current act on the run without restarting it', async () => {
    const slider = await app.field('stimuli.drive.amplitude slider').boundingBox();
    await app.page.mouse.move(slider.x + slider.width / 3, slider.y + slider.height / 2);
    await app.page.mouse.down();
    await app.page.mouse.move(slider.x + slider.width / 8, slider.y + slider.height / 2, { steps: 4 });
    await app.page.mouse.up();
    expect(Number(await app.field('stimuli.drive.amplitude').inputValue())).toBeLessThan(0);
    expect(await app.time()).toBe(4);
    await advanceTo(12);
    await soon(async () => (await cellsThat(spiking)).length).toBe(0);
  });

  test('refuses a wrong unit beside its field, and keeps the value', async () => {
    await app.type('stimuli.drive.amplitude', '10');
    await app.type('stimuli.drive.amplitude', '10 mV');
    expect(await app.page.getByRole('alert').innerText()).toMatch(/is a voltage, but this needs a current density/);
    await app.field('stimuli.drive.amplitude').press('Escape');
    expect(await app.field('stimuli.drive.amplitude').inputValue()).toBe('10');
    expect(await app.page.getByRole('alert').count()).toBe(0);
  });

  test('cancels a sweep part way, with its curve so far', async () => {
    // A fast GPU would be done before the click.
    await app.field('Device').selectOption('cpu');
    await app.tab('Sweep');
    await app.type('duration', '20');
    await app.field('Axis 1 count').fill('5000');
    await app.field('Cells a point').fill('30002');
    await app.click('Run sweep');
    await soon(() => app.page.locator('.summary').innerText()).toMatch(/^[1-9][\d,]* of 5,000 points/);
    await app.click('Stop this sweep');
    await soon(() => app.page.locator('.summary').innerText()).toMatch(/^Stopped after [1-9]/);
    expect(await app.page.locator('.outcome').getByRole('button').allInnerTexts()).toEqual(['Resume']);
  });

  test('sweeps the current, and saves the f-I curve', async () => {
    await app.type('duration', '50');
    await app.field('Cells a point').fill('1');
    await app.field('Axis 1 to').fill('20');
    await app.field('Axis 1 count').fill('11');
    await app.click('Run sweep');
    await soon(() => app.page.locator('.summary').innerText()).toMatch(/^11 points in/);

    await eventually(async () => {
      const curve = (await pixelsOf(plot('Sweep curve'), SERIES[0])).found;
      for (const { y } of curve.filter(({ x }) => x < 0.15)) expect(y).toBeGreaterThan(0.75);
      for (const { y } of curve.filter(({ x }) => x > 0.9)) expect(y).toBeLessThan(0.25);
      expect(curve.filter(({ x }) => x < 0.15).length * curve.filter(({ x }) => x > 0.9).length).toBeGreaterThan(0);
    });

    const { path } = await app.written('f-I curve.csv', 'Save summary…');
    const table = readTable(path);
    const currents = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20];
    const counts = currents.map((current) => underSteady(current, 50).length);
    expect(table.numbers('stimuli.drive.amplitude_uA/cm2')).toEqual(currents);
    expect(table.numbers('cells.spike_count')).toEqual(counts);
    expect(table.numbers('cells.rate_Hz')).toEqual(counts.map((count) => count * 20));
  });

  test('saves the experiment with its comments, and the command line gives the same bytes for it', async () => {
    const { path: folder } = await app.written('sweep', 'Export all…');
    const file = join(app.folder, 'study.json');
    await app.answerDialogs({ path: file });
    await app.click('Save');
    await soon(app.title).toBe('study.json');
    expect(readFileSync(file, 'utf8')).toMatch(/^\/\/ 30,002 squid neurons/);
    const [{ id }] = JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')).devices;
    expectSameAsCommandLine(file, folder, id, ['summary.csv', 'spikes.csv', 'traces.csv', 'experiment.json']);
  });

  test('names the line of a bad file, and keeps the open experiment', async () => {
    await app.offer('bad.json', '{\n"model": "neuron",\n"temprature": 20\n}');
    await app.click('Open…');
    expect(await app.page.getByRole('alert').innerText()).toContain(
      'bad.json:3:1: temprature: Unknown key. Did you mean "temperature"?',
    );
    expect(await app.title()).toBe('study.json');
  });

  test('opens a file, runs it on the GPU, and exports what the command line writes', async () => {
    const drive = { kind: 'step', target: 'axons', amplitude: 10 };
    const probes = { v: { target: 'axons' } };
    const populations = { axons: { size: 70, cell: 'squid' } };
    const file = await app.open('few.json', { model: 'neuron', duration: 20, populations, stimuli: { drive }, probes });
    await soon(() => app.page.locator('footer').innerText()).toContain('70 cells');
    await app.tab('Live');
    await app.field('Device').selectOption('gpu0');
    const name = (await app.field('Device').locator('option:checked').innerText()).replace(/^.*?: /, '');
    await soon(() => app.page.locator('footer').innerText()).toContain(name);
    await app.click('Repeat');
    await soon(app.time).toBe(20);
    await app.page.getByRole('button', { name: 'Run', exact: true }).waitFor();
    const heights = async () => (await pixelsOf(plot('Voltage'), SERIES[0])).found.map(({ y }) => y);
    await soon(async () => Math.min(...(await heights()))).toBeLessThan(0.25);

    const { path: folder } = await app.written('few', 'Export CSV…', 'Exported to');
    expect(JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')).devices).toMatchObject([{ kind: 'gpu' }]);
    const times = readTable(join(folder, 'spikes.csv')).where('cell', 69).numbers('time_ms');
    expect(times).toEqual(underSteady(10, 20).map((time) => expect.closeTo(time, 2)));
    expectSameAsCommandLine(file, folder, 'gpu0', ['summary.csv', 'spikes.csv', 'traces.csv', 'experiment.json']);
  });

  test('adds a stimulus and changes its kind, and gives a gate by its other formulas', async () => {
    await app.click('Add stimulus');
    await app.type('Name of the new stimulus', 'extra');
    await app.field('stimuli.extra.kind').selectOption('sine');
    expect(await app.field('stimuli.extra.frequency').inputValue()).toBe('40');
    await app.click('Remove extra');
    for (const section of ['k', 'Gates', 'n']) await app.click(section);
    const gate = 'populations.axons.cell.channels.k.gates.n';
    await app.field(`${gate} form`).selectOption('inf');
    expect(await app.field(`${gate}.tau`).inputValue()).toMatch(/^1\/\(.*0\.125/);
  });

  test('asks before unsaved edits are lost', async () => {
    await app.type('temperature', '12');
    await app.answerDialogs({ button: 'Cancel' });
    await app.click('Action potential');
    await soon(app.questions).toHaveLength(1);
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
    await soon(app.questions).toEqual(['Save the changes to few.json?', 'Save the changes to few.json?']);
    expect(await app.title()).toBe('few.json · edited');
    await app.answerDialogs({ button: 'Save' });
    await app.click('Noisy threshold');
    await soon(app.title).toBe('noisy-threshold.json');
    expect(JSON.parse(readFileSync(join(app.folder, 'few.json'), 'utf8')).temperature).toBe(12);
  });
});
