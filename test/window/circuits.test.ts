import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { readTable } from '../support/results';
import { launch, pixelsOf } from './app';
import { eventually, soon } from './expectations';

let app;
beforeAll(async () => {
  app = await launch();
  await app.field('Time').waitFor();
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

async function openExample(title) {
  await app.answerDialogs({ button: "Don't Save" });
  await app.click(title);
  await app.page.locator('.example.current', { hasText: title }).waitFor();
}

async function saved(name) {
  const path = join(app.folder, name);
  await app.answerDialogs({ path });
  await app.click('Save');
  await soon(app.title).toBe(name);
  return parse(readFileSync(path, 'utf8'));
}

/** The numbers that a plot's cursor reads, with the pointer at a share of its width. */
async function readOut(name, share) {
  const { x, y, width, height } = await app.figure(name).locator('.u-over').boundingBox();
  await app.page.mouse.move(x + share * width, y + height / 3);
  await app.page.mouse.move(x + share * width, y + height / 2);
  const text = await app.figure(name).getByLabel('Under the cursor').allInnerTexts();
  return (text.join(' ').match(/(?<=\s)-?\d[\d.e-]*/g) ?? []).map(Number);
}

/** The 3D view shows a new cell only with its first frame, so this waits until the pointer finds it at the place. */
async function clickOn(name, place) {
  const spot = await eventually(async () => {
    const [x, y] = await place();
    await app.page.mouse.move(x - 1, y);
    await app.page.mouse.move(x, y);
    expect(await app.page.locator('.pin.hovered').innerText({ timeout: 2000 })).toContain(name);
    return [x, y];
  });
  await app.page.mouse.click(...spot);
}

const SQUID = {
  m: (v) => [(0.1 * (v + 40)) / (1 - Math.exp(-(v + 40) / 10)), 4 * Math.exp(-(v + 65) / 18)],
  h: (v) => [0.07 * Math.exp(-(v + 65) / 20), 1 / (1 + Math.exp(-(v + 35) / 10))],
  n: (v) => [(0.01 * (v + 55)) / (1 - Math.exp(-(v + 55) / 10)), 0.125 * Math.exp(-(v + 65) / 80)],
};
const steady = (gate, v) => SQUID[gate](v)[0] / (SQUID[gate](v)[0] + SQUID[gate](v)[1]);
const tau = (gate, v) => 1 / (SQUID[gate](v)[0] + SQUID[gate](v)[1]);

/** The exact current at a time after a step from -65 to 0 mV. */
function clampCurrent(time, sodium) {
  const [m, h, n] = ['m', 'h', 'n'].map(
    (gate) => steady(gate, 0) + (steady(gate, -65) - steady(gate, 0)) * Math.exp(-time / tau(gate, 0)),
  );
  return -50 * sodium * m ** 3 * h + 77 * 36 * n ** 4 + 54.3 * 0.3;
}

test('a family of steps gives the exact I-V curve, and TTX takes its inward peak away', async () => {
  await openExample('Voltage clamp');
  await app.rewind();
  await app.click('Repeat');
  const expectAtZero = async (sodium) => {
    const currents = Array.from({ length: 7001 }, (_, i) => clampCurrent(i / 1000, sodium));
    await app.click('Run');
    await soon(app.time).toBe(10);
    await eventually(async () => {
      const [level, inward, , end] = await readOut('I-V curve', 0.5);
      expect(level).toBe(0);
      expect(Math.abs(inward - Math.min(0, ...currents))).toBeLessThan(3);
      expect(Math.abs(end - currents.at(-1))).toBeLessThan(3);
    });
  };
  await app.field('Speed').press('End');
  await expectAtZero(120);
  await app.type('parameters.ttx', '1');
  await app.rewind();
  await expectAtZero(0);
});

test('the channel editor follows a formula as it is typed, and says what is wrong with it', async () => {
  await app.tab('Channels');
  const expectCurves = async (plot, ...curves) => {
    await eventually(async () => {
      const [v, ...values] = await readOut(plot, 0.5);
      expect(Math.abs(v + 20)).toBeLessThan(2);
      expect(values).toEqual(curves.map((curve) => Number(curve(v).toPrecision(5))));
    });
  };
  const [m, h] = [(v) => steady('m', v), (v) => steady('h', v)];
  await expectCurves('Steady state', m, h);
  await expectCurves(
    'Time constant',
    (v) => tau('m', v),
    (v) => tau('h', v),
  );

  const beta = app.field('populations.patches.cell.channels.na.gates.m.beta');
  const typed = (v) => SQUID.m(v)[0] / (SQUID.m(v)[0] + 2);
  await beta.fill('2');
  await expectCurves('Steady state', typed, h);
  await beta.fill('2*w');
  expect(await app.page.locator('.channel-editor .row', { has: beta }).getByRole('alert').innerText()).toContain('"w"');
  await expectCurves('Steady state', typed, h);
  await beta.press('Escape');
  await expectCurves('Steady state', m, h);
  await app.tab('Live');
});

test("the inspector adds a pool, turns a reversal into concentrations, and removes a preset's channel", async () => {
  await openExample('Action potential');
  expect(await app.page.locator('.cell-note').innerText()).toContain('Hodgkin and Huxley (1952)');
  await app.click('Add populations.axon.cell.calcium');
  await app.click('k');
  await app.field('populations.axon.cell.channels.k form').selectOption('nernst');
  await app.click('Remove leak');
  await app.click('Remove na');
  expect(await app.page.locator('.remark.error').innerText()).toContain('The probe "gNa" records something');
  const { cell } = (await saved('edited.json')).populations.axon;
  expect(Object.keys(cell.channels).sort()).toEqual(['k', 'na']);
  expect(cell.calcium).toMatchObject({ tau: 80, depth: 1 });
  const { inside, outside } = cell.channels.k.nernst;
  expect(((8314.46 * 279.45) / 96485.3) * Math.log(outside / inside)).toBeCloseTo(-77, 1);
});

test('a click places a probe on a cable, and a sweep finds that velocity grows as the root of diameter', async () => {
  await openExample('Axon');
  await app.rewind();
  await app.click('Place a recording electrode');
  await clickOn('µm', async () => {
    const [near, far] = await Promise.all([0, 1].map((i) => app.page.locator('.pin.probes').nth(i).boundingBox()));
    const scale = app.field('Scale bar');
    const umPerPixel = parseFloat(await scale.innerText()) / (await scale.boundingBox()).width;
    expect((far.x - near.x) * umPerPixel).toBeCloseTo(2000, -2.5);
    return [near.x + 0.7 * (far.x - near.x), near.y];
  });
  expect(Number(await app.field('probes.v1.at').inputValue())).toBeCloseTo(0.6, 2);

  await app.tab('Sweep');
  await app.field('Axis 1 to').fill('4');
  await app.field('Axis 1 count').fill('2');
  await app.field('Measure to take').selectOption({ label: 'axon: spike width (ms)' });
  await app.click('Run sweep');
  await soon(() => app.page.locator('.summary').innerText()).toMatch(/^2 points in/);
  const { path } = await app.written('velocity.csv', 'Save summary…');
  const [thin, thick] = readTable(path).numbers('axon.velocity_m/s');
  expect(thick / thin).toBeCloseTo(2, 1);
  const [width] = readTable(path).numbers('axon.spike_width_ms');
  await soon(() => readOut('Sweep curve', 0.01)).toEqual([1, Number(width.toPrecision(5))]);
  await app.tab('Live');
});

test('a click on a picked SWC cell places a stimulus at its node', async () => {
  await openExample('Action potential');
  await app.offer(
    'fork.swc',
    '1 1 0 0 0 8 -1\n2 3 8 0 0 1 1\n3 3 200 0 0 1 2\n4 3 400 0 0 1 3\n5 2 -8 0 0 1 1\n6 2 -400 0 0 1 5\n',
  );
  await app.field('populations.axon.cell.morphology.kind').selectOption('swc');
  await soon(() => app.page.locator('.pin.marker').innerText()).toBe('soma');
  await app.click('Place a stimulating electrode');
  const { x, y, width, height } = await app.field('Population').boundingBox();
  await clickOn('basal', () => [x + 0.85 * width, y + height / 2]);
  expect(await app.field('stimuli.shock1.node').inputValue()).toBe('4');
});

test('a picked edge list names the cells, and its connections are drawn by kind', async () => {
  await openExample('Interneuron gamma');
  await app.offer(
    'edges.csv',
    'source,target,weight,type\nAVA,AVB,1,chemical\nAVB,PVC,2,chemical\nPVC,DVA,1,electrical\n',
  );
  await app.field('projections.gaba.connect.kind').selectOption('edges');
  await soon(() => app.page.locator('footer').innerText()).toContain('4 cells');
  await app.rewind();
  await app.type('Probed cell', 'pvc');
  await soon(() => app.page.locator('.pin.marker').innerText()).toBe('PVC');
  const drawn = async (match) =>
    (await pixelsOf(app.field('Population'), match)).found.filter(({ x, y }) => x < 0.9 && y > 0.12).length;
  const [blue, green] = [(r, g, b) => g > 1.8 * r && b > 1.3 * g && b > 110, (r, g, b) => g > 3 * r && g > b && g > 90];
  await soon(() => drawn(blue)).toBeGreaterThan(200);
  expect(await drawn(green)).toBe(0);
  await app.field('projections.gaba.synapse.kind').selectOption('gap');
  await soon(() => drawn(green)).toBeGreaterThan(200);
  // Green that crosses a violet cell makes the odd blue pixel.
  await soon(() => drawn(blue)).toBeLessThan(20);
});

test('every kind of stimulus and projection starts valid, and a network keeps its size in a sweep', async () => {
  await openExample('Action potential');
  await app.type('populations.axon.size', '40');
  await app.tab('Sweep');
  expect(await app.field('Cells a point').inputValue()).toBe('1');
  await app.click('Add projection');
  await app.type('Name of the new projection', 'loop');
  expect(await app.field('Cells a point').inputValue()).toBe('');
  await app.tab('Live');

  await app.offer('current.csv', 'time_ms,current_pA\n0,0\n1,100\n');
  const kinds = {
    'stimuli.shock.kind': ['pulses', 'ramp', 'sine', 'noise', 'file', 'poisson', 'clamp', 'step'],
    'projections.loop.connect.kind': ['all', 'distance', 'random'],
    'projections.loop.synapse.kind': ['exp2', 'gap', 'exp'],
  };
  for (const [path, options] of Object.entries(kinds)) {
    for (const kind of options) {
      await app.field(path).selectOption(kind);
      await soon(() => app.field(path).inputValue()).toBe(kind);
      expect(await app.page.locator('.remark.error').allInnerTexts()).toEqual([]);
    }
  }
});
