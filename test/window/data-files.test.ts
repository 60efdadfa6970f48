import { readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { launch } from './app';
import { soon } from './expectations';

let app;
beforeAll(async () => {
  app = await launch();
  await app.field('Time').waitFor();
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const refusals = () => app.page.locator('.remark.error').allInnerTexts();

test('a table that is refused is settled beneath the refusal, and its keys stay in the inspector', async () => {
  const path = await app.open('tables.json', {
    version: 1,
    model: 'neuron',
    duration: 10,
    populations: { a: { size: 2, cell: 'squid' } },
    stimuli: { drive: { kind: 'step', target: 'a', amplitude: 0.1 } },
    projections: {
      p: { from: 'a', to: 'a', connect: { kind: 'all' }, synapse: { kind: 'exp', tau: 2, reversal: 0 }, weight: 1 },
    },
  });
  await app.offer('current.csv', 'x,y\n0,0\n1,100\n');
  await app.field('stimuli.drive.kind').selectOption('file');
  await app.type('stimuli.drive.columns for this file', 'time (s): x, value: 2');
  await app.type('stimuli.drive.unit for this file', 'pA');
  await soon(() => app.field('stimuli.drive.columns').inputValue()).toBe('time (s): x, value: 2');

  await app.offer('edges.csv', ',up,down,weight\n0,PC #1,PC #2,1\n1,PC #2,PC #3,2\n');
  await app.field('projections.p.connect.kind').selectOption('edges');
  await app.type('projections.p.connect.columns for this file', '{"source": "up", "target": "down"}');
  await soon(() => app.page.locator('footer').innerText()).toContain('3 cells');
  await app.type('projections.p.connect.columns', 'source: down, target: up');
  expect(await refusals()).toEqual([]);

  await app.click('Save');
  await soon(() => parse(readFileSync(path, 'utf8'))).toMatchObject({
    stimuli: { drive: { columns: { 'time (s)': 'x', value: 2 }, unit: 'pA' } },
    projections: { p: { connect: { columns: { source: 'down', target: 'up' } } } },
  });

  await app.tab('Sweep');
  await app.offer('points.csv', 'T\n6\n12\n18\n');
  await app.click('Points from CSV…');
  await soon(async () => (await refusals()).join()).toContain('"T" names no numeric key');
  await app.field('Columns of points.csv').fill('temperature: T');
  await soon(refusals).toEqual([]);
});

test('an array with x fastest is settled in the same way', async () => {
  const grid = { points: [60, 20], spacing: 1 };
  await app.open('layers.json', { version: 1, model: 'wave', duration: 0.01, grid, medium: { speed: 1500 } });
  const layers = new Float32Array(1200).map((_, i) => (i < 600 ? 1500 : 3000));
  await app.offer('layers.bin', new Uint8Array(layers.buffer));
  await app.click('Choose a file for medium.speed…');
  await app.field('medium.speed.fastest for this file').selectOption('x');
  await soon(() => app.field('medium.speed.fastest').inputValue()).toBe('x');
  expect(await refusals()).toEqual([]);
});

test('a model of the earth is placed, and given a table', async () => {
  await app.offer('line.sgy', readFileSync('test/fixtures/volumes/line.sgy'));
  const path = await app.open('earth.json', {
    model: 'wave',
    duration: 0.2,
    grid: { size: [300, 200], spacing: 2 },
    medium: { speed: { file: 'line.sgy', spacing: [100, 50] } },
    sources: { s: { kind: 'point', position: [150, 50], signal: { kind: 'ricker', frequency: 20 } } },
  });
  await app.type('medium.speed.outside', '1400');
  await app.type('medium.speed.origin', '50, 0');
  await app.page.getByText('Table (0)').click();
  await app.click('Add pair');
  await app.page.getByText('Table (2)').waitFor();
  expect(await refusals()).toEqual([]);
  await app.click('Save');
  await soon(() => parse(readFileSync(path, 'utf8')).medium.speed).toMatchObject({
    outside: 1400,
    origin: [50, 0],
    table: [
      [0, 1500],
      [2000, 3100],
    ],
  });
});
