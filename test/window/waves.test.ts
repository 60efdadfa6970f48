import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { readTable } from '../support/results';
import { launch, pixelsOf } from './app';
import { eventually, expectSameAsCommandLine, soon } from './expectations';

// The two halves of the dark theme's colour map, and a rigid solid.
const positive = (r, g, b) => r > 150 && r > b + 60;
const negative = (r, g, b) => b > 150 && b > r + 70 && r < 95;
const solid = (r, g, b) => Math.abs(r - 140) + Math.abs(g - 146) + Math.abs(b - 158) < 10;
const PREFIXES = { p: 1e-12, n: 1e-9, µ: 1e-6, m: 1e-3, '': 1, k: 1e3 };

let app;
beforeAll(async () => {
  app = await launch();
  await app.click('Pause');
  await app.field('Device').selectOption('cpu');
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

/** Opens an experiment, and holds it at time 0. */
async function open(name, experiment) {
  const path = await app.open(name, { model: 'wave', ...experiment });
  await app.tab('Live');
  await app.rewind();
  return path;
}

async function advance(times, until) {
  for (let i = 0; i < times; i++) await app.page.getByTitle(/^Advance by/).click();
  await soon(app.time).toBeCloseTo(until, 3);
}

/** The page's coordinates of a spot, given as shares of an element's width and height. */
async function spot(label, across = 0.5, down = 0.5) {
  const { x, y, width, height } = await app.field(label).boundingBox();
  return [x + across * width, y + down * height];
}

async function drag(from, to) {
  await app.page.mouse.move(...from);
  await app.page.mouse.down();
  await app.page.mouse.move(...to, { steps: 3 });
  await app.page.mouse.up();
}

/** What the readout says at a spot, with its named values in SI units. It fails while the view is not laid out. */
async function readout(...where) {
  await app.page.mouse.move(...(await spot(...where)));
  const text = await app.field('Readout').innerText({ timeout: 2000 });
  const named = [...text.matchAll(/(\w+) (\S+) ([pnµmk]?)(?:m|s|Pa)(?= )/g)];
  return { text, ...Object.fromEntries(named.map(([, name, value, prefix]) => [name, value * PREFIXES[prefix]])) };
}

const pixels = async (label, match) => (await pixelsOf(app.field(label), match)).found;
const mean = (found, key) => found.reduce((sum, pixel) => sum + pixel[key], 0) / found.length;
const numberIn = async (path) => Number(await app.field(path).inputValue());

const exported = async (name) => (await app.written(name, 'Export CSV…', 'Exported to')).path;

describe('a pipe', () => {
  const mode = (x, t) => Math.sin((2 * Math.PI * x) / 3) * Math.cos((2 * Math.PI * 400 * t) / 3);
  let file;

  test('shows its second mode as a line, and its past as a picture', async () => {
    file = await open('pipe.json', {
      duration: '60 ms',
      sampleInterval: '50 us',
      grid: { points: [601], spacing: 0.005 },
      medium: { speed: 400 },
      boundaries: 'soft',
      initial: { pressure: 'sin(2*pi*x/3)' },
      probes: { mic: { position: [0.6] } },
    });
    expect(await app.field('grid.spacing').inputValue()).toBe('5');
    await advance(4, 4);
    await eventually(async () => {
      const now = await readout('Field', 0.3, 0.2);
      expect(now.x).toBeCloseTo(0.9, 1);
      expect(now.p).toBeCloseTo(mode(now.x, 0.004), 3);
      const past = await readout('Space-time picture', 0.7, 0.05);
      expect(past.t).toBeLessThan(0.002);
      expect(past.p).toBeCloseTo(mode(past.x, past.t), 2);
    });

    // Half a period on, the left half is below zero and the right half above.
    const line = await pixels('Field', (r, g, b) => Math.min(r, g, b) > 190);
    expect(
      mean(
        line.filter(({ x }) => x > 0.24 && x < 0.26),
        'y',
      ),
    ).toBeGreaterThan(0.85);
    expect(
      mean(
        line.filter(({ x }) => x > 0.74 && x < 0.76),
        'y',
      ),
    ).toBeLessThan(0.15);
    const early = async (match) => (await pixels('Space-time picture', match)).filter(({ y }) => y < 0.06);
    expect(mean(await early(positive), 'x')).toBeCloseTo(0.25, 1);
    expect(mean(await early(negative), 'x')).toBeCloseTo(0.75, 1);
  });

  test('finds its frequency in the spectrum, and exports what the command line writes', async () => {
    await advance(16, 20);
    const peak = async () => /peak (\S+) Hz/.exec(await app.figure('Spectrum').innerText())[1];
    await soon(async () => Math.abs((await peak()) - 400 / 3)).toBeLessThan(5);
    const folder = await exported('pipe');
    expectSameAsCommandLine(file, folder, 'cpu', ['summary.csv', 'traces.csv', 'experiment.json']);
  });

  test('moves a dragged probe without starting again, and sweeps the speed', async () => {
    await drag(await spot('probe mic'), await spot('Field', 0.75));
    expect(await numberIn('probes.mic.position.0')).toBeCloseTo(2.25, 1);
    await advance(1, 21);

    await app.tab('Sweep');
    await app.field('Axis 1').selectOption('medium.speed');
    await app.field('Axis 1 count').fill('3');
    await app.click('Run sweep');
    await soon(() => app.page.locator('.summary').innerText()).toMatch(/^3 points in/);
    await app.field('Measure').selectOption('mic.frequency_Hz');
    const { path } = await app.written('speeds.csv', 'Save summary…');
    expect(readTable(path).numbers('mic.frequency_Hz')).toEqual([320, 400, 480].map((c) => expect.closeTo(c / 3, 0)));
  });
});

describe('a channel whose speed comes from a file', () => {
  const [COLUMNS, ROWS] = [161, 81];
  const beyond = (found) => found.filter(({ x }) => x > 0.56 && x < 0.7);

  test('carries a plane wave of the amplitude that was asked for', async () => {
    const speeds = new Float32Array(COLUMNS * ROWS).map((_, i) => (i < 150 * ROWS ? 1000 : 990));
    writeFileSync(join(app.folder, 'speed.bin'), new Uint8Array(speeds.buffer));
    await open('channel.json', {
      duration: '8 ms',
      sampleInterval: '10 us',
      grid: { points: [COLUMNS, ROWS], spacing: 0.01 },
      medium: { speed: { file: 'speed.bin' } },
      boundaries: { 'y-': 'rigid', 'y+': 'rigid' },
      sources: {
        wave: { kind: 'plane', position: [0.1, 0.4], signal: { kind: 'sine', frequency: 5000, amplitude: 3 } },
      },
      probes: { row: { kind: 'line', from: [0.2, 0.7], to: [1.4, 0.7], count: 61 } },
      fields: { last: { kind: 'snapshot' } },
    });
    await advance(6, 1.2);
    await eventually(async () => {
      const { x, y, p, text } = await readout('Field', 0.35, 0.25);
      expect([x, y]).toEqual([0.56, 0.2]);
      expect(p).toBeCloseTo(3 * Math.sin(2 * Math.PI * 5000 * (0.0012 - (x - 0.1) / 1000)), 1);
      expect(text).toContain('1000 m/s');
      expect((await readout('Field', 0.97, 0.25)).text).toContain('990 m/s');
    });

    const crests = await pixels('Field', positive);
    expect(beyond(crests).length).toBeGreaterThan(2000);
    expect(crests.filter((pixel) => pixel.x > 0.83)).toHaveLength(0);
    // In the gather, the wave reaches the far end of the line later.
    const gather = (await pixelsOf(app.page.getByRole('figure', { name: 'Gather' }).locator('.raster'), positive))
      .found;
    const onset = (near) =>
      Math.min(...gather.filter((pixel) => Math.abs(pixel.x - near) < 0.02).map((pixel) => pixel.y));
    expect(onset(0.6) - onset(0.1)).toBeCloseTo(0.6 / 5, 1);
  });

  test('zooms about the pointer, moves by a drag, and shows all again', async () => {
    const expectAt = (across, down, place) =>
      soon(() => readout('Field', across, down).then(({ x, y }) => [x, y])).toEqual(place);
    await expectAt(0.25, 0.5, [0.4, 0.4]);
    await app.page.mouse.wheel(0, -500 * Math.LN2);
    await expectAt(0.75, 0.25, [0.8, 0.3]);
    await drag(await spot('Field', 0.75, 0.25), await spot('Field', 0.5, 0.25));
    await expectAt(0.75, 0.25, [1, 0.3]);
    // The front, at x = 1.3 m, is now out of sight, and crests fill the picture.
    await soon(async () => (await pixels('Field', positive)).some(({ x }) => x > 0.83)).toBe(true);
    await app.page.keyboard.press('0');
    await expectAt(0.75, 0.25, [1.2, 0.2]);
  });

  test('falls silent behind a wall that is drawn while it runs', async () => {
    await app.click('Draw a wall');
    await drag(await spot('Field', 0.5, 1.01), await spot('Field', 0.5, -0.01));
    await app.page.keyboard.press('Escape');
    expect(await numberIn('medium.regions.wall1.from.0')).toBe(0.8);
    expect(await numberIn('medium.regions.wall1.to.1')).toBe(0);
    await soon(async () => (await pixels('Field', solid)).length).toBeGreaterThan(3000);
    expect(mean(await pixels('Field', solid), 'x')).toBeCloseTo(0.5, 1);
    await soon(async () => (await readout('Field', 0.5, 0.4)).text).toContain('rigid solid');
    await advance(6, 2.4);
    expect(beyond(await pixels('Field', positive))).toHaveLength(0);
    expect((await pixels('Field', positive)).filter(({ x }) => x < 0.5).length).toBeGreaterThan(2000);
  });

  test('shows the peak, and the same field as a surface', async () => {
    await app.field('Field shown').selectOption('peak');
    await advance(2, 2.8);
    // The standing wave has twice the amplitude. These points lie on an antinode and on a node.
    await eventually(async () => {
      const [loud, quiet] = [await readout('Field', 0.68 / 1.6, 0.25), await readout('Field', 0.63 / 1.6, 0.25)];
      expect(loud.peak - quiet.peak).toBeCloseTo(6, 0);
    });
    await app.field('Field shown').selectOption('pressure');
    await app.click('Surface');
    await eventually(async () => {
      const crests = await pixels('Field', positive);
      expect(crests.length).toBeGreaterThan(2000);
      expect(mean(crests, 'x')).toBeLessThan(0.5);
    });
    await app.click('Surface');
  });

  test('takes a signal from a chosen file, and finds both files from the folder that it is saved to', async () => {
    const [signal, folder] = [join(app.folder, 'ping.csv'), join(app.folder, 'elsewhere')];
    const rows = Array.from(
      { length: 81 },
      (_, i) => `${i * 1e-5},${Math.sin((i * Math.PI) / 80) ** 2 * Math.sin(i / 4)}`,
    );
    writeFileSync(signal, ['time_s,p', ...rows].join('\n'));
    await app.answerDialogs({ path: signal });
    await app.field('sources.wave.signal.kind').selectOption('file');
    await soon(() => app.field('sources.wave.signal.file').innerText()).toBe('ping.csv');

    const file = join(folder, 'moved.json');
    mkdirSync(folder);
    await app.answerDialogs({ path: file });
    await app.menu('saveAs');
    await soon(app.title).toBe('moved.json');
    expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({
      medium: { speed: { file: '../speed.bin' }, regions: { wall1: { shape: 'cylinder', solid: 'rigid' } } },
      sources: { wave: { signal: { file: '../ping.csv' } } },
    });
    await advance(1, 3);
    // Walls and files cannot be recorded as changes, so the run starts again with them.
    await app.rewind();
    await exported('elsewhere/out');
    expect(existsSync(join(folder, 'out/inputs/speed.bin'))).toBe(true);
    expectSameAsCommandLine(file, join(folder, 'out'), 'cpu', ['probes/row.csv', 'fields/last.npy', 'experiment.json']);
  });
});

describe('a room', () => {
  const mode = ({ x, y, z }, t) =>
    Math.cos((Math.PI * x) / 3) *
    Math.cos((Math.PI * y) / 2.4) *
    Math.cos((Math.PI * z) / 2) *
    Math.cos(Math.PI * 340 * Math.hypot(1 / 3, 1 / 2.4, 1 / 2) * t);

  test('shows a mode on slices that move by slider and by hand', async () => {
    await open('room.json', {
      duration: '50 ms',
      dt: '50 us',
      grid: { size: [3, 2.4, 2], spacing: 0.1 },
      medium: { speed: 340 },
      boundaries: 'rigid',
      initial: { pressure: 'cos(pi*x/3)*cos(pi*y/2.4)*cos(pi*z/2)' },
      probes: { mic: { position: [2, 2, 1.5] } },
    });
    await advance(1, 1);
    // The middle planes are the mode's nodes.
    await soon(async () => Math.abs((await readout('Field', 0.45, 0.4)).p)).toBeLessThan(1e-4);
    for (const axis of 'xyz') await app.field(`Slice ${axis}`).fill('0');
    for (const [where, wall] of [
      [[0.38, 0.4], 'y'],
      [[0.62, 0.35], 'x'],
      [[0.5, 0.75], 'z'],
    ]) {
      await eventually(async () => {
        const there = await readout('Field', ...where);
        expect(there[wall]).toBe(0);
        expect(there.p).toBeCloseTo(mode(there, 0.001), 2);
      });
    }
    for (const half of [positive, negative])
      await soon(async () => (await pixels('Field', half)).length).toBeGreaterThan(3000);

    const [x, y] = await spot('Slice z handle');
    await drag([x, y], [x, y - 50]);
    expect(await numberIn('Slice z')).toBeGreaterThan(3);
    await soon(async () => (await readout('Field', 0.5, 0.62)).z).toBeCloseTo(0.1 * (await numberIn('Slice z')));
  });

  test('draws the volume, and lets a probe be dragged in it', async () => {
    await app.click('Volume');
    expect(await app.field('Show slice x').isChecked()).toBe(false);
    for (const half of [positive, negative])
      await soon(async () => (await pixels('Field', half)).length).toBeGreaterThan(3000);
    await app.click('Volume');
    const [x, y] = await spot('probe mic');
    await drag([x, y], [x, y + 60]);
    expect(await numberIn('probes.mic.position.2')).toBeLessThan(1.2);
    await advance(1, 2);
  });

  test('gives every new entry and every kind a valid start', async () => {
    const add = async (noun) => {
      await app.click(`Add ${noun}`);
      await app.type(`Name of the new ${noun}`, 'extra');
    };
    await app.click('Fields');
    for (const noun of ['source', 'probe', 'region', 'field']) await add(noun);
    expect(await app.field('sources.extra.signal.amplitude').locator('..').innerText()).toBe('Pa·m');
    const choices = {
      'sources.extra.kind': ['plane', 'disc', 'bowl', 'array', 'point'],
      'sources.extra.signal.kind': ['ricker', 'burst', 'chirp', 'sine'],
      'probes.extra.kind': ['line', 'point'],
      'medium.regions.extra.shape': ['box', 'cylinder', 'polygon', 'formula', 'sphere'],
      'medium.regions.extra.material': ['air'],
      'fields.extra.kind': ['series', 'peak', 'rms'],
      'grid form': ['points', 'size'],
      order: ['8'],
    };
    for (const [label, options] of Object.entries(choices)) {
      for (const option of options) {
        await app.field(label).selectOption(option);
        expect(await app.field(label).inputValue(), label).toBe(option);
      }
    }
    expect(await numberIn('medium.regions.extra.speed')).toBe(343);
    await app.type('sources.extra.signal.frequency', '2 kHz');
    expect(await app.page.locator('.wave-view').innerText()).toContain('points a wavelength');
    expect(await app.page.locator('.trouble').count()).toBe(0);
  });
});

test('one control switches a scene to discontinuous Galerkin, and back', async () => {
  await open('switch.json', {
    duration: '60 ms',
    dt: '5 us',
    order: 8,
    grid: { points: [49], spacing: 0.0625 },
    medium: { speed: 400 },
    boundaries: 'soft',
    initial: { pressure: 'sin(2*pi*x/3)' },
  });
  const shown = () =>
    Promise.all(
      ['order', 'degree', 'integrator', 'grid.points.0'].map(async (key) =>
        (await app.field(key).count()) ? app.field(key).inputValue() : undefined,
      ),
    );
  await app.field('Method of solving').selectOption('dg');
  await soon(shown).toEqual([undefined, '3', 'rk4', '13']);
  await app.page.getByTitle(/^Advance by/).click();
  await soon(app.time).toBeCloseTo(1, 1);
  await eventually(async () => {
    const [{ x, p }, ms] = [await readout('Field', 0.3, 0.2), await app.time()];
    expect(x % 0.25).toBeGreaterThan(0.1);
    expect(p).toBeCloseTo(Math.sin((2 * Math.PI * x) / 3) * Math.cos((2 * Math.PI * 0.4 * ms) / 3), 2);
  });
  await app.field('method').selectOption('fd');
  await soon(shown).toEqual(['8', undefined, undefined, '49']);
  expect(await app.field('dt').inputValue()).toBe('5');
});
