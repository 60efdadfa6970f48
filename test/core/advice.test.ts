/** Habits from papers, Python and Windows get the advice that mends them. */
import { expect, test } from 'vitest';
import { cells, step } from '../support/experiments';
import { load, problemsOf } from '../support/problems';

const messagesOf = (experiment) => problemsOf(experiment).map(({ message }) => message);

test.each([
  [String.raw`"file": "C:\data\cell.swc"`, 'forward slashes'],
  [String.raw`"file": "C:\users\cell.swc"`, 'forward slashes'],
  [String.raw`"file": "cells\tree.swc"`, 'forward slashes'],
  [String.raw`"namesFrom": "data\new.csv"`, 'forward slashes'],
  [String.raw`"file": "cells\"`, 'forward slashes'],
  ['"dt": .01', 'Write 0.01.'],
  ['"dt":-.5e3', 'Write -0.5e3.'],
  ['"dt": +1', 'plus sign'],
  ['"dt": 01', 'zeros'],
  ['"spikes": True', 'Write true,'],
  ['"spikes": FALSE', 'Write false,'],
  ['"dt": None', 'leave the key out'],
  ['"dt": 1.5.2', 'not JSON'],
])('the text %s', (entry, advice) => {
  expect(messagesOf(`{${entry}}`)).toEqual([expect.stringContaining(advice)]);
});

test.each([
  ['0.1(V+40)', 'write * before "(V+40)"'],
  ['1/(1-exp(-0.1(v+40)))', 'write * before "(v+40)))"'],
  ['(v+1)exp(v)', 'write * before "exp(v)"'],
  ['(1+2) ms', 'Write * 1 ms'],
  ['k(v+40)', 'write k*('],
  ['0.1*(V+40)', 'Did you mean "v"?'],
  ['exp(0.1V)', 'write *v'],
  ['0.1*[v+40]', 'round brackets'],
  ['e^(v/10)', 'exp(x)'],
])('the rate %s', (alpha, advice) => {
  const cell = { preset: 'squid', channels: { na: { gates: { m: { alpha } } } } };
  expect(messagesOf(cells({ cell }))).toEqual([expect.stringContaining(advice)]);
});

test('a swept parameter that nothing reads is named', () => {
  const names = ['direct', 'inner', 'inGate', 'inChange', 'idle', 'behindIdle'];
  const { warnings } = load(
    cells({
      dt: 0.01,
      parameters: { ...Object.fromEntries(names.map((name) => [name, 1])), outer: '2*inner', spare: 'behindIdle' },
      cell: { preset: 'squid', channels: { k: { gates: { n: { beta: 'inGate/10' } } } } },
      drive: step('direct + outer'),
      changes: [{ step: 5, set: { temperature: 'inChange' } }],
      sweep: Object.fromEntries(names.map((name) => [`parameters.${name}`, [1, 2]])),
    }),
  );
  expect(warnings.map(({ path }) => path)).toEqual(['parameters.idle', 'parameters.behindIdle']);
});
