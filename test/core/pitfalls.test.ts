import { describe, expect, test } from 'vitest';
import { editText } from '../../src/core/models';
import { load, problemsOf } from '../support/problems';

const squid = (cell = {}, keys = {}) => ({
  model: 'neuron',
  duration: 10,
  dt: 0.01,
  populations: { cells: { cell: { preset: 'squid', ...cell } } },
  ...keys,
});
const driven = (drive, keys = {}) =>
  squid({}, { stimuli: { drive: { kind: 'step', target: 'cells', amplitude: 1, ...drive } }, ...keys });

test.each([
  [driven({ amplitude: 'I + 20' }, { parameters: { I: '100 pA' } }), /ambiguous/],
  [driven({ kind: 'sine', frequency: 5, phase: 'pi/2' }), /radians/],
  [squid({}, { temperature: '10 mV', sweep: { temperature: [5, 6] } }), /is a voltage/],
  [squid({}, { sweep: { duration: { from: 1, to: 9, count: 20_001 } } }), /20,001 set-ups/],
  [squid({}, { changes: Array(20_000).fill({}) }), /The limit is 19,999/],
  [squid({}, { temperature: '310 K' }), /takes a temperature \(degC\)/],
  [squid({ channels: { Na: { gmax: 1 } } }), /Did you mean "na"/],
])('refuses what would be misread: %#', (experiment, message) => {
  expect(problemsOf(experiment)[0].message).toMatch(message);
});

test.each([
  [driven({ start: 11 }), /starts after the run ends/],
  [squid({}, { changes: [{ step: 1001, set: { temperature: 9 } }] }), /ends at step 1000/],
  [squid({}, { changes: [{ step: 5, set: { 'populations.cells.cell.v0': -60 } }] }), /time 0 only/],
  [squid({}, { changes: [{ step: 5, set: { temperature: 9 } }], sweep: { dt: [0.01, 0.02] } }), /move with dt/],
])('warns of what would not act as it seems to: %#', (experiment, message) => {
  expect(load(experiment).warnings).toMatchObject([{ message: expect.stringMatching(message) }]);
});

describe('an edit of the text', () => {
  const text =
    '{\n  // Why.\n  "model": "neuron",\n  "duration": 10, // How long.\n  "populations": { "cells": { "cell": "squid" } },\n}';

  test('changes one value, and nothing around it', () => {
    expect(editText(text, 'duration', '1 s')).toBe(text.replace('10', '"1 s"'));
  });

  test("reaches into a preset's name, and keeps the comments", () => {
    const edited = editText(text, 'populations.cells.cell.channels.na.gmax', 60);
    expect(edited).toMatch(/\/\/ Why\.[^]*\/\/ How long\./);
    expect(load(edited).experiment.filled.populations.cells.cell.channels.na).toMatchObject({ gmax: 60, reversal: 50 });
  });

  test('drops the duration when steps are given', () => {
    expect(load(editText(text, 'steps', 7)).launchGroups[0].resources.steps).toBe(7);
  });
});
