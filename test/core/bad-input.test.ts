import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cells, probe, step } from '../support/experiments';
import { range } from '../support/numbers';
import { problemsOf } from '../support/problems';

const AMPLITUDE = 'stimuli.drive.amplitude';
const CELL = 'populations.cells.cell';
const GATES = `${CELL}.channels.c.gates`;

const gated = (gates, more) => ({ cell: { channels: { c: { gmax: 1, reversal: 0, gates } } }, ...more });
const pulses = (width, period) => ({ drive: { kind: 'pulses', target: 'cells', amplitude: 1, width, period } });
const changing = (set, more) => ({ changes: [{ step: 1, set }], ...more });
const span = (count) => ({ from: 1, to: count, count });
const inNanoamps = { drive: step('0.1 nA') };

/** The keys that make an experiment bad, the path that is blamed, and what the message must say. */
const CASES = {
  keys: [
    [{ temprature: 6 }, 'temprature', 'Did you mean "temperature"?'],
    [{ cell: { preset: 'squid', Area: 5 } }, `${CELL}.Area`, 'Did you mean "area"?'],
    [{ cell: 'sqiud' }, `${CELL}.preset`, 'squid'],
    [{ cell: 'constructor' }, `${CELL}.preset`, 'Choose from: squid'],
    [{ constructor: 1 }, 'constructor', 'Unknown key'],
    [{ ['__proto__']: { dt: 1 } }, '__proto__', 'Unknown key'],
    [{ version: '1' }, 'version', 'without its quotes'],
    [{ version: 2 }, 'version', 'Choose from: 1'],
    [{ model: 'nueron' }, 'model', 'Did you mean "neuron"?'],
    [{ populations: {} }, 'populations', 'at least one'],
    [{ drive: { kind: 'pulse' } }, 'stimuli.drive.kind', 'Did you mean "pulses"?'],
    [{ drive: { kind: 'toString' } }, 'stimuli.drive.kind', 'Choose from: step'],
    [{ drive: step(undefined) }, AMPLITUDE, 'required'],
    [{ drive: step(1, { target: 'cell' }) }, 'stimuli.drive.target', 'Did you mean "cells"?'],
    [{ drive: step(1, { target: 'constructor' }) }, 'stimuli.drive.target', 'no population'],
    [{ record: { spikes: 'no' } }, 'record.spikes', 'true or false'],
  ],
  quantities: [
    [{ drive: step('10 mV') }, AMPLITUDE, 'is a voltage, but this needs a current density (uA/cm2) or a current (nA)'],
    [{ duration: '10 msec' }, 'duration', 'no known unit'],
    [{ duration: '1,500 ms' }, 'duration', 'decimals with a point'],
    [{ duration: '1,5' }, 'duration', 'decimals with a point'],
    [{ duration: null }, 'duration', 'Expected a time (ms)'],
    [{ duration: -1 }, 'duration', 'Use at least'],
    [{ temperature: 279.45 }, 'temperature', 'The limit is 100 degC'],
    [{ temperature: '1/0' }, 'temperature', 'finite'],
    [{ size: 2.5 }, 'populations.cells.size', 'whole number'],
    [{ drive: step({ from: 0, to: '1 nA' }) }, `${AMPLITUDE}.to`, 'same kind of quantity'],
    [{ drive: step({ kind: 'normal', mean: 0, sd: -1 }) }, `${AMPLITUDE}.sd`, 'at least 0'],
    [{ drive: step('levle'), parameters: { level: 1 } }, AMPLITUDE, 'Did you mean "level"?'],
    [{ drive: step('constructor') }, AMPLITUDE, 'no parameter "constructor"'],
    [{ parameters: { a: 'a + 1' } }, 'parameters.a', 'depends on itself'],
    [{ parameters: { pi: 3 } }, 'parameters.pi', 'Choose another'],
  ],
  limits: [
    [{ size: 1e12 }, 'populations.cells.size', 'The limit is 20,000,000'],
    [
      { populations: { cells: { size: 2e7, cell: {} }, more: { cell: {} } } },
      'populations.more.size',
      '20,000,000 in all',
    ],
    [{ duration: '1e6 s' }, 'duration', 'The limit is 2,000,000,000'],
    [{ sweep: { seed: span(1001), [AMPLITUDE]: span(1000) } }, `sweep.${AMPLITUDE}`, 'The limit is 1,000,000'],
    [{ sweep: { seed: { from: 1, to: 2, count: 1e15 } } }, 'sweep.seed.count', 'The limit is 1,000,000'],
    [{ probes: Object.fromEntries(range(257).map((i) => [`p${i}`, probe('v')])) }, 'probes', 'The limit is 256'],
  ],
  time: [
    [{ steps: 5, duration: 5 }, 'steps', 'not both'],
    [{ duration: undefined }, 'duration', 'or else "steps"'],
    [{ dt: 0.01, sampleInterval: 0.001 }, 'sampleInterval', 'less than a step'],
    [{ drive: step(1, { start: 5, stop: 2 }) }, 'stimuli.drive.stop', 'before it starts'],
    [pulses(3, 2), 'stimuli.drive.width', 'do not fit'],
    [pulses(0.001, 0.015), 'stimuli.drive.period', 'at least 0.02 ms'],
    [
      { drive: { kind: 'sine', target: 'cells', amplitude: 1, frequency: '30 kHz' } },
      'stimuli.drive.frequency',
      'at most 25000 Hz',
    ],
    [{ record: { window: [30, 40] } }, 'record.window', 'must start before 20 ms'],
    [{ record: { window: 5 } }, 'record.window', '[from, to]'],
  ],
  gates: [
    [gated({ x: { alpha: 1 } }), `${GATES}.x`, '"alpha" and "beta", or "inf" and "tau"'],
    [gated({ x: { inf: 'V', tau: 1 } }), `${GATES}.x.inf`, 'Did you mean "v"?'],
    [gated({ x: { inf: 1, tau: '5 ms' } }), `${GATES}.x.tau`, 'Leave the units out'],
    [gated({ x: { inf: 1, tau: 'v' } }), `${GATES}.x.tau`, 'above zero'],
    [gated({ x: { alpha: 'log(v)', beta: 1 } }), `${GATES}.x.alpha`, 'must be finite'],
    [gated({ g: { inf: 1, tau: 1 } }), `${GATES}.g`, 'Rename the gate'],
  ],
  'probes and names': [
    [{ probes: { p: probe('m') } }, 'probes.p.variable', 'Did you mean "na.m"?'],
    [{ probes: { p: probe('v', [0, 1]) } }, 'probes.p.cell', 'from 0 to 0'],
    [{ probes: { p: probe('v', [0, 0]) } }, 'probes.p.cell', 'repeats'],
    [{ probes: { p: probe('v', -1) } }, 'probes.p.cell', 'index from 0'],
    [{ probes: { point: probe('na.m') } }, 'probes.point', 'repeat the column point'],
    [{ probes: { time_ms: probe('na.m') } }, 'probes.time_ms', 'repeat the column time_ms'],
    [{ probes: { cell: probe('na.m', 'all') } }, 'probes.cell', 'repeat the column cell'],
    [{ probes: { a: probe('v'), a_mV: probe('na.m') } }, 'probes.a_mV', 'repeat the column a_mV'],
    [{ probes: { a: probe('v', 'all'), A: probe('v', 'all') } }, 'probes.A', 'other capitals'],
    [{ probes: { 'a b': probe('v') } }, 'probes.a b', 'starts with a letter'],
    [{ probes: { ['__proto__']: probe('v') } }, 'probes.__proto__', 'starts with a letter'],
    [
      { parameters: { a: '1 ms', a_ms: 1 }, sweep: { 'parameters.a': [1], 'parameters.a_ms': [2] } },
      'sweep.parameters.a_ms',
      'repeat the column parameters.a_ms',
    ],
  ],
  sweeps: [
    [{ sweep: { 'stimuli.drive.amplitde': [1] } }, 'sweep.stimuli.drive.amplitde', 'Did you mean "amplitude"?'],
    [{ sweep: { 'constructor.name': [1] } }, 'sweep.constructor.name', 'no key "constructor"'],
    [{ sweep: { precision: ['f64'] } }, 'sweep.precision', '--set precision=f32'],
    [{ sweep: { stimuli: [1] } }, 'sweep.stimuli', 'not a number'],
    [{ sweep: { seed: [] } }, 'sweep.seed', 'list of values'],
    [{ sweep: { seed: { from: 1, to: 2 } } }, 'sweep.seed', 'Add "count"'],
    [{ sweep: { seed: { from: 1, to: 2, count: 3 } } }, 'sweep.seed', 'whole number'],
    [{ sweep: { temperature: { from: 0, to: 9, count: 3, scale: 'log' } } }, 'sweep.temperature.scale', 'neither zero'],
    [{ sweep: [{ seed: [1] }, { seed: [2] }] }, 'sweep.1.seed', 'already sets seed'],
    [{ sweep: { duration: [1], steps: [2] } }, 'sweep.steps', 'already sets duration'],
    [{ sweep: { [AMPLITUDE]: [1, '1 nA'] } }, `sweep.${AMPLITUDE}.1`, 'another kind of quantity'],
    [{ ...inNanoamps, sweep: { [AMPLITUDE]: ['0.1 nA', 0.2] } }, `sweep.${AMPLITUDE}.1`, 'as in "0.2 nA"'],
    [{ duration: '1 s', sweep: { duration: { from: 1, to: '2 s', count: 2 } } }, 'sweep.duration.from', 'as in "1 s"'],
    [
      { drive: step({ from: 0, to: 1 }, { stop: 5 }), sweep: { 'stimuli.drive.start': [1, 9] } },
      'stimuli.drive.stop',
      'sweep point 1',
    ],
    [
      { cell: { v0: 'p * 100' }, parameters: { p: 1 }, sweep: { 'parameters.p': [1, 6] } },
      `${CELL}.v0`,
      'limit is 500 mV',
    ],
    [
      gated({ x: { inf: 1, tau: 'p' } }, { parameters: { p: 1 }, sweep: { 'parameters.p': [1, -1] } }),
      `${GATES}.x.tau`,
      'above zero',
    ],
  ],
  changes: [
    [{ changes: [{ step: 1.5, set: {} }] }, 'changes.0.step', 'whole number'],
    [changing({ 'populations.cells.size': 2 }), 'changes.0.set.populations.cells.size', 'cannot change'],
    [
      changing({ 'parameters.n': 2 }, { size: 'n', parameters: { n: 1 } }),
      'changes.0.set.parameters.n',
      'cannot change',
    ],
    [changing({ [AMPLITUDE]: '1 nA' }), `changes.0.set.${AMPLITUDE}`, 'same kind of quantity'],
    [changing({ [AMPLITUDE]: 1 }, inNanoamps), `changes.0.set.${AMPLITUDE}`, 'ambiguous'],
    [changing({ 'stimuli.drive.width': 3 }, pulses(1, 2)), 'stimuli.drive.width', 'do not fit'],
    [changing({ 'stimuli.drive.period': 0.5 }, pulses(1, { from: 2, to: 3 })), 'stimuli.drive.width', 'do not fit'],
    [
      changing({ [`${CELL}.threshold`]: { from: 0, to: 'p' } }, { parameters: { p: 600 } }),
      `changes.0.set.${CELL}.threshold.to`,
      'limit is 500 mV',
    ],
  ],
};

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  test.each(cases.map(([keys, path, message]) => [path, message, keys]))('%s: %s', (path, message, keys) => {
    expect(problemsOf(cells(keys))).toMatchObject([
      { path, message: expect.stringContaining(message), line: expect.any(Number) },
    ]);
  });
});

test.each([
  ['{\n"a": 1\n"b": 2}', 3, 'Add a comma'],
  ['{\r\n"a": 10 ms}', 2, 'double quotes'],
  ["{\n\n'a': 1}", 3, 'double quotes'],
  ['{\n"a": "b\n}', 2, 'Close this text'],
  ['{\n"a": {}', 2, 'closing brace'],
  ['{}\n}', 2, 'more text'],
  ['{\n"dt": 1,\n"dt": 1}', 3, 'stands twice'],
  ['[1]', 1, 'Expected an object'],
  ['['.repeat(100_000), 1, 'nest too deeply'],
  ['[},'.repeat(100_000), 1, 'nest too deeply'],
  ['{\n"dt": 0,01\n}', 2, 'decimal comma'],
  ['My study\r\n{}', 1, 'If this line is a title'],
  ['{\n“dt”: 1}', 2, 'straight double quotes'],
  [' \n', undefined, 'empty'],
])('the text of case %# is refused at its line', (text, line, message) => {
  expect(problemsOf(text).map((problem) => [problem.line, problem.message])).toEqual([
    [line, expect.stringContaining(message)],
  ]);
});

test('problems are reported together, each at the line of its key', () => {
  const lines = [
    '{ "model": "neuron",',
    '  "duration": "1 mV",',
    '  "populations": { "cells": { "cell": "squid",',
    '    "size": 0 } },',
    '  "stimuli": {',
    '    "drive": { "kind": "step", "target": "cells" } } }',
  ];
  expect(problemsOf(lines.join('\n'))).toMatchObject([
    { path: 'duration', line: 2, column: 3 },
    { path: 'populations.cells.size', line: 4, column: 5 },
    { path: AMPLITUDE, line: 6, column: 5 },
  ]);
});

test.each([
  [AMPLITUDE, 0.2, 'as in "0.2 nA"'],
  ['temperature', '1 ms', 'needs a temperature'],
  ['stimuli.driev.start', 1, 'Did you mean "drive"?'],
  ['sed', 1, 'Did you mean "seed"?'],
  ['__proto__.dt', 1, 'no key "__proto__"'],
  ['__proto__', { dt: 1 }, 'Unknown key'],
  ['temperature.x', 1, 'no key "x"'],
  ['record.window.2', 1, 'no key "2"'],
])('--set %s = %j is refused', (path, value, message) => {
  expect(problemsOf(cells({ ...inNanoamps, record: { window: [0, 5] } }), { [path]: value })).toMatchObject([
    { path, source: '--set', message: expect.stringContaining(message) },
  ]);
});

test('any JSON at any key is accepted, or refused with a line', () => {
  const good = cells({
    ...gated({ x: { inf: 'p', tau: 1 } }, changing({ [AMPLITUDE]: 2 })),
    drive: step({ kind: 'normal', mean: 'p', sd: 1 }),
    parameters: { p: 1 },
    probes: { v: probe('v', [0]) },
    record: { window: [0, 5] },
    sweep: [{ temperature: span(2) }, { 'parameters.p': [1] }],
  });
  const places = (value, keys) => [
    keys,
    ...(typeof value === 'object' ? Object.keys(value).flatMap((key) => places(value[key], [...keys, key])) : []),
  ];
  const replaced = (root, [key, ...rest], value) =>
    key === undefined
      ? value
      : Object.assign(Array.isArray(root) ? [...root] : { ...root }, { [key]: replaced(root[key], rest, value) });
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(0, -1, [], {}, [[]], 'p', 'all', 'constructor', { kind: 'range' }, { from: 'p', to: 2 }),
  );
  expect(problemsOf(good)).toEqual([]);
  fc.assert(
    fc.property(fc.constantFrom(...places(good, [])), values, (keys, value) =>
      problemsOf(JSON.stringify(replaced(good, keys, value))).every(
        ({ line, message }) => line === 1 && message !== '',
      ),
    ),
    { seed: 1, numRuns: 3000 },
  );
});
