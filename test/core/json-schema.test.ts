import Ajv from 'ajv';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { experimentSchema } from '../../tools/json-schema';
import { EXAMPLES } from '../../src/core/examples';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { loadExperiment } from '../../src/core/models';

const passes = new Ajv().compile(JSON.parse(JSON.stringify(experimentSchema())));
const errorsOf = (json) => (passes(json) ? [] : passes.errors.map(({ dataPath }) => dataPath));
const plain = (json) => JSON.parse(JSON.stringify(json));

const CELL = { model: 'neuron', duration: 1, populations: { a: { cell: 'squid' } } };
const PLANE = { model: 'wave', steps: 1, grid: { spacing: 1, points: [40, 40] }, medium: { speed: 1 } };

test.each(EXAMPLES)('the example $name passes, as written and with its defaults filled in', ({ text, inputs }) => {
  expect(errorsOf(parse(text))).toEqual([]);
  expect(errorsOf(plain(loadExperiment(text, [], inputsFrom(inputs)).experiment.filled))).toEqual([]);
});

test.each([
  ['.populations', { ...CELL, populations: { '1st': { cell: 'squid' } } }],
  [".populations['a']", { ...CELL, populations: { a: { cell: 'squid', sise: 2 } } }],
  [".populations['a'].size", { ...CELL, populations: { a: { cell: 'squid', size: 0 } } }],
  [".populations['a'].cell", { ...CELL, populations: { a: { cell: 'octopus' } } }],
  [".stimuli['s']", { ...CELL, stimuli: { s: { kind: 'step', target: 'a' } } }],
  ['.sweep', { ...CELL, sweep: { temperature: { from: 1, to: 2 } } }],
  ['.order', { ...PLANE, order: 3 }],
  [".probes['p'].position", { ...PLANE, probes: { p: { position: [1, 2, 3] } } }],
])('a mistake at %s is marked, and the program refuses it too', (path, json) => {
  expect(errorsOf(json)).toContain(path);
  expect(() => loadExperiment(JSON.stringify(json))).toThrow();
});

test.each([CELL, PLANE])('a $model file may name its schema, which changes nothing', (json) => {
  const named = { $schema: '../experiment.schema.json', ...json };
  const filled = (raw) => loadExperiment(JSON.stringify(raw), [{ path: 'seed', value: 2 }]).experiment.filled;
  expect(errorsOf(named)).toEqual([]);
  expect(filled(named)).toEqual(filled(json));
  expect(() => filled({ ...json, $schema: 1 })).toThrow(/\$schema/);
});
