import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { EXAMPLES } from '../../src/core/examples';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { Scope } from '../../src/core/experiment/scope';
import { loadExperiment } from '../../src/core/models';
import { cells, step } from '../support/experiments';
import { load } from '../support/problems';
import { ROOT } from '../support/scratch';

const AMPLITUDE = 'stimuli.drive.amplitude';
const CELL = 'populations.cells.cell';

function valueAt({ experiment }, path) {
  return new Scope(experiment).shared(experiment.quantities.get(path));
}

test('comments, trailing commas and any line ends are allowed', () => {
  const text = '// A cell.\r\n{"model": "neuron", /* short */ "steps": 5,\r"populations": {"a": {"cell": "squid",},},}';
  expect(load(text).launchGroups[0].resources).toMatchObject({ steps: 5, nodes: 1 });
});

test('a cell is merged over its preset key by key', () => {
  const loaded = load(cells({ cell: { preset: 'squid', channels: { na: { gates: { m: { power: 2 } } } } } }));
  const values = [
    'channels.na.gates.m.power',
    'channels.na.gmax',
    'channels.leak.reversal',
    'area',
    'capacitance',
    'v0',
    'threshold',
  ];
  expect(values.map((path) => valueAt(loaded, `${CELL}.${path}`))).toEqual([2, 120, -54.3, 1000, 1, -65, 0]);
  expect(valueAt(load(cells()), `${CELL}.channels.na.gates.m.power`)).toBe(3);
});

test('a normal spread stays within the range of its key', () => {
  const { experiment } = load(cells({ cell: { capacitance: { kind: 'normal', mean: 1, sd: 2 } } }));
  const values = new Scope(experiment).perLane(experiment.quantities.get(`${CELL}.capacitance`), 1000);
  expect(Math.min(...values)).toBeGreaterThan(0);
  expect(new Set(values).size).toBeGreaterThan(990);
});

describe('a sweep', () => {
  const axesOf = (sweep, more) =>
    load(cells({ sweep, ...more })).experiment.axes.map(({ unit, values }) => [unit, ...values]);

  test.each([
    [{ from: 0, to: 0.6, count: 7 }, ['uA/cm2', 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]],
    [{ from: 0.3, to: -0.3, count: 3 }, ['uA/cm2', 0.3, 0, -0.3]],
    [{ from: 5, to: 9, count: 1 }, ['uA/cm2', 5]],
    [{ from: -1, to: -1000, count: 4, scale: 'log' }, ['uA/cm2', -1, -10, -100, -1000]],
    [{ from: 1e-25, to: 3e-25, count: 3 }, ['uA/cm2', 1e-25, 2e-25, 3e-25]],
    [
      ['50 pA', '0.1 nA'],
      ['nA', 0.05, 0.1],
    ],
  ])('reads %j', (axis, expected) => {
    expect(axesOf({ [AMPLITUDE]: axis })).toEqual([expected]);
  });

  test('reaches defaults, absent keys, presets, entries and parts of spreads', () => {
    const sweep = {
      temperature: [1],
      'stimuli.drive.stop': ['1 s'],
      [`${CELL}.channels.k.gmax`]: [3],
      'record.window.0': [4],
      [`${AMPLITUDE}.to`]: [5],
    };
    const axes = axesOf(sweep, { record: { window: [0, 20] }, drive: step({ from: 0, to: 1 }) });
    expect(axes).toEqual([
      ['degC', 1],
      ['ms', 1000],
      ['mS/cm2', 3],
      ['ms', 4],
      ['uA/cm2', 5],
    ]);
  });

  test('of steps stands in for the duration', () => {
    expect(load(cells({ sweep: { steps: [3, 4] } })).launchGroups.map(({ resources }) => resources.steps)).toEqual([
      3, 4,
    ]);
  });

  test('is split only where a size or length differs, also through a parameter', () => {
    const sweep = [{ [AMPLITUDE]: [1, 2, 3] }, { 'parameters.side': [2, 3] }];
    const { launchGroups } = load(cells({ size: 'side^2', parameters: { side: 1 }, sweep }));
    expect(launchGroups.map(({ points, resources }) => [resources.nodes, ...points])).toEqual([
      [4, 0, 2, 4],
      [9, 1, 3, 5],
    ]);
  });
});

describe('--set', () => {
  test.each([
    ['sweep.repeats', /sweep is a list/],
    ['sweep.2', /sweep is a list/],
    ['sweep.0.temperature', /cannot reach into sweep/],
  ])('refuses %s, which would set nothing', (path, message) => {
    expect(() => load(cells({ sweep: [{ temperature: [5, 6] }] }), { [path]: 2 })).toThrow(message);
  });

  test('warns where the sweep overrules it, and can drop the sweep', () => {
    const swept = cells({ sweep: { temperature: [5, 6] } });
    expect(load(swept, { temperature: 20, seed: 2 }).warnings).toMatchObject([
      { path: 'temperature', source: '--set', message: expect.stringContaining('--set sweep={}') },
    ]);
    const single = load(swept, { temperature: 20, sweep: {} });
    expect([single.warnings, single.experiment.points, valueAt(single, 'temperature')]).toEqual([[], 1, 20]);
  });

  test.each([
    [AMPLITUDE, 12, 12],
    [AMPLITUDE, '80 pA', 0.08],
    ['temperature', '20 °C', 20],
    ['stimuli.drive.stop', '0.01 s', 10],
    [`${CELL}.channels.na.gmax`, 60, 60],
    ['parameters.added', '2 s', 2000],
    ['steps', 9, 9],
  ])('%s = %s', (path, value, expected) => {
    expect(valueAt(load(cells(), { [path]: value }), path)).toBe(expected);
  });

  test.each([250, '250', '2 * 125'])('gives the bare number %j the unit of the parameter that it replaces', (value) => {
    const { experiment } = load(cells({ parameters: { late: '5 ms' } }), { 'parameters.late': value });
    const late = experiment.quantities.get('parameters.late');
    expect([new Scope(experiment).shared(late), late.unit]).toEqual([250, 'ms']);
  });
});

describe('the examples', () => {
  test('are the files of the examples folder', () => {
    expect(EXAMPLES.flatMap(({ name, inputs }) => [`${name}.json`, ...Object.keys(inputs)]).sort()).toEqual(
      readdirSync(join(ROOT, 'examples')).sort(),
    );
  });

  test.each(EXAMPLES)(
    '$name loads with no warning that it does not own up to, and loads the same from its filled form',
    ({ text, about, hint, inputs }) => {
      const { experiment, launchGroups, warnings } = loadExperiment(text, [], inputsFrom(inputs));
      expect(warnings.map(({ path }) => path)).toEqual(text.includes('This spacing is coarse') ? ['grid.spacing'] : []);
      expect([about, hint]).toEqual([expect.stringMatching(/^\w.*\.$/), expect.stringMatching(/^\w.*\.$/)]);
      const again = loadExperiment(JSON.stringify(experiment.filled), [], inputsFrom(inputs));
      expect([again.experiment.filled, again.launchGroups]).toEqual([experiment.filled, launchGroups]);
    },
  );
});
