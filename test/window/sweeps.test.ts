import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { fileOf } from '../support/cli';
import { cells, probe, step } from '../support/experiments';
import { solve, squidChannels } from '../support/reference';
import { readTable } from '../support/results';
import { ROOT } from '../support/scratch';
import { launch, pixelsOf } from './app';
import { eventually, soon } from './expectations';

const AMPLITUDE = 'stimuli.drive.amplitude';
const GNA = 'populations.cells.cell.channels.na.gmax';

function squid(gmax, current) {
  const channels = squidChannels();
  channels.na.gmax = gmax;
  return solve({ duration: 20, sampleInterval: 0.1, current: () => current, channels });
}

let app;
beforeAll(async () => {
  app = await launch({ file: fileOf(cells({ probes: { v: probe('v') }, sampleInterval: 0.1, drive: step(7) })) });
  await app.page.getByText('experiment.json').first().waitFor();
  await app.field('Device').selectOption('cpu');
  await app.click('Pause');
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const textOf = (label) => app.field(label).innerText();
const numbersIn = (text) => (text.match(/(?<=\s)-?\d[\d.e-]*/g) ?? []).map(Number);

async function fill(values) {
  for (const [label, text] of Object.entries(values)) await app.field(label).fill(String(text));
}

async function run(points, button = 'Run sweep') {
  await soon(async () => (await app.field('Estimate').allInnerTexts()).at(-1)).toMatch(
    new RegExp(`^${points} points\\s+≈ [\\d.]+ (ms|s|min), [\\d.]+ [kM]?B`),
  );
  await app.click(button);
  // A whole sweep of waves can outlast the usual wait on a busy machine.
  await expect
    .poll(() => app.page.locator('.summary').innerText(), { timeout: 150_000 })
    .toMatch(new RegExp(`^${points} points in`));
}

const saved = async (button, name) => readTable((await app.written(name, button)).path);

/** Moves the pointer to shares of a plot's data area, from its bottom left. */
async function pointAt(name, across, up) {
  const { x, y, width, height } = await app.figure(name).getByRole('application').boundingBox();
  await app.page.mouse.move(x + across * width, y + (1 - up) * height, { steps: 2 });
}

/** The numbers under the cursor there. */
async function readAt(name, across, up) {
  await pointAt(name, across, up);
  return numbersIn(await app.figure(name).getByLabel('Under the cursor').innerText({ timeout: 2000 }));
}

async function pick(name, across, up) {
  await eventually(() => readAt(name, across, up));
  await app.page.mouse.down();
  await app.page.mouse.up();
}

async function open(name, experiment) {
  await app.open(name, experiment);
  await app.pause();
}

describe('a map of sodium conductance against current', () => {
  const [CURRENTS, CONDUCTANCES] = [
    [0, 5, 10, 15, 20, 25],
    [40, 80, 120, 160, 200],
  ];
  let summary;

  test('is set up from the inspector, and gives the spikes of an independent solver', async () => {
    await app.click(`Sweep ${AMPLITUDE}`);
    if (!(await app.field(GNA).isVisible())) await app.click('na');
    await app.click(`Sweep ${GNA}`);
    await fill({ 'Axis 1 to': 25, 'Axis 1 count': 6, 'Axis 2 from': 40, 'Axis 2 to': 200, 'Axis 2 count': 5 });
    await run(30);
    summary = await saved('Save summary…', 'summary.csv');
    expect(summary.numbers(`${AMPLITUDE}_uA/cm2`)).toEqual(
      CURRENTS.flatMap((current) => CONDUCTANCES.map(() => current)),
    );
    expect(summary.numbers(`${GNA}_mS/cm2`)).toEqual(CURRENTS.flatMap(() => CONDUCTANCES));
    for (const point of [0, 7, 13, 25]) {
      const { spikes } = squid(CONDUCTANCES[point % 5], CURRENTS[Math.floor(point / 5)]);
      expect(summary.numbers('cells.spike_count')[point]).toBe(spikes.length);
    }
  });

  test('paints the silent cells darkest, and reads each cell under the pointer', async () => {
    const rates = summary.numbers('cells.rate_Hz');
    const darkest = (r, g, b) => Math.abs(r - 68) + g + Math.abs(b - 84) < 8;
    await eventually(async () => {
      const { found, share } = await pixelsOf(app.figure('Sweep map').locator('canvas'), darkest);
      expect(share).toBeCloseTo(rates.filter((rate) => rate === 0).length / 30, 1);
      expect(found.some(({ x, y }) => x < 0.1 && y > 0.9)).toBe(true);
    });
    expect(await app.figure('Sweep map').getByLabel('Colour bar').innerText()).toMatch(/^rate \(Hz\)\s+0\s/);
    await soon(() => readAt('Sweep map', 2.5 / 6, 3.5 / 5)).toEqual([10, 160, rates[13]]);
  });

  test("opens one point's trace, and saves it", async () => {
    await pick('Sweep map', 2.5 / 6, 3.5 / 5);
    await soon(() => textOf('Point')).toMatch(/^Point 13[^]*10 µA\/cm², cells.na.gmax 160 mS\/cm²/);
    const trace = await saved('Save its rows…', 'point.csv');
    expect(new Set(trace.numbers('point'))).toEqual(new Set([13]));
    expect(trace.numbers('v_mV')).toEqual(squid(160, 10).traces.v.map((v) => expect.closeTo(v, 0)));
    const [time, v] = await eventually(() => readAt('Point trace', 0.5, 0.5));
    expect(v).toBeCloseTo(trace.where('time_ms', time).numbers('v_mV')[0], 2);
  });

  test('replays it, refuses edits meanwhile, and goes back to the document as it was', async () => {
    await app.click('Replay');
    await soon(() => app.field(AMPLITUDE).inputValue()).toBe('10');
    await soon(app.time).toBeGreaterThan(0);
    await app.type(AMPLITUDE, '3');
    expect(await app.page.getByRole('alert').innerText()).toMatch(/This is a replay/);
    await app.click('Back to the experiment');
    await app.click('Pause');
    expect(await app.field(AMPLITUDE).inputValue()).toBe('7');
    await app.click('Close the point');
    expect(await app.field('Axis 2 to').inputValue()).toBe('200');
  });

  test('sweeps a dragged box more finely, and sorts its table', async () => {
    await pointAt('Sweep map', 1 / 6, 1 / 5);
    await app.page.mouse.down();
    await pointAt('Sweep map', 3 / 6, 3 / 5);
    await app.page.mouse.up();
    const before = await app.page.locator('.summary').getAttribute('title');
    await run(30, 'Sweep this part');
    await soon(() => app.page.locator('.summary').getAttribute('title')).toMatch(/finer: 30 points in/);
    expect(before).not.toContain('finer');
    const finer = await saved('Save summary…', 'finer.csv');
    const [currents, conductances] = [finer.numbers(`${AMPLITUDE}_uA/cm2`), finer.numbers(`${GNA}_mS/cm2`)];
    expect([currents[0], currents[29]]).toEqual([2.5, 12.5].map((end) => expect.closeTo(end, 0)));
    expect([conductances[0], conductances[29]]).toEqual([60, 140].map((end) => expect.closeTo(end, -1)));

    await app.tab('Table');
    for (let i = 0; i < 2; i++) await app.click('cells: rate (Hz)');
    const rates = finer.numbers('cells.rate_Hz');
    const first = rates.indexOf(Math.max(...rates));
    await soon(() => app.page.getByRole('gridcell').first().innerText()).toBe(String(first));
    await app.field('Sweep points').press('End');
    await soon(() => textOf('Point')).toMatch(new RegExp(`^Point ${rates.lastIndexOf(0)}\\s`));
    await app.click('Close the point');
  });

  test('finds the rheobase, or says that the span does not hold it', async () => {
    await app.tab('Threshold');
    await app.click('Remove axis 2');
    await fill({ 'Axis 1 to': 1 });
    await app.click('Find threshold');
    await soon(() => textOf('Search')).toMatch(/^No threshold: cells.spike_count is 0 across the whole span/);
    await fill({ 'Axis 1 to': -1e6, Within: 100 });
    await app.click('Find threshold');
    await soon(() => textOf('Search')).toMatch(/^No threshold: the run diverges at /);
    // Most of this span diverges.
    await fill({ 'Axis 1 to': 1e6, Within: 0.01 });
    await app.click('Find threshold');
    await soon(() => textOf('Search')).toMatch(/^Threshold: /);
    const [reached, level, below] = numbersIn(await textOf('Search'));
    expect([level, reached > below, reached - below <= 0.01]).toEqual([1, true, true]);
    expect([below - 0.005, reached + 0.005].map((current) => squid(120, current).spikes.length)).toEqual([0, 1]);
    await app.click('Use this value');
    await soon(async () => Number(await app.field(AMPLITUDE).inputValue())).toBeCloseTo(reached, 3);
  });

  test('finds a threshold for each point of a sweep, and keeps the search in the experiment', async () => {
    await app.click('Add axis');
    await app.field('Axis 2').selectOption(GNA);
    await fill({ 'Axis 1 to': 20, 'Axis 2 from': 100, 'Axis 2 to': 140, 'Axis 2 count': 3 });
    await app.click('Find threshold');
    await soon(() => textOf('Search')).toMatch(/^Found the threshold of 3 of 3 points/);
    const found = (await saved('Save thresholds…', 'thresholds.csv')).numbers(`${AMPLITUDE}_uA/cm2`);
    expect([-0.015, 0.005].map((more) => squid(100, found[0] + more).spikes.length)).toEqual([0, 1]);
    await soon(() => readAt('Sweep curve', 0.98, 0.5)).toEqual([140, expect.closeTo(found[2], 2)]);
    await app.page.mouse.down();
    await app.page.mouse.up();
    await soon(() => textOf('Search')).toMatch(/^Threshold: /);
    await app.click('Replay');
    await soon(async () => Number(await app.field(AMPLITUDE).inputValue())).toBeCloseTo(found[2], 3);
    await app.click('Back to the experiment');
    await app.click('Close the point');
    await app.page.getByText('The experiment keeps its last search.').waitFor();
  });
});

test('points from a file are repeated over seeds, and a point with no probe still has a trace', async () => {
  const stimuli = { drive: step(0), noise: { kind: 'noise', target: 'cells', sd: 4, tau: 2 } };
  await open('noisy.json', cells({ duration: 100, stimuli }));
  await app.offer('levels.csv', 'drive.amplitude (µA/cm²)\n6\n0\n2\n');
  await app.click('Points from CSV…');
  await app.field('Remove levels.csv').waitFor();
  await fill({ Repeats: 4 });
  await run(12);
  const summary = await saved('Save summary…', 'repeats.csv');
  const rates = summary.where(`${AMPLITUDE}_uA/cm2`, 0).numbers('cells.rate_Hz');
  const mean = rates.reduce((sum, rate) => sum + rate) / 4;
  const deviation = Math.sqrt(rates.reduce((sum, rate) => sum + (rate - mean) ** 2, 0) / 3);
  expect(deviation).toBeGreaterThan(0);
  await pick('Sweep curve', 0.02, 0.5);
  await soon(() => readAt('Sweep curve', 0.02, 0.5)).toEqual([0, mean, expect.closeTo(deviation, 2)]);
  const v = (await saved('Save its rows…', 'unprobed.csv')).numbers('v_mV');
  expect(v.filter((now, i) => v[i - 1] < 0 && now >= 0).length).toBe(rates[0] / 10);
});

test('a frequency sweep of the double slit is darkest where the two paths differ by half a wave', async () => {
  const scene = parse(readFileSync(join(ROOT, 'examples/double-slit.json'), 'utf8'));
  const { bright, dark } = scene.probes;
  await open('slits.json', {
    ...scene,
    duration: '9 ms',
    dt: '4 us',
    sampleInterval: '4 us',
    probes: { bright, dark },
  });
  await app.click('Sweep sources.wave.signal.frequency');
  await app.field('Axis 1 values').selectOption('list');
  await fill({ 'Axis 1 list': '2 kHz, 2.7 kHz, 3.4 kHz, 4.1 kHz' });
  await run(4);
  const summary = await saved('Save summary…', 'slits.csv');
  const frequencies = [2000, 2700, 3400, 4100];
  expect(summary.numbers('sources.wave.signal.frequency_Hz')).toEqual(frequencies);
  expect(summary.numbers('bright.frequency_Hz')).toEqual(frequencies.map((hertz) => expect.closeTo(hertz, -2)));
  const [x, y] = dark.position;
  const apart = Math.hypot(x - 0.52, y - 0.49) - Math.hypot(x - 0.52, y - 0.81);
  const [lit, dim] = [summary.numbers('bright.rms_Pa'), summary.numbers('dark.rms_Pa')];
  frequencies.forEach((hertz, i) =>
    expect(Math.abs(dim[i] / lit[i] - Math.abs(Math.cos((Math.PI * hertz * apart) / 343)))).toBeLessThan(0.15),
  );

  await app.field('Measure').selectOption('dark.rms_Pa');
  await pick('Sweep curve', 2 / 3, 0.2);
  await app.field('Trace').selectOption('dark_Pa');
  const trace = (await saved('Save its rows…', 'dark.csv')).numbers('dark_Pa');
  expect(Math.sqrt(trace.reduce((sum, p) => sum + p * p, 0) / trace.length) / dim[2]).toBeCloseTo(1, 4);
  await app.click('Replay');
  await soon(() => textOf('Replay')).toMatch(/point 2 wave.frequency 3400 Hz/);
  await app.click('Use values');
  expect(await app.field('sources.wave.signal.frequency').inputValue()).toBe('3400');
  expect(await app.field('Replay').count()).toBe(0);
  await app.menu('undo');
  await soon(() => app.field('sources.wave.signal.frequency').inputValue()).toBe('3.5');
});
