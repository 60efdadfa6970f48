import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import { PNG } from 'pngjs';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { cells, probe, step } from '../support/experiments';
import { readTable } from '../support/results';
import { launch } from './app';
import { eventually, expectSameAsCommandLine, soon } from './expectations';

let app;
beforeAll(async () => {
  app = await launch({ scheme: 'light' });
  await app.field('Time').waitFor();
  await app.click('Repeat');
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const numbersIn = async (locator) => (await locator.innerText()).match(/(?<=\s)-?\d[\d.e-]*(?!\S)/g).map(Number);
const pixelsIn = (path) => {
  const { width, data } = PNG.sync.read(readFileSync(path));
  return (match) =>
    Array.from({ length: data.length / 4 }, (_, i) => i)
      .filter((i) => match(...data.subarray(4 * i, 4 * i + 3)))
      .map((i) => (i % width) / width);
};

async function finish(time) {
  await app.field('Speed').press('End');
  await app.click('Run');
  await soon(app.time).toBe(time);
  await app.page.getByRole('button', { name: 'Run', exact: true }).waitFor();
}

const choose = (type) => app.page.getByRole('menuitem', { name: type }).click();
const save = (plot, name) =>
  app.written(name, () =>
    app
      .figure(plot)
      .getByLabel('Export plot')
      .click()
      .then(() => choose(name.slice(-3))),
  );

async function pointAt(plot, across, down = 0.5) {
  const { x, y, width, height } = await app.figure(plot).getByLabel('Cursor and zoom').boundingBox();
  await app.page.mouse.move(x + across * width, y + down * height);
  return numbersIn(app.figure(plot).getByLabel('Under the cursor'));
}

let trace;
const voltageAt = (time) => Number(trace.where('time_ms', time).numbers('v_mV')[0].toPrecision(5));

test('edits during a run are exported with their steps, and give the values that the plot showed', async () => {
  await app.open('cell.json', cells({ duration: 10, drive: step(0), probes: { v: probe('v') } }));
  await app.field('Time shown').selectOption('10');
  await app.rewind();
  for (const [time, amplitude] of [
    [1, '15'],
    [2, '30'],
  ]) {
    await app.click('+1 ms');
    await soon(app.time).toBe(time);
    await app.type('stimuli.drive.amplitude', amplitude);
    await app.page.getByText(`${time} change`).waitFor();
  }
  await finish(10);

  trace = readTable((await save('Voltage', 'voltage.csv')).path);
  const { path, notice } = await app.written('played', 'Export CSV…', 'Exported to');
  expect(notice).toContain('with 2 recorded changes');
  const file = join(path, 'experiment.json');
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({
    stimuli: { drive: { amplitude: 0 } },
    changes: [{ step: 100 }, { step: 200 }],
  });
  expect([trace.header, ...trace.rows]).toEqual(
    [['point', 'time_ms', 'v_mV'], ...readTable(join(path, 'traces.csv')).rows].map((row) => row.slice(1)),
  );
  expect(Math.max(...trace.numbers('v_mV'))).toBeGreaterThan(30);
  expectSameAsCommandLine(file, path, 'cpu', ['traces.csv', 'spikes.csv', 'summary.csv', 'experiment.json']);
});

test('the cursor reads samples, marks give their difference, and every way to zoom has a way back', async () => {
  const { mouse, keyboard } = app.page;
  const marks = [];
  for (const across of [0.1, 0.6]) {
    await eventually(async () => {
      const [time, v] = await pointAt('Voltage', across);
      expect([time, v]).toEqual([expect.closeTo(10 * across, 1), voltageAt(time)]);
      marks.push([time, v]);
    });
    await mouse.down();
    await mouse.up();
  }
  const [apart, hertz, rise] = await numbersIn(app.figure('Voltage').getByLabel('Between the marks'));
  expect(apart).toBeCloseTo(marks[1][0] - marks[0][0], 9);
  expect(hertz).toBeCloseTo(1000 / apart, 0);
  expect(rise).toBeCloseTo(marks[1][1] - marks[0][1], 2);

  const expectQuarter = (time, plot = 'Voltage') =>
    soon(async () => (await pointAt(plot, 0.25))[0]).toBeCloseTo(time, 1);
  await pointAt('Voltage', 0.2);
  await mouse.down();
  await pointAt('Voltage', 0.205);
  const { x, y, width, height } = await app.figure('Voltage').getByLabel('Cursor and zoom').boundingBox();
  await mouse.move(x + 0.6 * width, y + height / 2);
  await mouse.up();
  await expectQuarter(3);
  await expectQuarter(3, 'Channels');
  await app.figure('Voltage').getByText('Show all').click();
  await expectQuarter(2.5);

  await pointAt('Voltage', 0.5);
  await mouse.wheel(0, -500 * Math.LN2);
  await expectQuarter(3.75);
  await mouse.dblclick(x + 5, y + height / 2);
  await expectQuarter(2.5);

  await soon(async () => (await pointAt('Voltage', 0.5))[0]).toBeCloseTo(5, 1);
  for (const key of ['+', 'Shift+ArrowRight']) await keyboard.press(key);
  await expectQuarter(4.75);
  await keyboard.press('Escape');
  await expectQuarter(2.5);
});

test('an SVG has every sample as a vector, with axes, units and legend', async () => {
  const { root } = parseXml(readFileSync((await save('Voltage', 'voltage.svg')).path, 'utf8'));
  const within = (node) => [node, ...(node.children ?? []).flatMap(within)];
  const named = (name, from = root) => within(from).filter((node) => node.name === name);
  expect(named('image')).toEqual([]);
  const texts = named('text');
  expect(texts.map(({ text }) => text)).toEqual(expect.arrayContaining(['Voltage of cell 0', 'time (ms)', 'V (mV)']));

  const { d } = named('path').find(({ attributes }) => attributes.stroke === '#2563d8').attributes;
  const heights = d.match(/(?<= )[\d.]+/g).map(Number);
  const values = trace.numbers('v_mV');
  const peak = values.indexOf(Math.max(...values));
  const mvPerPixel = (values[peak] - values[0]) / (heights[peak] - heights[0]);
  expect(heights.map((height) => values[0] + (height - heights[0]) * mvPerPixel)).toEqual(
    values.map((value) => expect.closeTo(value, 2)),
  );

  const gates = parseXml(readFileSync((await save('Channels', 'gates.svg')).path, 'utf8')).root;
  expect(named('text', gates).map(({ text }) => text)).toEqual(expect.arrayContaining(['na.m', 'na.h', 'k.n']));
  const blue = pixelsIn((await save('Voltage', 'voltage.png')).path)((r, g, b) => r < 60 && g < 120 && b > 200);
  expect([Math.min(...blue) < 0.1, Math.max(...blue) > 0.95]).toEqual([true, true]);
});

test('scrubbing shows earlier frames, and returns to the present', async () => {
  await app.page.keyboard.press(',');
  await soon(app.time).toBeLessThan(10);
  await app.field('Recent frames').press('Home');
  await soon(app.time).toBe(0);
  await app.field('Recent frames').press('ArrowRight');
  await soon(app.time).toBeGreaterThan(0);
  const time = await app.time();
  expect(time).toBeLessThanOrEqual(1);
  await soon(() => pointAt('Voltage', 0.9)).toEqual([time, voltageAt(time)]);
  await app.click('Back to the present');
  await soon(app.time).toBe(10);
});

test('an edit that cannot be recorded is named, and the earlier run can still be exported', async () => {
  await app.rewind();
  await app.click('+1 ms');
  await soon(app.time).toBe(1);
  await app.type('stimuli.drive.stop', '5');
  await app.answerDialogs({ path: join(app.folder, 'unasked') });
  await app.click('Export CSV…');
  expect(await app.page.getByRole('dialog').innerText()).toContain('At 1 ms, stimuli.drive.stop was edited');
  expect(existsSync(join(app.folder, 'unasked'))).toBe(false);
  const exported = async (name, button) => {
    const { path } = await app.written(name, button, 'Exported to');
    return JSON.parse(readFileSync(join(path, 'experiment.json'), 'utf8'));
  };
  const plain = await exported('plain', 'Export the present settings from time 0…');
  expect([plain.stimuli.drive, plain.changes]).toMatchObject([{ amplitude: 30, stop: 5 }, undefined]);
  await app.click('An edit is not recorded');
  expect((await exported('earlier', 'Export the earlier run…')).changes).toHaveLength(2);

  await app.click('An edit is not recorded');
  await app.click('Keep the earlier run');
  await app.page.locator('.run-list .state.finished').waitFor();
  const library = join(app.folder, 'profile/runs');
  const [kept, written] = [join(library, readdirSync(library)[0], 'results'), join(app.folder, 'earlier')];
  expect(readFileSync(join(kept, 'traces.csv'))).toEqual(readFileSync(join(written, 'traces.csv')));
  await app.tab('Live');
});

test('a gather gives its values and says that they are thinned, and the view is saved as a picture', async () => {
  await app.open('mode.json', {
    model: 'wave',
    duration: '1 s',
    dt: '1 ms',
    grid: { spacing: 0.05, size: [2, 1] },
    medium: { speed: 1 },
    boundaries: 'rigid',
    initial: { pressure: 'cos(pi*x/2)' },
    probes: { row: { kind: 'line', from: [0, 0.5], to: [2, 0.5], count: 201 } },
  });
  await app.rewind();
  await finish(1);
  const mode = (x, t) => Math.cos((Math.PI * x) / 2) * Math.cos((Math.PI * t) / 2);
  const { path, notice } = await save('Gather', 'gather.csv');
  expect(notice).toContain('one position in 2');
  const [times, places, values] = ['time_s', 'along_m', 'p_Pa'].map(readTable(path).numbers);
  expect(Math.max(...values.map((value, i) => Math.abs(value - mode(places[i], times[i]))).slice(0, 5e4))).toBeLessThan(
    2e-3,
  );

  await app.field('Recent frames').press('Home');
  await soon(app.time).toBe(0);
  const view = await app.written('view.png', () => app.click('Export the view').then(() => choose('PNG')));
  const where = pixelsIn(view.path);
  const [red, blue] = [where((r, _, b) => r > b + 60), where((r, _, b) => b > r + 60)];
  const median = (places) => places.sort()[places.length >> 1];
  expect([median(red) < 0.4, median(blue) > 0.55]).toEqual([true, true]);
  // The colour bar has both at the far right.
  expect(Math.max(...red.slice(-1))).toBeGreaterThan(0.95);
});

test('a video has a duration, plays to its end, and shows each frame at its time when it is sought', async () => {
  await app.click('Export the view');
  await choose('video');
  await app.page.getByText(/Stop · (?!0:00)/).waitFor();
  // The view goes from the mode at time 0 to a quarter of its period, where the pressure is zero everywhere.
  await app.click('Back to the present');
  await soon(app.time).toBe(1);
  await app.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const { path } = await app.written('view.webm', 'Stop the video');

  const play = async (source) => {
    const video = Object.assign(document.createElement('video'), { muted: true, src: source });
    const next = (event) =>
      new Promise((resolve, reject) => {
        video.addEventListener(event, resolve, { once: true });
        video.onerror = () => reject(video.error.message);
      });
    await next('loadedmetadata');
    const { duration, videoWidth: width } = video;
    video.playbackRate = 8;
    await Promise.all([next('ended'), video.play()]);
    const context = new OffscreenCanvas(100, 100).getContext('2d');
    /** The share of the frame's left half that is red, and of its right half that is blue. */
    const coloursAt = async (time) => {
      video.currentTime = time;
      await next('seeked');
      context.drawImage(video, 0, 0, 100, 100);
      const share = (left, more, less) =>
        context
          .getImageData(left, 0, 50, 100)
          .data.filter((_, i, all) => i % 4 === 0 && all[i + more] > all[i + less] + 30).length / 5000;
      return { red: share(0, 0, 2), blue: share(50, 2, 0) };
    };
    return { duration, width, first: await coloursAt(0), last: await coloursAt(duration - 0.001) };
  };
  const { duration, width, first, last } = await app.electron.evaluate(
    async ({ BrowserWindow }, script) => {
      const player = new BrowserWindow({ show: false, webPreferences: { backgroundThrottling: false } });
      await player.loadURL('about:blank');
      return player.webContents.executeJavaScript(script).finally(() => player.destroy());
    },
    `(${play})('data:video/webm;base64,${readFileSync(path, 'base64')}')`,
  );
  expect(width).toBeGreaterThan(500);
  expect(duration).toSatisfy((seconds) => seconds > 0.9 && seconds < 120);
  expect(Math.min(first.red, first.blue)).toBeGreaterThan(0.25);
  expect(Math.max(last.red, last.blue)).toBeLessThan(0.05);
});
