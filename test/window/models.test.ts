/** Published models, electrodes and plastic synapses are set up in the inspector, and give the engine's values. */
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { MODEL_FILES, NEURON } from '../support/nmodl';
import { expectWithin } from '../support/numbers';
import { readTable } from '../support/results';
import { launch } from './app';
import { soon } from './expectations';

let app;
beforeAll(async () => {
  app = await launch();
  await app.field('Time').waitFor();
});
afterAll(() => app?.close());
afterEach(() => expect(app.takeErrors()).toEqual([]));

const CELL = 'populations.c.cell';
const oneCell = (cell, more) => ({ model: 'neuron', duration: 2, populations: { c: { cell } }, ...more });
const noErrors = async () => expect(await app.page.locator('.remark.error').allInnerTexts()).toEqual([]);

async function add(noun, name) {
  await app.click(`Add ${noun}`);
  await app.type(`Name of the new ${noun}`, name);
}

async function exported(name, table) {
  await app.rewind();
  const { path } = await app.written(name, 'Export CSV…', 'Exported to');
  return readTable(`${path}/${table}.csv`);
}

test("picked NMODL files, with parameters typed in their units, fire at NEURON's times", async () => {
  const cell = { area: 28953, v0: -70, channels: { leak: { gmax: 0.1, reversal: -70 } } };
  const drive = { kind: 'step', target: 'c', amplitude: '0.75 nA', start: 50 };
  await app.open('bare.json', oneCell(cell, { duration: 150, stimuli: { drive } }));
  await app.click('Mechanisms');
  await app.offer('unsafe.mod', 'NEURON { SUFFIX unsafe }\nINITIAL {\nVERBATIM\nexit(1);\nENDVERBATIM\n}\n');
  await app.click('Add mechanism…');
  await soon(() => app.page.locator('.remark.error').innerText()).toMatch(/Line 3.*VERBATIM/s);
  for (const name of ['spiking', 'slowk']) {
    await app.offer(`${name}.mod`, MODEL_FILES[`${name}.mod`]);
    await app.click('Add mechanism…');
    await app.field(`${CELL}.mechanisms.${name}.file`).waitFor();
  }
  const gna = `${CELL}.mechanisms.spiking.parameters.gna`;
  expect(await app.page.locator('.amount', { has: app.field(gna) }).innerText()).toBe('S/cm²');
  await app.type(`${CELL}.mechanisms.spiking.parameters.shift`, '-55');
  await app.click('Ions');
  await app.field(`Add to ${CELL}.ions`).selectOption('k');
  await app.type(`${CELL}.ions.k.reversal`, '-100');
  const expected = NEURON.published.filter((time) => time < 150);
  expectWithin((await exported('published', 'spikes')).numbers('time_ms'), expected, 0.1);
});

test('a typed tree takes a graded region, synapses at many sites, plasticity and electrodes', async () => {
  await app.open('tree.json', oneCell('squid'));
  await app.field(`${CELL}.morphology.kind`).selectOption('tree');
  await app.click('Regions');
  await add('region', 'far');
  await app.type(`${CELL}.regions.far.capacitance`, '1 + distance/200');
  await add('stimulus', 'input');
  await app.field('stimuli.input.kind').selectOption('spikes');
  await app.type('stimuli.input.times', '0.5, 1');
  await app.click('Add stimuli.input.sites');
  await app.field('stimuli.input.synapse.kind').selectOption('nmda');
  await app.click('Add stimuli.input.synapse.plasticity');
  await add('stimulus', 'shock');
  await app.field('stimuli.shock.kind').selectOption('biphasic');
  await app.click('Add stimuli.shock.electrode');
  await app.click('Probes');
  await add('probe', 'lfp');
  await app.click('Add probes.lfp.electrode');
  await noErrors();
  const weights = await exported('tree', 'weights');
  expect(new Set(weights.numbers('from')).size).toBe(10);
});
